import { readFileSync, writeFileSync } from "node:fs";
import { join } from "node:path";
import { expect, it } from "vitest";
import { scratch } from "../../../test/scratch.js";
import { readRun } from "../../runs/read.js";
import { replay } from "../../synthesis/replay/replay.js";
import { build } from "../build/build.js";
import { synth } from "./synth.js";

const LOGS = "examples/shop/logs.jsonl";
const train = (out) => readFileSync(join(out, "train.jsonl"), "utf8");

async function differences(input, env) {
  const found = [];
  for await (const { difference } of replay([input], { env })) if (difference) found.push(difference);
  return found;
}

it("gives the same bytes for the same seed, and exports nothing of the user's side", async () => {
  const [a, b, c] = ["a", "b", "c"].map((name) => join(scratch(), name));
  for (const [out, seed] of [
    [a, 1],
    [a, 1],
    [b, 1],
    [c, 2],
  ])
    await synth({ env: "helpdesk", count: 25, out, seed });
  expect(train(a)).toBe(train(b));
  expect(train(a)).not.toBe(train(c));
  expect(JSON.stringify([...readRun(a)])).toContain("check_lights");
  expect(train(a)).not.toMatch(/check_lights|You are a customer|"expected"/);
  expect([...readRun(a)][0].origin).toMatchObject({ synthesised: true, agent: "scripted", user: "scripted" });
  expect([await differences(a, "helpdesk"), await differences(join(a, "train.jsonl"), "helpdesk")]).toEqual([[], []]);
  await expect(synth({ env: "shop", count: 25, out: a, seed: 1 })).rejects.toThrow(/env was "helpdesk/);
});

it("fills the gaps of the example, holds out only logs, names what is left, and can be repeated", async () => {
  const options = { out: join(scratch(), "run"), env: "shop", depth: 2 };
  const summary = await build([LOGS], options);
  expect(summary.read).toBe(61 + summary.synthesised);
  expect(summary.heldOut).toBe(6);
  expect(summary.coverage.supported).toBeGreaterThan(2 * summary.synthesis.supportedBefore);
  expect(summary.synthesis.gaps).not.toContain("parallel find_customer");
  expect(summary.synthesis.gaps).not.toContain("revise cancel_order");
  expect(await build([LOGS], options)).toEqual(summary);
});

it("replay gives the first difference of a conversation", async () => {
  expect(await differences(LOGS, "shop")).toEqual([]);
  const changed = join(scratch(), "logs.jsonl");
  const line = readFileSync(LOGS, "utf8")
    .split("\n")
    .find((each) => each.includes('\\"price\\"'));
  writeFileSync(changed, line.replaceAll('\\"quantity\\":1', '\\"quantity\\":2'));
  expect(await differences(changed, "shop")).toMatchObject([{ tool: "get_order" }]);
});
