import { Random, UsageError } from "../../conversation/index.js";
import { slotsOf } from "../wording.js";
import type { Playbook, Workflow } from "./playbook.js";
import { Customer } from "./rehearse.js";

/** What a workflow was seen to do, which decides the twists that it can take. */
export interface Abilities {
  serves: boolean;
  refuses: boolean;
  confirms: boolean;
  findable: boolean;
  handsOff: boolean;
  /** It asks for a fact of the request. */
  takesFacts: boolean;
  tools: Set<string>;
}

export interface Survey {
  identifyTools: string[];
  workflows: Map<string, Abilities>;
}

const CUSTOMERS = 40;
const CASES = 3;

function wordingFault({ facts }: Playbook, { wants, says = [] }: Workflow): string | undefined {
  if (!wants.some((want) => slotsOf(want).length === 0)) return "one of its wants must have no {fact} in it";
  const stray = [...wants, ...says].flatMap(slotsOf).find((slot) => !facts[slot]);
  return stray && `its wants name {${stray}}, which is not among the facts: ${Object.keys(facts).join(", ")}`;
}

/** Tries every workflow on some customers. A mistake in the playbook shows here, under the workflow's name. */
export async function survey(playbook: Playbook): Promise<Survey> {
  const random = new Random("survey");
  const fault = (who: string, cause: string): UsageError => new UsageError(`${playbook.name}, ${who}: ${cause}`);
  const chosen = random.shuffle(playbook.customers("train")).slice(0, CUSTOMERS);
  const customers: Customer[] = [];
  for (const each of chosen) customers.push(await Customer.meet(playbook, each));
  const stranger = customers.find(({ identified }) => identified.failed)?.identified.failed;
  if (stranger) throw fault("identify", `${stranger.name}(${stranger.arguments}) gives ${stranger.content}`);

  const workflows = new Map<string, Abilities>();
  for (const [name, workflow] of Object.entries(playbook.workflows)) {
    const who = `workflow ${name}`;
    const wording = wordingFault(playbook, workflow);
    if (wording) throw fault(who, wording);
    const can = { serves: false, refuses: false, confirms: false, findable: false, handsOff: false, takesFacts: false };
    const tools = new Set<string>();
    let failure = `it has no case among ${customers.length} customers`;
    for (const customer of customers) {
      const { world } = customer.identified;
      for (const facts of random.shuffle(await world.cases(name, random)).slice(0, CASES)) {
        const stray = Object.keys(facts).find((fact) => !playbook.facts[fact]);
        if (stray) throw fault(who, `its cases give "${stray}", which is not among the domain's facts`);
        const served = await customer.serve(name, facts, world);
        if (served.failed) {
          failure = `every case fails, such as ${served.failed.name}(${served.failed.arguments}): ${served.failed.content}`;
          continue;
        }
        const found = await customer.findable(facts, served, world);
        can[served.refused ? "refuses" : "serves"] = true;
        can.confirms ||= served.confirms;
        can.handsOff ||= served.handsOff;
        can.findable ||= found !== undefined;
        can.takesFacts ||= Object.keys(facts).some((fact) => fact in served.needed);
        for (const tool of [...served.tools, ...(found?.tools ?? [])]) tools.add(tool);
      }
    }
    if (!can.serves && !can.refuses) throw fault(who, failure);
    workflows.set(name, { ...can, tools });
  }
  return { identifyTools: customers[0]?.identified.tools ?? [], workflows };
}
