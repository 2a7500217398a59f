// Learns where each argument of one tool comes from, by setting the logged calls of that tool side by side.

import { isSentence, isUuid } from "../../environments/domain/own-words.js";
import { hintsOf } from "../../grounding/arguments/kind.js";
import { type Account, argumentAt, argumentShapes } from "./account.js";
import { bestPlace, NEARLY_ALL, type Sighting, type Vote } from "./places.js";
import {
  type Binding,
  type Choice,
  dependsOn,
  type Node,
  type Place,
  placeOf,
  type Read,
  rounded,
  type Slot,
  type Term,
} from "./program.js";
import { citesRecords, wordingsOf } from "./prose.js";
import { argsText, type LoggedCall, type LoggedEpisode } from "./traces.js";
import {
  at,
  distinct,
  grouped,
  idOf,
  isId,
  isList,
  keyOf,
  labelOf,
  leavesIn,
  namesRecord,
  type Path,
  share,
  typeOf,
} from "./values.js";

/** A logged call of the tool, or one entry of the lists in its arguments. */
export interface Example extends Binding {
  write: LoggedCall;
  trace: LoggedEpisode;
  calls: Map<Read, LoggedCall>;
}

/** A program whose facts have no names yet. */
export interface Learned {
  tool: string;
  args: Slot[];
  /** Reads that fed nothing, and so were made to check something. */
  checks: Read[];
  nodes: Node[];
  /** The arguments of the write, and of its reads. */
  slots: Slot[];
  examples: Example[];
}

/** Why a tool gives no workflow. */
export class Unminable extends Error {}

const MOST_ENTRIES = 10;
const MOST_NODES = 40;
const RECORD_FIELDS = 3;

class Learner {
  readonly examples: Example[] = [];
  readonly nodes: Node[];
  readonly slots: Slot[] = [];
  readonly #open: { slot: Slot; owner?: Read }[] = [];

  constructor(
    private readonly account: Account,
    private readonly traces: readonly LoggedEpisode[],
  ) {
    this.nodes = [...account.reads];
  }

  learn(writes: readonly { write: LoggedCall; trace: LoggedEpisode }[]): Learned {
    const args = argumentShapes(writes.map(({ write }) => write)).map((path) => this.#slot(path));
    for (const { write, trace } of writes) this.#addExamples(write, trace, args);
    for (const read of this.account.reads) {
      this.#bind(read, ({ write }) => write.before.findLast(({ tool }) => tool === read.tool));
      this.slots.push(...read.args);
    }
    const fromUser = this.#recordFields(args);
    const left: Slot[] = [];
    for (const { slot, owner } of this.#open) {
      slot.type = typeOf(this.#given(slot)[0]?.values.get(slot));
      const term = fromUser.has(slot)
        ? undefined
        : (this.#shared(slot, owner) ?? this.#fromRead(slot, owner) ?? this.#fromList(slot, owner));
      if (term) slot.term = term;
      else left.push(slot);
      this.slots.push(slot);
      if (this.nodes.length > MOST_NODES) throw new Unminable(`it draws on over ${MOST_NODES} reads and choices`);
    }
    const checks = this.#checks();
    const texts = left.filter((slot) => args.includes(slot) && this.#isProse(slot));
    for (const slot of left) if (!texts.includes(slot)) this.#settle(slot, args.includes(slot));
    const facts = args.filter((slot) => left.includes(slot) && !texts.includes(slot) && slot.term.kind === "fact");
    for (const slot of texts)
      slot.term = { kind: "text", wordings: wordingsOf(slot, this.#given(slot), this.nodes, facts) };
    const { nodes, slots, examples } = this;
    return { tool: writes[0]?.write.tool ?? "", args, checks, nodes, slots, examples };
  }

  /** A new argument, which the user gives unless something else is found to. */
  #slot(path: Path, owner?: Read): Slot {
    const slot: Slot = { path, type: "string", term: { kind: "fact", fact: "" } };
    this.#open.push({ slot, owner });
    return slot;
  }

  #given(...slots: Slot[]): Example[] {
    return this.examples.filter(({ values }) => slots.every((slot) => values.has(slot)));
  }

  #addExamples(write: LoggedCall, trace: LoggedEpisode, args: readonly Slot[]): void {
    for (let entry = 0; entry < MOST_ENTRIES; entry++) {
      const own = ({ path }: Slot): Path =>
        path.map((step, depth) => (depth === path.findIndex(isList) ? entry : step));
      if (entry > 0 && !args.some((slot) => slot.path.some(isList) && argumentAt(write, own(slot)) !== undefined))
        return;
      const values: Example["values"] = new Map();
      for (const slot of args) {
        const value = argumentAt(write, own(slot)) ?? argumentAt(write, slot.path);
        if (value !== undefined) values.set(slot, value);
      }
      this.examples.push({ write, trace, values, records: new Map(), calls: new Map() });
    }
  }

  #bind(read: Read, callOf: (example: Example, index: number) => LoggedCall | undefined): void {
    for (const [index, example] of this.examples.entries()) {
      const call = callOf(example, index);
      if (!call) continue;
      example.calls.set(read, call);
      example.records.set(read, call.result);
      for (const slot of read.args) {
        const value = argumentAt(call, slot.path);
        if (value !== undefined) example.values.set(slot, value);
      }
    }
  }

  /**
   * Arguments that spell out a whole record, such as an address. Users give these together, and a part of one
   * that happens to stand in a result must not be taken from there.
   */
  #recordFields(args: readonly Slot[]): Set<Slot> {
    const plain = args.filter(({ path }) => !namesRecord(keyOf(path)));
    const fromUser = new Set<Slot>();
    for (const { result } of new Set(this.examples.slice(0, 20).flatMap(({ write }) => write.before))) {
      const nested = leavesIn(result).filter(({ path }) => path.length > 1 && !path.some(isList));
      for (const fields of grouped(nested, ({ path }) => idOf(path.slice(0, -1)))) {
        const parts = plain.filter((slot) => fields.some(({ path }) => keyOf(path) === keyOf(slot.path)));
        if (parts.length >= RECORD_FIELDS) for (const part of parts) fromUser.add(part);
      }
    }
    return fromUser;
  }

  /** The term of another argument that always has the same value. */
  #shared(slot: Slot, owner: Read | undefined): Term | undefined {
    const others = owner ? this.slots : this.account.reads.flatMap(({ args }) => args);
    return others.find((other) => {
      const [both, node] = [this.#given(slot, other), placeOf(other.term)?.node];
      if (both.length * 2 < this.#given(slot).length || (owner && node && dependsOn(node, owner))) return false;
      return share(both, ({ values }) => String(values.get(slot)) === String(values.get(other))) >= NEARLY_ALL;
    })?.term;
  }

  #readOf(tool: string): Read | undefined {
    return this.nodes.find((node): node is Read => node.kind === "read" && node.tool === tool);
  }

  #fromRead(slot: Slot, owner: Read | undefined): Term | undefined {
    const uses = this.examples.map(({ values, calls, write }) => {
      const reads = ((owner && calls.get(owner)) ?? write).before.filter((call) => {
        const read = this.#readOf(call.tool);
        return !read || (calls.get(read) === call && !(owner && dependsOn(read, owner)));
      });
      const value = values.get(slot);
      return value === undefined ? undefined : { value, reads };
    });
    const vote = bestPlace(uses, keyOf(slot.path));
    if (!vote || vote.hits * 2 <= this.#given(slot).length) return undefined;
    return { kind: "place", place: this.#descend(this.#readOf(vote.tool) ?? this.#addRead(vote), vote) };
  }

  #addRead({ tool, sightings }: Vote): Read {
    const calls = this.examples.map(({ write }, index) => {
      const kinship = ({ call }: Sighting): number => [...call.given].filter((each) => write.given.has(each)).length;
      return sightings[index]?.toSorted((a, b) => kinship(a) - kinship(b)).at(-1)?.call;
    });
    const read: Read = { kind: "read", tool, args: [] };
    read.args = argumentShapes(calls.filter((call) => call !== undefined)).map((path) => this.#slot(path, read));
    this.nodes.push(read);
    this.#bind(read, (_, index) => calls[index]);
    return read;
  }

  /** Each list on the way to the value is a choice: one that was made already, if it is the same entry. */
  #descend(read: Read, { shape, sightings }: Pick<Vote, "shape" | "sightings">): Place {
    let seen = this.examples.map(({ calls }, index) =>
      (sightings[index] ?? []).filter(({ call }) => call === calls.get(read)),
    );
    let node: Node = read;
    let from = 0;
    for (const [depth, step] of shape.entries()) {
      if (!isList(step)) continue;
      const among: Place = { node, path: shape.slice(from, depth) };
      const entryOf = ({ call, path }: Sighting): unknown => at(call.result, path.slice(0, depth + 1));
      const agreeing = (choice: Node): Sighting[][] =>
        seen.map((each, index) => each.filter((one) => entryOf(one) === this.examples[index]?.records.get(choice)));
      const count = (lists: Sighting[][]): number => lists.filter((each) => each.length > 0).length;
      let choice = this.nodes.find(
        (each): each is Choice =>
          each.kind === "choice" &&
          each.among.node === among.node &&
          idOf(each.among.path) === idOf(among.path) &&
          count(agreeing(each)) * 2 > count(seen),
      );
      if (!choice) {
        choice = { kind: "choice", among, fact: "", handle: [], direct: false };
        this.nodes.push(choice);
        for (const [index, [first]] of seen.entries())
          if (first) this.examples[index]?.records.set(choice, entryOf(first));
      }
      seen = agreeing(choice);
      node = choice;
      from = depth + 1;
    }
    return { node, path: shape.slice(from) };
  }

  /** An id that users mostly give themselves. Any call in the logs may show which of the customer's lists holds it. */
  #fromList(slot: Slot, owner: Read | undefined): Term | undefined {
    const isTyped = ({ values }: Example): boolean => isId(values.get(slot)) && !isUuid(String(values.get(slot)));
    if (share(this.#given(slot), isTyped) < NEARLY_ALL) return undefined;
    const uses = this.traces.flat().flatMap((call) => {
      const value = argumentAt(call, slot.path);
      const reads = call.before.filter(({ tool }) => this.account.reads.some((read) => read.tool === tool));
      return value === undefined ? [] : { value, reads };
    });
    const vote = bestPlace(uses, keyOf(slot.path), (shape) => shape.filter(isList).length === 1);
    const read = vote && this.#readOf(vote.tool);
    if (!vote || !read || read === owner) return undefined;
    const place = this.#descend(read, { shape: vote.shape, sightings: [] });
    Object.assign(place.node, { handle: place.path, direct: true });
    return { kind: "place", place };
  }

  #checks(): Read[] {
    const found = this.examples.flatMap((example) => {
      const matched = example.write.before.flatMap((call) => {
        const args = leavesIn(call.args).map(({ path, value }) => ({
          path,
          type: typeOf(value),
          from: this.slots.find((slot) => String(example.values.get(slot)) === String(value)),
        }));
        const known = [...example.calls].some(([read, made]) => !this.#isSpare(read) && sameCall(made, call));
        if (known || args.length === 0 || args.some(({ from }) => !from)) return [];
        const name = JSON.stringify([
          call.tool,
          args.map(({ path, from }) => [path, this.slots.indexOf(from as Slot)]),
        ]);
        return { example, call, args, name };
      });
      return distinct(matched.toReversed(), ({ name }) => name);
    });
    return grouped(found, ({ name }) => name).flatMap((group) => {
      const [first] = group;
      if (!first || group.length * 2 <= this.examples.length) return [];
      const spare = this.account.reads.find(({ tool }) => tool === first.call.tool);
      if (spare) return spare;
      const args = first.args.map(({ path, type, from }) => ({ path, type, term: (from as Slot).term }));
      const read: Read = { kind: "read", tool: first.call.tool, args };
      this.nodes.push(read);
      this.#bind(read, (example) => group.find((each) => each.example === example)?.call);
      return read;
    });
  }

  /** A read of the account that conversations do not open with. */
  #isSpare(read: Read): boolean {
    return this.account.reads.includes(read) && !this.account.opening.includes(read);
  }

  /** Whether an argument is mostly a sentence that users did not dictate, or one about their own records. */
  #isProse(slot: Slot): boolean {
    const { personal, text } = hintsOf(keyOf(slot.path));
    const isWritten = (example: Example): boolean => {
      const value = String(example.values.get(slot));
      if (!isSentence(value) || personal) return false;
      return !example.write.heard(value) || (text && citesRecords(value, example, this.nodes));
    };
    return slot.type === "string" && share(this.#given(slot), isWritten) > 0.5;
  }

  /** An argument that no result holds is the user's, or computed, or a fresh key, or always the same. */
  #settle(slot: Slot, ofWrite: boolean): void {
    const given = this.#given(slot);
    const values = given.flatMap((example) => example.values.get(slot) ?? []);
    const computed = ofWrite && slot.type === "number" ? this.#computed(slot) : undefined;
    const { text, fresh } = hintsOf(keyOf(slot.path));
    // A subject such as "Your balance" is the user's if they spoke of their balance.
    const gistOf = (value: unknown): string => (text ? (String(value).split(" ").at(-1) ?? "") : String(value));
    const said = share(given, ({ write }, index) => write.heard(gistOf(values[index]))) > 0.5;
    const isKey = fresh || (new Set(values).size === values.length && values.every((each) => isUuid(String(each))));
    const [value = ""] = values;
    // In place, as other arguments share the term.
    if (computed) Object.assign(slot.term, computed);
    else if (said) return;
    else if (isKey && slot.type === "string") Object.assign(slot.term, { kind: "key" });
    else if (new Set(values).size === 1) Object.assign(slot.term, { kind: "constant", value });
    else if (slot.type === "number")
      throw new Unminable(`its ${labelOf(keyOf(slot.path))} is computed in a way that was not found`);
  }

  /** A number of the records, less a fixed fee or times a fixed rate. */
  #computed(slot: Slot): Term | undefined {
    for (const node of this.nodes) {
      const given = this.#given(slot).filter(({ records }) => records.has(node));
      if (given.length * 2 <= this.examples.length) continue;
      for (const { path } of leavesIn(given[0]?.records.get(node)).filter((leaf) => !leaf.path.some(isList))) {
        const pairs = given.map(({ records, values }) => ({
          from: at(records.get(node), path),
          to: Number(values.get(slot)),
        }));
        const [first] = pairs;
        if (typeof first?.from !== "number" || pairs.every(({ from }) => from === first.from)) continue;
        const rule = [
          { times: 1, plus: rounded(first.to - first.from) },
          { times: rounded(first.to / first.from), plus: 0 },
        ].find(({ times, plus }) => pairs.every(({ from, to }) => rounded(Number(from) * times + plus) === to));
        if (rule) return { kind: "computed", place: { node, path }, ...rule };
      }
    }
    return undefined;
  }
}

const sameCall = (a: LoggedCall, b: LoggedCall): boolean => a.tool === b.tool && argsText(a) === argsText(b);

export const learn = (
  writes: readonly { write: LoggedCall; trace: LoggedEpisode }[],
  account: Account,
  traces: readonly LoggedEpisode[],
): Learned => new Learner(account, traces).learn(writes);
