// The kinds of value, and the settings, that most commands share.

import { isObject } from "../../conversation/index.js";
import { modelName } from "../../models/address.js";
import { type ChatFunction, functionModel } from "../../models/given.js";
import type { ModelSpec } from "../../models/model.js";
import { defaulted, FREE, type Kind, optional, plainKind, required } from "./schema.js";

/** `50_000` and `5e7` are numbers. Text that is none stays text, so that the error can show it. */
function numberIn(text: string): number | string {
  const value = Number(text.replaceAll("_", ""));
  return text.trim() === "" || Number.isNaN(value) ? text : value;
}

function number(placeholder: string, expected: string, fits: (value: number) => boolean): Kind<number> {
  return {
    ...plainKind(placeholder, expected, (value) => Number.isFinite(value) && fits(value as number)),
    fromText: numberIn,
  };
}

export const wholeNumber = (least: number): Kind<number> =>
  number("<n>", `a whole number, ${least} or more`, (n) => Number.isSafeInteger(n) && n >= least);
export const notNegative = number("<number>", "a number, 0 or more", (n) => n >= 0);
export const smallRate = number("<rate>", "above 0 and under 1, such as 1e-5", (n) => n > 0 && n < 1);
export const portNumber = number("<n>", "a port from 0 to 65535", (n) => Number.isInteger(n) && n >= 0 && n < 65_536);

export const shareOfAll: Kind<number> = {
  ...number("<share>", "at least 0 and under 1, such as 0.1 or 10%", (n) => n >= 0 && n < 1),
  fromText: (text) => (/^[\d.]+%$/.test(text) ? Number(text.slice(0, -1)) / 100 : numberIn(text)),
};

export const shareOrAll: Kind<number> = {
  ...number("<share>", "from 0 to 1, such as 0.9 or 90%", (n) => n >= 0 && n <= 1),
  fromText: shareOfAll.fromText,
};

const isText = (value: unknown): value is string => typeof value === "string";

export const anyText = (placeholder: string): Kind<string> => plainKind(placeholder, "text", isText);

export const pathName = (placeholder: string, expected: string): Kind<string> =>
  plainKind(placeholder, expected, (value) => isText(value) && value !== "");

export function oneOf<const Choice extends string>(placeholder: string, choices: readonly Choice[]): Kind<Choice> {
  return {
    ...plainKind(placeholder, `one of ${choices.join(", ")}`, (value) => choices.includes(value as Choice)),
    choices,
  };
}

/** For a flag that may be repeated. */
export const appendText = (text: string, earlier: unknown): string[] => [
  ...((earlier as string[] | undefined) ?? []),
  text,
];

export function textList(placeholder: string): Kind<string | readonly string[], string[]> {
  return {
    placeholder,
    expected: "text, or a list of texts",
    accepts: (value) => [value].flat().every(isText),
    normalise: (given) => [given].flat(),
    fromText: appendText,
  };
}

/** Names that a flag gives one at a time, or with commas between them. */
export function nameList(placeholder: string): Kind<string | readonly string[], string[]> {
  const namesIn = (given: string | readonly string[]): string[] => {
    const names = [given]
      .flat()
      .flatMap((value) => value.split(","))
      .map((name) => name.trim().toLowerCase());
    return [...new Set(names)].filter(Boolean).sort();
  };
  return { ...textList(placeholder), normalise: namesIn, record: (names) => names.join() };
}

export const chatModel: Kind<ModelSpec | ChatFunction, ModelSpec> = {
  accepts: (value) => isText(value) || typeof (isObject(value) ? value.complete : value) === "function",
  normalise: (given) => (typeof given === "function" ? functionModel(given) : given),
  placeholder: "<model>",
  expected: "a model's name, a Model or a function",
  record: (spec) => (typeof spec === "string" ? modelName(spec) : [spec.name, spec.version ?? []].flat().join(" ")),
};

export const MODEL_NAMES = "NAME@BASE_URL, NAME, local:ID_OR_DIR or a configured name";

export const OUT = required(pathName("<run>", "a folder"), "the run's folder; the same command resumes it", FREE);
export const SEED = defaulted(
  number("<n>", "a whole number", Number.isSafeInteger),
  0,
  "makes all sampling repeatable",
);
export const PYTHON = optional(anyText("<path>"), "the Python for local: models, training and benchmarks", FREE);

const money: Kind<number> = {
  ...notNegative,
  placeholder: "<amount>",
  fromText: (text) => numberIn(text.replace(/^\$/, "")),
};

/** For every command that can open a model. */
export const MODEL_SETTINGS = {
  python: PYTHON,
  maxCost: optional(money, "stop once all models together have cost this, by the prices in groundgym.config.ts", FREE),
};
