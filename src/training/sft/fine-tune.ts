import { sum } from "../../conversation/index.js";
import { distinctTokens, type WeightedRow } from "../../rendering/rows.js";
import { StepLog, type StepLogOptions } from "../resume.js";
import type { StepMetrics, Trainer } from "../trainer.js";
import { batchesOf } from "./batches.js";
import { cosineSchedule } from "./learning-rate.js";

export interface SftSchedule {
  epochs: number;
  /** Parents a step. */
  batch: number;
  learningRate: number;
  warmup: number;
  seed: number;
}

export interface SftStep extends StepMetrics {
  /** From 1. */
  step: number;
  steps: number;
  learningRate: number;
}

/** Training ends within these, and the schedule is shortened to match. Tokens are those computed. */
export interface Limit {
  tokens?: number;
  seconds?: number;
}

export interface SftOptions<P> extends SftSchedule, StepLogOptions {
  /** Called batch by batch, as all rows at once would take many times the memory of their parents. */
  rowsOf: (parent: P) => readonly WeightedRow[];
  /** Parents of one kind are batched together. */
  kindOf?: (parent: P) => string;
  limit?: Limit;
  onStep?: (step: SftStep) => void;
}

/** How much of the limit the steps have used, and whether one more, as large as the largest or as `next`, would pass it. */
function useOf(
  steps: readonly StepMetrics[],
  limit: Limit,
  next: readonly WeightedRow[],
): { share: number; isSpent: boolean } {
  // The first step is always taken.
  const least = { tokens: steps.length > 0 ? distinctTokens(next) : 0, seconds: 0 };
  const uses = (["tokens", "seconds"] as const).map((unit) => {
    const shareOf = (step: typeof least): number => step[unit] / (limit[unit] ?? Number.POSITIVE_INFINITY);
    const amounts = steps.map(shareOf);
    return { used: sum(amounts), largest: amounts.reduce((most, each) => Math.max(most, each), shareOf(least)) };
  });
  return {
    share: Math.max(...uses.map(({ used }) => used)),
    isSpent: uses.some(({ used, largest }) => used + largest > 1),
  };
}

/**
 * Supervised training. A step's loss is the mean over its parents of each one's mean cross-entropy.
 * Trajectory2Gym batches rows; this batches whole parents, whose rows then share their prefixes.
 */
export async function fineTune<P>(trainer: Trainer, parents: readonly P[], options: SftOptions<P>): Promise<void> {
  const batches = batchesOf(parents, options, options.kindOf);
  const log = await StepLog.resume<SftStep>(trainer, batches.length, options);
  for (const [at, batch] of batches.entries()) {
    if (at < log.taken) continue;
    const rows = batch.flatMap((parent) => options.rowsOf(parent));
    const { share, isSpent } = options.limit ? useOf(log.history, options.limit, rows) : { share: 0, isSpent: false };
    if (isSpent) break;
    const steps = share > 0 ? Math.min(batches.length, Math.max(at + 1, Math.round(at / share))) : batches.length;
    const learningRate = options.learningRate * cosineSchedule(at, steps, Math.min(options.warmup, steps - 1));
    const metrics = await trainer.step({ loss: "cross-entropy", rows, parents: batch.length }, learningRate);
    const step = { step: at + 1, steps, learningRate, ...metrics };
    await log.add(step);
    options.onStep?.(step);
  }
}
