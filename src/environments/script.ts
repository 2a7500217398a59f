import { isObject, type Task, tryParse } from "../conversation/index.js";
import type { Plan } from "./domain/plan.js";
import type { Call, Change, Split } from "./environment.js";

/** Something that the user can be asked for. */
export interface ScriptFact {
  name: string;
  label: string;
  /** A pattern for other words by which an agent may ask for it. */
  cue?: string;
  /** The value as the user says it in English, and as a tool takes it. */
  value: string;
  exact: string;
  /** The agent cannot do without it, so the user says it unasked unless it is `withheld`. */
  needed?: true;
  withheld?: true;
  /** The user does not know it, and can only give the fact that is its `clue`. */
  unknown?: true;
  clue?: string;
  /** What the user believes until the agent fails to find it. */
  mistake?: { value: string };
}

export interface ScriptWish {
  workflow: string;
  facts: ScriptFact[];
  /** The fact that is the same as in the wish before. */
  same?: string;
  /** The one fact in which it differs from the dropped wish before. */
  corrects?: string;
  /** The user takes it back when asked to confirm. */
  dropped?: true;
  /** How often the user asks again after a refusal. */
  insists?: number;
  /** What it comes to when it is rightly served, and the values that answer it. */
  outcome?: "change" | "answer" | "refusal";
  told?: string[];
  /** The stems by which the user knows a proposal to be of this wish, and not of something else. */
  stems?: string[];
}

/** What a composed task holds in its `setup`: the user's part, and what the episode must come to. */
export interface Script {
  customer: string;
  split: Split;
  /** Its workflows were learned from logs. */
  mined?: true;
  /** The agent's system prompt, where the environment has none. */
  policy?: string;
  /** What it was composed to. More tasks like it can be composed to the same plan. */
  plan?: Plan;
  /** Decides the user's style, and which wording of the policy and order of the tools the agent gets. */
  variant: number;
  /** Who the user is. */
  identity: { facts: ScriptFact[] };
  wishes: ScriptWish[];
  /** The user states every wish in the first message. */
  upfront?: true;
  /** The user's own tools, each with a pattern for the words by which an agent asks for it. */
  actions: { tool: string; cue: string }[];
  /** The user also asks for something that the business has nothing to do with. */
  strays?: true;
  /** The first call of this tool fails, and invites another try. If the outage lasts, so does every other. */
  outage?: string;
  outageLasts?: true;
  /** The situations that the task is meant to force. */
  situations: string[];
  /** Generated values and the agent's own words are gaps in it, as `expected.ts` lays down. */
  expected: {
    changes: Change[];
    /** The calls that change something, in one valid order. */
    writes: Call[];
    /** Values that the agent must tell the user. */
    told: string[];
    refuses: boolean;
    /** What is refused, as it follows "I can't". */
    refusals?: string[];
  };
}

/** The script of a task that groundgym composed. */
export function scriptOf(task: Task | undefined): Script | undefined {
  const setup = tryParse(task?.setup ?? "");
  if (!isObject(setup) || !Array.isArray(setup.wishes)) return undefined;
  const script = setup as unknown as Script;
  return setup.variant === undefined ? fromFirstRelease(script) : script;
}

/** The first release wrote words into a script, and named no fact. Its users now say all that they know. */
function fromFirstRelease(script: Script): Script {
  const named = (facts: ScriptFact[]): ScriptFact[] =>
    facts.map((fact) => ({ ...fact, name: fact.label, exact: fact.value, needed: true }));
  return {
    ...script,
    variant: 0,
    identity: { facts: named(script.identity?.facts ?? []) },
    wishes: script.wishes.map((wish) => ({ ...wish, facts: named(wish.facts ?? []) })),
  };
}
