import { existsSync, readFileSync } from "node:fs";
import { join } from "node:path";
import { mean } from "../../conversation/index.js";
import { writeJson } from "../../runs/files.js";
import type { Trainer } from "../trainer.js";
import type { Prepared } from "./plan.js";

/** The mean over conversations of each one's mean cross-entropy, as in training. */
export interface HeldoutLoss {
  before: number;
  after: number;
}

/** Enough to tell two models apart, at a small part of the training's cost. */
const MOST_TESTED = 200;

const pathOf = (folder: string, when: keyof HeldoutLoss): string => join(folder, `heldout-loss-${when}.json`);

/** Takes the loss of the trainer's weights as they are now, unless an earlier attempt has. */
export async function noteHeldoutLoss(
  trainer: Trainer,
  { tested = [], renderer }: Prepared,
  folder: string,
  when: keyof HeldoutLoss,
): Promise<void> {
  if (existsSync(pathOf(folder, when))) return;
  const stride = Math.ceil(tested.length / MOST_TESTED);
  const losses: number[] = [];
  for (const parent of tested.filter((_, at) => at % stride === 0)) {
    const { rows } = renderer.render(parent, parent.targets);
    if (rows.length > 0) losses.push(-mean((await trainer.score(rows)).flat()));
  }
  if (losses.length > 0) writeJson(pathOf(folder, when), { loss: mean(losses), conversations: losses.length });
}

export function readHeldoutLoss(folder: string): HeldoutLoss | undefined {
  const read = (when: keyof HeldoutLoss): number => JSON.parse(readFileSync(pathOf(folder, when), "utf8")).loss;
  const isWhole = existsSync(pathOf(folder, "before")) && existsSync(pathOf(folder, "after"));
  return isWhole ? { before: read("before"), after: read("after") } : undefined;
}
