import { clip, UsageError } from "../../conversation/index.js";
import { emitTo, HOOKS, type Hooks } from "./events.js";

/** A value as `run.json` holds it. */
export type Recorded = string | number | boolean | null | string[];

/** A kind of value that settings can hold: `In` as a caller gives it, and `Out` once it is checked. */
export interface Kind<In = unknown, Out = In> {
  accepts(value: unknown): boolean;
  normalise(given: In): Out;
  /** What follows the flag, such as `<n>`. */
  placeholder: string;
  /** Ends the sentence "depth must be …". */
  expected: string;
  choices?: readonly string[];
  /** Reads a flag's text. `earlier` is what the same flag has given so far. */
  fromText?(text: string, earlier: unknown): unknown;
  /** What a resumed run must have the same: the value, which is the default; the content of its files; or nothing. */
  resume?: "value" | "content" | "free";
  /** The value as it is stored and compared, if not as it stands. It must hold no key. */
  record?(value: NonNullable<Out>, all: Record<string, unknown>): Recorded;
}

export interface Setting<In = unknown, Out = In> extends Kind<In, Out> {
  /** Undefined for a setting that only the library has. */
  help: string | undefined;
  default?: unknown;
  required?: boolean;
  /** It is given without a flag, and is the library function's first argument. */
  positional?: boolean;
  short?: string;
  /** The settings that cannot be given with it. */
  conflicts?: readonly string[];
}

export type Schema = Record<string, Setting>;
/** The object with each member that may be undefined made optional. */
type Loosened<T> = { [Name in keyof T as undefined extends T[Name] ? never : Name]: T[Name] } & Partial<T>;
/** Settings as a caller gives them. */
export type Given<S extends Schema> = Loosened<{ -readonly [Name in keyof S]: Parameters<S[Name]["normalise"]>[0] }>;
/** Settings once checked, with their defaults. */
export type Checked<S extends Schema> = Loosened<{ -readonly [Name in keyof S]: ReturnType<S[Name]["normalise"]> }>;
/** What an entry function takes after its inputs. */
export type Options<S extends Schema, Event = never> = Omit<Given<S>, "input"> & Hooks<Event>;

type Details = Partial<Pick<Setting, "placeholder" | "resume" | "record" | "positional" | "short" | "conflicts">>;

export function required<In, Out>(kind: Kind<In, Out>, help: string, details?: Details): Setting<In, Out> {
  return { ...kind, help, required: true, ...details };
}

export function optional<In, Out>(
  kind: Kind<In, Out>,
  help?: string,
  details?: Details,
): Setting<In | undefined, Out | undefined> {
  return { ...kind, help, ...details };
}

export function defaulted<In, Out>(
  kind: Kind<In, Out>,
  value: NoInfer<Out>,
  help?: string,
  details?: Details,
): Setting<In | undefined, Out> {
  return { ...kind, help, default: value, ...details };
}

/** A kind whose values are used as they are given. */
export function plainKind<T>(placeholder: string, expected: string, accepts: (value: unknown) => boolean): Kind<T> {
  return { placeholder, expected, accepts, normalise: (given) => given };
}

export function toggle(help: string, details?: Details): Setting<boolean | undefined, boolean> {
  return defaulted(
    plainKind<boolean>("", "true or false", (value) => typeof value === "boolean"),
    false,
    help,
    details,
  );
}

/** As a setting's details: a resumed run may change it. */
export const FREE = { resume: "free" } as const;

/** The same settings, all of which a resumed run may change. */
export function free<S extends Schema>(schema: S): S {
  return Object.fromEntries(Object.entries(schema).map(([name, setting]) => [name, { ...setting, ...FREE }])) as S;
}

function describeValue(value: unknown): string {
  if (value === "") return "empty";
  if (typeof value === "object") return Array.isArray(value) ? "a list" : "an object";
  return typeof value === "function"
    ? "a function"
    : clip(typeof value === "string" ? `"${value}"` : String(value), 40);
}

/** The settings with their defaults, and the hooks. `nameOf` spells a setting's name in an error. */
export function checkSettings<S extends Schema, Event = never>(
  schema: S,
  given: Given<S> & Hooks<Event>,
  nameOf: (name: string) => string = String,
): Checked<S> & Hooks<Event> {
  const values: Record<string, unknown> = { ...given };
  const isGiven = (name: string): boolean => values[name] != null && values[name] !== false;
  const checked: Record<string, unknown> = Object.fromEntries(HOOKS.map((name) => [name, values[name]]));
  for (const [name, setting] of Object.entries(schema)) {
    const value = values[name];
    if (value == null ? setting.required : !setting.accepts(value)) {
      const found = value == null ? "missing" : describeValue(value);
      throw new UsageError(`${nameOf(name)} is ${found}, and must be ${setting.expected}`);
    }
    const rival = isGiven(name) && setting.conflicts?.find(isGiven);
    if (rival) throw new UsageError(`${nameOf(name)} cannot be used with ${nameOf(rival)}`);
    checked[name] = value == null ? setting.default : setting.normalise(value);
  }
  const settings = checked as Checked<S> & Hooks<Event>;
  for (const name of Object.keys(values)) {
    if (name in checked || !isGiven(name)) continue;
    emitTo(settings, { type: "warning", message: `${nameOf(name)} is not a setting here, and is ignored` });
  }
  return settings;
}

/** Those of one command's settings that another command has too. */
export function settingsFor<S extends Schema>(schema: S, settings: object): Given<S> {
  return Object.fromEntries(Object.entries(settings).filter(([name]) => name in schema)) as Given<S>;
}

/** The settings that a resumed run must match, as `run.json` holds them. */
export function recordedSettings(schema: Schema, given: object): Record<string, Recorded> {
  const settings: Record<string, unknown> = { ...given };
  const recorded: Record<string, Recorded> = {};
  for (const [name, { resume = "value", record }] of Object.entries(schema)) {
    const value = settings[name];
    if (resume === "value" && value != null) recorded[name] = record ? record(value, settings) : (value as Recorded);
  }
  return recorded;
}
