// Do SOUL's own scorers give the same scores through `soul` as when they are called directly? The rows are made up, and
// both models are scripted stand-ins. Ours can answer only the requests that the direct run made.
// Usage: npx tsx bench/soul.ts PYTHON CHECKOUT [TOKENIZER]
import { execFileSync } from "node:child_process";
import { mkdtempSync, rmSync, writeFileSync } from "node:fs";
import { tmpdir } from "node:os";
import { join } from "node:path";
import { SOUL_SETS } from "../src/evaluation/soul/sets.js";
import { soul } from "../src/evaluation/soul/soul.js";
import type { ChatFunction } from "../src/models/given.js";
import { readJsonLines } from "../src/runs/files.js";

const [python = "python3", checkout = "OdysSim", tokenizer = "HuggingFaceTB/SmolLM2-135M-Instruct"] =
  process.argv.slice(2);
const data = mkdtempSync(join(tmpdir(), "soul-"));
// Two scorers download word lists. These stand-ins keep both runs off the network.
writeFileSync(join(data, "nltk.py"), "raise ImportError");
writeFileSync(
  join(data, "tiktoken.py"),
  "from types import SimpleNamespace\nencoding_for_model = lambda _: SimpleNamespace(encode=lambda text, **_: text.split())",
);
Object.assign(process.env, { PYTHONPATH: data, PYTHONHASHSEED: "0" });

const script = join(import.meta.dirname, "soul_official.py");
const printed = execFileSync(python, [script, checkout, data, tokenizer, JSON.stringify(SOUL_SETS)], {
  encoding: "utf8",
  maxBuffer: 2 ** 30,
});
const direct: { scores: Record<string, number>; replies: Record<string, string> } = JSON.parse(
  printed.trimEnd().split("\n").at(-1) ?? "",
);

const asked = new Set<string>();
const standIn: ChatFunction = ({ messages }) => {
  const official = messages.filter(({ content }) => !String(content).startsWith("Reply with one JSON object of this"));
  const key = JSON.stringify(official.map(({ role, content }) => [role, content]));
  asked.add(key);
  return direct.replies[key] ?? "This request is not one of the direct run's.";
};
const out = join(data, "run");
const summary = await soul({ checkout, data, python, tokenizer, user: standIn, judge: standIn, out });
const results = readJsonLines<{ set: string; row: number; score?: number }>(join(out, "results.jsonl"));
const differing = results.filter(({ set, row, score }) => score !== direct.scores[`${set} ${row}`]);
const varied = SOUL_SETS.filter(
  ({ name }) => new Set(results.filter(({ set }) => set === name).map(({ score }) => score)).size > 1,
);
console.log({
  rows: results.length,
  differing,
  setsWithVariedScores: varied.length,
  requests: {
    direct: Object.keys(direct.replies).length,
    ours: asked.size,
    onlyOurs: [...asked].filter((key) => !(key in direct.replies)).length,
  },
  index: summary.index?.mean,
});
rmSync(data, { recursive: true });
