import { appendFileSync, existsSync, mkdirSync, readdirSync, readFileSync, rmSync, writeFileSync } from "node:fs";
import { join } from "node:path";
import { describe, expect, it } from "vitest";
import { writeParcels } from "../../../test/parcels.js";
import { scratch } from "../../../test/scratch.js";
import { DATA, hasData } from "../../../test/shared.js";
import { UsageError } from "../../conversation/index.js";
import { readRun } from "../../runs/read.js";
import { build } from "./build.js";

function setUp(count = 40) {
  const dir = scratch();
  return { dir, log: writeParcels(join(dir, "log.jsonl"), count), out: join(dir, "run") };
}
const text = (out, name) => readFileSync(join(out, name), "utf8");
const rows = (out, name) =>
  text(out, name)
    .split("\n")
    .filter(Boolean)
    .map((line) => JSON.parse(line));
const results = (out) => ["train.jsonl", "heldout.jsonl", "summary.json"].map((name) => text(out, name));
const weights = ({ messages }) => messages.flatMap((message) => (message.role === "assistant" ? message.weight : []));
const refusal = (pattern) =>
  expect.objectContaining({ name: UsageError.name, message: expect.stringMatching(pattern) });

describe("build", () => {
  it("writes weighted rows, split by task, and a summary that counts them", async () => {
    const { log, out } = setUp();
    appendFileSync(log, "{broken\n");
    const summary = await build([log], { out });
    expect(summary).toMatchObject({ read: 41, unreadable: 1, usable: 36, heldOut: 4, selected: 32, synthesised: 0 });
    expect(summary.unusable).toEqual({ failed: 4, unreadable: 1 });
    expect(summary.coverage.supported).toBeGreaterThan(0);
    expect(JSON.parse(text(out, "summary.json"))).toEqual(summary);

    const [train, held] = [rows(out, "train.jsonl"), rows(out, "heldout.jsonl")];
    expect([train.length, held.length]).toEqual([32, 4]);
    const number = (row) => Number(/PK(\d+)/.exec(row.messages[1].content)[1]);
    expect(held.filter((row) => train.some((other) => number(other) >> 1 === number(row) >> 1))).toEqual([]);
    for (const row of [...train, ...held]) {
      expect(weights(row)).toEqual(number(row) % 5 === 0 ? [0, 1, 1] : [1, 1]);
      expect(row.tools.map((tool) => tool.function.name)).toEqual(["get_parcel"]);
    }
  });

  it("gives the same bytes for the same seed, in a new folder or the same one", async () => {
    const { dir, log, out } = setUp();
    await build([log], { out });
    const first = results(out);
    rmSync(join(out, "train.jsonl"));
    await build([log], { out });
    await build([log], { out: join(dir, "again") });
    await build([log], { out: join(dir, "other"), seed: 1 });
    expect(results(out)).toEqual(first);
    expect(results(join(dir, "again"))).toEqual(first);
    expect(results(join(dir, "other"))).not.toEqual(first);
  });

  it("cuts at the budget, and warns when that leaves nothing", async () => {
    const { dir, log, out } = setUp();
    const { tokens } = await build([log], { out });
    const half = await build([log], { out: join(dir, "half"), budgetTokens: tokens >> 1 });
    expect(half.tokens).toBeLessThanOrEqual(tokens / 2);
    expect(rows(join(dir, "half"), "train.jsonl")).toEqual(rows(out, "train.jsonl").slice(0, half.selected));
    const warnings = [];
    await build([log], { out: join(dir, "none"), budgetTokens: 1, onWarning: (line) => warnings.push(line) });
    expect(warnings).toContainEqual(expect.stringMatching(/train.jsonl is empty/));
  });

  it("drops what an evaluation set holds, also from a later build of the run", async () => {
    const { dir, log, out } = setUp();
    const exclude = [writeParcels(join(dir, "eval.jsonl"), 3)];
    expect(await build([log], { out, exclude })).toMatchObject({ usable: 32, unusable: { excluded: 4 } });
    expect(text(out, "train.jsonl") + text(out, "heldout.jsonl")).not.toMatch(/PK7000[0-3]/);
    expect(await build([out], { out: join(dir, "next") })).toMatchObject({ usable: 32 });
  });

  it("lets a run be read with its weights, and be judged afresh", async () => {
    const { dir, log, out } = setUp(10);
    const summary = await build([log], { out });
    const all = [...readRun(out)].map(weights);
    expect([all.length, all[0], all[1], all[9]]).toEqual([10, [0, 1, 1], [1, 1], [0, 0]]);
    expect(await build([out], { out: join(dir, "next") })).toEqual(summary);
  });

  it("does not read its own folder inside an input", async () => {
    const { dir, out } = setUp();
    expect(await build([dir], { out })).toEqual(await build([dir], { out }));
    await expect(build([join(out, "train.jsonl")], { out })).rejects.toEqual(refusal(/part of the output folder/));
  });

  it("resumes after an interruption", async () => {
    const { dir, log, out } = setUp(600);
    const controller = new AbortController();
    let judged = 0;
    const checks = [() => (++judged === 900 && controller.abort() ? [] : [])];
    await expect(build([log], { out, checks, signal: controller.signal })).rejects.toThrow(/abort/);
    expect(() => [...readRun(out)]).toThrow(/unfinished/);
    await build([log], { out, checks });
    await build([log], { out: join(dir, "unbroken") });
    expect(results(out)).toEqual(results(join(dir, "unbroken")));
  });
});

describe("build refuses", () => {
  it("other settings, naming them and changing nothing", async () => {
    const { log, out } = setUp();
    await build([log], { out });
    const before = results(out);
    await expect(build([log], { out, budgetTokens: 9 })).rejects.toEqual(
      refusal(/budget-tokens was 50000000 and is now 9/),
    );
    expect(results(out)).toEqual(before);
  });

  it("a folder that is someone else's, or of a newer format", async () => {
    const { log, out } = setUp();
    mkdirSync(out);
    writeFileSync(join(out, "run.json"), "{}");
    await expect(build([log], { out })).rejects.toEqual(refusal(/not a run and is not empty/));
    expect(readdirSync(out)).toEqual(["run.json"]);
    writeFileSync(join(out, "run.json"), '{"groundgymRun": 2}');
    await expect(build([log], { out })).rejects.toEqual(refusal(/format version 2/));
  });

  it("a second command while one is working", async () => {
    const { log, out } = setUp();
    const first = build([log], { out });
    await expect(build([log], { out })).rejects.toEqual(refusal(/Another command is working/));
    expect(await first).toMatchObject({ read: 40 });
  });

  it("what it cannot use, leaving no folder in the way", async () => {
    const { dir, log, out } = setUp();
    const junk = join(dir, "junk.jsonl");
    writeFileSync(junk, "{broken\n".repeat(300));
    await expect(build([junk], { out })).rejects.toEqual(refusal(/nothing readable/));
    await expect(build([log], { out, exclude: [junk] })).rejects.toEqual(refusal(/nothing readable to exclude/));
    await expect(build([log], { out, tools: "absent.json" })).rejects.toEqual(refusal(/absent.json/));
    await expect(build([log], { out, holdout: 1 })).rejects.toEqual(refusal(/holdout is 1, and must be/));
    expect(existsSync(out)).toBe(false);
  });
});

describe.skipIf(!hasData)("on real logs", () => {
  it("excludes τ-bench's airline tasks by τ²-bench's rewording of them", async () => {
    const logs = join(DATA, "logs");
    const exclude = [join(logs, "tau2-bench/claude-sonnet-4-5-airline.json")];
    const inputs = [join(logs, "tau-bench/gpt-4o-airline.json"), join(logs, "tau2-bench/gpt-4.1-retail.json")];
    const { unusable } = await build(inputs, { out: join(scratch(), "run"), exclude });
    expect(unusable.excluded).toBeGreaterThanOrEqual(190);
    expect(unusable.excluded).toBeLessThanOrEqual(200);
  });
});
