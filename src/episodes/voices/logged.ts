// What the users of the logs said, with the values lifted out. A sentence with any particular left in it is not taken.
import {
  type Audited,
  type CallVerdict,
  type Conversation,
  callsOf,
  leavesOf,
  refuses,
  wordsOf,
} from "../../conversation/index.js";
import type { ComposedEnvironment } from "../../environments/domain/environment.js";
import { leavesOfResult } from "../../environments/domain/results.js";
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
const LEANS_ON_CONTEXT = /\b(?:it|them|that|also|instead|too|as well|yes)\b/i;

/** What the calls of the logs mean in this business, as its scripted conversations show it. */
class Meanings {
  /** By tool and the pointer of an argument. */
  readonly facts = new Map<string, string>();
  /** By the tool of their first write. */
  readonly workflows = new Map<string, Set<string>>();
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
      const [[wish, ...others], [write]] = [script.wishes, script.expected.writes];
      if (wish && write && others.length === 0)
        this.workflows.set(write.name, (this.workflows.get(write.name) ?? new Set<string>()).add(wish.workflow));
    }
  }

  /** The stems in a text that stand for some workflow. */
  stemsIn(text: string): string[] {
    return stemsOf(text).filter((stem) => [...this.stems.values()].some((own) => own.has(stem)));
  }

  /** The workflow of a write that these stems speak of, and of nothing else. Of several, the plainest. */
  workflowOf(tool: string, stems: readonly string[]): string | undefined {
    const own = (workflow: string): Set<string> => this.stems.get(workflow) ?? new Set();
    return [...(this.workflows.get(tool) ?? [])]
      .filter((workflow) => stems.length > 0 && stems.every((stem) => own(workflow).has(stem)))
      .sort((a, b) => own(a).size - own(b).size)[0];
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

  /** Whether a sentence may settle a fact of a write that is not among its `slots`, as "off" settles `enabled`. */
  mayImply(sentence: string, slots: readonly string[], write: CallVerdict, { messages }: Conversation): boolean {
    return write.arguments.some(({ pointer, source }) => {
      const fact = this.facts.get(write.tool + pointer);
      if (!fact || slots.includes(fact)) return false;
      if (!source) return true;
      const { role, content } = messages[source.message] ?? {};
      return role === "user" && sentence.includes(content?.slice(...(source.span ?? [])) ?? "");
    });
  }
}

/** The words of the values in a conversation's calls and results, such as the name of a product. */
function valueWords({ messages }: Conversation): Set<string> {
  const texts = messages.flatMap((message) =>
    message.role === "tool" ? [message.content] : callsOf(message).map((call) => call.function.arguments),
  );
  const values = texts.flatMap(leavesOfResult).map(({ value }) => wordsOf(value));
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
  const stated = new Set<string>();
  const decisions = verdict.decisions.filter(({ target }) => target);
  for (const [at, message] of messages.entries()) {
    if (message.role !== "user" || !message.content.trim()) continue;
    const text = message.content.trim();
    const later = decisions.filter((decision) => decision.message > at);
    const calls = later.flatMap((decision) => decision.calls);

    for (const sentence of sentencesOf(text)) {
      const stems = meanings.stemsIn(sentence);
      const write = calls.findIndex(({ tool }) => meanings.workflowOf(tool, stems));
      const workflow = meanings.workflowOf(calls[write]?.tool ?? "", stems);
      // Only its first mention states a wish.
      if (!workflow || stated.has(workflow)) continue;
      stated.add(workflow);
      const phrase = withSlots(sentence, meanings.factsIn(sentence, calls.slice(0, write + 1)));
      if (!phrase || refuses(sentence) || LEANS_ON_CONTEXT.test(sentence)) continue;
      if (meanings.mayImply(sentence, slotsOf(phrase), calls[write] as CallVerdict, conversation)) continue;
      if (phrase.length <= LONGEST.wish && isGeneral(phrase)) yield [`wish.${workflow}.says`, phrase];
    }

    const next = later[0]?.message === at + 1 ? later[0].calls : [];
    if (at <= 1 || meanings.stemsIn(text).length > 0 || text.length > LONGEST.reply || text.includes("?")) continue;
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
