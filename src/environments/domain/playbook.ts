// What the composer and the scripted agent need to know of a business, whether it was written or mined.

import { type Random, stringifyExact, type Tool } from "../../conversation/index.js";
import type { Facts } from "../acts.js";
import type { Call, CallResult, Side, Split } from "../environment.js";
import type { Outcome } from "../generated.js";

export type { Facts };

/** The steps that a workflow can take. Each leaves the wording, and the twists, to whoever plays it. */
export interface Steps {
  /** A fact from the user: as already said, as found from their description, or asked for. */
  need(fact: string): Promise<string>;
  /** The parsed result. An error is recovered from, or ends the request, without the workflow's help. */
  call(tool: string, args: object): Promise<unknown>;
  /** Several calls in one decision. */
  callEach(tool: string, args: readonly object[]): Promise<unknown[]>;
  /** States the fact that decides the case, such as "Order R1 is shipped.", before whatever the agent does next. */
  explain(sentence: string): void;
  /** Puts an action to the user, such as "cancel order R1", and returns if they agree. */
  confirm(action: string): Promise<void>;
  /** Has the user run one of their own tools. Gives their reply. */
  guide(tool: string, instruction: string): Promise<string>;
  /** Ends the request. `what` follows "I can't", and should give the reason. */
  refuse(what: string): never;
  /** Marks a value that the user must be told, and gives it back as text. */
  tell(value: string | number): string;
  /** Marks an argument as the agent's own words. Any other text will do in its place if it holds the `facts`. */
  write(text: string, facts?: readonly (string | number)[]): string;
  /** Sets what the user will mean by "the same" fact, such as the id of what was just made. */
  remember(fact: string, value: string): void;
}

export interface Fact<Agent = Steps, Account = unknown> {
  /** What both sides call it, such as "order number". */
  label: string;
  /** Other words by which an agent may ask for it. */
  cue?: RegExp;
  /** The user says a `date` (ISO in the facts) or a `count` in words, a `term` without its underscores, and a `switch` as on or off. */
  kind?: "date" | "count" | "term" | "switch";
  /** For a date with a time: what the facts have after the minutes, such as ":00+01:00". */
  afterMinutes?: string;
  /** Sentences that give it, with `{value}`, where "The LABEL is …" would read badly. */
  says?: readonly string[];
  /** Questions that ask for it, where "What is the LABEL?" would read badly. */
  asks?: readonly string[];
  /** A sentence, with `{value}`, in which the agent says it back before it uses what the user gave. */
  readBack?: string;
  /** How to find it when the user can only give another fact. `undefined` if that leaves doubt. */
  find?: { by: string; steps(agent: Agent, clue: string, account: Account): Promise<string | undefined> };
}

export interface Workflow {
  /** What follows "I want to". One must have no slot. */
  wants: readonly string[];
  /** Whole sentences that imply it, such as "I don't need the {item} after all." */
  says?: readonly string[];
  /** Serves one request, and returns the report of it. */
  serve(agent: Steps, account: unknown): Promise<string>;
}

/** One customer's world, in which a task is tried out before it is set. */
export interface Rehearsal {
  /** The cases of a workflow in the present state, allowed or not, as what the user knows. */
  cases(workflow: string, random: Random): Promise<Facts[]>;
  call(call: Call, side: Side): Promise<CallResult>;
  /** An independent copy. */
  fork(): Rehearsal;
  /** What its writes have changed. They are made a second time, to see which values are generated. */
  outcome(): Promise<Outcome>;
}

export interface Playbook {
  name: string;
  /** Learned from logs, so it may break a policy that the tools do not enforce. */
  mined?: true;
  /** The logs' system prompt, for an environment that has none. */
  loggedPolicy?: string;
  /** The ISO date from which "tomorrow" is counted. */
  today?: string;
  tools: readonly Tool[];
  actions: { tool: string; cue: string }[];
  facts: Record<string, Fact>;
  customers(split: Split): readonly { id: string; facts: Facts }[];
  /** The steps before any request. What it returns is given to each workflow. */
  identify(agent: Steps): Promise<unknown>;
  workflows: Record<string, Workflow>;
  rehearse(customer: string): Rehearsal;
}

/** Thrown by `refuse`. */
export class Refused {
  constructor(readonly what: string) {}
}

export const callOf = (name: string, args: object): Call => ({ name, arguments: stringifyExact(args) });
