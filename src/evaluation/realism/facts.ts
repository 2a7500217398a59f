// The values in what a user says, and whether they came from anywhere.

import { identifiersIn, spokenWords } from "./words.js";

/** A capitalised word in mid-sentence. */
const NAME = /(?<=[\p{Ll},] )\p{Lu}\p{Ll}{2,}/gu;

/** The values in a text, as words: numbers, codes and names. */
export function factsIn(text: string): string[] {
  const found = [
    ...identifiersIn(text),
    ...(text.match(NAME) ?? []),
    ...spokenWords(text).filter((word) => /\d/.test(word)),
  ];
  return [...new Set(found.flatMap(partsOf))];
}

/** Words with digits parted from letters, so that `6pm` is `6 pm`. */
export const partsOf = (text: string): string[] => text.toLowerCase().match(/\p{L}+|\d+/gu) ?? [];

export function inventedFacts(text: string, known: readonly string[]): string[] {
  const words = new Set(known.flatMap(partsOf));
  return factsIn(text).filter((fact) => !words.has(fact));
}
