// How a user who lacks an id describes the record: "the order with the kettle".
import type { Fact } from "../../environments/domain/playbook.js";
import { nameOf } from "./account.js";
import { populationOf } from "./conditions.js";
import type { Learned } from "./learn.js";
import { type Choice, handleOf, type Node, placeOf, type Read, typed, Walk } from "./program.js";
import type { LoggedEpisode } from "./traces.js";
import {
  distinct,
  grouped,
  idOf,
  isId,
  isList,
  keyOf,
  labelOf,
  leavesIn,
  listAt,
  listed,
  type Path,
  shapeOf,
  singular,
  withLeaf,
} from "./values.js";

export interface Clue {
  /** The fact that it finds, and its own. */
  finds: string;
  fact: string;
  label: string;
  read: Read;
  /** What could be said of one result of the read. */
  valuesIn(record: unknown): string[];
  find: NonNullable<Fact["find"]>;
}

/** With fewer values it is a state, such as "pending", and describes nothing. */
const FEWEST_VALUES = 4;
const LEAST_MENTIONED = 0.1;

const valuesAt = (record: unknown, shape: Path): string[] =>
  leavesIn(record).flatMap(({ path, value }) => (idOf(shapeOf(path)) === idOf(shape) ? String(value) : []));

function mentionedIn(read: Read, { examples }: Learned, traces: readonly LoggedEpisode[]): Path | undefined {
  const mentions = examples.flatMap(({ records, write }) =>
    distinct(
      leavesIn(records.get(read)).flatMap(({ path, value }) => {
        const describes = typeof value === "string" && /^\D{3,}$/.test(value) && !isId(value);
        return describes && write.heard(value) && !write.given.has(value) ? [shapeOf(path)] : [];
      }),
      idOf,
    ),
  );
  const population = populationOf(read, traces);
  return grouped(mentions, idOf)
    .filter((group) => group.length >= LEAST_MENTIONED * examples.length)
    .map(([shape = []]) => shape)
    .find((shape) => new Set(population.flatMap((record) => valuesAt(record, shape))).size >= FEWEST_VALUES);
}

/** A way to find a direct choice: read each entry of its list, and take the only one that fits the clue. */
export function clueFor(choice: Choice, learned: Learned, traces: readonly LoggedEpisode[]): Clue | undefined {
  const read = learned.nodes.find(
    (node): node is Read => node.kind === "read" && node.args.some(({ term }) => placeOf(term)?.node === choice),
  );
  const keyed = read?.args.find(({ term }) => placeOf(term)?.node === choice);
  const shape = read && mentionedIn(read, learned, traces);
  if (!read || !keyed || !shape) return undefined;
  const others = read.args.filter((slot) => slot !== keyed);
  const list = shape.findLastIndex(isList);
  const label = list > 0 ? singular(labelOf(keyOf(shape.slice(0, list)))) : labelOf(keyOf(shape));
  if (!label) return undefined;
  const steps: Clue["find"]["steps"] = async (agent, clue, account) => {
    const walk = new Walk(agent, account as Map<Node, unknown>);
    const entries = listAt(await walk.record(choice.among.node), choice.among.path);
    const rest = await walk.args(others);
    const fitting: string[] = [];
    // One call at a time, which no policy forbids, and none where the list shows enough.
    for (const entry of entries) {
      const id = handleOf(choice, entry) ?? "";
      const args = withLeaf(rest, keyed.path, typed(id, keyed.type)) as object;
      const record = valuesAt(entry, shape).length > 0 ? entry : listed(await agent.call(read.tool, args));
      if (valuesAt(record, shape).includes(clue)) fitting.push(id);
    }
    return fitting.length === 1 ? fitting[0] : undefined;
  };
  const fact = nameOf(label);
  return {
    finds: choice.fact,
    fact,
    label,
    read,
    valuesIn: (record) => valuesAt(record, shape),
    find: { by: fact, steps },
  };
}
