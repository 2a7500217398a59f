// How conversations open: the read that finds the customer from what they say, and the reads that follow from it.
import { groupBy } from "../../conversation/index.js";
import type { Fact } from "../../environments/domain/playbook.js";
import { factOf } from "./facts.js";
import { bestPlace, NEARLY_ALL } from "./places.js";
import type { Read, Slot } from "./program.js";
import type { LoggedCall, LoggedEpisode } from "./traces.js";
import {
  at,
  distinct,
  grouped,
  idOf,
  isList,
  isScalar,
  keyOf,
  labelOf,
  leavesIn,
  type Path,
  type Scalar,
  shapeOf,
  share,
  typeOf,
} from "./values.js";

export interface Account {
  /** Its arguments are who the customer is. Without it, the logs have no customers to tell apart. */
  entry?: Read;
  /** Every read that needs nothing but the customer, each after those that it needs. */
  reads: Read[];
  /** Those of them that open most conversations. */
  opening: Read[];
  facts: Record<string, Fact>;
}

const ENTRY_SHARE = 0.4;
const OPENING_SHARE = 0.7;

/** The shapes of the arguments that most of these calls give. */
export function argumentShapes(calls: readonly LoggedCall[]): Path[] {
  const shapes = calls.flatMap(({ args }) =>
    distinct(
      leavesIn(args).map(({ path }) => shapeOf(path)),
      idOf,
    ),
  );
  const groups = [...groupBy(shapes, idOf).values()];
  return groups.flatMap((group) => (group.length * 2 > calls.length ? group.slice(0, 1) : []));
}

export function argumentAt(call: LoggedCall | undefined, path: Path): Scalar | undefined {
  const value = at(call?.args, path);
  return isScalar(value) ? value : undefined;
}

export const nameOf = (label: string): string =>
  label.replace(/\W/gu, (sign) => (sign === " " ? "_" : `u${sign.codePointAt(0)}`)).replace(/^\d/, "_$&");

function entryOf(calls: readonly LoggedCall[], facts: Account["facts"]): Read {
  const args = argumentShapes(calls).map((path): Slot => {
    const values = calls.flatMap((call) => argumentAt(call, path) ?? []);
    const label = labelOf(keyOf(path)) || "reference";
    facts[nameOf(label)] = factOf(label, values);
    return { path, type: typeOf(values[0]), term: { kind: "fact", fact: nameOf(label) } };
  });
  return { kind: "read", tool: calls[0]?.tool ?? "", args };
}

/** The read, if each of its arguments is one of the customer's own or stands at a fixed place in their results. */
function following(calls: readonly LoggedCall[], { entry, reads }: Account): Read | undefined {
  const args: Slot[] = [];
  for (const path of argumentShapes(calls)) {
    const uses = calls.flatMap((call) => {
      const value = argumentAt(call, path);
      const known = call.before.filter(({ tool }) => reads.some((read) => read.tool === tool));
      return value === undefined || known.length === 0 ? [] : { value, reads: known };
    });
    const own = entry?.args.find(
      (slot) => share(uses, (use) => use.reads.some((read) => argumentAt(read, slot.path) === use.value)) >= NEARLY_ALL,
    );
    const vote = bestPlace(uses, keyOf(path), (shape) => !shape.some(isList));
    const node = reads.find(({ tool }) => tool === vote?.tool);
    const term = own?.term ?? (vote && node && { kind: "place", place: { node, path: vote.shape } });
    if (!term || (!own && (vote?.hits ?? 0) * 2 < uses.length)) return undefined;
    args.push({ path, type: typeOf(uses[0]?.value), term });
  }
  return { kind: "read", tool: calls[0]?.tool ?? "", args };
}

/** The calls of the read that most often comes first, with nothing but what the user said. */
function entryCalls(traces: readonly LoggedEpisode[]): LoggedCall[] {
  const firsts = traces.flatMap(
    (trace) => trace.find(({ access, given }) => access === "read" && given.size > 0) ?? [],
  );
  const fromUser = firsts.filter((call) =>
    [...call.given].every((value) => call.heard(value) && call.before.every((read) => read.find(value).length === 0)),
  );
  const [usual = [], ...others] = grouped(fromUser, ({ tool }) => tool);
  // Many agents open with a booking or an order. The customer is the record that lists those.
  const lists = ({ tool }: LoggedCall): boolean => {
    const pairs = traces.flatMap((trace) => {
      const [part, whole] = [usual[0]?.tool, tool].map((name) => trace.find((call) => call.tool === name));
      return part && whole
        ? [[...part.given].every((value) => whole.find(value).some((path) => path.some(isList)))]
        : [];
    });
    return share(pairs, Boolean) >= NEARLY_ALL;
  };
  const owner = others.find(([first]) => first && lists(first));
  return usual.length + (owner?.length ?? 0) >= ENTRY_SHARE * traces.length ? (owner ?? usual) : [];
}

export function learnAccount(traces: readonly LoggedEpisode[]): Account {
  const account: Account = { reads: [], opening: [], facts: {} };
  const entries = entryCalls(traces);
  if (entries.length > 0) {
    account.entry = entryOf(entries, account.facts);
    account.reads.push(account.entry);
  }
  const reads = traces.flat().filter(({ access }) => access === "read");
  const byTool = grouped(reads, ({ tool }) => tool);
  for (let known = -1; known < account.reads.length; ) {
    known = account.reads.length;
    for (const calls of byTool) {
      // Another way in, such as by email in place of name, follows from nothing.
      const opens = share(calls, ({ before, given }) => before.length === 0 && given.size > 0) > 0.5;
      if (opens || account.reads.some(({ tool }) => tool === calls[0]?.tool)) continue;
      const read = following(calls, account);
      if (read) account.reads.push(read);
    }
  }
  account.opening = account.reads.filter(
    (read) =>
      read === account.entry ||
      (read.args.length > 0 && share(traces, (trace) => trace.some(({ tool }) => tool === read.tool)) >= OPENING_SHARE),
  );
  return account;
}
