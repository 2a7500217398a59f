import { execFileSync } from "node:child_process";
import { writeFileSync } from "node:fs";
import { join } from "node:path";
import { expect, onTestFinished, test, vi } from "vitest";
import { z } from "zod";
import { scratch } from "../../../test/scratch.js";
import { tinyModel } from "../../../test/tiny-model.js";
import { listOf } from "../../grounding/judge-view.js";
import { Renderer } from "../../rendering/renderer.js";
import { askJudge } from "../judge.js";
import { openModel } from "../open.js";
import { findPython } from "../python.js";

const ask = (content, sample) => ({
  messages: [{ role: "user", content }],
  sample,
  maxTokens: 12,
  thinking: false,
  tokenIds: true,
});

test("a GGUF file is served with no Python, behind the prompt of training, and a judge is held to its schema", async () => {
  const folder = tinyModel();
  const file = join(folder, "tiny.GGUF");
  execFileSync(await findPython(), ["python/tests/tiny_gguf.py", folder, file]);
  vi.stubEnv("OMP_NUM_THREADS", "1");
  const model = await openModel(`local:${file}`, { python: "/no/such/python" });
  onTestFinished(() => model.close());

  const story = "Tell a story. ".repeat(20);
  const first = await model.complete(ask(story, "a"));
  const [other, again] = await Promise.all([model.complete(ask(story, "b")), model.complete(ask(story, "a"))]);
  expect(first.tokens.prompt).toEqual([...(await Renderer.load({ model: folder })).prompt(ask(story, "a"))]);
  expect(again.tokens.completion).toEqual(first.tokens.completion);
  expect(other.tokens.completion).not.toEqual(first.tokens.completion);
  await expect(model.complete(ask("word ".repeat(500), "a"))).rejects.toMatchObject({ kind: "context" });

  const schema = z.object({ verdict: z.enum(["yes", "no"]), sure: z.boolean().nullable() });
  expect(await askJudge(model, "Well?", schema, "a")).toMatchObject({ ok: true });
  const held = await model.complete({ ...ask("Well?", "a"), maxTokens: 200, schema: z.toJSONSchema(schema) });
  expect(held.finish).toBe("stop");
  expect(held.tokens.completion.length).toBeLessThanOrEqual(held.content.length);
  const list = z.object({ answers: listOf(z.boolean(), 7) });
  expect((await askJudge(model, "Well?", list, "a")).value.answers).toHaveLength(7);
});

test("a file that is missing or damaged is named", async () => {
  const file = join(scratch(), "broken.gguf");
  await expect(openModel(`local:${file}`)).rejects.toThrow(/No such file/);
  writeFileSync(file, "<html>");
  await expect(openModel(`local:${file}`)).rejects.toThrow(/Cannot load .*broken.gguf/);
});
