// Plays an episode again with a teacher beside the student. The student's decisions are replayed, the teacher says at
// each what it would have done, and from the point where the student went wrong the teacher plays on.
import type { AgentView, AssistantMessage, Message, UserMessage } from "../../conversation/index.js";
import type { Acts } from "../../environments/acts.js";
import type { Script } from "../../environments/script.js";
import type { Agent, User } from "../episode.js";
import { decisionText, slipOf, type WrongDecision } from "./slips.js";

export interface Retake {
  /** The student's episode. */
  messages: Message[];
  /** Its user was a model, so those turns are replayed too. A scripted user says the same again by itself. */
  replaysUser?: boolean;
  /** The teacher plays on from this message. Without it, the episode ends at the first slip that is more than a detour. */
  takeOverAt?: number;
}

/** The scripted agent must be told when the decision that is taken is not its own. */
export type Teacher = Agent & { overrule?(): void };

const STOP: UserMessage = { role: "user", content: "", control: "stop" };

export class Retaking {
  readonly slips: WrongDecision[] = [];
  readonly #decisions: [at: number, AssistantMessage][];
  readonly #userTurns: UserMessage[];
  #isReplaying = true;

  constructor(
    private readonly retake: Retake,
    private readonly acts: Acts,
    private readonly script: Script | undefined,
  ) {
    this.#decisions = retake.messages.flatMap((message, at): [number, AssistantMessage][] =>
      message.role === "assistant" && !message.canned ? [[at, structuredClone(message)]] : [],
    );
    this.#userTurns = retake.messages.filter((message) => message.role === "user");
  }

  /** The first slip that is more than a detour, or else the first detour. */
  get firstWrong(): WrongDecision | undefined {
    return this.slips.find(({ gravity }) => gravity !== "detour") ?? this.slips[0];
  }

  agent(teacher: Teacher): Agent {
    return { act: (view) => this.#decide(teacher, view), close: () => teacher.close?.() };
  }

  user(live: User): User {
    return {
      speak: async (view) => {
        const { replaysUser, takeOverAt } = this.retake;
        if (!this.#isReplaying) return takeOverAt === undefined ? STOP : live.speak(view);
        const recorded = this.#userTurns.shift();
        const said = replaysUser ? structuredClone(recorded ?? STOP) : await live.speak(view);
        // The student's later decisions answer other words than these.
        if (said.content !== recorded?.content) this.#isReplaying = false;
        return said;
      },
    };
  }

  async #decide(teacher: Teacher, view: AgentView): Promise<AssistantMessage> {
    const due = await teacher.act(view);
    const { takeOverAt } = this.retake;
    const [at = 0, made] = this.#decisions.shift() ?? [];
    if (!made || (takeOverAt !== undefined && at >= takeOverAt)) this.#isReplaying = false;
    if (!made || !this.#isReplaying) return due;

    const slip = slipOf(made, due, view, this.script);
    if (slip) this.slips.push({ message: at, ...slip, made: decisionText(made), due: decisionText(due) });
    if (slip && slip.gravity !== "detour" && takeOverAt === undefined) {
      this.#isReplaying = false;
      return due;
    }
    if (slip) teacher.overrule?.();
    // The user hears the student's words, as it did before.
    this.acts.agentMeans(undefined);
    // Calls that mean the same are made as the teacher wrote them, so that it knows their results.
    return { ...made, ...(!slip && due.tool_calls && { tool_calls: due.tool_calls }), weight: 0 };
  }
}
