import { groupBy } from "../../conversation/index.js";
import { completionOf } from "../../episodes/users/prompt.js";
import type { Fault } from "../../episodes/users/turn.js";
import { AXES, type Axis, type Marks } from "./judges.js";
import type { PromptState } from "./states.js";

/** A sampled message, with any control taken out of its text. */
export interface SampledReply {
  state: string;
  text: string;
  /** What a simulator that thinks wrote before it. No judge sees this. */
  thought?: string;
  stops: boolean;
  /** The token limit ended it. */
  truncated?: true;
  fault?: Fault;
  marks?: Marks;
  /** Why the judge gave none. */
  failure?: string;
}

export interface Pair {
  state: PromptState;
  reason: Axis | "premature-stop" | "missed-stop";
  chosen: string;
  rejected: string;
}

/** The least difference in marks that makes a pair. */
export const MARGIN = 2;

/** A message as the simulator writes it, behind its thought if it has one. */
function written({ text, thought }: Pick<SampledReply, "text" | "thought">, control?: "stop"): string {
  return completionOf({ role: "user", content: text, thought, control }, true);
}

function axisPair(state: PromptState, candidates: readonly SampledReply[], axis: Axis): Pair[] {
  const ranked = candidates
    .flatMap(({ marks, ...each }) => (each.text && marks ? [{ ...each, mark: marks[axis] }] : []))
    .sort((a, b) => b.mark - a.mark);
  // Choosing half a message would teach the model to end in mid-sentence, and these pairs would part a thought from its stop.
  const best = ranked.find(({ truncated, stops, thought }) => !truncated && !(stops && thought));
  const worst = ranked.at(-1);
  if (!best || !worst || best.mark - worst.mark < MARGIN - 1e-9 || best.text === worst.text) return [];
  return [{ state, reason: axis, chosen: written(best), rejected: written(worst) }];
}

/** Both directions are trained, as pairs against stopping alone would make a user who never leaves. */
function stopPair(state: PromptState, candidates: readonly SampledReply[]): Pair[] {
  const wrong = candidates.find(({ stops }) => stops !== state.ends);
  if (!wrong) return [];
  const logged = { text: state.logged, thought: state.thought };
  if (state.ends) {
    const closing = candidates.find(({ stops, fault }) => stops && !fault) ?? logged;
    return [{ state, reason: "missed-stop", chosen: written(closing, "stop"), rejected: written(wrong) }];
  }
  // A thought that led to a stop is as wrong as the stop.
  const staying = wrong.text && !wrong.thought ? wrong : logged;
  return [{ state, reason: "premature-stop", chosen: written(staying), rejected: written(wrong, "stop") }];
}

/** For each state and axis, the best candidate against the worst. */
export function pairsOf(
  states: readonly PromptState[],
  candidates: readonly SampledReply[],
  trainStops: boolean,
): Pair[] {
  const byState = groupBy(candidates, ({ state }) => state);
  return states.flatMap((state) => {
    const own = byState.get(state.id) ?? [];
    return [...AXES.flatMap((axis) => axisPair(state, own, axis)), ...(trainStops ? stopPair(state, own) : [])];
  });
}

export function whyNoPairs(candidates: readonly SampledReply[]): string {
  const marked = candidates.filter(({ text, marks }) => text && marks);
  if (marked.length === 0) return "no candidate had both words and marks";
  if (marked.every(({ truncated }) => truncated)) return "every candidate ran into the token limit; raise --max-tokens";
  if (marked.every(({ truncated, stops, thought }) => truncated || (stops && thought)))
    return "every whole candidate ended the conversation";
  const states = [...groupBy(marked, ({ state }) => state).values()];
  if (states.every((own) => new Set(own.map(({ text }) => text)).size === 1))
    return "each prompt's candidates were all the same";
  return `no whole candidate was marked ${MARGIN} or more above another of its prompt; try more --candidates or another judge`;
}

/** A row of a conversational preference dataset, as TRL's DPOTrainer reads it. */
export function trlRow({ state, reason, chosen, rejected }: Pair): object {
  const reply = (content: string): object[] => [{ role: "assistant", content }];
  return { prompt: state.prompt, chosen: reply(chosen), rejected: reply(rejected), state: state.id, reason };
}
