// What held in every example. A wrong condition here costs only variety, so doubt keeps one. A wrong refusal would be
// taught to a model, so that needs both the numbers and the policy's own word.

import { isObject, stringifyExact, wordsOf } from "../../conversation/index.js";
import type { Learned } from "./learn.js";
import type { Binding, Node, Read, Slot } from "./program.js";
import { argsText, type LoggedEpisode } from "./traces.js";
import {
  at,
  distinct,
  idOf,
  isDate,
  isId,
  isScalar,
  KEY,
  keyOf,
  labelOf,
  listAt,
  namesRecord,
  type Path,
  share,
} from "./values.js";

export interface Condition {
  /** Empty where it goes without saying. */
  text: string;
  holds(binding: Binding): boolean;
  /** Without it even a forbidden request makes no sense. */
  always?: true;
  /** The reason to refuse, where the record has a value that is known to forbid the request. */
  forbids?(node: Node, record: unknown): string | undefined;
  /** The sentence that states that value, whether or not it forbids the request. */
  decides?(node: Node, record: unknown): string | undefined;
}

/** How likely it may be that a condition held by chance, to keep it and to refuse by it. */
const DOUBTFUL = 0.25;
const SURE = 0.05;
/** A field with more values than this is a name or an id, and no state. */
const MOST_STATES = 8;
const ABSENT = "absent";

/** Every different record of a node's kind in the logs. */
export function populationOf(node: Node, traces: readonly LoggedEpisode[]): unknown[] {
  if (node.kind === "choice")
    return populationOf(node.among.node, traces).flatMap((each) => listAt(each, node.among.path));
  const calls = traces.flat().filter(({ tool }) => tool === node.tool);
  return distinct(calls, argsText).map(({ result }) => result);
}

/** The paths of a record's values and lists. */
function fieldsOf(record: unknown, path: Path = []): Path[] {
  if (!isObject(record)) return record == null ? [] : [path];
  return Object.entries(record).flatMap(([key, value]) => (key === KEY ? [] : fieldsOf(value, [...path, key])));
}

function stateOf(value: unknown): string {
  if (Array.isArray(value)) return value.length > 0 ? "not empty" : "empty";
  return value == null ? ABSENT : isScalar(value) ? String(value) : "present";
}

const magnitudeOf = (value: unknown): number =>
  typeof value === "number" ? value : isDate(value) ? Date.parse(String(value)) : Number.NaN;

/** "Delivery" in a policy is about the status "delivered". */
const stemsOf = (text: string): string[] => wordsOf(text).map((word) => word.slice(0, 6));

const readBehind = (node: Node): Read => (node.kind === "read" ? node : readBehind(node.among.node));

const titleOf = (node: Node): string =>
  node.kind === "read" ? node.tool : `the chosen ${node.fact.replaceAll("_", " ")}`;

interface Field {
  node: Node;
  path: Path;
  /** Its values in the examples, and in all the logs. */
  seen: unknown[];
  population: unknown[];
  /** Whether the policy or the tool's description has all the words of a text. */
  stated(text: string): boolean;
}

function about({ node, path, population }: Field, text: string, test: (value: unknown) => boolean): Condition {
  return {
    text: population.every(test) ? "" : `${[titleOf(node), path.join(".")].filter(Boolean).join(": ")} ${text}`,
    holds: ({ records }) => !records.has(node) || test(at(records.get(node), path)),
  };
}

function bounds(field: Field): Condition[] {
  const { path, seen, population, stated } = field;
  const sorted = seen.toSorted((a, b) => magnitudeOf(a) - magnitudeOf(b));
  const sizes = population.map(magnitudeOf).filter((size) => !Number.isNaN(size));
  const named = wordsOf(labelOf(keyOf(path))).some((word) => word.length > 3 && stated(word));
  const sides = [
    { sign: 1, word: "least", edge: sorted[0] },
    { sign: -1, word: "most", edge: sorted.at(-1) },
  ];
  return sides.flatMap(({ sign, word, edge }) => {
    const within = (size: number): boolean => sign * size >= sign * magnitudeOf(edge);
    if (!named && share(sizes, within) ** seen.length >= DOUBTFUL) return [];
    return about(field, `is at ${word} ${edge}`, (value) => within(magnitudeOf(value)));
  });
}

function states(field: Field): Condition[] {
  const { node, path, seen, stated } = field;
  const [allowed, all] = [new Set(seen.map(stateOf)), field.population.map(stateOf)];
  const kinds = new Set(all);
  if (kinds.size > MOST_STATES || seen.some((value) => isScalar(value) && isId(value))) return [];
  const [only = "", ...more] = allowed;
  const chance = share(all, (state) => allowed.has(state)) ** seen.length;
  const label = labelOf(keyOf(path));
  const flag = typeof seen[0] === "boolean";
  const ruled = more.length === 0 && stated(flag || Array.isArray(seen[0]) ? label : only);
  if (more.length > 0 && chance >= DOUBTFUL) return [];
  const condition = about(field, `is ${[...allowed].join(" or ")}`, (value) => allowed.has(stateOf(value)));
  const count = (wanted: string): number => all.filter((state) => state === wanted).length;
  // Had this value been allowed, some example would have had it.
  const barred = [...kinds].filter((state) => (count(only) / (count(only) + count(state))) ** seen.length < SURE);
  const forbidden = ruled && label ? barred.filter((state) => state !== only && state !== ABSENT) : [];
  if (forbidden.length === 0 || !isScalar(seen[0])) return [condition];
  condition.text += `; refused when ${forbidden.join(" or ")}`;
  const subject = node.kind === "choice" ? `That ${node.fact.replaceAll("_", " ")}` : "It";
  condition.decides = (holder, record) => {
    const state = stateOf(at(record, path));
    if (holder !== node || state === ABSENT) return undefined;
    return flag ? `${subject} is ${state === "true" ? "" : "not "}${label}.` : `${subject} has the ${label} ${state}.`;
  };
  condition.forbids = (holder, record) => {
    if (holder !== node || !forbidden.includes(stateOf(at(record, path)))) return undefined;
    return flag ? `it must ${only === "true" ? "" : "not "}be ${label}` : `its ${label} must be ${only}`;
  };
  return [condition];
}

/** What the user asked for was on a list, such as their referrals, or was one of a few values that need not be. */
function membership(field: Field, slot: Slot, examples: readonly Binding[]): Condition[] {
  const { node, path } = field;
  const name = keyOf(slot.path);
  const pair = ({ records, values }: Binding): [unknown, unknown] => [at(records.get(node), path), values.get(slot)];
  const pairs = examples.filter(({ records, values }) => records.has(node) && values.has(slot)).map(pair);
  const subject = `${titleOf(node)}: ${path.join(".")}`;
  const isIn = ([list, value]: [unknown, unknown]): boolean => listAt(list, []).includes(value);
  if (slot.term.kind !== "fact" || !pairs.some(isIn)) return [];
  const free = new Set(pairs.filter((each) => !isIn(each)).map(([, value]) => value));
  const text = `${name} is in ${subject}${free.size > 0 ? `, or is ${[...free].join(" or ")}` : ""}`;
  return [{ text, holds: (binding) => isIn(pair(binding)) || free.has(binding.values.get(slot)) }];
}

/** The user's values were not all the ones that the record had already. */
function novelty(node: Node, paths: readonly Path[], { args, examples }: Learned): Condition[] {
  const bare = (path: Path): string => labelOf(keyOf(path)).replace(/^new /, "");
  const pairs = args.flatMap((slot) => {
    const path = slot.term.kind === "fact" && paths.find((each) => bare(each) === bare(slot.path));
    return path ? { slot, path } : [];
  });
  const holds = ({ records, values }: Binding): boolean =>
    pairs.some(({ slot, path }) => values.get(slot) !== at(records.get(node), path));
  return share(examples, holds) > 0.5 ? [{ text: "", holds, always: true }] : [];
}

/** Two arguments of one kind, such as an item and its replacement, that mostly differ. An exception in the logs is no reason for more. */
function contrasts({ args, examples }: Learned): Condition[] {
  return args.flatMap((slot, index) =>
    args.slice(0, index).flatMap((other) => {
      const holds = ({ values }: Binding): boolean => values.get(slot) !== values.get(other);
      const alike = slot.term.kind === "place" && other.term.kind === "place" && slot.type === other.type;
      return alike && share(examples, holds) > 0.5 ? { text: "", holds, always: true } : [];
    }),
  );
}

export function conditionsOf(
  learned: Learned,
  nodes: readonly Node[],
  traces: readonly LoggedEpisode[],
  rules: string,
  added: ReadonlySet<unknown>,
): Condition[] {
  const { examples, slots } = learned;
  const words = new Set(stemsOf(rules));
  const stated = (text: string): boolean => wordsOf(text).length > 0 && stemsOf(text).every((word) => words.has(word));
  const conditions = contrasts(learned);
  for (const node of nodes) {
    const given = examples.filter(({ records }) => records.has(node));
    if (given.length * 2 <= examples.length) continue;
    // The same record in two examples is one piece of evidence.
    const records = distinct(given, ({ records, calls }) =>
      stringifyExact([calls.get(readBehind(node))?.args, records.get(node)]),
    ).map((example) => example.records.get(node));
    const everyone = populationOf(node, traces);
    const paths = distinct(
      records.flatMap((record) => fieldsOf(record)),
      idOf,
    );
    // A write often leaves a mark, such as a refund's amount, that no example's record had yet.
    const known = new Set([...added, ...paths.map(([key]) => key)]);
    conditions.push({
      text: "",
      holds: (binding) => fieldsOf(binding.records.get(node)).every(([key]) => known.has(key)),
    });
    conditions.push(...novelty(node, paths, learned));
    for (const path of paths) {
      const [seen = [], population = []] = [records, everyone].map((list) => list.map((record) => at(record, path)));
      if (seen.some((value) => value == null) || (path.length === 0 && !Array.isArray(seen[0]))) continue;
      const field: Field = { node, path, seen, population, stated };
      const ordered = seen.every((value) => !Number.isNaN(magnitudeOf(value)));
      const names = namesRecord(keyOf(path)) || (node.kind === "choice" && idOf(node.handle) === idOf(path));
      if (!names) conditions.push(...(ordered ? bounds(field) : states(field)));
      conditions.push(...slots.flatMap((slot) => membership(field, slot, examples)));
    }
  }
  return conditions;
}
