// The three things that a round of online DPO asks of models: to sample, to judge and to learn.

import { join } from "node:path";
import { mapInOrder } from "../../conversation/index.js";
import { readTurn } from "../../episodes/users/turn.js";
import { type Model, ModelError } from "../../models/model.js";
import { partThought } from "../../models/thought.js";
import { Renderer } from "../../rendering/renderer.js";
import { rowOf, type TokenRow } from "../../rendering/rows.js";
import type { Run } from "../../runs/run.js";
import { writeCheckpoint } from "../checkpoint.js";
import { removeStates, StepLog, TRAINING } from "../resume.js";
import type { Hardware } from "../settings.js";
import { batchesOf } from "../sft/batches.js";
import { openTrainer } from "../trainer.js";
import type { ReplyJudge } from "./judges.js";
import type { Pair, SampledReply } from "./pairs.js";
import { type DpoSettings, PUBLISHED_DPO } from "./settings.js";
import type { PromptState } from "./states.js";

type OnDone = (done: number, total: number) => void;
const AT_ONCE = 64;
const PAIRS_A_STEP = 8;

/** A state that is too long for the model gets no candidates. */
export async function sampleCandidates(
  model: Model,
  states: readonly PromptState[],
  how: { name: string; candidates: number; maxTokens: number; thinks?: boolean },
  onDone?: OnDone,
): Promise<SampledReply[]> {
  const draws = states.flatMap((state) =>
    Array.from({ length: how.candidates }, (_, at) => ({ state, sample: `${how.name} ${at}` })),
  );
  const { thinks = false, maxTokens } = how;
  const sampling = { thinking: thinks, temperature: PUBLISHED_DPO.temperature, maxTokens };
  const sample = async ({ state, sample }: (typeof draws)[number]): Promise<SampledReply[]> => {
    try {
      const reply = await model.complete({ ...sampling, messages: state.prompt, sample });
      const { turn, fault } = readTurn(reply, thinks, state.prompt[0]?.content ?? "");
      return [
        {
          state: state.id,
          text: turn.content,
          ...(thinks && { thought: turn.thought }),
          stops: turn.control !== undefined,
          fault,
          ...(reply.finish === "length" && { truncated: true }),
        },
      ];
    } catch (error) {
      if (error instanceof ModelError && error.kind === "context") return [];
      throw error;
    }
  };
  return (await mapInOrder(draws, AT_ONCE, sample, onDone)).flat();
}

/** Marks the candidates of states in mid-conversation. Saying nothing there gets 0, or silence would raise the mean. */
export async function judgeCandidates(
  judge: ReplyJudge,
  states: readonly PromptState[],
  candidates: readonly SampledReply[],
  onDone?: OnDone,
): Promise<SampledReply[]> {
  const byId = new Map(states.map((state) => [state.id, state]));
  const mark = async (candidate: SampledReply): Promise<SampledReply> => {
    const state = byId.get(candidate.state) as PromptState;
    if (state.ends) return candidate;
    if (!candidate.text) return { ...candidate, marks: { human_likeness: 0, goal_fidelity: 0 } };
    const judgement = await judge(state, candidate);
    return judgement.ok ? { ...candidate, marks: judgement.value } : { ...candidate, failure: judgement.failure };
  };
  const judged = await mapInOrder(candidates, AT_ONCE, mark, onDone);
  const failure = judged.find((candidate) => candidate.failure)?.failure;
  if (failure && !judged.some(({ text, marks }) => text && marks))
    throw new Error(`The judge marked no candidate: ${failure}.`);
  return judged;
}

export interface DpoStep {
  step: number;
  loss: number;
  margin: number;
  accuracy: number;
}

/** One epoch of LoRA DPO with `from` as the reference. The merged model is written to `to`. */
export async function trainOnPairs(
  from: string,
  pairs: readonly Pair[],
  to: string,
  settings: Hardware & Pick<DpoSettings, "learningRate" | "seed"> & { thinks: boolean },
  run: Run,
): Promise<DpoStep[]> {
  const { learningRate, seed, saveEverySeconds, thinks } = settings;
  const renderer = await Renderer.load({ model: from, thinking: thinks, keepReasoning: thinks, signal: run.signal });
  const row = ({ prompt }: PromptState, written: string): TokenRow | undefined => {
    const { thought, message } = partThought({ content: written, finish: "stop" });
    const reply = { role: "assistant", content: message, reasoning: thought } as const;
    const [turn] = renderer.render({ messages: [...prompt, reply] }, [prompt.length]).turns;
    return turn && rowOf(turn);
  };
  const rows = pairs.flatMap((pair) => {
    const [chosen, rejected] = [row(pair.state, pair.chosen), row(pair.state, pair.rejected)];
    return chosen && rejected ? [{ chosen, rejected }] : [];
  });
  if (rows.length === 0) throw new Error(`The chat template of ${from} can render none of the pairs.`);
  if (rows.length < pairs.length)
    run.warn(
      `dropped ${pairs.length - rows.length} of ${pairs.length} pairs that hold a control token or that the template refuses`,
    );

  const trainer = await openTrainer({ model: from, lora: PUBLISHED_DPO.lora, seed }, settings, run);
  const batches = batchesOf(rows, { epochs: 1, batch: PAIRS_A_STEP, seed });
  const folder = join(to, TRAINING);
  const log = await StepLog.resume<DpoStep>(trainer, batches.length, { folder, saveEverySeconds });
  for (const batch of batches.slice(log.taken)) {
    const metrics = await trainer.step({ loss: "dpo", pairs: batch, beta: PUBLISHED_DPO.beta }, learningRate);
    await log.add({ step: log.taken + 1, ...metrics });
    run.progress({ stage: "training", done: log.taken, total: batches.length });
  }
  // A CPU serves in float32, so there nothing of so small an update need be rounded away.
  await writeCheckpoint(trainer, to, {
    renderer,
    tasks: [],
    dtype: trainer.info.device === "cpu" ? "float32" : "bfloat16",
  });
  removeStates(folder);
  return log.history;
}
