import type { Estimate } from "../../conversation/index.js";
import type { Cause } from "../../evaluation/causes.js";

/** Where a training conversation comes from. */
export const SOURCES = {
  correction: "corrections of its failures",
  pass: "its own passes",
  log: "logs",
  alike: "tasks like those it failed",
  aimed: "tasks aimed at gaps",
  ordinary: "ordinary tasks",
} as const;
export type Source = keyof typeof SOURCES;

export interface Round {
  /** From 1. */
  round: number;
  conversations: Partial<Record<Source, number>>;
  /** Computed in training, in this round and those before it. */
  tokens: number;
  /** What this round took, and the part of that which was not training. */
  seconds: number;
  playingSeconds: number;
  /** pass^1 on the test tasks, over all of them and by part. */
  pass: Estimate;
  by: Record<string, Estimate>;
  causes: Cause[];
}

export interface ImproveSummary {
  env: string;
  /** The folder of the last round's model. */
  model: string;
  rounds: Round[];
}
