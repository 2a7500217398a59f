// An argument that the agent writes in its own words. A logged text becomes a wording once the values of the records
// are lifted out of it. It can be used for others if it then recurs, and tells nothing that only its own user said.

import { escapeRegExp, wordsOf } from "../../conversation/index.js";
import { isUuid } from "../../environments/domain/own-words.js";
import type { Binding, Node, Place, Slot, Wording } from "./program.js";
import type { LoggedCall } from "./traces.js";
import { distinct, grouped, idOf, leavesIn, share } from "./values.js";

const FEWEST_USES = 2;
const SHORTEST_LIFTED = 3;
/** A fact with at most so many values is a kind of request, such as a category, which a wording may depend on. */
const MOST_KINDS = 8;

function lifted(text: string, { records }: Binding, nodes: readonly Node[]): Wording["parts"] {
  const places = new Map<string, Place>();
  // An entry that the user chose explains a value better than the list around it.
  for (const node of nodes.toSorted((a, b) => Number(b.kind === "choice") - Number(a.kind === "choice"))) {
    for (const { path, value } of leavesIn(records.get(node))) {
      const written = String(value);
      const isLiftable = written.length >= SHORTEST_LIFTED && typeof value !== "boolean" && !isUuid(written);
      if (isLiftable && !places.has(written) && text.includes(written)) places.set(written, { node, path });
    }
  }
  if (places.size === 0) return [text];
  const values = [...places.keys()].sort((a, b) => b.length - a.length).map(escapeRegExp);
  const pattern = new RegExp(`(?<![\\p{L}\\d])(${values.join("|")})(?![\\p{L}\\d]|\\.\\d)`, "u");
  return text.split(pattern).map((part, at) => (at % 2 === 1 ? (places.get(part) as Place) : part));
}

/** Whether a text holds a value of the records, and so could not be said of any others. */
export const citesRecords = (text: string, example: Binding, nodes: readonly Node[]): boolean =>
  lifted(text, example, nodes).length > 1;

/** The wordings of an argument, the commonest first. `facts` are the arguments that the user gives. */
export function wordingsOf(
  slot: Slot,
  examples: readonly (Binding & { write: LoggedCall })[],
  nodes: readonly Node[],
  facts: readonly Slot[],
): Wording[] {
  const valuesOf = (fact: Slot, some: readonly Binding[]): string[] =>
    distinct(
      some.map(({ values }) => String(values.get(fact))),
      String,
    );
  const kinds = facts.filter((fact) => valuesOf(fact, examples).length <= MOST_KINDS);
  const texts = examples.map((example) => ({
    example,
    parts: lifted(String(example.values.get(slot)), example, nodes),
  }));
  const nameOf = (part: string | Place): string =>
    typeof part === "string" ? part : nodes.indexOf(part.node) + idOf(part.path);
  return grouped(texts, ({ parts }) => parts.map(nameOf).join("\n")).flatMap((group) => {
    const users = group.map(({ example }) => example);
    const when = kinds.map((fact) => ({ term: fact.term, values: valuesOf(fact, users) }));
    const parts = group[0]?.parts ?? [];
    const words = wordsOf(parts.filter((part) => typeof part === "string").join(" ")).filter((word) => word.length > 3);
    const known = wordsOf(when.flatMap(({ values }) => (values.length === 1 ? values : [])).join(" "));
    const heardIn = (some: typeof examples, word: string): number => share(some, ({ write }) => write.heard(word));
    const retells = words.some(
      (word) => !known.includes(word) && heardIn(users, word) > 0.5 && heardIn(examples, word) < 0.9,
    );
    return group.length >= FEWEST_USES && !retells ? { parts, when } : [];
  });
}
