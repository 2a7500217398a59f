// One bridge process. It answers requests in order, a JSON line each.
import type { ChildProcess } from "node:child_process";
import { createInterface } from "node:readline";
import { isObject, tryParse, UsageError } from "../../conversation/index.js";
import { LastWords } from "../../models/last-words.js";
import { type ModuleOptions, startPython } from "../../models/python.js";
import type { Run } from "../../runs/run.js";
import { EnvironmentError } from "../environment.js";

/** The longest that one request may take. The first includes importing the package. */
const TIMEOUT_SECONDS = 300;

export class BridgeProcess {
  /** Why the process is gone, once it is. */
  ended?: string;
  readonly #lastWords: LastWords;
  readonly #waiting: { resolve(result: unknown): void; reject(error: Error): void }[] = [];
  readonly #exit: Promise<void>;
  #timer?: NodeJS.Timeout;

  /** All three of the child's streams are pipes. */
  constructor(
    readonly child: ChildProcess,
    readonly timeoutSeconds = TIMEOUT_SECONDS,
  ) {
    this.#lastWords = new LastWords(child);
    // A write to a process that has died is reported by its exit.
    child.stdin?.on("error", () => {});
    if (child.stdout) createInterface({ input: child.stdout }).on("line", (line) => this.#receive(line));
    this.#exit = new Promise((resolve) => {
      child.once("close", (code, signal) => {
        this.#end(`the bridge ended with ${signal ?? `exit code ${code}`}`);
        resolve();
      });
    });
  }

  ask<Result>(request: { op: string } & Record<string, unknown>): Promise<Result> {
    if (this.ended) return Promise.reject(new EnvironmentError(this.ended));
    return new Promise((resolve, reject) => {
      if (this.#waiting.push({ resolve, reject }) === 1) this.#watch();
      this.child.stdin?.write(`${JSON.stringify(request)}\n`);
    });
  }

  /** Why the process is gone, for a terminal and not for a run. */
  explain(): string {
    const words = this.#lastWords.shown;
    return words ? `${this.ended}; it last wrote: ${words}` : `${this.ended}`;
  }

  async close(): Promise<void> {
    this.#end("the bridge was closed");
    await this.#exit;
  }

  #receive(line: string): void {
    const reply = tryParse(line);
    // A Python may print something of its own as it starts.
    if (!isObject(reply) || !("result" in reply || "error" in reply)) return;
    const waiting = this.#waiting.shift();
    this.#watch();
    if ("result" in reply) waiting?.resolve(reply.result);
    else waiting?.reject(new (reply.usage ? UsageError : EnvironmentError)(String(reply.error)));
  }

  #watch(): void {
    clearTimeout(this.#timer);
    if (this.#waiting.length === 0) return;
    const { timeoutSeconds } = this;
    this.#timer = setTimeout(
      () => this.#end(`the bridge gave no answer in ${timeoutSeconds} s`),
      timeoutSeconds * 1000,
    );
  }

  #end(why: string): void {
    this.ended ??= why;
    clearTimeout(this.#timer);
    this.child.kill("SIGKILL");
    for (const { reject } of this.#waiting.splice(0)) reject(new EnvironmentError(this.ended));
  }
}

/** The user's own Python. What a bridge hosts is never in the one that groundgym sets up for training. */
export function usersPython(run: Run): ModuleOptions {
  return { ...run.python, python: run.python.python || process.env.GROUNDGYM_PYTHON || "python3", stdio: "pipe" };
}

export async function startBridge(args: readonly string[], run: Run): Promise<BridgeProcess> {
  // Otherwise the order of a set, and so whatever is drawn from one, would change from run to run.
  const env = { PYTHONHASHSEED: "0" };
  return new BridgeProcess(await startPython("bridges", args, { ...usersPython(run), env }));
}
