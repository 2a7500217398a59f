// Whether a model user, and not the agent, is why an episode failed.

import { z } from "zod";
import { agentView, type Conversation, type Message } from "../../conversation/index.js";
import { type Script, scriptOf } from "../../environments/script.js";
import { tells } from "../../environments/tells.js";
import { sentencesOf, stemsOf } from "../../environments/wording.js";
import { nameWords } from "../../grounding/access.js";
import { tracedCalls } from "../../grounding/ground.js";
import { type Ask, findQuote, indented, noteOf, shown } from "../../grounding/judge-view.js";
import type { GroundedCall } from "../../grounding/transcript.js";

const NEGATION = /\b(?:not?|never|without|instead|rather)\b|n['’]t\b/i;

/** An argument that the user supplied and that their goal does not hold. */
function madeUp(call: GroundedCall, messages: readonly Message[], goal: string): string | undefined {
  return call.arguments.find(({ value, source }, at) => {
    const from = source && messages[source.message];
    if (from?.role !== "user" || call.kinds[at] === "text" || call.kinds[at] === "flag") return false;
    return !tells(goal, value) && !tells(goal, from.content.slice(...(source?.span ?? [0, 0])) || value);
  })?.value;
}

/** Whether a word of the tool's name came first from the user, as a wish, though their goal has none like it. */
function isUsersIdea({ name }: GroundedCall, messages: readonly Message[], goal: string): boolean {
  const wanted = stemsOf(goal);
  const speakers = messages.filter(({ role }) => role === "user" || role === "assistant");
  return stemsOf(nameWords(name).join(" "))
    .filter((stem) => stem.length > 3 && !wanted.includes(stem))
    .some((stem) => {
      const hasStem = (text: string): boolean => stemsOf(text).includes(stem);
      const first = speakers.find(({ content }) => hasStem(content ?? ""));
      return first?.role === "user" && !NEGATION.test(sentencesOf(first.content).find(hasStem) ?? "");
    });
}

/** The position of the first wish of which the user's words hold neither a telling word nor a value, or -1. */
export function firstUnspokenWish({ wishes }: Script, speech: string): number {
  const heard = stemsOf(speech);
  return wishes.findIndex(
    ({ stems, facts }) =>
      stems?.every((stem) => !heard.includes(stem)) && !facts.some(({ value }) => value && tells(speech, value)),
  );
}

/** What the script and the sources of the agent's arguments show. */
function shownDeparture(conversation: Conversation, script: Script, goal: string): string | undefined {
  const { messages } = conversation;
  const speech = messages.flatMap(({ role, content }) => (role === "user" ? content : [])).join("\n");
  const calls = tracedCalls(conversation);
  const writes = calls.filter(({ access, result }) => access === "write" && result?.failed === false);
  const facts = [...script.identity.facts, ...script.wishes.flatMap((wish) => wish.facts)];
  const keptBack = facts.some(({ value, unknown }) => !unknown && !tells(speech, value));
  const failed = keptBack && calls.at(-1)?.result?.failed ? calls.slice(-1) : [];
  const [invented] = [...writes, ...failed].flatMap((call) => madeUp(call, messages, goal) ?? []);
  if (invented) return `the user gave ${invented}, which is not in its goal`;

  const isExpected = ({ name }: GroundedCall): boolean => script.expected.writes.some((write) => write.name === name);
  const stray = writes.find((call) => !isExpected(call) && isUsersIdea(call, messages, goal));
  if (stray) return `the user asked for ${stray.name}, which is not in its goal`;

  const unsaid = firstUnspokenWish(script, speech);
  const due = script.wishes.slice(0, unsaid).filter(({ outcome, dropped }) => outcome === "change" && !dropped);
  // A user may well give up on an agent that has failed them already.
  const wasKnown = script.identity.facts.some(({ value }) => tells(speech, value)) && calls.length > 0;
  const wasServed = wasKnown && writes.every(isExpected) && writes.length >= due.length;
  return unsaid >= 0 && wasServed
    ? `the user never asked for one of its wishes (${script.wishes[unsaid]?.workflow})`
    : undefined;
}

const schema = z.object({ reason: z.string().nullish(), departs: z.boolean(), quote: z.string().nullish() });

const QUESTION = `The user in this log was played by a model, which had the goal above. The agent did not see the goal.

Did the user ask for something other than the goal, make up a fact that the outcome rested on, or leave with part of the goal unmentioned while the agent was serving them well? Manner and wording do not count. If so, "quote" is a short passage of the user's, copied exactly, that shows it.

Reply with JSON only: {"reason": "one sentence", "departs": true or false, "quote": "..."}`;

/** How the user of a failed episode left their goal, if they did. A judge reads those in which the rules find nothing. */
export async function departureIn(conversation: Conversation, ask: Ask | undefined): Promise<string | undefined> {
  if (!conversation.messages.some(({ role, content }) => role === "user" && content.trim()))
    return "the user left without a word";
  const [goal, script] = [conversation.task?.goal, scriptOf(conversation.task)];
  const found = goal && script && shownDeparture(conversation, script, goal);
  if (found || !goal || !ask) return found || undefined;
  const view = agentView(conversation);
  const users = view.messages.filter(({ role }) => role === "user");
  const judgement = await ask(
    `${shown(view)}\n\nThe user's goal\n${indented(goal)}\n\n${QUESTION}`,
    schema,
    (answer) => (!answer.departs || findQuote(answer.quote, users) ? undefined : "its quote is in no user message"),
  );
  return judgement.ok && judgement.value.departs
    ? `the user left its goal: ${noteOf(judgement.value.reason)}`
    : undefined;
}
