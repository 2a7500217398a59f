// Does a small real model learn to play a person? It is trained on STAR with some of SGD and of the shop, and measured
// against people whom it never saw. With AGENT, the folder of a trained agent, it plays whole episodes. With JUDGE, it is
// trained further by DPO.
// Usage: npm run build && npx tsx bench/users.ts FOLDER [AGENT] [JUDGE]. The same command resumes it.
import { mkdirSync, readFileSync, writeFileSync } from "node:fs";
import { resolve } from "node:path";
import { gunzipSync } from "node:zlib";
import { Random } from "../src/conversation/index.js";
import { DATA } from "../test/shared.js";
import { groundgym, PLAYING, runInto } from "./commands.js";

const [folder = "runs/users", agentFolder, judge] = process.argv.slice(2);
const MODEL = "HuggingFaceTB/SmolLM2-135M-Instruct";
const COOL = { model: "local:simulator", temperature: 0.7, topP: 0.9 };
/** The simulator as its preset samples it, and at a lower temperature, each with the suffix of its runs. */
const USERS = [
  [COOL.model, ""],
  ["cool", "-cool"],
];
const PEOPLE = "--human simulator/heldout.jsonl --concurrency 32";
const SGD_DIALOGUES = 40;
/** Each stage goes on from the model of the one before, with the same people and new conversations of the shop. */
const STAGES = [
  { from: MODEL, out: "first", shop: 350, rate: 6e-4 },
  { from: "first", out: "simulator", shop: 1300, rate: 3e-4 },
];

const agent = agentFolder && `${PLAYING} --agent local:${resolve(agentFolder)} --temperature 0`;
const star = readFileSync(resolve(DATA, "human/star.jsonl"), "utf8");
const sgd = gunzipSync(readFileSync(resolve(DATA, "sgd/train-clean.jsonl.gz")));
mkdirSync(folder, { recursive: true });
process.chdir(folder);
writeFileSync("groundgym.config.ts", `export default ${JSON.stringify({ models: { cool: COOL } })};`);
const linesOf = (text: string): string[] => text.trim().split("\n");
const withGoals = linesOf(star).filter((line) => JSON.parse(line).goal);
writeFileSync("star.jsonl", withGoals.join("\n"));
writeFileSync(
  "sgd.jsonl",
  new Random(0)
    .shuffle(linesOf(String(sgd)))
    .slice(0, SGD_DIALOGUES)
    .join("\n"),
);

for (const [seed, { from, out, shop, rate }] of STAGES.entries()) {
  runInto(`${out}-shop`, `synth --env shop --steady-agent --draw unaimed -n ${shop} --seed ${seed}`);
  groundgym(
    `train user star.jsonl --holdout 0.3 --mix ${out}-shop --mix sgd.jsonl --thoughts-from rules --model ${from} --batch 8 --learning-rate ${rate} --pass-tokens 4096 --out ${out}`,
    `${out}/dialogues.json`,
  );
}
runInto("before", `realism --user local:${MODEL} --user-preset no-think ${PEOPLE} -n 60`);
for (const [user, suffix] of USERS) runInto(`after${suffix}`, `realism --user ${user} ${PEOPLE} -n 60`);
if (agent) {
  runInto("scripted-episodes", `realism --user scripted ${agent} ${PEOPLE} -n 50`);
  for (const [user, suffix] of USERS) {
    runInto(`episodes${suffix}`, `realism --user ${user} ${agent} ${PEOPLE} -n 50`);
    runInto(`simulated-user${suffix}`, `eval ${agent} --user ${user} -n 40 --max-repeats 3 --concurrency 32`);
  }
}
if (judge) {
  // New conversations, as the simulator would know its own training data too well.
  runInto("dpo-shop", `synth --env shop --steady-agent --draw unaimed -n 350 --seed ${STAGES.length}`);
  groundgym(
    `train user-dpo dpo-shop --model simulator --judge ${judge} --eval-judge rules --train-stops --prompts 60 --heldout 30 --learning-rate 2e-4 --out dpo`,
  );
}
