import { readFileSync, realpathSync } from "node:fs";
import { join } from "node:path";
import { expect, it } from "vitest";
import { scratch } from "../../../test/scratch.js";
import { giveWeights, PLAIN_TEMPLATE, tinyModel } from "../../../test/tiny-model.js";
import { readCheckpoint } from "../../models/checkpoint.js";
import { readJsonLines } from "../../runs/files.js";
import { improve } from "./improve.js";

it("trains on logs and on corrections within its budget, never on a test task, and goes on when given more", async () => {
  process.env.OMP_NUM_THREADS = "1";
  const model = tinyModel(PLAIN_TEMPLATE);
  await giveWeights(model);
  const out = join(scratch(), "better");
  const small = { count: 4, practice: 4, maxSteps: 6, replyTokens: 12, batch: 2 };
  const options = { env: "shop", model, template: "tools", out, ...small };
  const logs = "examples/shop/logs.jsonl";

  const first = await improve(logs, { ...options, rounds: 1, budgetTokens: 20_000 });
  const { rounds, model: link } = await improve(logs, { ...options, rounds: 2, budgetTokens: 40_000 });
  expect(rounds[0]).toEqual(first.rounds[0]);
  expect(rounds[0].conversations.log).toBeGreaterThan(0);
  expect(rounds[1].conversations.correction).toBeGreaterThan(0);
  expect(rounds[1].tokens).toBeGreaterThan(30_000);
  expect(rounds[1].tokens).toBeLessThanOrEqual(40_000);
  expect(realpathSync(link)).toBe(realpathSync(join(out, "round-2", "model")));

  const tested = readJsonLines(join(out, "round-2", "test", "results.jsonl")).map(({ group }) => group);
  expect(tested).toHaveLength(4);
  expect(readCheckpoint(link).tasks.filter((task) => tested.includes(task))).toEqual([]);
  expect(readFileSync(join(out, "report.html"), "utf8")).toContain("What still fails");
  await expect(improve(logs, { ...options, rounds: 3, budgetTokens: 30_000 })).rejects.toThrow(/budget is spent/);
});
