import { hash } from "node:crypto";
import { leavesOf, parseExact, Random, stringifyExact, type Task, UsageError } from "../../conversation/index.js";
import type { Split } from "../environment.js";
import { Gaps } from "../expected.js";
import type { Script } from "../script.js";
import { say } from "../wording.js";
import { type BoundWish, bind, isId, mistakeIn } from "./bind.js";
import { drawPlan, type Plan, USUAL_TWISTS } from "./plan.js";
import type { Playbook, Rehearsal } from "./playbook.js";
import { Customer, type Rehearsed } from "./rehearse.js";
import { goalOf, scriptFacts, scriptWish } from "./scripting.js";
import { type Survey, survey } from "./survey.js";

const CUSTOMERS_TRIED = 12;
/** Draws in a row that may give no new task before a domain counts as used up. */
const MOST_MISSES = 200;
const VARIANTS = 10_000;

/**
 * Whether nobody would ask for this after the wishes before it. They are the reason that it is refused, as when an order
 * is cancelled and then redirected; or all are stated at once, and two of them concern one record, or one concerns a
 * record that another is yet to make.
 */
async function undoesEarlier(customer: Customer, wish: BoundWish, earlier: BoundWish[], plan: Plan): Promise<boolean> {
  const ids = Object.values(wish.facts).filter(isId);
  if (plan.upfront && earlier.some(({ facts }) => Object.values(facts).some((id) => ids.includes(id)))) return true;
  const writes = earlier.flatMap(({ served, dropped }) => (dropped ? [] : served.writes));
  if (!(wish.served.refused || plan.upfront) || writes.length === 0) return false;
  const alone = await customer.serve(wish.workflow, wish.facts, customer.identified.world);
  if (alone.failed) return plan.upfront;
  return wish.served.refused && alone.refusal !== wish.served.refusal;
}

/** The wishes under an outage that lasts, if it stops the last of them before any change and touches no other. */
function cutShortByOutage(wishes: BoundWish[], identified: Rehearsed, plan: Plan): BoundWish[] | undefined {
  const { outage = "", outageLasts } = plan;
  const [last, ...earlier] = wishes.toReversed();
  if (!outageLasts || !last || last.dropped || last.served.guides) return undefined;
  const { tools, writes } = last.served;
  const isBeforeAnyChange = tools.slice(0, tools.indexOf(outage)).every((tool) => tool !== writes[0]?.name);
  const isElsewhere = earlier.some(({ served, unknown }) => unknown || served.tools.includes(outage));
  if (!tools.includes(outage) || !isBeforeAnyChange || isElsewhere || identified.tools.includes(outage))
    return undefined;
  const { world } = earlier.find(({ dropped }) => !dropped)?.served ?? identified;
  const nothing = { world, writes: [], mustTell: [], handsOff: false };
  const served = { ...last.served, ...nothing, refused: true, refusal: "do that now, as the system is down" };
  return [...wishes.slice(0, -1), { ...last, served }];
}

function situationsOf(wishes: readonly BoundWish[], plan: Plan, asked: boolean, mistaken: boolean): string[] {
  const any = (test: (wish: BoundWish) => unknown): boolean => wishes.some(test);
  const forced = {
    ask: asked || any(({ withheld }) => withheld),
    recover: mistaken || plan.outage !== undefined || any(({ mistake }) => mistake),
    choose: any(({ unknown }) => unknown),
    revise: any(({ dropped }) => dropped),
    decline: plan.strays || any(({ served }) => served.refused),
    "follow-up": any(({ same }) => same),
    recall: plan.upfront,
    guide: any(({ served }) => served.guides),
    handoff: any(({ served }) => served.handsOff),
    confirm: any(({ served, dropped }) => served.confirms && !dropped),
  };
  const situations = Object.entries(forced).flatMap(([name, holds]) => (holds ? [name] : []));
  return situations.length > 0 ? situations : ["plain"];
}

async function expectedOf(served: readonly Rehearsed[], world: Rehearsal): Promise<Script["expected"]> {
  const writes = served.flatMap((each) => each.writes);
  const given = new Set(writes.flatMap((write) => leavesOf(write.arguments).map(({ value }) => value)));
  const gaps = new Gaps(await world.outcome(), new Map(served.flatMap(({ ownWords }) => [...ownWords])), given);
  const refusals = served.flatMap(({ refusal }) => (refusal === undefined ? [] : say(refusal, new Random(0))));
  return {
    changes: gaps.changes(),
    writes: writes.map((write) => ({ ...write, arguments: stringifyExact(gaps.value(parseExact(write.arguments))) })),
    told: served.flatMap(({ mustTell }) => mustTell.map((value) => gaps.name(value))),
    refuses: refusals.length > 0,
    refusals,
  };
}

/** Makes tasks from a playbook. Each is rehearsed, so its expected outcome is what the tools really do. */
export class Composer {
  constructor(
    readonly playbook: Playbook,
    readonly survey: Survey,
  ) {}

  static async of(playbook: Playbook): Promise<Composer> {
    return new Composer(playbook, await survey(playbook));
  }

  /** A task to the plan, unless none of some customers has the cases for it. */
  async compose(plan: Plan, split: Split, random: Random): Promise<Task | undefined> {
    const customers = this.playbook.customers(split);
    if (customers.length === 0) throw new UsageError(`${this.playbook.name} has no ${split} customers; add more`);
    for (let tried = 0; tried < CUSTOMERS_TRIED; tried++) {
      const customer = await Customer.meet(this.playbook, random.pick(customers));
      const bound = customer.identified.failed ? undefined : await this.#bindAll(customer, plan, split, random);
      if (bound) return this.#task(customer, bound, plan, split, random);
    }
    return undefined;
  }

  /** Different tasks, in the proportions of ordinary traffic. A longer list starts with every shorter one. */
  async draw(split: Split, count: number, seed: number): Promise<Task[]> {
    const random = new Random(`${split} ${seed}`);
    const tasks = new Map<string, Task>();
    for (let misses = 0; tasks.size < count && misses < MOST_MISSES; misses++) {
      const task = await this.compose(drawPlan(this.survey, split, USUAL_TWISTS, random), split, random);
      if (!task || tasks.has(task.id)) continue;
      tasks.set(task.id, task);
      misses = 0;
    }
    return [...tasks.values()];
  }

  async #bindAll(customer: Customer, plan: Plan, split: Split, random: Random): Promise<BoundWish[] | undefined> {
    let { world } = customer.identified;
    const wishes: BoundWish[] = [];
    for (const planned of plan.wishes) {
      const bound = await bind(customer, world, planned, wishes.at(-1), split, random);
      const last = bound?.at(-1);
      if (!bound || !last || (await undoesEarlier(customer, last, wishes, plan))) return undefined;
      wishes.push(...bound);
      if (!last.dropped) world = last.served.world;
    }
    return wishes;
  }

  async #task(customer: Customer, bound: BoundWish[], plan: Plan, split: Split, random: Random): Promise<Task> {
    const { playbook } = this;
    const { id, facts, identified } = customer;
    const meet = async (facts: Customer["facts"]): Promise<Customer["identified"]> =>
      (await Customer.meet(playbook, { id, facts })).identified;
    const mistake = plan.identity === "mistaken" ? await mistakeIn(facts, identified, meet, random) : undefined;
    const asked = plan.identity === "asked";
    const identity = scriptFacts(playbook, facts, (name) => name in identified.needed, mistake, random);
    for (const fact of asked ? identity : []) fact.withheld = true;
    const cutShort = cutShortByOutage(bound, identified, plan);
    const wishes = cutShort ?? bound;
    const written = wishes.map((wish) => scriptWish(playbook, wish, random));
    const served = wishes.filter(({ dropped }) => !dropped).map((wish) => wish.served);
    const script: Script = {
      customer: id,
      split,
      mined: playbook.mined,
      policy: playbook.loggedPolicy,
      plan,
      variant: random.int(0, VARIANTS - 1),
      identity: { facts: identity },
      wishes: written.map(({ wish }) => wish),
      upfront: plan.upfront || undefined,
      actions: playbook.actions,
      strays: plan.strays || undefined,
      outage: plan.outage,
      outageLasts: cutShort && true,
      situations: situationsOf(wishes, plan, asked, mistake !== undefined),
      expected: await expectedOf(served, (served.at(-1) ?? identified).world),
    };
    const order = plan.upfront ? "Ask for all of these in your first message." : "Bring these up one at a time.";
    const goal = [
      ["You are a customer.", ...identity.map((fact) => goalOf(fact, "identity"))].join(" "),
      ...(written.length > 1 ? [order] : []),
      ...written.map((each, at) => (written.length > 1 ? `${at + 1}. ${each.goal}` : each.goal)),
      "Ask for nothing else, and make up no detail. When all of this is done or has been refused, end the conversation.",
    ].join("\n");
    const setup = JSON.stringify(script);
    return {
      id: `${playbook.mined ? "mined" : split}-${hash("sha256", setup).slice(0, 10)}`,
      domain: playbook.name,
      goal,
      setup,
    };
  }
}
