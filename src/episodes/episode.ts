// The one conversation loop. Scripted players, models and benchmarks all go through it.

import {
  type AgentView,
  type AssistantMessage,
  agentView,
  type Conversation,
  isObject,
  type Message,
  messageOf,
  type Task,
  type ToolCall,
  tryParse,
  type UserMessage,
  type UserView,
  userView,
} from "../conversation/index.js";
import {
  type Ending,
  type Environment,
  EnvironmentError,
  type Score,
  type Session,
  type Side,
} from "../environments/environment.js";
import type { Ask } from "../grounding/judge-view.js";
import { ModelError, type Usage } from "../models/model.js";
import { judgeCriteria } from "./criteria.js";
import { departureIn } from "./users/departure.js";
import { UserError } from "./users/user-error.js";

export type Owner = "agent" | "user" | "judge" | "provider" | "environment";

export interface Agent {
  act(view: AgentView): Promise<AssistantMessage>;
  /** Told that the conversation has ended. */
  close?(): void;
}

export interface User {
  speak(view: UserView): Promise<UserMessage>;
}

export interface Played {
  /** It has a reward unless someone other than the agent spoiled the episode. */
  conversation: Conversation;
  ending?: Ending;
  score?: Score;
  failure?: { owner: Owner; detail: string; stopsRun?: true };
  /** The user stopped while the agent still had calls to make. */
  earlyStop?: true;
  judgeUsage?: Usage;
}

/** Whether playing the episode again could give it a score, as when a server was down. */
export const isWorthRepeating = ({ failure }: Pick<Played, "failure">): boolean =>
  failure !== undefined && failure.owner !== "agent" && failure.owner !== "user";

export interface EpisodeOptions {
  id: string;
  environment: Environment;
  task: Task;
  players(session: Session): { agent: Agent; user: User };
  /** The most decisions, in place of the environment's limit. Default 40. */
  maxDecisions?: number;
  /** The steps count as spent once so many decisions in a row are the same words, with no call. */
  maxRepeats?: number;
  /** The episode ends when the user would speak more often. */
  maxUserTurns?: number;
  /** Let the agent act on a user's last words, even where a benchmark would not. */
  finishOnStop?: boolean;
  /** Reads what a score leaves to it. */
  judge?: Ask;
  /** A model user can leave its goal, or fail to stop. Neither counts against the agent. */
  userIsModel?: boolean;
  signal?: AbortSignal;
}

export const MAX_DECISIONS = 40;
export const MAX_USER_CALLS = 20;
export const BROKEN_ARGUMENTS = "Error: the arguments are not a JSON object";
export const EMPTY_REPLY = "Error: your reply was empty. Answer the user, or call a tool.";

class EpisodeLoop {
  readonly messages: Message[] = [];
  earlyStop = false;
  #steps = 0;
  #decisions = 0;
  #errors = 0;
  #turns = 0;
  readonly #ids = new Set<string>();

  constructor(
    readonly session: Session,
    readonly options: EpisodeOptions,
  ) {}

  async run(): Promise<Ending> {
    const { agent, user } = this.options.players(this.session);
    return this.#converse(agent, user).finally(() => agent.close?.());
  }

  async #converse(agent: Agent, user: User): Promise<Ending> {
    const { policy, rules = {} } = this.session;
    if (policy) this.messages.push({ role: "system", content: policy });
    this.messages.push(...(rules.history ?? []));
    if (rules.greeting) this.messages.push({ role: "assistant", content: rules.greeting, canned: true });
    for (;;) {
      const said = await this.#userTurn(user);
      if (typeof said === "string") return said;
      if (said.control && (!said.content || (rules.stopAtOnce && !this.options.finishOnStop))) return "user-stop";
      await this.session.turn?.(this.#turns);
      this.#turns++;
      const ending = await this.#agentTurn(agent, said.control !== undefined);
      if (ending || said.control) return ending ?? "user-stop";
      if (this.#goesInCircles()) return "max-steps";
    }
  }

  #goesInCircles(): boolean {
    const { maxRepeats } = this.options;
    if (maxRepeats === undefined) return false;
    const last = this.messages.filter((message) => message.role === "assistant").slice(-maxRepeats);
    const isRepeat = ({ content, tool_calls }: AssistantMessage): boolean =>
      !tool_calls?.length && content === last[0]?.content;
    return last.length === maxRepeats && last.every(isRepeat);
  }

  #limit(): Ending | undefined {
    const { maxSteps = Number.POSITIVE_INFINITY, maxErrors = Number.POSITIVE_INFINITY } = this.session.rules ?? {};
    this.options.signal?.throwIfAborted();
    return this.#steps++ >= maxSteps ? "max-steps" : this.#errors >= maxErrors ? "max-errors" : undefined;
  }

  async #userTurn(user: User): Promise<UserMessage | Ending> {
    const fixed = this.session.rules?.userTurns;
    if (this.#turns >= (fixed?.length ?? this.options.maxUserTurns ?? Number.POSITIVE_INFINITY)) return "user-stop";
    for (let calls = 0; calls <= MAX_USER_CALLS; calls++) {
      const limit = this.#limit();
      if (limit) return limit;
      const message: UserMessage = fixed
        ? { role: "user", content: fixed[this.#turns] ?? "" }
        : await user.speak(
            userView({ messages: this.messages, task: this.options.task }, this.session.rules?.silentCalls),
          );
      this.messages.push(message);
      if (!message.tool_calls?.length) return message;
      await this.#execute(message.tool_calls, "user");
    }
    throw new UserError(`the user made over ${MAX_USER_CALLS} calls without speaking`);
  }

  /** Decisions until the agent speaks, or the episode ends. */
  async #agentTurn(agent: Agent, stopped: boolean): Promise<Ending | undefined> {
    const { rules = {} } = this.session;
    const most = this.options.maxDecisions ?? rules.maxDecisions ?? rules.maxSteps ?? MAX_DECISIONS;
    for (let step = 0; ; step++) {
      const limit = this.#decisions++ >= most || step === rules.maxTurnSteps ? "max-steps" : this.#limit();
      if (limit) return limit;
      let message: AssistantMessage;
      try {
        message = await agent.act(agentView({ messages: this.messages, tools: this.session.tools }));
      } catch (error) {
        if (error instanceof ModelError && error.kind === "context") return "context";
        throw error;
      }
      if (rules.oneCall) message.tool_calls &&= message.tool_calls.slice(0, 1);
      this.messages.push(message);
      if (rules.singleDecision) return "agent-stop";
      if (message.tool_calls?.length) {
        this.earlyStop ||= stopped;
        await this.#execute(message.tool_calls, "agent");
        if (message.tool_calls.some((call) => rules.endingTools?.includes(call.function.name))) return "agent-stop";
      } else if (message.content?.trim() || rules.userTurns) {
        return undefined;
      } else {
        this.#errors++;
        this.messages.push({ role: "system", content: EMPTY_REPLY });
      }
    }
  }

  async #execute(calls: ToolCall[], side: Side): Promise<void> {
    this.#steps++;
    for (const call of calls) {
      while (!call.id || this.#ids.has(call.id)) call.id += `_${this.#ids.size}`;
      this.#ids.add(call.id);
      const { content, error } = isObject(tryParse(call.function.arguments))
        ? await this.session.call(call.function, side)
        : { content: BROKEN_ARGUMENTS, error: true };
      if (error) this.#errors++;
      this.messages.push({
        role: "tool",
        tool_call_id: call.id,
        content,
        error,
        ...(side === "user" && { requestor: side }),
      });
    }
  }
}

const AGENT_FAILURES: Partial<Record<Ending, string>> = {
  "max-steps": "it ran out of steps",
  "max-errors": "it made too many failed calls",
  context: "it ran out of context",
};

/** Whose failure an error is. A fault of ours, wrong usage and Ctrl-C are nobody's, and are thrown on. */
export function failureOf(error: unknown): Played["failure"] {
  const detail = messageOf(error);
  if (error instanceof UserError) return { owner: "user", detail };
  if (error instanceof EnvironmentError) return { owner: error.owner, detail };
  if (!(error instanceof ModelError)) throw error;
  return { owner: "provider", detail, ...(error.stopsRun && { stopsRun: true }) };
}

/** An agent that is caught in a loop makes at least this many calls in a row. */
const LOOP = 3;

/** Scores a conversation that has ended, and says whose failure it is. */
async function settle(played: Played, ending: Ending, session: Session, options: EpisodeOptions): Promise<void> {
  const { conversation } = played;
  const { messages } = conversation;
  const { environment, judge } = options;
  played.score = await session.score(messages, ending);
  if (judge && played.score.criteria) played.score = await judgeCriteria(conversation, played.score, judge);
  const isRight = played.score.reward >= 1;
  // A benchmark's scorer is told the ending, and has the last word on both players.
  const mayBlameUser = options.userIsModel && !environment.benchmark && !session.rules?.userTurns;
  const lastTurn = messages.slice(messages.findLastIndex(({ role }) => role === "user"));
  const userRanOn =
    mayBlameUser && ending === "max-steps" && lastTurn.filter(({ role }) => role === "assistant").length < LOOP;
  const fault = isRight && (environment.benchmark || userRanOn) ? undefined : AGENT_FAILURES[ending];
  const departure = mayBlameUser && !isRight && (await departureIn(conversation, judge));
  if (departure) throw new UserError(departure);
  if (fault) played.failure = { owner: "agent", detail: fault };
  conversation.reward = fault ? 0 : played.score.reward;
}

/** Plays one task to its end. Whatever goes wrong, the transcript is kept and the failure has an owner. */
export async function playEpisode(options: EpisodeOptions): Promise<Played> {
  const { id, environment, task } = options;
  const conversation: Conversation = {
    id,
    messages: [],
    task,
    origin: { file: environment.name, record: 0, synthesised: true },
  };
  const played: Played = { conversation };
  let session: Session | undefined;
  try {
    session = await environment.start(task);
    const talk = new EpisodeLoop(session, options);
    conversation.messages = talk.messages;
    played.ending = await talk.run();
    if (talk.earlyStop) played.earlyStop = true;
    conversation.tools = session.tools;
    await settle(played, played.ending, session, options);
  } catch (error) {
    options.signal?.throwIfAborted();
    played.failure = failureOf(error);
  } finally {
    conversation.tools = session?.tools;
    if (session?.judgeUsage) played.judgeUsage = session.judgeUsage;
    await session?.close();
  }
  return played;
}
