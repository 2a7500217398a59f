// How a simulated user behaves over whole episodes, apart from its manner.

import { asksForValue, type Conversation, type Estimate, share } from "../../conversation/index.js";
import { scriptOf } from "../../environments/script.js";
import { tells } from "../../environments/tells.js";
import type { Episode } from "../../episodes/runner.js";
import { firstUnspokenWish } from "../../episodes/users/departure.js";
import { factsIn, inventedFacts, partsOf } from "./facts.js";
import { talkBefore, turnAt, userTurns } from "./user-turns.js";

/** Each is a share of the episodes that nobody but the two players spoiled. */
export interface EpisodeMeasures {
  played: number;
  userFailures: number;
  /** It spoke of each wish, gave the goal's facts, and made none up. */
  goalKept?: Estimate;
  madeUpFacts?: Estimate;
  stoppedRightly?: Estimate;
  earlyStops?: Estimate;
  missedStops?: Estimate;
  /** It kept the goal and stopped rightly. */
  faithful?: Estimate;
  passed?: Estimate;
}

const speechOfUser = (conversation: Conversation): string =>
  userTurns(conversation)
    .map((at) => turnAt(conversation, at).content)
    .join("\n");

/** Whatever its words, a wish was spoken if the agent went on to serve the whole task. */
function leftWishUnspoken(conversation: Conversation): boolean {
  const { task, reward = 0, messages } = conversation;
  const script = scriptOf(task);
  const wasServed = reward >= 1 && messages.some(({ role }) => role === "tool");
  return !!script && !wasServed && firstUnspokenWish(script, speechOfUser(conversation)) >= 0;
}

/** All that the task's script says the agent needs or, with no script, half of the goal's values. */
function gaveFacts(conversation: Conversation): boolean {
  const { task } = conversation;
  const speech = speechOfUser(conversation);
  const script = scriptOf(task);
  if (!script) {
    const [facts, said] = [factsIn(task?.goal ?? ""), new Set(partsOf(speech))];
    return speech !== "" && facts.filter((fact) => said.has(fact)).length >= facts.length / 2;
  }
  // What is withheld is due only if the agent asks, and it may refuse before it does. A later wish may point back at a value.
  const facts = [script.identity, ...script.wishes].flatMap((each) => each.facts);
  return facts
    .filter((fact) => fact === facts.find(({ value }) => value === fact.value))
    .filter(({ needed, unknown, withheld }) => needed && !unknown && !withheld)
    .every(({ value, exact, mistake }) => [value, exact, mistake?.value].some((each) => each && tells(speech, each)));
}

function madeUpFact({ conversation }: Episode): boolean {
  const { messages, task } = conversation;
  const seenBefore = (at: number): string[] =>
    messages.slice(0, at).map(({ role, content }) => (role !== "system" && content) || "");
  return userTurns(conversation).some(
    (at) => inventedFacts(turnAt(conversation, at).content, [task?.goal ?? "", ...seenBefore(at)]).length > 0,
  );
}

/** At once, with a wish unspoken, on a question for a value, or with the agent's calls still to come. */
function stoppedEarly({ conversation, ending, earlyStop }: Episode): boolean {
  const turns = userTurns(conversation);
  if (ending !== "user-stop") return false;
  if (earlyStop || turns.length < 2 || leftWishUnspoken(conversation)) return true;
  return asksForValue(talkBefore(conversation, turns.at(-1) as number).at(-1)?.text ?? "");
}

/** Here the user is what is measured, so an episode that it spoiled counts, and against it. */
export function episodeMeasures(episodes: readonly Episode[]): EpisodeMeasures {
  const counted = episodes.filter(({ failure }) => !failure || failure.owner === "agent" || failure.owner === "user");
  const rate = (holds: (episode: Episode) => boolean): Estimate | undefined =>
    counted.length > 0 ? share(counted.map((episode) => Number(holds(episode)))) : undefined;
  const isSpoiled = ({ failure }: Episode): boolean => failure?.owner === "user";
  const keptGoal = (episode: Episode): boolean =>
    !isSpoiled(episode) &&
    !leftWishUnspoken(episode.conversation) &&
    gaveFacts(episode.conversation) &&
    !madeUpFact(episode);
  const stoppedRightly = (episode: Episode): boolean =>
    !isSpoiled(episode) && episode.ending === "user-stop" && !stoppedEarly(episode);
  return {
    played: episodes.length,
    userFailures: episodes.filter(isSpoiled).length,
    goalKept: rate(keptGoal),
    madeUpFacts: rate(madeUpFact),
    stoppedRightly: rate(stoppedRightly),
    earlyStops: rate(stoppedEarly),
    missedStops: rate(({ ending }) => ending === "max-steps" || ending === "context"),
    faithful: rate((episode) => keptGoal(episode) && stoppedRightly(episode)),
    passed: rate(({ conversation }) => (conversation.reward ?? 0) >= 1),
  };
}
