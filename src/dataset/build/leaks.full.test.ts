// What is held out or excluded must not come back through synthesis.

import { join } from "node:path";
import { expect, it, onTestFinished, vi } from "vitest";
import { scratch } from "../../../test/scratch.js";
import { Store } from "../../runs/store.js";
import { mine } from "../../synthesis/mining/mine.js";
import { build } from "./build.js";

vi.mock("../../synthesis/mining/mine.js", { spy: true });
const LOGS = "examples/shop/logs.jsonl";

function placed(run) {
  const store = new Store(run, "read");
  onTestFinished(() => store.close());
  return [...store].map((record, position) => ({ ...record, place: store.catalogue.placeOf(position) }));
}

it("mining reads no held-out log", async () => {
  const mined = [];
  vi.mocked(mine).mockImplementationOnce(async (environment, logs) => {
    mined.push(...[...logs].map(({ conversation }) => conversation.id));
    return { ...environment, mined: {} };
  });
  const out = join(scratch(), "run");
  await build(LOGS, { out, env: "shop", mine: true, holdout: 0.5, depth: 1 });
  const heldOut = placed(out).flatMap(({ place, verdict }) => (place === "heldout" ? verdict.id : []));
  expect(Math.min(mined.length, heldOut.length)).toBeGreaterThan(20);
  expect(mined.filter((id) => heldOut.includes(id))).toEqual([]);
});

it("synthesis makes nothing that --exclude names", async () => {
  const synthesised = (run) =>
    placed(run)
      .filter(({ verdict, place }) => verdict.origin.synthesised && place)
      .map(({ conversation }) => conversation);
  const [first, second] = [join(scratch(), "run"), join(scratch(), "run")];
  await build(LOGS, { out: first, env: "shop", depth: 1 });
  const exclude = synthesised(first).slice(0, 10);
  await build(LOGS, { out: second, env: "shop", depth: 1, exclude });
  const tasks = synthesised(second).map(({ task }) => task.id);
  expect(Math.min(tasks.length, exclude.length)).toBe(10);
  expect(exclude.filter(({ task }) => tasks.includes(task.id))).toEqual([]);
});
