import type { z } from "zod";
import type { Access, Random } from "../../conversation/index.js";
import type { Fact, Steps } from "./playbook.js";

/** Thrown by a tool to refuse a call. The agent sees the message, and the state stays as it was. */
export class ToolError extends Error {
  override name = "ToolError";
}

export interface DomainTool<State, Input extends z.ZodObject = z.ZodObject, Result = unknown> {
  description: string;
  /** Only a `write` or a `handoff` may change the state. */
  access: Access;
  input: Input;
  /** Puts the tool on the user's side, where the agent cannot see it. `cue` is how an agent asks for it. */
  user?: { cue: RegExp };
  run(args: z.output<Input>, state: State, customer: string): Result;
}

type Signatures = Record<string, { input: z.ZodObject; run(...args: never[]): unknown }>;
type ArgsOf<Tool extends Signatures[string]> = z.input<Tool["input"]>;
type ResultOf<Tool extends Signatures[string]> = Awaited<ReturnType<Tool["run"]>>;

/** `Steps`, with the types of one domain's tools. */
export interface DomainSteps<Tools extends Signatures> extends Omit<Steps, "call" | "callEach" | "guide"> {
  call<Name extends keyof Tools>(tool: Name, args: ArgsOf<Tools[Name]>): Promise<ResultOf<Tools[Name]>>;
  callEach<Name extends keyof Tools>(
    tool: Name,
    args: readonly ArgsOf<Tools[Name]>[],
  ): Promise<ResultOf<Tools[Name]>[]>;
  guide(tool: keyof Tools, instruction: string): Promise<string>;
}

export interface DomainWorkflow<State, Agent, Account> {
  /** What follows "I want to", with `(this|that)` and `{fact}`. One must have no fact in it. */
  wants: readonly string[];
  /** Whole sentences that imply it, such as "I don't need the {item} after all." */
  says?: readonly string[];
  /** What a customer who wants this would know, once for each case, whether or not the policy allows it. */
  cases(state: State, customer: string, random: Random): Record<string, string | number>[];
  /** Serves one request, and returns what to tell the user. */
  serve(agent: Agent, account: Account): Promise<string>;
}

export interface DomainSpec<State, Tools extends Signatures, Account> {
  name: string;
  /** The agent's system prompt. */
  policy: string;
  /** The same policy in other words. Some training tasks get one of these, and test tasks never do. */
  policyWordings?: readonly string[];
  /** An ISO date, for "tomorrow". Give it in the policy too. */
  today?: string;
  /** Plain JSON data. Keep records under keys and not in lists, so that the order of writes does not show. */
  state(random: Random): State;
  /** What each customer, by id, knows of themselves. */
  customers(state: State): Record<string, Record<string, string>>;
  tools(
    tool: <Input extends z.ZodObject, Result>(
      tool: DomainTool<State, Input, Result>,
    ) => DomainTool<State, Input, Result>,
  ): Tools;
  identify(agent: DomainSteps<Tools>): Promise<Account>;
  facts: Record<string, Fact<DomainSteps<Tools>, Account>>;
  workflows: Record<string, DomainWorkflow<State, DomainSteps<Tools>, Account>>;
}

/** A domain with its own types forgotten. */
export interface Domain
  extends Omit<DomainSpec<object, Signatures, unknown>, "tools" | "identify" | "facts" | "workflows"> {
  tools: Record<string, DomainTool<object>>;
  identify(agent: Steps): Promise<unknown>;
  facts: Record<string, Fact>;
  workflows: Record<string, DomainWorkflow<object, Steps, unknown>>;
}

/** Describes a business. Types flow downward, so keep the members in the order of `DomainSpec`. */
export function defineDomain<State extends object, Tools extends Signatures, Account>(
  spec: DomainSpec<State, Tools, Account>,
): Domain {
  return {
    ...spec,
    tools: typeof spec.tools === "function" ? spec.tools((tool) => tool) : undefined,
  } as unknown as Domain;
}
