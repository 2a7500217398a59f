// What the user calls things: the request, each fact, and the entry that they choose from a list.
import { isObject, type Tool } from "../../conversation/index.js";
import { isUuid } from "../../environments/domain/own-words.js";
import type { Fact } from "../../environments/domain/playbook.js";
import { accessOf, statedAccess } from "../../grounding/access.js";
import { type Account, nameOf } from "./account.js";
import { factOf } from "./facts.js";
import type { Learned } from "./learn.js";
import { type Choice, handleOf, placeOf, type Slot } from "./program.js";
import {
  at,
  idOf,
  isDate,
  isId,
  isList,
  KEY,
  keyOf,
  labelOf,
  leavesIn,
  listAt,
  type Path,
  share,
  singular,
  typeOf,
} from "./values.js";

const LONGEST_ACTION = 80;
/** Where users mention nothing of an entry, a name or a time is still likelier from them than an id. */
const PLAIN_BONUS = 0.25;
const BARE_STATE = /^(?:is )?(?:enabled?|active|on|value|state)$/;
const PERSON = "(?:an?|the) (?:user|customer|client|patient|member|guest|passenger)";

/** Whether a text names a sort of thing, and so can stand before a noun, as "debit" does in "the debit card". */
export const isSort = (text: string): boolean => /^[a-z]+(?: [a-z]+)?$/.test(text);

/** A tool's name as a request: `send_email` gives "send an email". */
export function plainAction(name: string): string {
  const [verb, noun, ...more] = labelOf(name).split(" ");
  if (!noun || more.length > 0 || !/^[a-z]{3,}[^s]$/.test(noun)) return labelOf(name);
  return `${verb} ${/^[aeio]/.test(noun) ? "an" : "a"} ${noun}`;
}

/** What follows "I want to": the first sentence of the tool's description if that is an order, else its name. */
export function actionOf({ name, description = "" }: Tool): string {
  const [verb = "", ...rest] = (description.trim().split(/[.!?:;(\n]/)[0] ?? "").trim().split(/\s+/);
  const stem = [verb.toLowerCase(), singular(verb.toLowerCase())].find((each) =>
    labelOf(name).split(" ").includes(each),
  );
  const orders = /^[a-z]+[^s]$/i.test(verb) && accessOf("", { name, description: verb }) === "write";
  const sentence = [stem ?? verb.toLowerCase(), ...rest].join(" ");
  // "Email the customer" would become "email me".
  const isBare = rest.length === 0 || new RegExp(`^${PERSON}$`, "i").test(rest.join(" "));
  if (!(stem || orders) || isBare || sentence.length > LONGEST_ACTION || /[{}|)]/.test(sentence))
    return plainAction(name);
  return sentence
    .replace(/\byour\b/g, "my")
    .replace(new RegExp(`\\b${PERSON}'s\\b`, "i"), "my")
    .replace(new RegExp(`\\bthe (.+) of ${PERSON}$`, "i"), "my $1")
    .replace(new RegExp(`\\b${PERSON}$`, "i"), "me");
}

/** A tool's name without its verb. */
const subjectOf = (tool: string): string => labelOf(tool).split(" ").slice(1).join(" ");

/** What follows "I want to" for a read: `get_order` and "status" give "know the status of my order". */
export function questionOf({ name }: Tool, fields: readonly string[]): string {
  const subject = subjectOf(name)
    .replace(/ (?:details|info|information)$/, "")
    .replace(/^(?:user|customer)$/, "account");
  return `know the ${new Intl.ListFormat("en-GB").format(fields)}${subject && ` of my ${subject}`}`;
}

/** "payee name" for `payee.name`, and "passenger" for `passengers[]`. */
export function argumentLabel(path: Path): string {
  if (path.some(isList)) return singular(labelOf(keyOf(path)));
  return labelOf(path.slice(-2).join(" ")).replace(/. value$/, (end) => end.slice(0, 1));
}

/** An argument's label, unless that names nothing: `starts_at` is the time, and `enabled` is what its tool is about. */
function factLabel({ path, type }: Slot, values: readonly unknown[], tool: string): string {
  const label = argumentLabel(path);
  if (/ (?:at|on)$/.test(label) && values.every(isDate)) return "time";
  return (type === "boolean" && BARE_STATE.test(label) && subjectOf(tool)) || label;
}

/** The field, or group of fields, that users mention and that tells the entry from the others. */
function bestHandle(choice: Choice, used: readonly Path[], { examples }: Learned): Path {
  const given = examples.filter(({ records }) => records.has(choice));
  const entry = given[0]?.records.get(choice);
  if (!isObject(entry)) return [];
  const worth = (handle: Path): number =>
    given.reduce((sum, { records, write, calls }) => {
      const [value, text] = [at(records.get(choice), handle), handleOf({ handle }, records.get(choice))];
      const all = listAt(records.get(choice.among.node), choice.among.path);
      // What the list was asked for by, such as the customer's id, says nothing of the entry.
      if (
        [...calls.values()].some((call) => call.result === records.get(choice.among.node) && call.given.has(text ?? ""))
      )
        return sum;
      if (!text || isUuid(text) || all.filter((other) => handleOf({ handle }, other) === text).length > 1) return sum;
      if (
        typeof value === "boolean" ||
        (typeOf(value) === "number" && !used.some((path) => idOf(path) === idOf(handle) && isId(value)))
      )
        return sum;
      return sum + Number(leavesIn(value).some((leaf) => write.heard(leaf.value))) + (isId(text) ? 0.01 : PLAIN_BONUS);
    }, 0);
  const entries = given.flatMap(({ records }) => listAt(records.get(choice.among.node), choice.among.path));
  const varies = (key: string): boolean => new Set(entries.map((each) => handleOf({ handle: [key] }, each))).size > 1;
  const handles = Object.keys(entry)
    .filter(varies)
    .map((key) => ({ path: [key], worth: worth([key]) }));
  const [best] = handles.sort((a, b) => b.worth - a.worth);
  return best?.worth ? best.path : (used[0] ?? []);
}

/** Gives each choice its handle, and each fact a name that no other of this workflow or of the customer has. */
export function nameFacts(learned: Learned, account: Account): Record<string, Fact> {
  const { slots, nodes, examples } = learned;
  const facts: Record<string, Fact> = {};
  function claim(wanted: string, values: readonly unknown[]): string {
    const plain = wanted || "choice";
    const free = (label: string): boolean => !(nameOf(label) in facts || nameOf(label) in account.facts);
    const label = [plain, `new ${plain}`, `other ${plain}`].find(free) ?? `${plain} ${Object.keys(facts).length}`;
    facts[nameOf(label)] = factOf(label, values);
    return nameOf(label);
  }
  const own = ({ path }: Slot): string => argumentLabel(path);

  for (const choice of nodes.filter((node) => node.kind === "choice")) {
    const users = slots.filter(({ term }) => placeOf(term)?.node === choice);
    const used = users.map(({ term }) => placeOf(term)?.path ?? []);
    if (!choice.direct) choice.handle = bestHandle(choice, used, learned);
    const named = users.find((_, index) => idOf(used[index] ?? []) === idOf(choice.handle));
    const values = examples.flatMap(({ values }) => (named && values.get(named)) ?? []);
    const byId = named && (choice.direct || share(values, isId) > 0.5);
    choice.direct ||= Boolean(byId) && choice.handle.length === 0;
    const fresh = users.some((slot) => own(slot).startsWith("new ")) ? "new " : "";
    // A list that is only called "items" is named better by the argument that it feeds, such as `transaction_id`.
    const fed = users
      .map(own)
      .find((label) => / id$/.test(label))
      ?.replace(/ id$/, "");
    const list = singular(labelOf(keyOf(choice.among.path)));
    const kind =
      (/^(?:|item|result|data|record|entry|row)$/.test(list) && fed) || list || labelOf(keyOf(choice.handle));
    choice.fact = claim(named && (byId || !kind) ? own(named) : fresh + kind, []);
    if (choice.direct) continue;
    const fact = facts[choice.fact] as Fact;
    fact.asks = ["Which {label} (is it|do you mean)?"];
    const handles = examples.map(({ records }) => handleOf(choice, records.get(choice)) ?? "");
    if (!fresh)
      fact.says = [`(It's|I mean|This is about) ${handles.every(isSort) ? "the {value} {label}" : "{value}"}.`];
  }

  const held = new Set(
    examples.flatMap(({ records }) =>
      [...records.values()].flatMap((each) => leavesIn(each).map(({ path }) => keyOf(path))),
    ),
  );
  held.delete(KEY);
  for (const slot of slots) {
    if (slot.term.kind !== "fact" || slot.term.fact) continue;
    const values = examples.flatMap((example) => example.values.get(slot) ?? []);
    const looksUp =
      statedAccess(learned.tool, undefined) === "read" ||
      nodes.some((node) => node.kind === "read" && node.args.some(({ term }) => term === slot.term));
    const replaces = !looksUp && slot.path.length === 1 && held.has(keyOf(slot.path)) && !own(slot).startsWith("new ");
    const isSwitch = slot.type === "boolean";
    slot.term.fact = claim((replaces && !isSwitch ? "new " : "") + factLabel(slot, values, learned.tool), values);
  }
  return facts;
}
