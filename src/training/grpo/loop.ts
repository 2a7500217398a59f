// GRPO against a frozen other side. It departs from MIMESIS in that a failed episode gets its negative advantage, not
// 0, and that episodes spoiled by others are left out and counted. There is one update for each batch, and no KL term.

import { rmSync } from "node:fs";
import { resolve } from "node:path";
import { bootstrapWithin, type Estimate, mean, Random, sum, type Task } from "../../conversation/index.js";
import { StepLog, type StepLogOptions } from "../resume.js";
import type { Trainer } from "../trainer.js";
import { type Coaching, policyBatch, type Rollout } from "./advantages.js";

export interface GrpoStep {
  /** 0 is the model before training, which is only scored. */
  step: number;
  /** Over the scored episodes of the batch. */
  reward?: number;
  /** Sampled tokens in an episode. */
  length?: number;
  /** The share of groups whose rewards were all equal. */
  noSignal?: number;
  spoiled?: number;
  loss?: number;
  notes?: { used: number; dropped: number };
  /** With the reward on each held-out task; null where it was spoiled. */
  heldOut?: Estimate & { rewards: (number | null)[] };
  /** How many episodes have been played up to here. */
  episodes: number;
}

export interface GrpoLoop extends StepLogOptions {
  trainer: Trainer;
  tasks: readonly Task[];
  heldOut: readonly Task[];
  steps: number;
  /** Tasks in a step, and episodes of each. */
  batch: number;
  group: number;
  learningRate: number;
  temperature: number;
  evalEvery: number;
  lora?: number | boolean;
  seed: number;
  /** Gets the number of episodes that still stand, before any is played. */
  onResume(episodes: number): void;
  /** Plays with the weights in a folder, or with the first ones. The rollouts come in the order asked for. */
  play(wanted: { task: Task; id: string }[], weights: string | undefined): Promise<Rollout[]>;
  coach?(rollouts: Rollout[]): Promise<{ coaching: Coaching; dropped: number }>;
  /** Frees the GPU for the trainer. */
  beforeUpdate?(): Promise<void>;
  onStep(history: readonly GrpoStep[]): void;
}

const scored = (rollouts: readonly Rollout[]): number[] => rollouts.flatMap(({ reward }) => reward ?? []);

/** Every task once before any again, whatever step a run resumes at. */
function tasksOf({ tasks, batch, seed }: GrpoLoop, step: number): Task[] {
  const epochs = new Map<number, Task[]>();
  return Array.from({ length: batch }, (_, at) => {
    const place = (step - 1) * batch + at;
    const epoch = Math.floor(place / tasks.length);
    if (!epochs.has(epoch)) epochs.set(epoch, new Random(`${seed} ${epoch}`).shuffle(tasks));
    return epochs.get(epoch)?.[place % tasks.length] as Task;
  });
}

export async function grpo(loop: GrpoLoop): Promise<GrpoStep[]> {
  const { trainer, folder, steps, group, temperature } = loop;
  const log = await StepLog.resume<GrpoStep>(trainer, steps, loop);
  const { history, taken: resumed } = log;
  let episodes = history.at(-1)?.episodes ?? 0;
  loop.onResume(episodes);
  let weights: string | undefined;

  const isScored = (step: number): boolean =>
    loop.heldOut.length > 0 && (step % loop.evalEvery === 0 || step === steps);
  async function publish(step: number): Promise<void> {
    const old = weights;
    weights = resolve(folder, `weights-${step}`);
    // bf16 would round small steps away, so an adapter is served unmerged, and a CPU serves in float32.
    if (loop.lora) await trainer.exportAdapter(weights);
    else await trainer.export(weights, trainer.info.device === "cpu" ? "float32" : "bfloat16");
    if (old) rmSync(old, { recursive: true });
  }
  async function play(wanted: { task: Task; id: string }[]): Promise<Rollout[]> {
    episodes += wanted.length;
    const rollouts = await loop.play(wanted, weights);
    if (scored(rollouts).length > 0) return rollouts;
    throw new Error(
      `No episode of the batch was scored. The first: ${rollouts[0]?.episode.failure?.detail ?? "the judge gave no verdict"}`,
    );
  }
  async function record(step: Omit<GrpoStep, "episodes">): Promise<void> {
    if (isScored(step.step)) {
      const rollouts = await play(loop.heldOut.map((task) => ({ task, id: `held-out.${task.id}` })));
      step.heldOut = {
        ...bootstrapWithin(
          scored(rollouts).map((reward) => [reward]),
          [0, 1],
        ),
        rewards: rollouts.map(({ reward }) => reward ?? null),
      };
    }
    await log.add({ ...step, episodes }, step.step === steps);
    loop.onStep(history);
  }

  if (history.length === 0) await record({ step: 0 });
  if (resumed > 0 && resumed < steps) await publish(resumed);
  for (let step = resumed + 1; step <= steps; step++) {
    const wanted = tasksOf(loop, step).flatMap((task, at) =>
      Array.from({ length: group }, (_, trial) => ({ task, id: `step-${step}.${at}.${task.id}.${trial}` })),
    );
    const rollouts = await play(wanted);
    const groups = Array.from({ length: loop.batch }, (_, at) => rollouts.slice(at * group, (at + 1) * group));
    const coached = await loop.coach?.(rollouts.filter(({ reward }) => reward !== undefined));
    const { rows, parents, flatGroups } = policyBatch(groups, temperature, coached?.coaching);
    // While it is being scored, an update is not yet a finished step that an interruption could save.
    if (isScored(step)) await log.save();
    await loop.beforeUpdate?.();
    const update =
      rows.length > 0
        ? await trainer.step({ loss: "policy", rows, parents, temperature }, loop.learningRate)
        : undefined;
    await publish(step);
    await record({
      step,
      reward: mean(scored(rollouts)),
      length: mean(
        rollouts.map(({ episode }) => sum(episode.samples?.map(({ completion }) => completion.length) ?? [])),
      ),
      noSignal: flatGroups / groups.length,
      spoiled: rollouts.length - parents,
      loss: update?.loss,
      notes: coached && { used: coached.coaching.size, dropped: coached.dropped },
    });
  }
  if (weights) rmSync(weights, { recursive: true });
  return history;
}

/** The last held-out reward less the first, paired by task. */
export function heldOutGain(history: readonly GrpoStep[]): Estimate | undefined {
  const [first, ...later] = history.flatMap(({ heldOut }) => heldOut ?? []);
  const gains = (later.at(-1)?.rewards ?? []).flatMap((after, at) => {
    const before = first?.rewards[at] ?? null;
    return after === null || before === null ? [] : [[after - before]];
  });
  return gains.length > 0 ? bootstrapWithin(gains, [-1, 1]) : undefined;
}
