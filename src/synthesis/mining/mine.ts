// Learns workflows from certified conversations, and wraps an environment so that tasks are composed from them.
//
//   1. traces.ts      keeps the successful calls of each conversation, with the pages of a list joined (pages.ts)
//   2. account.ts     finds how conversations open, and customers.ts whom they can be about
//   3. programs.ts    makes a program (program.ts) for each tool that serves a request, from
//        learn.ts       where each argument comes from, with places.ts for results and prose.ts for free text
//        naming.ts      what the user calls things, facts.ts how they give them, and clue.ts how they describe a record
//        conditions.ts  what held in every example
//        answers.ts     for a read, what the user is told
//   4. workflow.ts    serves a program to a user, and draws its cases, in the sandbox (sandbox.ts)

import { memoize, parseExact, UsageError } from "../../conversation/index.js";
import { Composer } from "../../environments/domain/compose.js";
import { type ComposedEnvironment, DRAWN_TASKS } from "../../environments/domain/environment.js";
import { callOf, type Fact, type Playbook, type Rehearsal, type Steps } from "../../environments/domain/playbook.js";
import { startingMinedTasks } from "../../environments/domain/scripted-session.js";
import { type Survey, survey } from "../../environments/domain/survey.js";
import type { Call, CallResult, Environment, Session } from "../../environments/environment.js";

import { accessOf, statedAccess } from "../../grounding/access.js";
import type { Feedback } from "../../runs/run.js";
import { learnAccount } from "./account.js";
import { findCustomers, withTestCustomers } from "./customers.js";
import { addedFields } from "./drift.js";
import { factOf } from "./facts.js";
import { Unminable } from "./learn.js";

import { dependsOn, Stuck, Walk } from "./program.js";
import { type Described, described, type Observations, programFor, servesRequest } from "./programs.js";
import { Sandbox } from "./sandbox.js";
import { SharedSessions } from "./shared-sessions.js";
import { argsText, type Logged, type LoggedEpisode, tracesOf } from "./traces.js";
import { casesOf, type Program, workflowOf } from "./workflow.js";

export interface MiningSummary {
  /** The certified conversations that call the environment's tools. */
  conversations: number;
  customers: number;
  /** Customers left out because they belong to the environment's test split. */
  testCustomers: number;
  workflows: Record<string, Described>;
  /** Why each other write tool gave no workflow. */
  skipped: Record<string, string>;
  /** A place in the state that changed though only reads were made. */
  changedByReads?: string;
}

export interface MinedEnvironment extends ComposedEnvironment {
  readonly mined: MiningSummary;
  readonly policy: string;
}

export interface MiningOptions {
  progress?: Feedback["progress"];
  /** The agent makes no calls but those of the workflows. */
  isScripted?: boolean;
  /** Some customers are kept for mined test tasks. */
  holdsOut?: boolean;
}

/** The logs and the environment give no workflow. */
export class NothingMined extends UsageError {}

/** Drawing cases reads the same records many times over. */
const parseResult = memoize(({ content }: CallResult) => parseExact(content) ?? content);

const readerAfter =
  (sandbox: Sandbox, writes: readonly Call[], customer?: string): Steps["call"] =>
  async (tool, args) => {
    const result = await sandbox.call(writes, callOf(tool, args), customer);
    if (result.error) throw new Stuck();
    return parseResult(result);
  };

function playbookOf(name: string, programs: readonly Program[], observed: Observations, sandbox: Sandbox): Playbook {
  const { account, customers, tools } = observed;
  const facts: Record<string, Fact> = Object.assign({}, ...programs.map((each) => each.facts), account.facts);
  for (const { finds, fact, label, find } of programs.flatMap(({ clues }) => clues)) {
    if (fact in account.facts) continue;
    facts[fact] ??= factOf(label, []);
    facts[finds] = { find, ...(facts[finds] as Fact) };
  }
  const byId = new Map([...customers.usable, ...(customers.tested ?? [])].map((customer) => [customer.id, customer]));
  function rehearsal(id: string, made: readonly Call[]): Rehearsal {
    let writes = made;
    return {
      async cases(workflow, random) {
        const [program, customer] = [programs.find(({ tool }) => tool === workflow), byId.get(id)];
        const call = readerAfter(sandbox, writes, id);
        return program && customer ? casesOf(program, { customer, opening: account.opening, call, random }) : [];
      },
      async call(call) {
        const result = await sandbox.call(writes, call, id);
        if (!result.error && sandbox.isWrite(call.name)) writes = [...writes, call];
        return result;
      },
      fork: () => rehearsal(id, writes),
      outcome: () => sandbox.outcome(writes, id),
    };
  }
  return {
    name,
    mined: true,
    loggedPolicy: observed.policyIsLogged ? observed.policy : undefined,
    tools,
    actions: [],
    facts,
    customers: (split) => (split === "train" ? customers.usable : (customers.tested ?? [])),
    async identify(agent) {
      const walk = new Walk(agent);
      for (const read of account.opening) await walk.record(read);
      return walk.records;
    },
    workflows: Object.fromEntries(programs.map((program) => [program.tool, workflowOf(program)])),
    rehearse: (customer) => rehearsal(customer, []),
  };
}

/** Learns each tool's program, and keeps those that the environment lets succeed. */
async function composerFor(
  name: string,
  observed: Observations,
  sandbox: Sandbox,
  summary: MiningSummary,
  progress: Feedback["progress"] | undefined,
): Promise<{ composer: Composer; programs: Program[] }> {
  const programs: Program[] = [];
  const surveyed: Survey = { identifyTools: observed.account.opening.map(({ tool }) => tool), workflows: new Map() };
  const served = new Set(
    observed.traces.flatMap((trace) => trace.flatMap((call) => (servesRequest(call, trace) ? call.tool : []))),
  );
  const tools = observed.tools.filter((tool) => tool.access === "write" || served.has(tool.name));
  for (const [done, tool] of tools.entries()) {
    progress?.({ stage: "mining", done, total: tools.length });
    try {
      const program = programFor(tool, observed);
      const { workflows } = await survey(playbookOf(name, [program], observed, sandbox)).catch((error) => {
        const unfit = error instanceof UsageError && error.cause === undefined;
        throw unfit ? new Unminable(error.message.replace(`${name}, workflow ${tool.name}: `, "")) : error;
      });
      const can = workflows.get(tool.name);
      if (!can?.serves) throw new Unminable("no customer's case met its conditions and was accepted by the tool");
      programs.push(program);
      surveyed.workflows.set(tool.name, can);
      summary.workflows[tool.name] = described(program);
    } catch (error) {
      if (!(error instanceof Unminable)) throw error;
      if (tool.access === "write") summary.skipped[tool.name] = error.message;
    }
  }
  if (programs.length > 0)
    return { composer: new Composer(playbookOf(name, programs, observed, sandbox), surveyed), programs };
  const causes = Object.entries(summary.skipped).map(([tool, cause]) => `${tool}: ${cause}`);
  throw new NothingMined(
    `no workflow could be mined (${causes.slice(0, 5).join("; ") || `${name} has no write tool`})`,
  );
}

/** A tool whose name says nothing is taken for a read. Mining cannot go on if one of its logged calls proves that wrong. */
async function refuseHiddenWrites(plain: Session, traces: readonly LoggedEpisode[]): Promise<void> {
  for (const tool of plain.tools.filter((each) => statedAccess(each.name, each) === "unknown")) {
    const logged = traces.flat().find((call) => call.tool === tool.name);
    if (!logged || !plain.changes) continue;
    await plain.call({ name: tool.name, arguments: argsText(logged) }, "agent");
    const [change] = await plain.changes();
    if (change)
      throw new UsageError(
        `${tool.name} is taken for a read, but changed ${change.pointer}. Declare its access in the environment itself, as docs/environments.md shows`,
      );
  }
}

/** The environment with tasks composed from what the logs do. Closing the result leaves `environment` open. */
export async function mine(
  environment: Environment,
  logs: Iterable<Logged>,
  { progress, isScripted = true, holdsOut }: MiningOptions = {},
): Promise<MinedEnvironment> {
  const { name } = environment;
  if (environment.live)
    throw new NothingMined(`mining tries writes out, and those at the URL of ${name} cannot be undone`);
  const plain = await environment.start(undefined);
  const tools = plain.tools.map((tool) => ({ ...tool, access: accessOf(tool.name, tool) }));
  const accesses = new Map(tools.map((tool) => [tool.name, tool.access]));
  const sandbox = new Sandbox(environment, plain, (tool) => accesses.get(tool) === "write");
  try {
    const { traces, prompt } = tracesOf(logs, accesses);
    if (traces.length === 0) throw new NothingMined(`no certified conversation in the logs calls a tool of ${name}`);
    await refuseHiddenWrites(plain, traces);
    const policy = plain.policy || prompt;
    const account = learnAccount(traces);
    const found = await findCustomers(environment, account, traces, readerAfter(sandbox, []));
    const customers = holdsOut ? withTestCustomers(found) : found;
    const { usable, reserved } = customers;
    if (usable.length === 0) {
      const cause = reserved > 0 ? "belong to its test split" : `are unknown to ${account.entry?.tool}`;
      throw new NothingMined(`there is nobody to mine tasks for in ${name}: the customers of the logs ${cause}`);
    }
    const added = await addedFields(traces, readerAfter(sandbox, []));
    const observed = { traces, account, customers, tools, policy, policyIsLogged: !plain.policy, added };
    const counts = { conversations: traces.length, customers: usable.length, testCustomers: reserved };
    const mined: MiningSummary = { ...counts, workflows: {}, skipped: {} };
    const { composer, programs } = await composerFor(name, observed, sandbox, mined, progress);
    const [touched] = (await plain.changes?.()) ?? [];
    if (touched) mined.changedByReads = touched.pointer;
    const { entry } = account;
    const isPrivate = entry && programs.every(({ nodes }) => nodes.every((node) => dependsOn(node, entry)));
    if (isPrivate && !plain.changes) sandbox.shared = new SharedSessions(environment);
    const { shared } = sandbox;
    return {
      name,
      version: environment.version,
      mined,
      policy,
      composer,
      tasks: ({ split, count = DRAWN_TASKS, seed }) => composer.draw(split, count, seed),
      start: startingMinedTasks(environment, isScripted && shared ? (customer) => shared.start(customer) : undefined),
      close: () => sandbox.close(),
    };
  } catch (error) {
    await sandbox.close();
    throw error;
  }
}
