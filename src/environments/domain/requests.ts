// What the scripted agent has been told: who the user is, and what they want.
import type { Facts, UserAct } from "../acts.js";

export interface Request {
  workflow: string;
  facts: Facts;
  /** What the agent has said of the facts that decide it. */
  explained: { wording: string; words: string }[];
  /** The user has said yes to a proposal that was not the scripted agent's. */
  agreed?: boolean;
  withdrawn?: boolean;
  /** If the policy forbids it, the words that say why. */
  forbiddenBy?: string;
  /** How it was answered. */
  ending?: { words: string; isRefusal: boolean };
}

export class Requests {
  current: Request = { workflow: "", facts: {}, explained: [] };
  readonly #waiting: Request[] = [];
  readonly #all: Request[] = [];
  readonly #identity: Facts = {};
  /** The latest value of each fact, for "the same one". */
  readonly #latest: Facts = {};

  /** The keys of `identifying` are the facts that are of the user, and not of a request. */
  constructor(private readonly identifying: Facts) {}

  get areWaiting(): boolean {
    return this.#waiting.length > 0;
  }

  /** Turns to the request that has waited longest, if there is one. */
  next(): Request | undefined {
    const next = this.#waiting.shift();
    if (next) this.current = next;
    return next;
  }

  hear(acts: readonly UserAct[]): void {
    for (const act of acts) {
      if (act.kind === "want") this.#want(act);
      if (act.kind === "give") this.#note(act.facts, this.#earlier(act.workflow) ?? this.current);
    }
  }

  valueOf(fact: string): string | undefined {
    return this.current.facts[fact] ?? this.#identity[fact];
  }

  /** Keeps a value that a step has used, and gives it back. */
  settle(fact: string, value: string): string {
    this.#note({ [fact]: value }, this.current);
    this.remember(fact, value);
    return value;
  }

  remember(fact: string, value: string): void {
    this.#latest[fact] = value;
  }

  forget(facts: readonly string[]): void {
    for (const fact of facts) {
      delete this.#identity[fact];
      delete this.current.facts[fact];
    }
  }

  /** Those of the user and of the request in hand. */
  facts(): [name: string, value: string][] {
    return Object.entries({ ...this.#identity, ...this.current.facts });
  }

  values(): string[] {
    return this.facts().map(([, value]) => value);
  }

  #earlier(workflow: string | undefined): Request | undefined {
    return this.#all.findLast((request) => request.workflow === workflow);
  }

  #want({ workflow, facts, same, again }: Extract<UserAct, { kind: "want" }>): void {
    const earlier = again ? this.#earlier(workflow) : undefined;
    const request = earlier ?? { workflow, facts: {}, explained: [] };
    if (!earlier) this.#all.push(request);
    if ((!earlier || earlier.ending) && !this.#waiting.includes(request)) this.#waiting.push(request);
    const before = same && this.#latest[same];
    if (before) request.facts[same] ??= before;
    this.#note(facts, request);
  }

  #note(facts: Facts, request: Request): void {
    for (const [fact, value] of Object.entries(facts)) {
      const holder = Object.hasOwn(this.identifying, fact) ? this.#identity : request.facts;
      holder[fact] = value;
    }
  }
}
