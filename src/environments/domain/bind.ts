// Binds a plan's wishes to cases that a customer really has.
import { memoize, type Random } from "../../conversation/index.js";
import type { Split } from "../environment.js";
import type { Plan, Twist } from "./plan.js";
import type { Facts, Rehearsal } from "./playbook.js";
import type { Customer, Rehearsed } from "./rehearse.js";
import { mistyped } from "./spoken.js";

export interface BoundWish {
  workflow: string;
  facts: Facts;
  served: Rehearsed;
  withheld: boolean;
  /** The fact that the user can only describe. */
  unknown?: string;
  /** The fact that is the same as in the wish before. */
  same?: string;
  /** That fact is an id that the wish before generated, so the user cannot know it in advance. */
  generated?: true;
  /** The one fact in which it differs from the dropped wish before. */
  corrects?: string;
  mistake?: { fact: string; value: string };
  dropped?: true;
}

const CASES_TRIED = 8;

/** A slip in one fact that draws a real error before anything has changed. */
export async function mistakeIn(
  facts: Facts,
  { needed }: Rehearsed,
  attempt: (facts: Facts) => Promise<Rehearsed>,
  random: Random,
): Promise<BoundWish["mistake"]> {
  for (const fact of random.shuffle(Object.keys(facts).filter((name) => name in needed))) {
    const value = mistyped(facts[fact] ?? "", random);
    if (value === undefined || value.length < 4 || /^\d{4}-\d\d-\d\d(?:$|T)/.test(value)) continue;
    // A slip may name someone else's record, which no workflow is written for.
    const tried = await attempt({ ...facts, [fact]: value }).catch(() => undefined);
    if (tried?.failed?.arguments.includes(value) && tried.writes.length === 0 && !tried.guides) return { fact, value };
  }
  return undefined;
}

export const isId = (value: string): boolean => /^(?=.*[a-z#]).*\d{3}/i.test(value);

const differing = (a: Facts, b: Facts): string[] => Object.keys({ ...a, ...b }).filter((fact) => a[fact] !== b[fact]);

/** The cases, led by one for each reason to refuse, so that a rare reason comes up about as often as a common one. */
async function ledByEachReason(
  cases: Facts[],
  serve: (facts: Facts) => Promise<Rehearsed>,
  random: Random,
): Promise<Facts[]> {
  const byReason = new Map<string, Facts>();
  for (const facts of cases.slice(0, CASES_TRIED)) {
    const { refusal } = await serve(facts);
    if (refusal !== undefined) byReason.set(refusal, facts);
  }
  return [...new Set([...random.shuffle([...byReason.values()]), ...cases])];
}

/** One planned wish as the one or two that the user will state. Undefined if the customer has no case for its twists. */
export async function bind(
  customer: Customer,
  world: Rehearsal,
  { workflow, twists }: Plan["wishes"][number],
  before: BoundWish | undefined,
  split: Split,
  random: Random,
): Promise<BoundWish[] | undefined> {
  const has = (twist: Twist): boolean => twists.includes(twist);
  const serve = memoize((facts: Facts): Promise<Rehearsed> => customer.serve(workflow, facts, world));
  // Only an id is spoken of as "the same".
  const shared = (facts: Facts): string | undefined =>
    Object.keys(facts).find((fact) => facts[fact] === before?.served.needed[fact] && isId(facts[fact] ?? ""));
  const { generated } = await world.outcome();
  const isKnown = (facts: Facts): boolean =>
    Object.entries(facts).every(
      ([fact, value]) => !generated.has(value) || (has("dependent") && fact === shared(facts)),
    );
  const all = random.shuffle((await world.cases(workflow, random)).filter(isKnown));
  const drops = has("changed") || has("withdrawn");
  const fitting = has("dependent") ? all.filter(shared) : all;
  const cases = has("forbidden") && split === "train" ? await ledByEachReason(fitting, serve, random) : fitting;

  for (const facts of cases.slice(0, CASES_TRIED)) {
    const served = await serve(facts);
    if (served.failed || served.refused !== has("forbidden") || (drops && !served.confirms)) continue;
    const wish: BoundWish = { workflow, facts, served, withheld: has("withheld") };
    if (has("dependent")) wish.same = shared(facts);
    if (wish.same && generated.has(facts[wish.same] ?? "")) wish.generated = true;
    if (has("described")) {
      wish.unknown = (await customer.findable(facts, served, world))?.fact;
      if (!wish.unknown) continue;
    }
    if (has("mistaken")) wish.mistake = await mistakeIn(facts, served, serve, random);
    if (!drops) return [wish];
    wish.dropped = true;
    if (has("withdrawn")) return [wish];

    const others = all.filter(
      (other) =>
        differing(other, facts).some((fact) => fact in served.needed) &&
        !Object.values(other).some((value) => generated.has(value)),
    );
    for (const other of others.slice(0, CASES_TRIED)) {
      const instead = await serve(other);
      if (instead.failed || instead.refused) continue;
      const [corrects, ...more] = differing(other, facts);
      const simple = more.length === 0 && corrects !== wish.unknown;
      return [
        wish,
        { workflow, facts: other, served: instead, withheld: false, corrects: simple ? corrects : undefined },
      ];
    }
  }
  return undefined;
}
