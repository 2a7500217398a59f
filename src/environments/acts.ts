// What scripted players mean. They exchange acts, and a voice gives each act its words.

/** Values by the name of their fact, as a tool takes them. */
export type Facts = Record<string, string>;

export type UserAct =
  /** `same` names a fact that is as in the wish before. `again` is a wish that was stated already. */
  | { kind: "want"; workflow: string; facts: Facts; same?: string; again?: true }
  /** Without a workflow, the facts are of the user or of the wish in hand. */
  | { kind: "give"; facts: Facts; workflow?: string }
  /** What the user's own tool showed. */
  | { kind: "relay"; text: string }
  /**
   * To `stray` is to ask for something that the business has nothing to do with. To `hesitate` is to meet a proposal with a
   * question, and to `wonder` is to ask, after a change or a refusal, what the agent cannot know.
   */
  | { kind: "greet" | "agree" | "hesitate" | "wonder" | "withdraw" | "stray" | "thank" | "leave" };

export type AgentAct =
  | { kind: "ask"; facts: string[] }
  | { kind: "guide"; tool: string }
  | { kind: "report" | "refuse"; workflow: string }
  /** `action` completes "Shall I …?". */
  | { kind: "propose"; action?: string }
  | { kind: "handoff" | "close" };

/** Carries the acts of one conversation. A side whose words came with none has to be understood by its words. */
export class Acts {
  #byUser: UserAct[] | undefined;
  #byAgent: AgentAct[] | undefined;

  userMeans(acts: UserAct[]): void {
    this.#byUser = acts;
  }

  agentMeans(acts: AgentAct[] | undefined): void {
    this.#byAgent = acts;
  }

  /** The acts of the user's last turn, given once. */
  hearUser(): UserAct[] | undefined {
    const acts = this.#byUser;
    this.#byUser = undefined;
    return acts;
  }

  /** The acts of the agent's last turn, given once. */
  hearAgent(): AgentAct[] | undefined {
    const acts = this.#byAgent;
    this.#byAgent = undefined;
    return acts;
  }
}
