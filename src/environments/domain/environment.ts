import { hash } from "node:crypto";
import { z } from "zod";
import { hash32, messageOf, Random, type Tool, UsageError } from "../../conversation/index.js";
import { type Environment, EnvironmentError, type Session, type Split } from "../environment.js";
import { scriptOf } from "../script.js";
import { builtInVoice } from "../voice/voice.js";
import { Composer } from "./compose.js";
import type { Domain, DomainTool } from "./define.js";
import type { Facts, Playbook, Rehearsal } from "./playbook.js";
import { scoreScript, withOutage } from "./scripted-session.js";
import { World } from "./world.js";

/** An environment whose tasks are composed from workflows, so that more can be made and scripted players can play. */
export interface ComposedEnvironment extends Environment {
  readonly composer: Composer;
}

export const isComposed = (environment: Environment): environment is ComposedEnvironment => "composer" in environment;

/** One in so many customers belongs to the test split. */
const TEST_CUSTOMERS = 5;
export const DRAWN_TASKS = 100;

export function splitCustomers<C extends { id: string }>(everyone: readonly C[]): Record<Split, C[]> {
  const ordered = everyone.toSorted((a, b) => hash32(a.id) - hash32(b.id));
  const cut = Math.ceil(ordered.length / TEST_CUSTOMERS);
  return { test: ordered.slice(0, cut), train: ordered.slice(cut) };
}

function frozen<T>(value: T): T {
  if (typeof value === "object" && value !== null) for (const part of Object.values(Object.freeze(value))) frozen(part);
  return value;
}

function toolOf([name, { description, access, input }]: [string, DomainTool<object>]): Tool {
  const { $schema: _draft, ...schema } = z.toJSONSchema(input, { io: "input" });
  // Zod spells out the bounds of a safe integer, which would cost tokens in every prompt.
  const brief = (_: string, value: unknown): unknown =>
    typeof value === "number" && Math.abs(value) === Number.MAX_SAFE_INTEGER ? undefined : value;
  return { name, description, access, parameters: JSON.stringify(schema, brief) };
}

type Opening = Pick<Session, "policy" | "tools">;
/** How many other orders of the tools there are in training, at least. */
const OTHER_ORDERS = 3;

/** What an episode may open with. Half are as the domain declares them, and the rest keep a model from learning by place. */
function openingsOf({ name, policy, policyWordings = [] }: Domain, tools: readonly Tool[]): Opening[] {
  const others = Array.from({ length: Math.max(OTHER_ORDERS, policyWordings.length) }, (_, at) => ({
    policy: policyWordings[at] ?? policy,
    tools: new Random(`${name} ${at}`).shuffle(tools),
  }));
  return [...others.map(() => ({ policy, tools })), ...others];
}

function blaming<T>(domain: Domain, who: string, work: () => T): T {
  try {
    return work();
  } catch (error) {
    throw new UsageError(`${domain.name}, ${who}: ${messageOf(error)}`, { cause: error });
  }
}

function rehearsalOf(domain: Domain, world: World): Rehearsal {
  const asText = (facts: object): Facts =>
    Object.fromEntries(
      Object.entries(facts).flatMap(([name, value]) => (value === undefined ? [] : [[name, String(value)]])),
    );
  return {
    cases: async (name, random) =>
      blaming(domain, `workflow ${name}, cases`, () =>
        (domain.workflows[name] as Domain["workflows"][string]).cases(world.state, world.customer, random).map(asText),
      ),
    call: (call, side) => world.call(call, side),
    fork: () => rehearsalOf(domain, world.fork()),
    outcome: () => world.outcome(),
  };
}

export async function domainEnvironment(domain: Domain): Promise<ComposedEnvironment> {
  const state = blaming(domain, "state", () => frozen(domain.state(new Random(domain.name))));
  const entries = Object.entries(domain.tools);
  const schemas = (ofUser: boolean): Tool[] =>
    entries
      .filter(([, tool]) => Boolean(tool.user) === ofUser)
      .map((entry) => blaming(domain, `tool ${entry[0]}`, () => toolOf(entry)));
  const tools = schemas(false);
  const userTools = schemas(true);
  const everyone = Object.entries(blaming(domain, "customers", () => domain.customers(state))).map(([id, facts]) => ({
    id,
    facts,
  }));
  if (everyone.length < 2) throw new UsageError(`${domain.name}, customers: train and test need one each, at least`);
  const customers = splitCustomers(everyone);
  const playbook: Playbook = {
    ...domain,
    tools,
    actions: entries.flatMap(([tool, { user }]) => (user ? [{ tool, cue: user.cue.source }] : [])),
    customers: (split) => customers[split],
    rehearse: (customer) => rehearsalOf(domain, new World(domain.tools, state, customer)),
  };
  const openings = openingsOf(domain, tools);
  const composer = await Composer.of(playbook);
  // The behaviour of the code, which unlike its text is the same however it was compiled.
  const sample = await composer.draw("train", 20, 0);
  return {
    name: domain.name,
    version: hash("sha256", JSON.stringify([openings, userTools, state, sample, builtInVoice(playbook)])).slice(0, 12),
    composer,
    state: async () => state,
    tasks: ({ split, count = DRAWN_TASKS, seed }) => composer.draw(split, count, seed),
    async start(task) {
      const script = scriptOf(task);
      const world = new World(domain.tools, state, script?.customer ?? "");
      return {
        ...(openings[script?.split === "train" ? script.variant % openings.length : 0] as Opening),
        userTools,
        call: withOutage(script, (call, side) => world.call(call, side)),
        changes: async () => world.changes(),
        async score(messages) {
          if (!script) throw new EnvironmentError(`the task ${task?.id} was not composed by ${domain.name}`);
          return scoreScript(script, world.changes(), messages);
        },
        close: async () => {},
      };
    },
    close: async () => {},
  };
}
