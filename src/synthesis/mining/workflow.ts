// A learned program as a workflow: served to a user, and drawn anew for any customer.
import { isObject, type Random, stringifyExact } from "../../conversation/index.js";
import { isSentence, isUuid } from "../../environments/domain/own-words.js";
import type { Fact, Facts, Steps, Workflow } from "../../environments/domain/playbook.js";
import { onOrOff } from "../../environments/domain/spoken.js";
import { answerFrom } from "./answers.js";
import type { Clue } from "./clue.js";
import type { Condition } from "./conditions.js";
import type { Learned } from "./learn.js";
import { argumentLabel, isSort, plainAction } from "./naming.js";
import { handleOf, type Node, type Player, placeOf, type Read, type Slot, Stuck, Walk } from "./program.js";
import { distinct, idOf, isId, isList, keyOf, labelOf, listed, namesRecord, type Path } from "./values.js";

export interface Program extends Learned {
  /** What follows "I want to". */
  action: string;
  /** For a read: the fields of its result that answer the user. */
  answer?: Path[];
  facts: Record<string, Fact>;
  conditions: Condition[];
  clues: Clue[];
  /** What users gave, together as they gave it, that this customer could say too. */
  sayings(customer: string): readonly Facts[];
}

/** Between the entries of a fact that names several. */
const AND = "; ";
const DRAWS = 16;
/** The share of cases in which the user could also describe their record. */
const CLUED = 0.4;

/** A value that a person would type, and that fits in one sentence of a scripted user. */
const isSayable = (text: string | undefined): text is string =>
  Boolean(text) && !isUuid(text ?? "") && !/[.?!](?:\s|$)|[\n|]|; |^\s|\s$/.test(text ?? "");

/** The arguments of several walks as one call's: their lists are joined. */
function merged(a: unknown, b: unknown): unknown {
  if (Array.isArray(a) && Array.isArray(b)) return [...a, ...b];
  if (!isObject(a) || !isObject(b)) return a;
  return Object.fromEntries(Object.entries(a).map(([key, value]) => [key, merged(value, b[key])]));
}

async function argumentsOf(walk: Walk, { checks, args }: Program): Promise<object> {
  for (const check of checks) await walk.record(check);
  return walk.args(args);
}

const refusalOf = ({ conditions }: Program, node: Node, record: unknown): string | undefined =>
  conditions.map(({ forbids }) => forbids?.(node, record)).find(Boolean);

/** Whether a value that is taken from a chosen entry stands for the entry, and is not one more of its fields. */
const namesChoice = ({ path, term }: Slot, value: unknown): boolean => {
  const place = placeOf(term);
  const isHandle = place?.node.kind === "choice" && idOf(place.path) === idOf(place.node.handle);
  return isHandle || isId(value) || namesRecord(keyOf(path));
};

/** An argument's value as the agent says it: an id with the user's name for it, and a UUID not at all. */
function spokenValue({ values, records }: Walk, slot: Slot, { facts }: Program, tell: Steps["tell"]): string {
  const { term } = slot;
  const value = String(values.get(slot) ?? "");
  if (term.kind === "computed") return tell(value);
  if (term.kind === "constant" || term.kind === "key" || term.kind === "text") return "";
  const node = placeOf(term)?.node;
  // An id that was looked up, and not chosen, is the system's business.
  if (node?.kind === "read" && namesRecord(keyOf(slot.path))) return "";
  const handle = node?.kind === "choice" && namesChoice(slot, value) ? handleOf(node, records.get(node)) : undefined;
  if (isUuid(value)) return handle ?? "";
  if (term.kind === "place") return handle && handle !== value ? `${handle} (${value})` : value;
  const fact = facts[term.fact];
  if (fact?.kind === "term") return value.replaceAll("_", " ");
  if (fact?.kind === "switch") return onOrOff(value);
  if (fact?.afterMinutes !== undefined) return value.slice(0, 16).replace("T", " at ");
  return isSentence(value) ? `"${value}"` : value;
}

interface Detail {
  label: string;
  value: string;
  /** It is a record that the user chose. */
  isChosen: boolean;
}

/** Every argument that the user has a say in, so that they agree to all that is done. */
function detailsOf(program: Program, walks: readonly Walk[], tell: Steps["tell"]): Detail[] {
  const { args, slots, facts } = program;
  const searched = slots.filter(
    ({ term }) => term.kind === "fact" && term.fact in facts && !args.some((slot) => slot.term === term),
  );
  return [...args, ...searched].flatMap((slot) => {
    const { term, path } = slot;
    const node = term.kind === "place" ? term.place.node : undefined;
    const fact =
      term.kind === "fact"
        ? term.fact
        : node?.kind === "choice" && namesChoice(slot, walks[0]?.values.get(slot))
          ? node.fact
          : "";
    const values = new Set(walks.map((walk) => spokenValue(walk, slot, program, tell)));
    const label = facts[fact]?.label ?? argumentLabel(path);
    return values.has("") ? [] : { label, value: [...values].join(" and "), isChosen: node !== undefined };
  });
}

const inBrackets = (details: readonly Detail[]): string =>
  details.length > 0 ? ` (${details.map(({ label, value }) => `${label}: ${value}`).join("; ")})` : "";

/** "Freeze a card" becomes "freeze the debit card", and the other details follow in brackets. */
function withDetails(action: string, details: readonly Detail[]): string {
  const object = details.find(
    ({ label, value, isChosen }) => isChosen && isSort(value) && action.endsWith(` a ${label}`),
  );
  const named = object ? `${action.slice(0, action.lastIndexOf(" a "))} the ${object.value} ${object.label}` : action;
  return named + inBrackets(details.filter((detail) => detail !== object));
}

export function workflowOf(program: Program): Workflow {
  const { action, tool, facts, nodes } = program;
  // The agent proposes the action by the tool's own verb, which is what the user's yes is checked against.
  const hasToolsVerb = labelOf(tool).split(" ")[0] === action.split(" ")[0];
  const yours = hasToolsVerb ? action.replace(/\bmy\b/g, "your").replace(/\bme\b/g, "you") : plainAction(tool);
  const theirs = yours.replace(/\byour\b/g, "their");
  const key = nodes.find((node) => node.kind === "choice" && node.direct);
  const keyed = key?.kind === "choice" ? [`${action}(,| with| for) ${facts[key.fact]?.label} {${key.fact}}`] : [];
  return {
    wants: [...new Set([action, ...keyed])],
    async serve(agent, account) {
      const results = new Map<string, unknown>();
      const walks: Walk[] = [];
      let entries = 1;
      let args: unknown;
      let subject = "";
      const player: Player = {
        async call(name, given) {
          const call = name + stringifyExact(given);
          if (!results.has(call)) results.set(call, await agent.call(name, given));
          return results.get(call);
        },
        async need(fact) {
          const parts = (await agent.need(fact)).split(AND);
          if (key?.kind === "choice" && fact === key.fact) subject = ` for ${parts.join(" and ")}`;
          entries = Math.max(entries, parts.length);
          return parts[walks.length] ?? parts[0] ?? "";
        },
        write: agent.write,
        summary: (walk) => `The customer asked to ${withDetails(theirs, detailsOf(program, [walk], String))}.`,
        see(node, record) {
          for (const fact of program.conditions.flatMap(({ decides }) => decides?.(node, record) ?? []))
            agent.explain(fact);
          const reason = refusalOf(program, node, record);
          if (reason) agent.refuse(`do that${subject}, (because|as) ${reason}`);
        },
      };
      try {
        while (walks.length < entries) {
          const walk = new Walk(player, account as Map<Node, unknown>);
          const next = await argumentsOf(walk, program);
          args = args ? merged(args, next) : next;
          walks.push(walk);
        }
      } catch (error) {
        if (error instanceof Stuck) agent.refuse(error.message);
        throw error;
      }
      if (program.answer)
        return answerFrom(listed(await player.call(tool, args as object)), program.answer, agent.tell);
      const details = detailsOf(program, walks, agent.tell);
      const request = withDetails(yours, details);
      await agent.confirm(request);
      await agent.call(tool, args as object);
      return `Your request to ${request} (has gone through|is done).`;
    },
  };
}

interface Drawn {
  facts: Facts;
  walk: Walk;
  refused: boolean;
}

export interface Casting {
  customer: { id: string; facts: Facts };
  opening: readonly Read[];
  /** Throws `Stuck` if the tool refuses. */
  call: Steps["call"];
  random: Random;
}

async function draw(program: Program, { customer, opening, call, random }: Casting): Promise<Drawn | undefined> {
  const sayings = program.sayings(customer.id);
  const facts: Facts = sayings.length > 0 ? { ...random.pick(sayings) } : {};
  let refused = false;
  const walk = new Walk({
    call,
    thorough: true,
    async need(fact, options = []) {
      const open = options.filter(isSayable);
      if (open.length > 0) facts[fact] ??= random.pick(open);
      const value = facts[fact];
      if (isSayable(value)) return value;
      const own = value === undefined ? customer.facts[fact] : undefined;
      if (own === undefined) throw new Stuck();
      return own;
    },
    see(node, record) {
      refused ||= refusalOf(program, node, record) !== undefined;
    },
  });
  try {
    for (const read of opening) await walk.record(read);
    await argumentsOf(walk, program);
  } catch (error) {
    if (error instanceof Stuck) return undefined;
    throw error;
  }
  const binding = refused ? program.conditions.filter(({ always }) => always) : program.conditions;
  if (!binding.every(({ holds }) => holds(walk))) return undefined;
  for (const clue of program.clues) {
    const values = clue.valuesIn(walk.records.get(clue.read)).filter(isSayable);
    if (values.length > 0 && !(clue.fact in program.facts) && random.chance(CLUED))
      facts[clue.fact] = random.pick(values);
  }
  return { facts, walk, refused };
}

/** Two cases as one request, if they differ in every listed argument and in no other. */
function together(program: Program, a: Drawn, b: Drawn): Facts | undefined {
  const fits = program.args.every(
    (slot) => (a.walk.values.get(slot) !== b.walk.values.get(slot)) === slot.path.some(isList),
  );
  if (!fits || a.refused || b.refused) return undefined;
  const chosen = new Set(program.nodes.flatMap((node) => (node.kind === "choice" ? node.fact : [])));
  const differing = Object.keys(program.facts).filter((fact) => a.facts[fact] !== b.facts[fact]);
  if (differing.length === 0 || !differing.every((fact) => chosen.has(fact))) return undefined;
  return { ...a.facts, ...Object.fromEntries(differing.map((fact) => [fact, a.facts[fact] + AND + b.facts[fact]])) };
}

/** Some of a customer's cases: those that meet every condition, and those that are known to be forbidden. */
export async function casesOf(program: Program, casting: Casting): Promise<Facts[]> {
  const drawn: Drawn[] = [];
  for (let times = 0; times < DRAWS; times++) {
    const next = await draw(program, casting);
    if (next) drawn.push(next);
  }
  const batches = program.examples.length > new Set(program.examples.map(({ write }) => write)).size;
  const pairs = (batches ? drawn : []).flatMap((a, index) =>
    drawn
      .slice(0, index)
      .map((b) => together(program, a, b))
      .filter((facts) => facts !== undefined)
      .slice(0, 1),
  );
  return distinct([...drawn.map(({ facts }) => facts), ...pairs], (facts) => stringifyExact(facts));
}
