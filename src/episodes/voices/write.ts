// Has a model write a voice. It is shown sentences with real values in them, and the values are then lifted out again.
import { z } from "zod";
import { plural, UsageError } from "../../conversation/index.js";
import type { ComposedEnvironment } from "../../environments/domain/environment.js";
import type { Playbook } from "../../environments/domain/playbook.js";
import type { ScriptFact } from "../../environments/script.js";
import { builtInVoice, isEnglish, type Phrases, type VoiceData, withSlots } from "../../environments/voice/voice.js";
import { fill, plainest, slotsOf } from "../../environments/wording.js";
import { listOf } from "../../grounding/judge-view.js";
import { askJudge } from "../../models/judge.js";
import type { Model } from "../../models/model.js";
import type { Feedback } from "../../runs/run.js";
import { OCCASIONS } from "./occasions.js";
import { type Sample, sampleOf } from "./sample.js";

const SAMPLED_TASKS = 300;
const MOST_LINES = 200;
const PHRASES = { wish: 8, usual: 4 };

/** One thing to be said, as a wording and the values for its slots. */
interface Order {
  occasion: string;
  wording: string;
  values?: Record<string, string>;
  count?: number;
}

/** Words that a person would type, with no figure of their own, no markup and no speaker's label. */
function isSpeech(phrase: string): boolean {
  const bare = phrase.replace(/\{\w+\}/g, "x");
  return /\p{L}/u.test(bare) && !/\d|\*\*|[[\]<>`]|^[-*•] |^(?:customer|agent|user) ?:/i.test(bare);
}

class Writer {
  /** The sentences for which the model gave nothing that could be used. */
  readonly unwritten: string[] = [];
  asked = 0;

  constructor(
    private readonly model: Model,
    readonly language: string,
    private readonly run: Feedback,
  ) {}

  /** Those of the model's phrases that keep every value, and bring no figure of their own. */
  async write({ occasion, wording, values: all = {}, count = PHRASES.usual }: Order): Promise<string[]> {
    const values = Object.fromEntries(slotsOf(wording).map((slot) => [slot, all[slot] ?? slot]));
    const example = fill(plainest(wording), values);
    const kept = Object.values(values).map((value) => JSON.stringify(value));
    const prompt = [
      "You write lines for a text chat between a customer and a support agent.",
      'Answer with only JSON, as {"phrases": ["…"]}. Each phrase means what the example means, and adds no fact.',
      `Write natural ${this.language}, as people really type it.\n`,
      occasion,
      `Example: ${example}`,
      count === 1 ? "Give one phrase." : `Give ${count} phrases that differ from each other.`,
      kept.length > 0 ? `Each must contain, unchanged and untranslated: ${kept.join(", ")}.` : "",
    ].join("\n");
    const usable = ({ phrases }: { phrases: string[] }): string[] => {
      const lifted = phrases.flatMap((phrase) => withSlots(phrase.trim(), values) ?? []);
      const isUntranslated = (phrase: string): boolean => !isEnglish(this) && fill(phrase, values) === example;
      return [...new Set(lifted.filter((phrase) => isSpeech(phrase) && !isUntranslated(phrase)))];
    };
    const schema = z.object({ phrases: listOf(z.string(), count) });
    const answer = await askJudge(this.model, prompt, schema, "voice", {
      temperature: 0.7,
      maxTokens: 100 * count,
      signal: this.run.signal,
      check: (value) => (usable(value).length > 0 ? undefined : "no phrase kept the values as they were given"),
    });
    this.run.progress({ stage: "writing phrases", done: ++this.asked });
    if (!answer.ok) this.unwritten.push(example);
    return answer.ok ? usable(answer.value).slice(0, count) : [];
  }
}

type Written = [key: string, wordings: string[]][];

const valuesOf = (facts: readonly ScriptFact[]): Record<string, string> =>
  Object.fromEntries(facts.flatMap(({ name, exact }) => (exact ? [[name, exact]] : [])));

async function factPhrases(writer: Writer, fact: ScriptFact, about: string, renames: boolean): Promise<Written> {
  const { name, exact: value } = fact;
  const occasion = `A customer who wants to ${about} gives a detail, such as ${value}. Name that detail as a person would, in a short noun phrase with no article.`;
  const [named] = renames ? await writer.write({ occasion, wording: fact.label, count: 1 }) : [];
  const label = named?.replace(/[.?!]$/, "") ?? fact.label;
  const [says, asks] = await Promise.all([
    writer.write({ occasion: "The customer gives a detail.", wording: `The ${label} is {value}.`, values: { value } }),
    writer.write({ occasion: "The agent asks for a detail.", wording: "What is the {label}?", values: { label } }),
  ]);
  return [
    [`fact.${name}.label`, [label]],
    [`fact.${name}.says`, says],
    [`fact.${name}.asks`, asks],
  ];
}

/** Whole sentences that state a wish: with none of its facts, and with as many as any of its wordings has. */
async function wishPhrases(
  writer: Writer,
  wants: readonly string[],
  values: Record<string, string>,
): Promise<string[]> {
  const fitting = wants
    .filter((want) => slotsOf(want).every((slot) => slot in values))
    .sort((a, b) => slotsOf(a).length - slotsOf(b).length);
  const occasion = "The customer says what they want. Some are terse, some polite, some chatty and some indirect.";
  const written = await Promise.all(
    [...new Set([fitting[0], fitting.at(-1)])].map((want) =>
      writer.write({ occasion, wording: `I want to ${want}.`, values, count: PHRASES.wish }),
    ),
  );
  const [bare = [], full = []] = written;
  // They alternate, so that the last ones, which only test tasks use, are of both kinds.
  return bare.flatMap((phrase, at) => [phrase, ...full.slice(at, at + 1)]);
}

async function businessPhrases(
  writer: Writer,
  playbook: Playbook,
  { played }: Sample,
  anew: boolean,
): Promise<Written> {
  const wishes = played.flatMap(({ script }) =>
    script.wishes.map(({ workflow, facts }) => ({ workflow, facts: [...script.identity.facts, ...facts] })),
  );
  const facts = Object.keys(playbook.facts).map(async (name): Promise<Written> => {
    const isIt = (fact: ScriptFact): boolean => fact.name === name && fact.exact !== "";
    const wish = wishes.find((each) => each.facts.some(isIt));
    const about = plainest(playbook.workflows[wish?.workflow ?? ""]?.wants.find((want) => !want.includes("{")) ?? "");
    return wish ? factPhrases(writer, wish.facts.find(isIt) as ScriptFact, about, anew) : [];
  });
  const workflows = Object.entries(playbook.workflows).map(async ([name, { wants, says = [] }]): Promise<Written> => {
    const values = valuesOf(wishes.findLast(({ workflow }) => workflow === name)?.facts ?? []);
    const written = await wishPhrases(writer, wants, values);
    return [[`wish.${name}.says`, anew ? written : [...written, ...says]]];
  });
  return (await Promise.all([...facts, ...workflows])).flat();
}

/** A written business in English keeps its own words, and gets more. Any other gets all of its words from the model. */
export async function writeVoice(
  environment: ComposedEnvironment,
  model: Model,
  language: string,
  run: Feedback,
): Promise<VoiceData> {
  const { playbook } = environment.composer;
  const sample = await sampleOf(environment, SAMPLED_TASKS, run.signal);
  const writer = new Writer(model, language, run);
  const translates = !isEnglish({ language });
  const anew = translates || playbook.mined === true;
  const found = (written: Written): Phrases => Object.fromEntries(written.filter(([, some]) => some.length > 0));

  const phrases = found(await businessPhrases(writer, playbook, sample, anew));
  const stated = Object.keys(playbook.workflows).filter((name) => anew && phrases[`wish.${name}.says`]);
  for (const name of stated) phrases[`wish.${name}.wants`] = [];

  const builtIn = builtInVoice().phrases;
  const label = Object.entries(phrases).find(([key]) => key.endsWith(".label"))?.[1][0] ?? "reference";
  const values = { label, value: "AB-123", result: "AB-123", error: "AB-123" };
  const shared = Object.entries(translates ? OCCASIONS : {}).map(async ([key, occasion]): Promise<Written[number]> => {
    return [key, await writer.write({ occasion, wording: builtIn[key]?.[0] ?? "", values })];
  });
  Object.assign(phrases, found(await Promise.all(shared)));

  const commonest = [...(anew ? sample.lines : [])].sort((a, b) => b[1].times - a[1].times).slice(0, MOST_LINES);
  const occasion = "The agent says this to the customer. Keep its main verb, and keep a question a question.";
  const lines = commonest.map(async ([wording, line]): Promise<Written[number]> => {
    return [wording, await writer.write({ occasion, wording, values: line.values })];
  });
  const voice = { language, phrases, ...(anew && { lines: found(await Promise.all(lines)) }) };
  const [first] = writer.unwritten;
  if (2 * writer.unwritten.length > writer.asked) {
    throw new UsageError(
      `The --voice model gave no usable ${language} for ${writer.unwritten.length} of ${plural(writer.asked, "sentence")}, such as "${first}". Name a stronger one.`,
    );
  }
  if (first !== undefined) {
    run.warn(
      `${plural(writer.unwritten.length, "sentence")} got no usable phrase and kept the built-in words, such as "${first}"`,
    );
  }
  return voice;
}
