// Tool results and arguments as trees of plain values.

import { groupBy, isObject, memoize, wordsOf } from "../../conversation/index.js";
import { nameWords } from "../../grounding/access.js";

export type Scalar = string | number | bigint | boolean;
/** Keys and list positions. In a shape, every position is 0 and stands for any. */
export type Path = readonly (string | number)[];

/** The field that holds a record's key in its table. */
export const KEY = "$key";
/** Values deeper than this feed no argument. */
const DEPTH = 12;

/** The JSON type of a scalar. A long id is held as a bigint. */
export const typeOf = (value: unknown): string => (typeof value === "bigint" ? "number" : typeof value);
export const isScalar = (value: unknown): value is Scalar => ["string", "number", "boolean"].includes(typeOf(value));
export const isDate = (value: unknown): boolean => /^\d{4}-\d\d-\d\d(?:$|[T ]\d)/.test(String(value));
/** One word with a digit or an @ in it, which is no date, time or amount. */
export const isId = (value: unknown): boolean =>
  /^(?=.*[\d@])\S{3,}$/.test(String(value)) && !isDate(value) && !/^-?\d+[.:]\d+$/.test(String(value));

/** The value with each table of records by id turned into a list, so that all choices are from lists. */
export function listed(value: unknown): unknown {
  return typeof value === "object" && value !== null ? relistedOnce(value) : value;
}

const relistedOnce = memoize((value: object) => relisted(value, 0));

function relisted(value: unknown, depth: number): unknown {
  if (depth > DEPTH) return null;
  if (Array.isArray(value)) return value.map((each) => relisted(each, depth + 1));
  if (!isObject(value)) return value;
  const entries = Object.entries(value).map(([key, each]) => [key, relisted(each, depth + 1)] as const);
  const isTable = entries.length > 0 && entries.every(([key, each]) => /[\d@]/.test(key) && isObject(each));
  return isTable ? entries.map(([key, each]) => ({ ...(each as object), [KEY]: key })) : Object.fromEntries(entries);
}

export function leavesIn(value: unknown, path: Path = []): { path: Path; value: Scalar }[] {
  if (isScalar(value)) return [{ path, value }];
  if (path.length > DEPTH) return [];
  if (Array.isArray(value)) return value.flatMap((each, index) => leavesIn(each, [...path, index]));
  return isObject(value) ? Object.entries(value).flatMap(([key, each]) => leavesIn(each, [...path, key])) : [];
}

export function at(value: unknown, path: Path): unknown {
  let node = value;
  for (const step of path) {
    if (typeof node !== "object" || node === null || !Object.hasOwn(node, step)) return undefined;
    node = (node as Record<string | number, unknown>)[step];
  }
  return node;
}

export function listAt(value: unknown, path: Path): unknown[] {
  const list = at(value, path);
  return Array.isArray(list) ? list : [];
}

/** The tree with one more leaf. */
export function withLeaf(tree: unknown, [step, ...rest]: Path, value: Scalar): unknown {
  if (step === undefined) return value;
  const child = withLeaf(at(tree, [step]), rest, value);
  if (typeof step === "string") return { ...(tree as object), [step]: child };
  return Object.assign([...listAt(tree, [])], { [step]: child });
}

export const isList = (step: string | number): step is number => typeof step === "number";
export const shapeOf = (path: Path): Path => path.map((step) => (isList(step) ? 0 : step));
export const idOf = (path: Path): string => JSON.stringify(path);
export const keyOf = (path: Path): string => String(path.findLast((step) => !isList(step) && step !== KEY) ?? "");
export const labelOf = (name: string): string =>
  /^[ -~]*$/.test(name) ? nameWords(name).join(" ") : wordsOf(name).join(" ");
export const singular = (label: string): string => label.replace(/ies$/, "y").replace(/(?<![su])s$/, "");
export const namesRecord = (key: string): boolean => /(?:^| )(?:ids?|ref|reference)$/.test(labelOf(key));

export const share = <T>(items: readonly T[], test: (item: T, index: number) => unknown): number =>
  items.length === 0 ? 0 : items.filter(test).length / items.length;

/** The groups, largest first. */
export const grouped = <T>(items: Iterable<T>, key: (item: T) => string): T[][] =>
  [...groupBy(items, key).values()].sort((a, b) => b.length - a.length);

export const distinct = <T>(items: Iterable<T>, key: (item: T) => string): T[] =>
  grouped(items, key).map(([first]) => first as T);
