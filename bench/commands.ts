// For the long experiments, which are a list of commands that a user could type.
import { spawnSync } from "node:child_process";
import { existsSync } from "node:fs";
import { resolve } from "node:path";

const MAIN = resolve(import.meta.dirname, "../dist/cli/main.js");

/** How a small model plays the shop's agent. */
export const PLAYING = "--env shop --max-steps 30 --reply-tokens 160";

/** Runs a command, unless the file that it ends with is there. No argument may hold a space. */
export function groundgym(line: string, done?: string): void {
  if (done && existsSync(done)) return;
  console.log(`\n$ groundgym ${line}`);
  const { status } = spawnSync(process.execPath, [MAIN, ...line.split(" ")], { stdio: "inherit" });
  if (status !== 0) throw new Error(`groundgym ${line} exited with ${status}`);
}

/** Runs a command that writes a run. */
export function runInto(out: string, line: string): void {
  groundgym(`${line} --out ${out}`, `${out}/summary.json`);
}
