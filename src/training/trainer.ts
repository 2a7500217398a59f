import type { ChildProcess } from "node:child_process";
import { resolve } from "node:path";
import { createInterface } from "node:readline";
import type { Readable } from "node:stream";
import { type PythonOptions, startPython } from "../models/python.js";
import type { TokenRow, WeightedRow } from "../rendering/rows.js";
import type { Run } from "../runs/run.js";
import { unsavedWork } from "../runs/unsaved-work.js";
import type { Hardware } from "./settings.js";

export interface TrainerSettings {
  /** A folder, or an id on the Hub. */
  model: string;
  /** Without it, every parameter is trained. */
  lora?: { rank: number; alpha: number };
  /** Default 0. */
  weightDecay?: number;
  /** The most that the gradient's norm may be. Default 1. */
  clipNorm?: number;
  /** About how many tokens go through the model at once. It changes memory and speed, never the gradient. */
  passTokens?: number;
  /** Keep only each layer's input, and compute the rest again going back. By default, only on a GPU. */
  recompute?: boolean;
  /** Compute in bf16, as a GPU does, on a CPU that is faster in it. */
  cpuBf16?: boolean;
  seed?: number;
}

const LORA_RANK = 16;

/** The adapter that `--lora` asks for: a rank, or true for the usual one. */
export function loraOf(asked: number | boolean | undefined): TrainerSettings["lora"] {
  const rank = asked === true ? LORA_RANK : asked;
  return rank ? { rank, alpha: 2 * rank } : undefined;
}

export interface TrainerOptions extends PythonOptions {
  /** Shards the model over this many processes on this machine, one for each GPU. */
  processes?: number;
  /** Or an Accelerate config file, which can name several machines. */
  accelerate?: string;
}

export interface PolicyRow extends WeightedRow {
  advantage: number;
  /** One for each target token, from the policy that sampled it. Without them the ratio is 1. */
  oldLogProbabilities?: readonly number[];
  /** For the span at place `target` in `targets`: its prompt with the coach's note, and with an unrelated note. */
  coaching?: readonly { target: number; noted: Int32Array; unrelated: Int32Array }[];
}

/** With rows, the loss is the sum of weight × the row's mean, over `parents`. */
export type Batch =
  | { loss: "cross-entropy"; rows: readonly WeightedRow[]; parents: number }
  /** Needs LoRA: the reference is the model with the adapter off. */
  | { loss: "dpo"; pairs: readonly { chosen: TokenRow; rejected: TokenRow }[]; beta: number }
  /** `clip` defaults to 0.2, and `temperature`, at which the rows were sampled, to 1. */
  | { loss: "policy"; rows: readonly PolicyRow[]; parents: number; clip?: number; temperature?: number };

interface LossMetrics {
  "cross-entropy": unknown;
  /** The mean reward margin, and the share of pairs in which it is positive. */
  dpo: { margin: number; accuracy: number };
  /** The share of tokens clipped, their mean log-probability, and the coaching term's part of the loss. */
  policy: { clipped: number; logProbability: number; coaching: number };
}

export interface StepMetrics {
  loss: number;
  /** Before clipping. */
  gradientNorm: number;
  /** Tokens that went through the model. */
  tokens: number;
  seconds: number;
}

export interface TrainerInfo {
  device: "cpu" | "cuda";
  gpu: string | null;
  /** Why a GPU that seems to be there is not used. */
  warning: string | null;
  processes: number;
  trainedParameters: number;
  /** Why prefixes are not shared, if they are not. */
  rowByRow: string | null;
}

const MEMORY_ADVICE =
  "Lower --pass-tokens or --max-tokens, train an adapter with --lora, or shard over more GPUs with --processes. " +
  "--batch does not change the memory needed.";

const withLists = (_: string, value: unknown): unknown => (value instanceof Int32Array ? Array.from(value) : value);

/** A model and its optimiser in a living Python process. Requests are answered in the order made. */
export class Trainer {
  readonly #child: ChildProcess;
  readonly #answers: AsyncIterator<string>;
  readonly #ended: Promise<number | string | null>;
  readonly #signal: AbortSignal | undefined;
  #info: TrainerInfo | undefined;
  #hasUnsavedSteps = false;
  /** The updates that this process has made. */
  updates = 0;
  /** Runs when it is closed after an interruption, while it can still save. */
  onInterrupted: (() => Promise<void>) | undefined;

  private constructor(child: ChildProcess, signal: AbortSignal | undefined) {
    this.#child = child;
    this.#signal = signal;
    this.#answers = createInterface({ input: child.stdout as Readable })[Symbol.asyncIterator]();
    this.#ended = new Promise((done) => child.once("exit", (code, killedBy) => done(killedBy ?? code)));
    // A process that has died is reported by the answer that never comes.
    child.stdin?.on("error", () => {});
    const kill = (): boolean => child.kill();
    const interrupt = (): unknown => (this.#hasUnsavedSteps ? unsavedWork.add(this.#ended) : kill());
    process.once("exit", kill);
    signal?.addEventListener("abort", interrupt);
    if (signal?.aborted) kill();
    void this.#ended.then(() => {
      process.off("exit", kill);
      signal?.removeEventListener("abort", interrupt);
      unsavedWork.delete(this.#ended);
    });
  }

  /** The caller must `close` it. */
  static async start(settings: TrainerSettings, options: TrainerOptions = {}): Promise<Trainer> {
    const { processes = 1, accelerate, signal } = options;
    // On a CPU, huge pages spare PyTorch most of the page faults of its activations.
    const env = { THP_MEM_ALLOC_ENABLE: "1" };
    const launch = accelerate ? ["config", accelerate] : processes > 1 ? ["processes", String(processes)] : [];
    const trainer = new Trainer(
      await startPython(launch.length ? "trainer.launch" : "trainer", launch, { ...options, env, apart: true }),
      signal,
    );
    trainer.#info = await trainer.#ask<TrainerInfo>(settings);
    if (trainer.#info.warning) options.onWarning?.(trainer.#info.warning);
    if (trainer.#info.rowByRow) {
      options.onWarning?.(`${settings.model} is trained row by row, which is slower: ${trainer.#info.rowByRow}`);
    }
    return trainer;
  }

  get info(): TrainerInfo {
    return this.#info as TrainerInfo;
  }

  /** One update of AdamW. */
  async step<B extends Batch>(batch: B, learningRate: number): Promise<StepMetrics & LossMetrics[B["loss"]]> {
    this.#signal?.throwIfAborted();
    const metrics = await this.#ask<StepMetrics & LossMetrics[B["loss"]]>({ do: "step", batch, learningRate });
    this.updates++;
    this.#hasUnsavedSteps = true;
    return metrics;
  }

  /** The log-probability of each target token of each row, under the model as it is now. */
  score(rows: readonly TokenRow[], temperature = 1): Promise<number[][]> {
    return this.#ask({ do: "score", rows, temperature });
  }

  /** Writes the trained weights and the optimiser, for `restore`. */
  async save(folder: string): Promise<void> {
    await this.#ask({ do: "save", folder: resolve(folder) });
    this.#hasUnsavedSteps = false;
  }

  /** Goes on from a `save` by a trainer with the same model and LoRA settings. */
  async restore(folder: string): Promise<void> {
    await this.#ask({ do: "restore", folder: resolve(folder) });
  }

  /** Writes plain weights with any adapter merged in. `writeCheckpoint` adds all else that serving needs. */
  async export(folder: string, dtype: "bfloat16" | "float32" = "bfloat16"): Promise<void> {
    await this.#ask({ do: "export", folder: resolve(folder), dtype });
  }

  /** Writes the adapter alone, as PEFT and vLLM read it. */
  async exportAdapter(folder: string): Promise<void> {
    await this.#ask({ do: "exportAdapter", folder: resolve(folder) });
  }

  async close(): Promise<void> {
    try {
      if (this.#signal?.aborted && this.#hasUnsavedSteps) await this.onInterrupted?.();
    } finally {
      this.#hasUnsavedSteps = false;
      this.#child.stdin?.end();
      await this.#ended;
    }
  }

  async #ask<T>(request: object): Promise<T> {
    this.#child.stdin?.write(`${JSON.stringify(request, withLists)}\n`);
    let line = await this.#answers.next();
    // A launcher may print lines of its own.
    while (!line.done && !line.value.startsWith('{"')) line = await this.#answers.next();
    const answer: { result?: T; error?: string; outOfMemory?: boolean } = line.done ? {} : JSON.parse(line.value);
    if ("result" in answer) return answer.result as T;
    const end = await this.#ended;
    this.#signal?.throwIfAborted();
    if (answer.outOfMemory) throw new Error(`The trainer ran out of memory. ${MEMORY_ADVICE}`);
    if (end === "SIGKILL") throw new Error(`The trainer was killed, most likely for lack of memory. ${MEMORY_ADVICE}`);
    throw new Error(`The trainer failed: ${answer.error ?? `it ended with ${end}; its own message is above`}`);
  }
}

/** Starts a trainer that the run closes. */
export async function openTrainer(
  settings: TrainerSettings,
  { passTokens, processes, accelerate }: Hardware,
  run: Run,
): Promise<Trainer> {
  const trainer = run.keep(await Trainer.start({ ...settings, passTokens }, { ...run.python, processes, accelerate }));
  const { gpu, processes: used } = trainer.info;
  run.note(`training on ${gpu ? `${used} × ${gpu}` : "the CPU"}`);
  return trainer;
}
