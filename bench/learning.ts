// Does a real model learn to pass whole tasks? `improve` to its full budget, and two other arms at the tokens of its second
// round, each scored on the same test tasks of the shop. The teacher is scripted, and so is the user, except for USER_MODEL.
// Usage: npm run build && npx tsx bench/learning.ts FOLDER [USER_MODEL]. The same command resumes it.
import { mkdirSync } from "node:fs";
import { groundgym, PLAYING, runInto } from "./commands.js";

const [folder = "runs/learning", userModel] = process.argv.slice(2);
const TRAINING =
  "--model HuggingFaceTB/SmolLM2-135M-Instruct --template tools --batch 4 --learning-rate 6e-4 --pass-tokens 4096";
const [EQUAL_TOKENS, ALL_TOKENS] = [500_000, 1_200_000];
const TEST = "-n 200 --concurrency 32";
/** Conversations enough for the tokens. Training stops at the budget. */
const ARMS = { plain: 1500, aimed: 560 };

function improve(rounds: number, tokens: number): void {
  groundgym(
    `improve --steady-agent ${TRAINING} ${PLAYING} ${TEST} --rounds ${rounds} --budget-tokens ${tokens} --out improve`,
    `improve/round-${rounds}/test/summary.json`,
  );
}

function score(model: string, flags: string, out: string): void {
  runInto(out, `eval ${PLAYING} --agent local:${model} --temperature 0 ${flags}`);
}

mkdirSync(folder, { recursive: true });
process.chdir(folder);
improve(2, EQUAL_TOKENS);
improve(4, ALL_TOKENS);
if (userModel) {
  // A small model seldom ends a conversation, and a GGUF file answers one request at a time.
  const fewer = "-n 40 --max-repeats 3";
  score("improve/model", `${fewer} --concurrency 32`, "scripted-user");
  score("improve/model", `${fewer} --concurrency 32 --behaviours all`, "difficult-user");
  score("improve/model", `${fewer} --concurrency 1 --user ${userModel}`, "model-user");
  groundgym("compare scripted-user model-user");
}
for (const [arm, count] of Object.entries(ARMS)) {
  runInto(arm, `synth --env shop --steady-agent --draw ${arm} -n ${count}`);
  groundgym(
    `train sft ${arm} ${TRAINING} --budget-tokens ${EQUAL_TOKENS} --out ${arm}-model`,
    `${arm}-model/groundgym.json`,
  );
  score(`${arm}-model`, TEST, `${arm}-test`);
}
groundgym("compare plain-test aimed-test");
for (const arm of Object.keys(ARMS)) groundgym(`compare ${arm}-test improve/round-2/test`);
