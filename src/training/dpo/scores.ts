import { bootstrap, type Estimate, groupBy, mean, share } from "../../conversation/index.js";
import { spokenWords } from "../../evaluation/realism/words.js";
import type { Axis } from "./judges.js";
import type { SampledReply } from "./pairs.js";
import type { HeldoutScores } from "./report.js";
import type { PromptState } from "./states.js";

type Measure = (candidate: SampledReply, state: PromptState) => number | undefined;

/** A mean for each state that has one. */
function byState(
  states: readonly PromptState[],
  candidates: readonly SampledReply[],
  measure: Measure,
): Map<PromptState, number> {
  const own = groupBy(candidates, ({ state }) => state);
  const values = states.map(
    (state) => [state, (own.get(state.id) ?? []).flatMap((each) => measure(each, state) ?? [])] as const,
  );
  return new Map(values.filter(([, some]) => some.length > 0).map(([state, some]) => [state, mean(some)]));
}

/** States of one goal are not independent, so whole goals are resampled. */
function estimate(values: Iterable<readonly [PromptState, number]>): Estimate | undefined {
  const goals = [...groupBy(values, ([state]) => state.goal).values()];
  return goals.length > 0 ? bootstrap(goals.map((own) => own.map(([, value]) => value))) : undefined;
}

/** A round's held-out scores, and their gains, state by state, over the candidates of the first model. */
export function heldoutScores(
  states: readonly PromptState[],
  candidates: readonly SampledReply[],
  first: readonly SampledReply[],
): HeldoutScores {
  const marksOn =
    (axis: Axis): Measure =>
    ({ marks }) =>
      marks?.[axis];
  const gain = (axis: Axis): Estimate | undefined => {
    const before = byState(states, first, marksOn(axis));
    const now = [...byState(states, candidates, marksOn(axis))].filter(([state]) => before.has(state));
    return estimate(now.map(([state, value]) => [state, value - (before.get(state) as number)]));
  };
  const wrongStops = (ends: boolean): Estimate | undefined => {
    const rates = byState(states, candidates, ({ stops }, state) =>
      state.ends === ends ? Number(stops !== ends) : undefined,
    );
    return rates.size > 0 ? share([...rates.values()]) : undefined;
  };
  const score = (measure: Measure): Estimate | undefined => estimate(byState(states, candidates, measure));
  return {
    human_likeness: score(marksOn("human_likeness")),
    goal_fidelity: score(marksOn("goal_fidelity")),
    gain: { human_likeness: gain("human_likeness"), goal_fidelity: gain("goal_fidelity") },
    strayStops: wrongStops(false),
    missedStops: wrongStops(true),
    words: score(({ text }, { ends }) => (ends ? undefined : spokenWords(text).length)),
    judgeFailures: candidates.filter(({ failure }) => failure).length,
  };
}
