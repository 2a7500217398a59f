// Whom tasks can be about: those of the logs, the state or the train tasks, less those of the test tasks.

import {
  isObject,
  parseExact,
  Random,
  stringifyExact,
  type Task,
  UsageError,
  wordsOf,
} from "../../conversation/index.js";
import { benchmarkSetup } from "../../environments/benchmark/setup.js";
import { isComposed, splitCustomers } from "../../environments/domain/environment.js";
import type { Facts, Steps } from "../../environments/domain/playbook.js";
import type { Environment, Split } from "../../environments/environment.js";
import { type Account, argumentAt } from "./account.js";
import { type Read, Stuck, Walk } from "./program.js";
import type { LoggedEpisode } from "./traces.js";
import { at, distinct, grouped, isId, isList, isScalar, keyOf, leavesIn, listed } from "./values.js";

export interface Customers {
  usable: { id: string; facts: Facts }[];
  /** Those kept for mined test tasks, if any are. */
  tested?: Customers["usable"];
  /** How many belong to the environment's test split. */
  reserved: number;
  /** Whose conversation it is: a customer's id, or null for one of the test split. */
  owners: Map<LoggedEpisode, string | null>;
  /** Whether a value is an id that stands in a test task. */
  isReserved(value: string): boolean;
}

const MOST_FROM_STATE = 500;
/** Asked of an environment that draws its tasks. */
const MOST_TASKS = 1000;

/** An id that no postcode or price could equal by chance. */
const isTelling = (value: unknown): boolean => isId(value) && /\D|\d{7}/.test(String(value));

function factsFrom(entry: Read, valueAt: (path: Read["args"][number]["path"]) => unknown): Facts | undefined {
  const pairs = entry.args.map(({ path, term }) => [term.kind === "fact" ? term.fact : "", valueAt(path)] as const);
  return pairs.every(([, value]) => isScalar(value))
    ? Object.fromEntries(pairs.map(([fact, value]) => [fact, String(value)]))
    : undefined;
}

/** A customer who came in another way may have the same facts in their records. */
function identityIn(trace: LoggedEpisode, entry: Read): Facts | undefined {
  const call = trace.find(({ tool }) => tool === entry.tool);
  if (call) return factsFrom(entry, (path) => argumentAt(call, path));
  const leaves = trace.flatMap(({ result }) => leavesIn(result)).filter(({ path }) => !path.some(isList));
  return factsFrom(entry, (wanted) => leaves.find(({ path }) => keyOf(path) === keyOf(wanted))?.value);
}

const listsIn = (value: unknown): unknown[][] =>
  Array.isArray(value) ? [value] : isObject(value) ? Object.values(value).flatMap(listsIn) : [];

/** The neighbours, in the state, of the record that holds a logged customer's facts. */
function neighbours(state: unknown, logged: readonly Facts[]): Facts[] {
  for (const list of listsIn(listed(state))) {
    const records = list.map((entry) => leavesIn(entry));
    for (const facts of logged.slice(0, 20)) {
      const wanted = Object.entries(facts);
      const paths = records
        .map((leaves) => wanted.map(([, text]) => leaves.find(({ value }) => String(value) === text)?.path))
        .find((found) => found.every(Boolean));
      if (!paths) continue;
      return new Random("customers")
        .shuffle(list)
        .slice(0, MOST_FROM_STATE)
        .map((entry) =>
          Object.fromEntries(wanted.map(([fact], index) => [fact, String(at(entry, paths[index] ?? []))])),
        );
    }
  }
  return [];
}

async function tasksOf(environment: Environment, split: Split): Promise<Task[]> {
  return environment.tasks({ split, count: MOST_TASKS, seed: 0 }).catch((error) => {
    if (error instanceof UsageError) return [];
    throw error;
  });
}

/** Those whom the reference actions of a benchmark's train tasks look up. */
async function lookedUp(environment: Environment, entry: Read): Promise<Facts[]> {
  const tasks = environment.benchmark ? await tasksOf(environment, "train") : [];
  return tasks
    .flatMap((task) => benchmarkSetup(task)?.actions ?? [])
    .filter(({ name }) => name === entry.tool)
    .map((action) => factsFrom(entry, (path) => at(parseExact(action.arguments), path)))
    .filter((facts) => facts !== undefined);
}

/** Tells whether one test task has all the words of some values. */
async function testTasksOf(environment: Environment): Promise<(values: readonly unknown[]) => boolean> {
  const tasks = isComposed(environment)
    ? environment.composer.playbook.customers("test").map(({ id, facts }) => [id, ...Object.values(facts)])
    : (await tasksOf(environment, "test")).map(({ goal, setup }) => [goal, setup?.replace(/\\+[nrt]/g, " ")]);
  const texts = tasks.map((parts) => new Set(wordsOf(parts.join(" "))));
  return (values) => {
    const words = wordsOf(values.join(" "));
    return words.length > 0 && texts.some((text) => words.every((word) => text.has(word)));
  };
}

export async function findCustomers(
  environment: Environment,
  { entry, opening }: Account,
  traces: readonly LoggedEpisode[],
  call: Steps["call"],
): Promise<Customers> {
  const inTest = await testTasksOf(environment);
  const isReserved = (value: string): boolean => isTelling(value) && inTest([value]);
  if (!entry) return { usable: [{ id: "anyone", facts: {} }], reserved: 0, owners: new Map(), isReserved };
  const identities = new Map(traces.map((trace) => [trace, identityIn(trace, entry)]));
  const logged = [...identities.values()].filter((facts) => facts !== undefined);
  const others = [...neighbours(await environment.state?.(), logged), ...(await lookedUp(environment, entry))];
  const candidates = distinct([...logged, ...others], stringifyExact);

  const met: { facts: Facts; records: unknown[] }[] = [];
  for (const facts of candidates) {
    const walk = new Walk({ call, need: async (fact) => facts[fact] ?? "" });
    try {
      for (const read of opening) await walk.record(read);
      met.push({ facts, records: [...walk.records.values()] });
    } catch (error) {
      if (!(error instanceof Stuck)) throw error;
    }
  }
  // One customer may have been spelt in two ways. The ids that only they have are as telling as their name.
  const people = grouped(met, ({ records }) => stringifyExact(records)).map((spellings) => ({
    spellings: spellings.map(({ facts }) => facts),
    ids: new Set(leavesIn(spellings[0]?.records).flatMap(({ value }) => (isTelling(value) ? String(value) : []))),
  }));
  const holders = grouped(
    people.flatMap(({ ids }) => [...ids]),
    String,
  );
  const common = new Set(holders.flatMap((group) => group.slice(1, 2)));
  const customers: Customers = { usable: [], reserved: 0, owners: new Map(), isReserved };
  const ids = new Map<string, string | null>();
  for (const { spellings, ids: own } of people) {
    const [facts = {}] = spellings;
    const marks = [...spellings.map(Object.values), ...[...own].filter((id) => !common.has(id)).map((id) => [id])];
    const id = marks.some(inTest) ? null : Object.values(facts).join(" ");
    if (id === null) customers.reserved++;
    else customers.usable.push({ id, facts });
    for (const spelling of spellings) ids.set(stringifyExact(spelling), id);
  }
  for (const [trace, facts] of identities) {
    const id = ids.get(stringifyExact(facts));
    if (id !== undefined) customers.owners.set(trace, id);
  }
  return customers;
}

/** Where nobody is identified, there is one customer, who is in both splits. */
export function withTestCustomers(customers: Customers): Customers {
  const { train, test } = splitCustomers(customers.usable);
  return { ...customers, usable: train.length > 0 ? train : test, tested: test };
}
