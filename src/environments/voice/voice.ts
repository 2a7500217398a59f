// A voice is a bank of phrases with slots, by the key of what they say.
import { escapeRegExp, memoize } from "../../conversation/index.js";
import type { Playbook } from "../domain/playbook.js";
import type { Split } from "../environment.js";
import { type Chooser, say } from "../wording.js";
import { AGENT_PHRASES } from "./agent-phrases.js";
import { USER_PHRASES } from "./user-phrases.js";

export type Phrases = Record<string, readonly string[]>;

/** Plain JSON, as a voice file holds it and as it is sent to workers. */
export interface VoiceData {
  /** Absent for English. */
  language?: string;
  phrases: Phrases;
  /** Other words for what a workflow's code says, by that sentence with its values lifted out. */
  lines?: Phrases;
  /** What the users of the logs said. In training tasks, half of the draws come from these. */
  logged?: Phrases;
  /** The agent takes the first of every choice of words. */
  steady?: boolean;
}

/** With so many wordings, test tasks have variety enough without those of training. */
const ENOUGH_TO_PART = 8;

/** Of three or more wordings, the last quarter is kept for test tasks. Those use no other if `isStrict`, as for a wish. */
export function wordingsFor(
  split: Split,
  wordings: readonly string[],
  isStrict = wordings.length >= ENOUGH_TO_PART,
): readonly string[] {
  if (wordings.length < 3) return wordings;
  const kept = Math.max(1, Math.floor(wordings.length / 4));
  if (split === "train") return wordings.slice(0, -kept);
  return isStrict ? wordings.slice(-kept) : wordings;
}

export const isEnglish = ({ language = "English" }: Pick<VoiceData, "language">): boolean =>
  /\benglish\b|^(?:en(?:[-_]\w+)?)?$/i.test(language.normalize("NFKC").trim());

/** The built-in phrases, with those of a business if there is one. */
export function builtInVoice(playbook?: Playbook): VoiceData {
  const phrases: Phrases = { ...USER_PHRASES, ...AGENT_PHRASES };
  for (const [name, { wants, says }] of Object.entries(playbook?.workflows ?? {})) {
    phrases[`wish.${name}.wants`] = wants;
    if (says) phrases[`wish.${name}.says`] = says;
  }
  for (const [name, { label, says, asks }] of Object.entries(playbook?.facts ?? {})) {
    phrases[`fact.${name}.label`] = [label];
    if (says) phrases[`fact.${name}.says`] = says;
    if (asks) phrases[`fact.${name}.asks`] = asks;
  }
  return { phrases };
}

/** Scripts without spaces between words may touch a value. */
const asWord = (pattern: string, flags: string): RegExp =>
  new RegExp(`(?<![\\p{sc=Latn}\\d])(?:${pattern})(?![\\p{sc=Latn}\\d])`, flags);

/** A sentence with each known value, and each word with a digit in it, as a numbered slot. */
export function lifted(sentence: string, known: Iterable<string>): { wording: string; values: Record<string, string> } {
  const present = [...known].filter((value) => value.length > 1 && sentence.includes(value));
  const longestFirst = present.sort((a, b) => b.length - a.length).map(escapeRegExp);
  const any = [...longestFirst, String.raw`[\p{L}#]*\d(?:[\w:.-]*\w)?`].join("|");
  const found: string[] = [];
  const wording = sentence.replace(asWord(any, "gu"), (value) => {
    if (!found.includes(value)) found.push(value);
    return `{${found.indexOf(value) + 1}}`;
  });
  return { wording, values: Object.fromEntries(found.map((value, at) => [at + 1, value])) };
}

/** A sentence with these values as slots. Undefined if one is missing, or if its own signs would be read as a wording's. */
export function withSlots(sentence: string, values: Readonly<Record<string, string>>): string | undefined {
  if (/[{|}]/.test(sentence)) return undefined;
  const slots = Object.entries(values).sort((a, b) => b[1].length - a[1].length);
  if (slots.length === 0) return sentence;
  const slotOf = (found: string): string =>
    slots.find(([, value]) => value.toLowerCase() === found.toLowerCase())?.[0] ?? "";
  const any = asWord(slots.map(([, value]) => escapeRegExp(value)).join("|"), "giu");
  const wording = sentence.replace(any, (found) => `{${slotOf(found)}}`);
  return slots.every(([slot]) => wording.includes(`{${slot}}`)) ? wording : undefined;
}

export class Voice {
  /** `onUnknownLine` gets each sentence of a workflow for which `lines` has no words, and the values in it. */
  constructor(
    readonly data: VoiceData,
    private readonly onUnknownLine?: (wording: string, values: Record<string, string>) => void,
  ) {}

  /** The wordings of a key. They are none if the voice lacks it. */
  all(key: string): readonly string[] {
    return this.data.phrases[key] ?? [];
  }

  /** The voice's own words for a sentence of a workflow, if it has any. */
  line(sentence: string, known: () => Iterable<string>, chooser: Chooser): string | undefined {
    const { lines } = this.data;
    if (!lines || !sentence) return undefined;
    const { wording, values } = lifted(sentence, known());
    const own = Object.hasOwn(lines, wording) ? lines[wording] : undefined;
    if (own?.length) return say(own, chooser, values);
    this.onUnknownLine?.(wording, values);
    return undefined;
  }
}

export const usualVoice = memoize((playbook: Playbook) => new Voice(builtInVoice(playbook)));
