// How a mined fact is asked for and given, by the kind of value that it has in the logs.
import { isSentence } from "../../environments/domain/own-words.js";
import type { Fact } from "../../environments/domain/playbook.js";
import { hintsOf } from "../../grounding/arguments/kind.js";
import { isDate, singular } from "./values.js";

/** None opens with the value, whose letter case would then be bent to fit. */
const WORDS = {
  plain: {
    says: ["The {label} is {value}.", "(Here's|Here is) the {label}: {value}."],
    asks: ["(What's|What is) the {label}(, please|)?", "(Could|Can) you tell me the {label}?"],
  },
  dictated: {
    says: ['The {label} (is|should say) "{value}".'],
    asks: ["What should the {label} say?", "What would you like the {label} to say?"],
  },
  counted: { says: ["(Make it|I'd like|I need) {value} {label}."], asks: ["How many {label}( would you like|)?"] },
  switched: { says: ["(Set|Please set) {label} to {value}."], asks: ["Should {label} be on or off?"] },
};
const LARGEST_COUNT = 20;

export function factOf(label: string, values: readonly unknown[]): Fact {
  const all = (test: (value: unknown) => boolean): boolean => values.length > 0 && values.every(test);
  if (all((value) => typeof value === "boolean")) return { label, ...WORDS.switched, kind: "switch" };
  if (all(Number.isInteger)) {
    const words = singular(label) === label ? WORDS.plain : WORDS.counted;
    return all((value) => Number(value) <= LARGEST_COUNT) ? { label, ...words, kind: "count" } : { label, ...words };
  }
  if (hintsOf(label).text && values.some((value) => isSentence(String(value)))) return { label, ...WORDS.dictated };
  const fact = { label, ...WORDS.plain };
  if (all((value) => isDate(value) && String(value).length === 10)) return { ...fact, kind: "date" };
  const [afterMinutes, ...others] = new Set(
    values.map((value) => /^\d{4}-\d\d-\d\dT\d\d:\d\d(.*)/.exec(String(value))?.[1]),
  );
  if (afterMinutes !== undefined && others.length === 0) return { ...fact, kind: "date", afterMinutes };
  const isTerm = (value: unknown): boolean => /^[a-z]+(?:_[a-z]+)*$/.test(String(value));
  return all(isTerm) && values.some((value) => String(value).includes("_")) ? { ...fact, kind: "term" } : fact;
}
