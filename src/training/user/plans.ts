// Thoughts by rule, which plan a person's turn in the words in which a scripted user plans its own. With one language of
// plans for both, a simulator can learn from the script what to do, and from people how to say it.
import { asksForValue, type Conversation, groupBy, type Message } from "../../conversation/index.js";
import { isId } from "../../environments/domain/bind.js";
import { sentencesOf } from "../../environments/wording.js";
import { SCRIPTED } from "../../episodes/settings.js";
import { listen } from "../../episodes/users/listening.js";
import { givingThought, planOf, THOUGHTS } from "../../episodes/users/thinking.js";
import { factsIn, partsOf } from "../../evaluation/realism/facts.js";
import { turnAt, userTurns } from "../../evaluation/realism/user-turns.js";
import { spokenWords } from "../../evaluation/realism/words.js";
import { classify } from "../../grounding/consent/model.js";

const ASKS = "I ask for something.";
/** So few words are a greeting or an answer, and no request. */
const BRIEF_WORDS = 3;
/** People show how a kind of turn is worded once there are so many of theirs. */
const ENOUGH_TURNS = 30;
const GREETING = /^\W*(?:h[ae]llo+|hi+|hey+|howdy|greetings|good \w+)\b/i;
const ONE_VALUE = /^I give ((?:(?![.,] ).)+)\.$/;
const WORD = /[\p{L}\d][\p{L}\d@.:_-]*(?<![.:])/gu;

const heardBefore = ({ messages }: Conversation, at: number): string =>
  (messages[at - 1]?.role === "assistant" && messages[at - 1]?.content) || "";

/** The numbers, codes and names in a turn. Those that stand side by side are one value. */
function valuesIn(text: string, goal: string): string[] {
  // A name is known by standing in mid-sentence, as one after a label does.
  const facts = new Set([goal, text].flatMap((each) => factsIn(each.replaceAll(": ", " "))));
  const spans: [start: number, end: number][] = [];
  for (const { 0: word, index } of text.matchAll(WORD)) {
    if (!partsOf(word).every((part) => facts.has(part))) continue;
    const last = spans.at(-1);
    if (last && text.slice(last[1], index) === " ") last[1] = index + word.length;
    else spans.push([index, index + word.length]);
  }
  return [...new Set(spans.map((span) => text.slice(...span)))];
}

const labelsOf = (sentence: string): ReturnType<typeof classify<"user">> => classify("user", sentence.toLowerCase());
const isBrief = (text: string): boolean => spokenWords(text).length <= BRIEF_WORDS;

function asksForSomething(sentence: string): boolean {
  const { wish = 0, question = 0 } = labelsOf(sentence) ?? {};
  return wish + question > 0.5 && !isBrief(sentence);
}

function plainThought(conversation: Conversation, at: number, isFirst: boolean): string {
  const { content, control } = turnAt(conversation, at);
  const values = valuesIn(content, conversation.task?.goal ?? "");
  const [opening = ""] = sentencesOf(content);
  const heard = heardBefore(conversation, at);
  const isProposed = listen(heard, [], []).kind === "proposal";
  const agrees = isProposed && (labelsOf(opening)?.yes ?? 0) > 0.5;
  const asks = sentencesOf(content).some(asksForSomething);
  const greets = isFirst && GREETING.test(content) && isBrief(content) && values.length === 0;
  const sentences = [
    greets && THOUGHTS.greet,
    agrees && THOUGHTS.agree,
    (asks || (isFirst && !greets)) && ASKS,
    givingThought(values),
  ];
  const plan = sentences.filter(Boolean).join(" ");
  if (!control) return plan || THOUGHTS.answer;
  // A dialogue may end on an answer, which is no farewell.
  return `${plan || (isProposed || asksForValue(heard) ? THOUGHTS.answer : "")} ${THOUGHTS.leave}`.trim();
}

/** Gives a thought to each user turn that has none: whether it greets, agrees, asks or leaves, and the values in it. */
export function withPlainThoughts(conversation: Conversation): Conversation {
  const messages: Message[] = [...conversation.messages];
  for (const [index, at] of userTurns(conversation).entries()) {
    const turn = turnAt(conversation, at);
    messages[at] = { ...turn, thought: turn.thought ?? plainThought(conversation, at, index === 0) };
  }
  return { ...conversation, messages };
}

/** The kind of a turn whose plan says all that it must hold, so that it is worded alike in any domain. */
function commonKind(conversation: Conversation, at: number): string | undefined {
  const { thought = "", content } = turnAt(conversation, at);
  const plan = planOf(thought);
  if (plan === THOUGHTS.greet || plan === THOUGHTS.agree || plan === THOUGHTS.leave) return plan;
  const value = ONE_VALUE.exec(plan)?.[1];
  // A second sentence holds what the plan does not, such as a correction.
  if (!value || sentencesOf(content).length > 1 || !asksForValue(heardBefore(conversation, at))) return undefined;
  if (value.includes("@")) return "an email address";
  return isId(value) ? "an id" : "another value";
}

/** Finds, in a scripted conversation, the turns of those kinds that the people among `dialogues` show how to word. */
export function turnsLeftToPeople(dialogues: readonly Conversation[]): (conversation: Conversation) => Set<number> {
  const isScripted = ({ origin }: Conversation): boolean => origin.user === SCRIPTED;
  const kinds = dialogues
    .filter((each) => !isScripted(each))
    .flatMap((each) => userTurns(each).flatMap((at) => commonKind(each, at) ?? []));
  const shown = groupBy(kinds, (kind) => kind);
  const isShown = (kind = ""): boolean => (shown.get(kind)?.length ?? 0) >= ENOUGH_TURNS;
  return (conversation) =>
    new Set(userTurns(conversation).filter((at) => isScripted(conversation) && isShown(commonKind(conversation, at))));
}
