import { appendText, nameList } from "../runs/settings/kinds.js";
import {
  type Checked,
  type Kind,
  type Options,
  optional,
  plainKind,
  required,
  type Setting,
  toggle,
} from "../runs/settings/schema.js";
import { type GivenInputs, type Input, inputsOf } from "./input.js";
import { type ReadFunction, readerVersion } from "./own-reader.js";
import { parseTime } from "./time.js";

/** Files, or what they would hold. */
export function inputList(placeholder: string): Kind<GivenInputs, Input[]> {
  const accepts = (value: unknown): boolean => typeof value === "string" || typeof value === "object";
  return {
    placeholder,
    expected: "paths or records",
    accepts,
    normalise: inputsOf,
    fromText: appendText,
    resume: "content",
  };
}

const date: Kind<string> = {
  ...plainKind("<date>", "a date such as 2025-03-01 or 2025-03-01T14:00Z", (value) => parseTime(value) !== undefined),
  record: (text) => new Date(parseTime(text) as number).toISOString(),
};

export const logsArgument = (help: string): Setting<GivenInputs, Input[]> =>
  required(inputList("<input...>"), help, { positional: true });

const format: Kind<string | ReadFunction> = {
  ...plainKind(
    "<format>",
    "a format's name, a reader's file or a function",
    (value) => typeof value === "string" || typeof value === "function",
  ),
  record: readerVersion,
};

export const FROM = optional(
  format,
  "the logs' format, or a reader of your own such as ./reader.ts (default: recognised)",
);

export const READING = {
  from: FROM,
  tools: optional(inputList("<file>"), "tool schemas, or corrections of access; may be repeated"),
  rewards: optional(inputList("<file>"), "outcomes to join by id, as CSV or JSON Lines"),
};

export const NARROWING = {
  since: optional(date, "keep only what was logged from this date on, such as 2025-03-01"),
  promptVersion: optional(nameList("<version>"), "keep only this version of the system prompt; may be repeated"),
  redact: toggle("replace e-mail addresses, phone and card numbers and keys; not names or street addresses", {
    record: (redact, { redactField }) => Boolean(redact || String(redactField ?? "")),
  }),
  redactField: optional(nameList("<name>"), "also replace this field's values, wherever they occur; may be repeated"),
};

export const LOGS = {
  input: logsArgument("log files (JSON, .gz or .parquet), folders, runs, or - for stdin"),
  ...READING,
  ...NARROWING,
};

export type InputOptions = Options<typeof LOGS>;
/** How logs are read, narrowed and redacted. */
export type LogSettings = Partial<Omit<Checked<typeof LOGS>, "input">>;
