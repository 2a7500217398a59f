import type { JsonText, Message, Task, Tool } from "../conversation/index.js";
import type { Usage } from "../models/model.js";

export type Side = "agent" | "user";
export type Split = "train" | "test";

export interface Call {
  name: string;
  arguments: JsonText;
}

/** A tool's refusal is a result with `error` set. A crash is an `EnvironmentError`. */
export interface CallResult {
  content: string;
  error: boolean;
}

/** One value of the state that differs from the start. */
export interface Change {
  pointer: string;
  /** Undefined where the value was removed. */
  value?: unknown;
}

export interface Score {
  /** 1 is a pass. */
  reward: number;
  /** Why it is not a pass. */
  detail?: string;
  changes?: { expected: Change[]; actual: Change[] };
  /** What only a reader can tell of an episode that is right in all else. Given a judge, it passes if all of them hold. */
  criteria?: string[];
}

/** How an episode ended, which a benchmark's scorer may ask. */
export type Ending = "user-stop" | "agent-stop" | "max-steps" | "max-errors" | "context";

/** Where a benchmark's own rules differ from groundgym's. */
export interface Rules {
  /** The harness's opening line, or null for none. */
  greeting?: string | null;
  /** The most decisions that the agent may make. */
  maxDecisions?: number;
  /** The most messages of either side, with a batch of results counted as one. */
  maxSteps?: number;
  /** The most decisions with calls in one turn. */
  maxTurnSteps?: number;
  /** The most failed calls. */
  maxErrors?: number;
  /** A user's control ends the episode before the agent sees the words that came with it. */
  stopAtOnce?: boolean;
  /** Only the first of several calls in a decision is kept. */
  oneCall?: boolean;
  /** The user is not shown what the agent says beside a call. */
  silentCalls?: boolean;
  /** Tools that end the episode when called. */
  endingTools?: string[];
  /** The simulated user's whole system prompt. */
  userPrompt?: string;
  /** The temperature of a user who has that prompt. Without it, the server's default. */
  userTemperature?: number;
  /** What that user answers first, where the agent is shown no greeting. */
  userGreeting?: string;
  /** Messages that stand before the first user turn. */
  history?: Message[];
  /** The user's turns, where they are fixed and nobody is simulated. */
  userTurns?: string[];
  /** The episode is the agent's first decision, whose calls are scored and not executed. */
  singleDecision?: boolean;
}

/** One isolated episode of an environment. */
export interface Session {
  /** The agent's system prompt; "" for none. */
  readonly policy: string;
  /** Read before each decision, as a benchmark may add to them. */
  readonly tools: readonly Tool[];
  /** Tools on the user's side, which the agent never sees. */
  readonly userTools: readonly Tool[];
  readonly rules?: Rules;
  /** What scoring has asked of a judge. */
  readonly judgeUsage?: Usage;
  call(call: Call, side: Side): Promise<CallResult>;
  /** Told before the agent hears each user turn, counted from 0. */
  turn?(index: number): Promise<void>;
  /** How the state differs from the start, where the environment can tell. */
  changes?(): Promise<Change[]>;
  score(messages: readonly Message[], ending: Ending): Promise<Score>;
  close(): Promise<void>;
}

export interface Environment {
  /** The `domain` of its tasks. */
  readonly name: string;
  /** Changes whenever the same task could play out differently. */
  readonly version: string;
  /** A hash of its code, where that is known. An edit may change how episodes go, and yet not the version. */
  readonly source?: string;
  /** Set on an official benchmark, with the agent's temperature and the judge model that its own runner uses. */
  readonly benchmark?: { temperature: number; judge?: string };
  /** Up to `count` tasks; without it, all that there are, or 100 where they are drawn. */
  tasks(options: { split: Split; count?: number; seed: number }): Promise<Task[]>;
  /** Without a task, the episode starts from the plain initial state and cannot be scored. */
  start(task: Task | undefined): Promise<Session>;
  close(): Promise<void>;
  /** The whole initial state, where it can be shown. Mining finds more customers in it. */
  state?(): Promise<unknown>;
  /** All episodes act on one live state, so nothing may be tried out in it. */
  readonly live?: boolean;
  /** What a scripted user says in its tasks, where the workflows that hold those words are on a server. */
  readonly phrases?: Record<string, readonly string[]>;
}

/** A tool crashed or timed out, or the environment went away. It never counts against the agent. */
export class EnvironmentError extends Error {
  override name = "EnvironmentError";
  /** A scorer that needs a judge sets `judge` when the judge gave no verdict. */
  owner: "environment" | "judge" = "environment";
}
