import { messageOf, parseExact, UsageError } from "../../conversation/index.js";
import { type Call, EnvironmentError, type Side } from "../environment.js";
import { ownWordsIn } from "./own-words.js";
import { callOf, type Facts, type Playbook, Refused, type Rehearsal, type Steps } from "./playbook.js";

/** What came of serving one request for a user who gives every fact and agrees to everything. */
export interface Rehearsed {
  /** The world afterwards. */
  world: Rehearsal;
  result?: unknown;
  refused: boolean;
  /** What it refused, and what it first put to the user. Both are wordings. */
  refusal?: string;
  proposal?: string;
  /** The call that a tool refused, which ended it. */
  failed?: Call & { content: string };
  /** The facts that it asked for or set. */
  needed: Facts;
  tools: string[];
  writes: Call[];
  mustTell: string[];
  /** What the tools gave, from the start of the conversation. */
  results: string[];
  ownWords: Map<string, readonly string[]>;
  /** It asks for a go-ahead before anything has changed. */
  confirms: boolean;
  guides: boolean;
  handsOff: boolean;
}

const FAILED = Symbol("failed");

/** Runs steps on a copy of the world. `who` names them in the message if they are themselves at fault. */
export async function rehearse(
  playbook: Playbook,
  before: Rehearsal,
  facts: Facts,
  who: string,
  steps: (agent: Steps) => Promise<unknown>,
  read: readonly string[] = [],
): Promise<Rehearsed> {
  const flags = { refused: false, confirms: false, guides: false, handsOff: false };
  const lists = { tools: [], writes: [], mustTell: [], results: [...read] };
  const done: Rehearsed = { world: before.fork(), needed: {}, ownWords: new Map(), ...lists, ...flags };
  const execute = async (call: Call, side: Side): Promise<string> => {
    const { content, error } = await done.world.call(call, side);
    if (!error) return content;
    done.failed = { ...call, content };
    throw FAILED;
  };
  const agent: Steps = {
    async need(fact) {
      if (!playbook.facts[fact]) throw new Error(`it needs "${fact}", which is not among the domain's facts`);
      if (facts[fact] === undefined) throw new Error(`it needs "${fact}", which neither its cases nor customers give`);
      done.needed[fact] = facts[fact];
      return facts[fact];
    },
    async call(name, args) {
      const tool = playbook.tools.find((each) => each.name === name);
      if (!tool) throw new Error(`it calls ${name}; the tools are ${playbook.tools.map((t) => t.name).join(", ")}`);
      const call = callOf(name, args);
      const { access } = tool;
      for (const [text, held] of access === "read" ? [] : ownWordsIn(call, tool, done.needed, done.results))
        if (!done.ownWords.has(text)) done.ownWords.set(text, held);
      const content = await execute(call, "agent");
      done.results.push(content);
      done.tools.push(name);
      if (access === "write") done.writes.push(call);
      done.handsOff ||= access === "handoff";
      return parseExact(content) ?? content;
    },
    async callEach(name, list) {
      const results: unknown[] = [];
      for (const args of list) results.push(await agent.call(name, args));
      return results;
    },
    explain() {},
    async confirm(action) {
      done.proposal ??= action;
      done.confirms ||= done.writes.length === 0 && !done.guides;
    },
    async guide(tool, instruction) {
      const action = playbook.actions.find((each) => each.tool === tool);
      if (!action) throw new Error(`it guides the user to ${tool}, which is not a tool on the user's side`);
      if (!new RegExp(action.cue, "i").test(instruction)) throw new Error(`"${instruction}" lacks the cue of ${tool}`);
      done.guides = true;
      return execute(callOf(tool, {}), "user");
    },
    refuse(what) {
      done.refusal = what;
      throw new Refused(what);
    },
    tell(value) {
      done.mustTell.push(String(value));
      return String(value);
    },
    write(text, held = []) {
      done.ownWords.set(text, held.map(String));
      return text;
    },
    remember(fact, value) {
      done.needed[fact] = value;
    },
  };
  try {
    done.result = await steps(agent);
  } catch (error) {
    if (error instanceof Refused) done.refused = true;
    else if (error !== FAILED) {
      const Kind = error instanceof EnvironmentError ? EnvironmentError : UsageError;
      throw new Kind(`${playbook.name}, ${who}: ${messageOf(error)}`, { cause: error });
    }
  }
  return done;
}

/** The ways in which the composer tries things out for one customer. */
export class Customer {
  private constructor(
    readonly playbook: Playbook,
    readonly id: string,
    readonly facts: Facts,
    readonly identified: Rehearsed,
  ) {}

  static async meet(playbook: Playbook, { id, facts }: { id: string; facts: Facts }): Promise<Customer> {
    const world = playbook.rehearse(id);
    return new Customer(playbook, id, facts, await rehearse(playbook, world, facts, "identify", playbook.identify));
  }

  serve(workflow: string, facts: Facts, world: Rehearsal): Promise<Rehearsed> {
    const steps = async (agent: Steps): Promise<void> => {
      const report = await this.playbook.workflows[workflow]?.serve(agent, this.identified.result);
      if (typeof report !== "string") throw new Error("serve must return what to tell the user");
    };
    const known = { ...this.facts, ...facts };
    return rehearse(this.playbook, world, known, `workflow ${workflow}`, steps, this.identified.results);
  }

  /** A fact that the agent could find from another of the case's, with the tools that it would use. */
  async findable(
    facts: Facts,
    served: Rehearsed,
    world: Rehearsal,
  ): Promise<{ fact: string; tools: string[] } | undefined> {
    for (const fact of Object.keys(served.needed)) {
      const find = this.playbook.facts[fact]?.find;
      const clue = find && facts[find.by];
      if (!find || clue === undefined) continue;
      const steps = (agent: Steps): Promise<unknown> => find.steps(agent, clue, this.identified.result);
      const { result, tools } = await rehearse(this.playbook, world, facts, `fact ${fact}`, steps);
      if (result !== undefined && result === facts[fact]) return { fact, tools };
    }
    return undefined;
  }
}
