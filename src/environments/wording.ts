// A wording is a sentence with alternatives, `(this|that)`, and slots, `{name}`.

import { type Random, wordsOf } from "../conversation/index.js";

const CHOICE = /\(([^()]*\|[^()]*)\)/g;
const SLOT = /\{(\w+)\}/g;

export function slotsOf(wording: string): string[] {
  return [...wording.matchAll(SLOT)].map(([, name]) => name as string);
}

/** Puts values into the slots. They are never read as wording themselves. */
export const fill = (wording: string, values: Readonly<Record<string, string>>): string =>
  wording.replace(SLOT, (slot, name: string) => (Object.hasOwn(values, name) ? (values[name] as string) : slot));

export type Chooser = Pick<Random, "pick">;
export const ALWAYS_FIRST: Chooser = { pick: <T>(choices: readonly T[]): T => choices[0] as T };

/** One way to say a wording, or any of several. */
export function say(
  wordings: string | readonly string[],
  chooser: Chooser,
  values: Record<string, string> = {},
): string {
  const wording = typeof wordings === "string" ? wordings : chooser.pick(wordings);
  return fill(
    wording.replace(CHOICE, (_, choices: string) => chooser.pick(choices.split("|"))),
    values,
  );
}

/** A wording with the first of each of its alternatives. */
export const plainest = (wording: string): string => say(wording, ALWAYS_FIRST);

/** "Cancel", "cancelled" and "cancellation" have one stem. */
export const stemsOf = (text: string): string[] => wordsOf(text).map((word) => word.slice(0, 5));

export const sentencesOf = (text: string): string[] => text.trim().split(/(?<=[.?!])\s+|\s*\n\s*/);
