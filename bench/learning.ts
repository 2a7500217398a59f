// Does a real model learn to pass whole tasks? `improve` to its full budget, and two other arms at the tokens of its second
// round, each scored on the same test tasks of the shop. The teacher is scripted, and so is the user, except for USER_MODEL.
// Usage: npm run build && npx tsx bench/learning.ts FOLDER [USER_MODEL]. The same command resumes it.
import { spawnSync } from "node:child_process";
import { existsSync, mkdirSync } from "node:fs";
import { join, resolve } from "node:path";

const [folder = "runs/learning", userModel] = process.argv.slice(2);
const MAIN = resolve(import.meta.dirname, "../dist/cli/main.js");
const TRAINING =
  "--model HuggingFaceTB/SmolLM2-135M-Instruct --template tools --batch 4 --learning-rate 6e-4 --pass-tokens 4096";
const PLAYING = "--env shop --max-steps 30 --reply-tokens 160 --concurrency 32";
const [EQUAL_TOKENS, ALL_TOKENS, TEST_TASKS, USER_TASKS] = [500_000, 1_200_000, 200, 40];
/** Conversations enough for the tokens. Training stops at the budget. */
const ARMS = { plain: 1500, aimed: 450 };

/** Runs a command, unless the file that it ends with is there. */
function groundgym(line: string, done?: string): void {
  if (done && existsSync(join(folder, done))) return;
  console.log(`\n$ groundgym ${line}`);
  const { status } = spawnSync(process.execPath, [MAIN, ...line.split(" ")], { cwd: folder, stdio: "inherit" });
  if (status !== 0) throw new Error(`groundgym ${line} exited with ${status}`);
}

function improve(rounds: number, tokens: number): void {
  groundgym(
    `improve --steady-agent ${TRAINING} ${PLAYING} -n ${TEST_TASKS} --rounds ${rounds} --budget-tokens ${tokens} --out improve`,
  );
}

function score(model: string, flags: string, out: string): void {
  groundgym(`eval ${PLAYING} --agent local:${model} --temperature 0 ${flags} --out ${out}`, `${out}/summary.json`);
}

mkdirSync(folder, { recursive: true });
improve(2, EQUAL_TOKENS);
improve(4, ALL_TOKENS);
if (userModel) {
  // A small model seldom ends a conversation, and a GGUF file answers one request at a time.
  const fewer = `-n ${USER_TASKS} --max-repeats 3`;
  score("improve/model", fewer, "scripted-user");
  score("improve/model", `${fewer} --behaviours all`, "difficult-user");
  score("improve/model", `${fewer} --user ${userModel} --concurrency 1`, "model-user");
  groundgym("compare scripted-user model-user");
}
for (const [arm, count] of Object.entries(ARMS)) {
  groundgym(`synth --env shop --steady-agent --draw ${arm} -n ${count} --out ${arm}`, `${arm}/summary.json`);
  groundgym(
    `train sft ${arm} ${TRAINING} --budget-tokens ${EQUAL_TOKENS} --out ${arm}-model`,
    `${arm}-model/groundgym.json`,
  );
  score(`${arm}-model`, `-n ${TEST_TASKS}`, `${arm}-test`);
}
groundgym("compare plain-test aimed-test");
for (const arm of Object.keys(ARMS)) groundgym(`compare ${arm}-test improve/round-2/test`);
