// What the users of the logs said, with the values lifted out. A sentence with any particular left in it is not taken.
import {
  type Audited,
  type CallVerdict,
  type Conversation,
  callsOf,
  groupBy,
  leavesOf,
  parseExact,
  refuses,
  wordsOf,
} from "../../conversation/index.js";
import type { ComposedEnvironment } from "../../environments/domain/environment.js";
import { type Phrases, withSlots } from "../../environments/voice/voice.js";
import { sentencesOf, slotsOf, stemsOf } from "../../environments/wording.js";
import { classify } from "../../grounding/consent/model.js";
import { type Sample, sampleOf } from "./sample.js";

const SAMPLED_TASKS = 80;
const MOST_READ = 2000;
const MOST_PHRASES = 200;
const LONGEST = { wish: 240, reply: 100 };
const SURE = 0.9;

/** A figure, an address, or a capital within a sentence, as names have. */
const PARTICULAR = /[\d@]|(?<=[\p{L},] )(?!I\b)\p{Lu}/u;

/** What the calls of the logs mean in this business, as its scripted conversations show it. */
class Meanings {
  /** By tool and the pointer of an argument. */
  readonly facts = new Map<string, string>();
  /** By the write tool that no other workflow calls as often. */
  readonly workflows = new Map<string, string>();
  readonly stems = new Map<string, Set<string>>();

  constructor({ played }: Sample) {
    for (const { conversation, script } of played) {
      const facts = [script.identity, ...script.wishes].flatMap((each) => each.facts);
      for (const { function: call } of conversation.messages.flatMap(callsOf)) {
        for (const { pointer, value } of leavesOf(call.arguments)) {
          const names = new Set(facts.filter(({ exact }) => exact === value).map(({ name }) => name));
          if (names.size === 1) this.facts.set(call.name + pointer, [...names].join());
        }
      }
      for (const { workflow, stems = [] } of script.wishes)
        this.stems.set(workflow, new Set([...(this.stems.get(workflow) ?? []), ...stems]));
    }
    const single = played.flatMap(({ script: { wishes, expected } }) =>
      wishes.length === 1 ? expected.writes.slice(0, 1).map(({ name }) => ({ tool: name, wish: wishes[0] })) : [],
    );
    for (const [tool, uses] of groupBy(single, (use) => use.tool)) {
      const [usual] = [...groupBy(uses, ({ wish }) => wish?.workflow ?? "")].sort((a, b) => b[1].length - a[1].length);
      if (usual) this.workflows.set(tool, usual[0]);
    }
  }

  /** The workflows that a text speaks of. */
  spokenOf(text: string): string[] {
    const stems = stemsOf(text.replace(/\{\w+\}/g, ""));
    return [...this.stems].flatMap(([workflow, own]) => (stems.some((stem) => own.has(stem)) ? workflow : []));
  }

  /** The facts of some calls that stand in a text, word for word. */
  factsIn(text: string, calls: readonly CallVerdict[]): Record<string, string> {
    const facts = calls.flatMap(({ tool, arguments: leaves }) =>
      leaves.flatMap(({ pointer, value }): [string, string][] => {
        const fact = this.facts.get(tool + pointer);
        return fact && withSlots(text, { value }) !== undefined ? [[fact, value]] : [];
      }),
    );
    return Object.fromEntries(facts);
  }
}

/** The words of the values in a conversation's calls and results, such as the name of a product. */
function valueWords({ messages }: Conversation): Set<string> {
  const texts = messages.flatMap((message) =>
    message.role === "tool" ? [message.content] : callsOf(message).map((call) => call.function.arguments),
  );
  const values = texts.flatMap((text) => (parseExact(text) ? leavesOf(text).map(({ value }) => wordsOf(value)) : []));
  return new Set(values.flatMap((words) => (words.length <= 3 ? words.filter((word) => word.length > 2) : [])));
}

function* phrasesOf({ conversation, verdict }: Audited, meanings: Meanings): Generator<[key: string, phrase: string]> {
  if (!conversation || !verdict.usable) return;
  const { messages } = conversation;
  const particulars = valueWords(conversation);
  const isGeneral = (phrase: string): boolean => {
    const bare = phrase.replace(/\{\w+\}/g, "");
    return !PARTICULAR.test(bare) && !wordsOf(bare).some((word) => particulars.has(word));
  };
  const decisions = verdict.decisions.filter(({ target }) => target);
  for (const [at, message] of messages.entries()) {
    if (message.role !== "user" || !message.content.trim()) continue;
    const text = message.content.trim();
    const later = decisions.filter((decision) => decision.message > at);
    const calls = later.flatMap((decision) => decision.calls);
    const spoken = meanings.spokenOf(text);

    for (const sentence of sentencesOf(text)) {
      const [workflow, ...others] = meanings.spokenOf(sentence);
      const write = calls.findIndex(({ tool }) => workflow && meanings.workflows.get(tool) === workflow);
      const isFirstWord = !messages
        .slice(0, at)
        .some((each) => meanings.spokenOf(each.role === "user" ? each.content : "").includes(workflow ?? ""));
      if (write < 0 || others.length > 0 || !isFirstWord || refuses(sentence)) continue;
      const phrase = withSlots(sentence, meanings.factsIn(sentence, calls.slice(0, write + 1)));
      // What "it" or "also" refers to would be missing.
      const standsAlone = !/\b(?:it|them|that|also|instead|too|as well)\b/i.test(sentence);
      if (phrase && standsAlone && phrase.length <= LONGEST.wish && isGeneral(phrase))
        yield [`wish.${workflow}.says`, phrase];
    }

    const next = later[0]?.message === at + 1 ? later[0].calls : [];
    if (at <= 1 || spoken.length > 0 || text.length > LONGEST.reply || text.includes("?")) continue;
    const [given, ...more] = Object.entries(meanings.factsIn(text, next));
    const phrase = withSlots(text, given ? { value: given[1] } : {});
    if (!phrase || more.length > 0 || !isGeneral(phrase)) continue;
    const agrees = next.some(({ consent }) => consent === "confirmed");
    if (agrees && slotsOf(phrase).length === 0 && (classify("user", text.toLowerCase())?.yes ?? 0) > SURE)
      yield ["user.yes", phrase];
    if (given && !agrees) yield [`fact.${given[0]}.answers`, phrase];
  }
}

export async function loggedPhrases(
  environment: ComposedEnvironment,
  logs: Iterable<Audited>,
  signal?: AbortSignal,
): Promise<Phrases> {
  const meanings = new Meanings(await sampleOf(environment, SAMPLED_TASKS, signal));
  const phrases = new Map<string, Set<string>>();
  let read = 0;
  for (const audited of logs) {
    for (const [key, phrase] of phrasesOf(audited, meanings))
      phrases.set(key, (phrases.get(key) ?? new Set<string>()).add(phrase));
    if (++read === MOST_READ) break;
  }
  return Object.fromEntries([...phrases].map(([key, some]) => [key, [...some].slice(0, MOST_PHRASES)]));
}
