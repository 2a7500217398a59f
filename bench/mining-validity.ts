// Checks a mined task against the written workflows of a built-in domain, which mining never saw.
import { isDeepStrictEqual } from "node:util";
import { Random, type Task } from "../src/conversation/index.js";
import type { Composer } from "../src/environments/domain/compose.js";
import type { Facts } from "../src/environments/domain/playbook.js";
import { Customer, type Rehearsed } from "../src/environments/domain/rehearse.js";
import { type Script, scriptOf } from "../src/environments/script.js";

/**
 * Why a task is invalid, if it is. Each write must be just what a written workflow does with one of its own cases, in
 * the state that the task has reached by then. Each refusal must be one that such a workflow makes too.
 */
export async function invalidity(task: Task, { playbook, survey }: Composer): Promise<string | undefined> {
  const script = scriptOf(task) as Script;
  const who = playbook.customers("train").find(({ facts }) => Object.values(facts).join(" ") === script.customer);
  if (!who) return `${script.customer} is no customer of the train split`;
  const customer = await Customer.meet(playbook, who);
  let { world } = customer.identified;
  const writes = [...script.expected.writes];

  // An outage that lasts stops the last wish, whatever the policy says of it.
  const wishes = script.outageLasts ? script.wishes.slice(0, -1) : script.wishes;
  for (const wish of wishes.filter(({ dropped, outcome }) => !dropped && outcome !== "answer")) {
    const said = wish.facts.map(({ value }) => value);
    const next = writes[0]?.name === wish.workflow ? writes[0] : undefined;
    const args: Record<string, unknown> = JSON.parse(next?.arguments ?? "{}");
    const outcomes: Rehearsed[] = [];
    for (const [name, { tools }] of survey.workflows) {
      for (const drawn of tools.has(wish.workflow)
        ? await (next ? world : customer.identified.world).cases(name, new Random(0))
        : []) {
        // What a case makes up, such as a new address, is replaced by what this user wants.
        const facts: Facts = Object.fromEntries(
          Object.entries(drawn).map(([key, value]) => [key, String(args[key] ?? value)]),
        );
        const [subject] = Object.values(facts);
        if (next || (subject && said.includes(subject))) outcomes.push(await customer.serve(name, facts, world));
      }
    }
    if (!next) {
      if (outcomes.length > 0 && outcomes.every(({ refused }) => refused)) continue;
      return `it refuses ${wish.workflow} for ${said.join(", ")}, which is allowed`;
    }
    const same = outcomes.find(
      ({ writes: [first, ...more] }) =>
        first?.name === next.name && more.length === 0 && isDeepStrictEqual(JSON.parse(first.arguments), args),
    );
    if (!same) return `no workflow does ${next.name} ${next.arguments}`;
    world = same.world;
    writes.shift();
  }
  return undefined;
}
