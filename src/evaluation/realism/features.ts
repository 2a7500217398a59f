import { type Conversation, mean, sum } from "../../conversation/index.js";
import { type Parted, partThought } from "../../models/thought.js";
import * as words from "./words.js";

export const DIMENSIONS = ["style", "information", "clarification", "reaction"] as const;
export type Dimension = (typeof DIMENSIONS)[number];

interface Turn {
  text: string;
  words: string[];
}

export interface Feature {
  name: string;
  dimension: Dimension;
  label: string;
  /** Whether the value is a share, from 0 to 1. */
  share: boolean;
  of(turns: Turn[]): number;
  /** For a habit of single turns: whether this one shows it. */
  shows?(text: string): boolean;
}

const lengths = (turns: Turn[]): number[] => turns.map((turn) => turn.words.length);

function habit(name: string, dimension: Dimension, label: string, test: RegExp | ((text: string) => boolean)): Feature {
  const shows = (text: string): boolean => (test instanceof RegExp ? test.test(text.replaceAll("’", "'")) : test(text));
  return {
    name,
    dimension,
    label,
    share: true,
    shows,
    of: (turns) => mean(turns.map(({ text }) => Number(shows(text)))),
  };
}

function variation(turns: Turn[]): number {
  const usual = mean(lengths(turns));
  return usual && Math.sqrt(mean(lengths(turns).map((length) => (length - usual) ** 2))) / usual;
}

/** Whether the same three words in a row stand in two turns. */
function repeats(turns: Turn[]): number {
  const trigrams = turns.flatMap(({ words: all }) => [
    ...new Set(all.slice(2).map((_, at) => all.slice(at, at + 3).join(" "))),
  ]);
  return Number(new Set(trigrams).size < trigrams.length);
}

const measure = (name: string, dimension: Dimension, label: string, of: Feature["of"], share = false): Feature => ({
  name,
  dimension,
  label,
  share,
  of,
});

export const FEATURES: readonly Feature[] = [
  habit("polite", "style", "Polite turns", words.POLITE),
  habit("short", "style", "Turns of three words or fewer", (text) => words.spokenWords(text).length <= 3),
  habit("longDash", "style", "Turns with a long dash", words.LONG_DASH),
  habit("acknowledges", "style", "Turns that only acknowledge", words.onlyAcknowledges),
  measure("variation", "style", "Variation in length", variation),
  measure("repeats", "style", "Dialogues that repeat a phrase", repeats, true),
  habit("agentTalk", "style", "Turns that sound like the agent", words.AGENT_TALK),
  measure(
    "frontLoaded",
    "information",
    "Words in the first two turns",
    (turns) => sum(lengths(turns.slice(0, 2))) / (sum(lengths(turns)) || 1),
    true,
  ),
  measure("identifiers", "information", "Identifiers a turn", (turns) =>
    mean(turns.map(({ text }) => words.identifiersIn(text).length)),
  ),
  measure("words", "information", "Words a turn", (turns) => mean(lengths(turns))),
  measure("opening", "information", "Words in the opening", (turns) => lengths(turns)[0] ?? 0),
  habit("hedges", "clarification", "Turns that hedge", words.HEDGE),
  habit("emphatic", "clarification", "Emphatic turns", words.EMPHATIC),
  habit("pushesBack", "clarification", "Turns that push back", words.PUSHBACK),
  habit("asksMeaning", "clarification", "Turns that ask what was meant", words.ASKS_MEANING),
  habit("asksFacts", "clarification", "Turns that ask for facts", words.ASKS_FACTS),
  habit("feeling", "reaction", "Turns that show feeling", words.FEELING),
  habit("blames", "reaction", "Turns that blame", words.BLAME),
  habit("otherWay", "reaction", "Turns that propose another way", words.OTHER_WAY),
];

const partedTurns = ({ messages }: Pick<Conversation, "messages">): Parted[] =>
  messages.flatMap(({ role, content }) => (role === "user" ? [partThought({ content, finish: "stop" })] : []));

/** What the user said aloud, turn by turn. Thinking that a harness left in a message is no speech. */
export const spokenTurns = (conversation: Pick<Conversation, "messages">): string[] =>
  partedTurns(conversation).flatMap(({ message }) => message || []);

export const hasLeakedThought = (conversation: Conversation): boolean =>
  partedTurns(conversation).some(({ thought }) => thought);

/** One dialogue's value of each of `FEATURES`. It needs a turn. */
export function featuresOf(spoken: readonly string[]): number[] {
  const turns = spoken.map((text) => ({ text, words: words.spokenWords(text) }));
  return FEATURES.map((feature) => feature.of(turns));
}
