// How every trainer goes on after an interruption: from the last saved step, with the metrics up to it.
import { appendFileSync, existsSync, mkdirSync, readdirSync, renameSync, rmSync, statSync } from "node:fs";
import { dirname, join, resolve } from "node:path";
import { UsageError } from "../conversation/index.js";
import { readJsonLines, writeJsonLines } from "../runs/files.js";
import { isRun } from "../runs/manifest.js";
import type { Trainer } from "./trainer.js";

/** Inside a model's folder: the settings, each step's metrics, and the state to resume from. */
export const TRAINING = "training";
const METRICS = "metrics.jsonl";
const SAVED = /^step-(\d+)$/;
/** Saving a large model is slow, so it gets at most a twentieth of the time. */
const WORK_PER_SAVE = 20;

function savedSteps(folder: string): number[] {
  const names = existsSync(folder) ? readdirSync(folder) : [];
  return names.flatMap((name) => SAVED.exec(name)?.[1] ?? []).map(Number);
}

/** How many steps the newest whole state in the folder had taken, or 0. */
export const savedStep = (folder: string): number => Math.max(0, ...savedSteps(folder));

export const readMetrics = <Step>(folder: string): Step[] => readJsonLines(join(folder, METRICS));

export function removeStates(folder: string, except?: number): void {
  for (const step of savedSteps(folder)) {
    if (step !== except) rmSync(join(folder, `step-${step}`), { recursive: true });
  }
}

export interface StepLogOptions {
  folder: string;
  /** The least time between saves. Default five minutes. */
  saveEverySeconds?: number;
}

/** The steps that a trainer has taken. It keeps their metrics, and saves weights and optimiser now and then. */
export class StepLog<Step extends { step: number }> {
  readonly #interval: number;
  #saveAt: number;
  /** The trainer's count of updates at the last step that was added. */
  #updates: number;

  private constructor(
    private readonly trainer: Trainer,
    private readonly folder: string,
    private readonly lastStep: number,
    readonly history: Step[],
    saveEverySeconds: number,
  ) {
    this.#interval = 1000 * saveEverySeconds;
    this.#saveAt = Date.now() + this.#interval;
    this.#updates = trainer.updates;
    trainer.onInterrupted = () => this.save();
  }

  /** Brings the trainer to the newest state in the folder, and forgets the steps after it. */
  static async resume<Step extends { step: number }>(
    trainer: Trainer,
    lastStep: number,
    { folder, saveEverySeconds = 300 }: StepLogOptions,
  ): Promise<StepLog<Step>> {
    const saved = savedStep(folder);
    if (saved > 0) await trainer.restore(join(folder, `step-${saved}`));
    const history = readMetrics<Step>(folder).filter(({ step }) => step <= saved);
    mkdirSync(folder, { recursive: true });
    writeJsonLines(join(folder, METRICS), history);
    return new StepLog(trainer, folder, lastStep, history, saveEverySeconds);
  }

  get taken(): number {
    return this.history.at(-1)?.step ?? 0;
  }

  /** `saveNow` is for a step that would cost too much to take again. */
  async add(metrics: Step, saveNow = false): Promise<void> {
    const { step } = metrics;
    this.history.push(metrics);
    this.#updates = this.trainer.updates;
    appendFileSync(join(this.folder, METRICS), `${JSON.stringify(metrics)}\n`);
    // The model itself is written after the last step.
    if (saveNow || (Date.now() >= this.#saveAt && step !== this.lastStep)) await this.save();
  }

  /** Saves the state after the last step that was added, unless the trainer has gone past it. */
  async save(): Promise<void> {
    const { folder, taken: step } = this;
    if (step === savedStep(folder) || this.trainer.updates !== this.#updates) return;
    const started = Date.now();
    const draft = join(folder, "saving");
    rmSync(draft, { recursive: true, force: true });
    await this.trainer.save(draft);
    renameSync(draft, join(folder, `step-${step}`));
    removeStates(folder, step);
    this.#saveAt = Date.now() + (this.#interval && Math.max(this.#interval, WORK_PER_SAVE * (Date.now() - started)));
  }
}

/** For work between the steps, which leaves one file, whole or not at all. If the file is there, the work is not done again. */
export async function unlessWritten<Row>(path: string, work: () => Promise<Row[]>): Promise<Row[]> {
  mkdirSync(dirname(path), { recursive: true });
  if (!existsSync(path)) writeJsonLines(path, await work());
  return readJsonLines(path);
}

/** A model's folder must be new, empty, or one that training has begun in. */
export function refuseForeignModel(out: string, model: string): void {
  if (resolve(out) === resolve(model)) throw new UsageError("--out is the model being trained. Name another folder.");
  if (!existsSync(out) || isRun(join(out, TRAINING))) return;
  if (!statSync(out).isDirectory() || readdirSync(out).some((name) => name !== TRAINING)) {
    throw new UsageError(`${out} is not empty, and training did not write it. Name a new or empty folder.`);
  }
}
