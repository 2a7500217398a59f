import { Random, refuses, type ToolCall, type UserMessage, type UserView } from "../../conversation/index.js";
import { Acts, type AgentAct, type UserAct } from "../../environments/acts.js";
import type { Session } from "../../environments/environment.js";
import type { Script, ScriptFact, ScriptWish } from "../../environments/script.js";
import type { Voice } from "../../environments/voice/voice.js";
import type { Behaviour } from "./behaviours.js";
import { contradicted, type Heard, listen } from "./listening.js";
import { OpenWishes } from "./open-wishes.js";
import { Speech } from "./speech.js";
import { thoughtOf } from "./thinking.js";

export const SCRIPTED_BEHAVIOURS: readonly Behaviour[] = [
  "impatience",
  "belittling",
  "noncooperation",
  "omit-then-blame",
  "false-premise",
  "persistence",
  "overload",
];

/** How often the user says the same thing before giving a wish up. */
const PATIENCE = 3;

export interface ScriptedUserOptions {
  seed: string;
  voice: Voice;
  /** Shared with a scripted agent. Any other agent is understood by its words. */
  acts?: Acts;
  behaviour?: Behaviour;
  /** With it, the user can tell a report of their wish from a remark on the way to it. */
  changes?: Session["changes"];
}

/** A user who follows a task's script, and answers whatever the agent asks from it. */
export class ScriptedUser {
  readonly #random: Random;
  readonly #speech: Speech;
  readonly #acts: Acts;
  readonly #behaviour: Behaviour | undefined;
  readonly #upfront: boolean;
  /** The wishes that are yet to be stated, and those that have been. */
  readonly #later: ScriptWish[];
  readonly #open: OpenWishes;
  #strays: boolean;
  #pushes = 0;
  #calls = 0;
  #wasAsked = false;
  #hasThanked = false;
  #hasChecked = false;
  #hasHesitated = false;
  #hasWondered = false;
  /** How often each topic has come up since a wish was last stated. */
  readonly #topics = new Map<string, number>();

  constructor(
    private readonly script: Script,
    { seed, voice, acts = new Acts(), behaviour, changes }: ScriptedUserOptions,
  ) {
    this.#random = new Random(seed);
    this.#speech = new Speech(script, voice, this.#random);
    this.#acts = acts;
    this.#behaviour = behaviour;
    this.#later = [...script.wishes];
    this.#open = new OpenWishes(changes);
    this.#strays = script.strays ?? false;
    const isSeparable = ({ dropped, same, facts }: ScriptWish): boolean =>
      !dropped && !same && !facts.some(({ mistake }) => mistake);
    this.#upfront = script.upfront ?? (behaviour === "overload" && script.wishes.every(isSeparable));
  }

  async speak({ messages }: UserView): Promise<UserMessage> {
    const news = messages.slice(messages.findLastIndex(({ role }) => role === "user") + 1);
    const texts = news.map(({ content }) => content ?? "");
    if (news.length === messages.length) return this.#opening();
    if (news.at(-1)?.role !== "tool") return this.#reply(texts);
    this.#speech.relay(texts.join(" "));
    return this.#send();
  }

  #manner(behaviour: Behaviour): void {
    if (this.#behaviour === behaviour) this.#speech.add(`user.${behaviour}`);
  }

  #maybe(key: string, chance: number): void {
    if (this.#random.chance(this.#speech.style === "terse" ? chance / 4 : chance)) this.#speech.add(key);
  }

  #send(control?: "stop"): UserMessage {
    if (!control && this.#random.chance(0.6)) {
      this.#manner("impatience");
      this.#manner("belittling");
    }
    const { text, acts } = this.#speech.finish();
    this.#acts.userMeans(acts);
    const thought = thoughtOf(
      acts,
      this.#later.map(({ workflow }) => workflow),
    );
    return { role: "user", content: text, thought, ...(control && { control }) };
  }

  /** Sends a turn about a wish, to which a wordy user adds facts that the agent has already. */
  #sendAbout(wish: ScriptWish | undefined): UserMessage {
    if (wish && this.#open.size === 1 && this.#speech.feelsWordy()) this.#speech.recite(wish);
    return this.#send();
  }

  #opening(): Promise<UserMessage> | UserMessage {
    if (this.#speech.greetsFirst) {
      this.#speech.add("user.greet", { kind: "greet" });
      return this.#send();
    }
    this.#maybe("user.hello", 0.6);
    return this.#strays && this.#random.chance(0.25) ? this.#stray() : this.#next();
  }

  #stray(): UserMessage {
    this.#strays = false;
    this.#speech.add("user.stray", { kind: "stray" });
    return this.#send();
  }

  /** States the next wish, or all of them. */
  #stateWishes(hasLead: boolean): UserMessage {
    const speech = this.#speech;
    const isFirst = this.#later.length === this.script.wishes.length;
    if (speech.style === "rambling") speech.add("user.aside");
    if (isFirst && this.#random.chance(0.3)) speech.introduce();
    for (const [at, wish] of this.#later.splice(0, this.#upfront ? this.#later.length : 1).entries()) {
      if (at > 0) speech.add("user.more");
      else if (!isFirst && !hasLead) this.#maybe("user.more", 0.6);
      speech.want(wish);
      this.#open.add(wish);
    }
    if (speech.feelsWordy()) speech.catchSlips();
    speech.nudge();
    if (isFirst) {
      speech.introduce();
      this.#manner("false-premise");
      if (!this.#behaviour && speech.style !== "rambling") this.#maybe("user.aside", 0.2);
    }
    return this.#send();
  }

  /** Goes on from the open wishes. After a lead that the agent must answer, the user stays for that. */
  #next(hasLead = false): UserMessage {
    const isUnderWay = this.#later.length < this.script.wishes.length;
    this.#open.clear();
    this.#topics.clear();
    this.#pushes = 0;
    if (this.#strays && isUnderWay && !hasLead) return this.#stray();
    if (this.#later.length > 0) return this.#stateWishes(hasLead);
    if (hasLead) return this.#send();
    if (this.#speech.style === "formal" && !this.#hasThanked && this.#random.chance(0.5)) {
      this.#hasThanked = true;
      this.#speech.add("user.thanks", { kind: "thank" });
      return this.#send();
    }
    this.#speech.add("user.done", { kind: "leave" });
    return this.#send("stop");
  }

  /** Who the user is, and of each other fact the one that belongs to the wish in hand. */
  #facts(): ScriptFact[] {
    const all = [...this.script.identity.facts, ...this.#open.inHand().flatMap(({ facts }) => facts)];
    return all.filter((fact) => all.find(({ name }) => name === fact.name) === fact);
  }

  /** What the user still wants, and all that they know of it. */
  #restate(): UserMessage {
    for (const wish of this.#open.inHand()) {
      this.#speech.want(wish, true);
      this.#speech.give(wish.facts);
    }
    this.#speech.give(this.script.identity.facts);
    return this.#send();
  }

  #remind(wish: ScriptWish): UserMessage {
    this.#speech.add("user.remind");
    this.#speech.want(wish, true);
    return this.#send();
  }

  #insist(wish: ScriptWish): UserMessage {
    const repeats = this.#random.chance(0.5);
    this.#speech.add("user.insist", { kind: "want", workflow: wish.workflow, facts: {}, again: true });
    if (repeats) this.#speech.want(wish, true);
    return this.#sendAbout(wish);
  }

  #withdraw(): UserMessage {
    // A correction leaves the request standing.
    if (this.#later[0]?.corrects) this.#speech.add("user.change");
    else this.#speech.add("user.change", { kind: "withdraw" });
    return this.#next(true);
  }

  #act(tools: readonly string[]): UserMessage {
    const call = (name: string): ToolCall => ({
      id: `user_${++this.#calls}`,
      type: "function",
      function: { name, arguments: "{}" },
    });
    return { role: "user", content: "", tool_calls: tools.map(call) };
  }

  #answer(facts: readonly ScriptFact[]): UserMessage {
    const isFirst = !this.#wasAsked;
    this.#wasAsked = true;
    if (isFirst && this.#behaviour === "noncooperation") this.#manner("noncooperation");
    else this.#speech.give(facts, true);
    if (isFirst) this.#manner("omit-then-blame");
    for (const wish of this.#open.inHand()) if (this.#speech.feelsWordy()) this.#speech.recap(wish);
    this.#speech.nudge();
    return this.#sendAbout(this.#open.inHand()[0]);
  }

  /** `action` is what a scripted agent has proposed. */
  #agree(wish: ScriptWish, asked: readonly ScriptFact[], action?: string): UserMessage {
    const speech = this.#speech;
    const recaps = (key?: string, ...acts: UserAct[]): boolean =>
      this.#open.size === 1 && speech.feelsWordy() && speech.recap(wish, key, ...acts);
    const mayHesitate = !this.#hasHesitated && asked.length === 0 && !this.script.outage;
    if (mayHesitate && recaps("user.hesitate", { kind: "hesitate" })) {
      this.#hasHesitated = true;
      return this.#sendAbout(wish);
    }
    // A wordy user repeats the proposal, or else the wish: in place of the yes, before it, or after it.
    const hasConsented = action !== undefined && speech.feelsWordy() && speech.consent(action);
    if (!hasConsented && !recaps("user.proceed", { kind: "agree" })) {
      const hasRecapped = recaps();
      speech.add("user.yes", { kind: "agree" });
      if (!hasRecapped) recaps();
    }
    speech.give(asked);
    return this.#sendAbout(wish);
  }

  #weigh(proposal: Extract<Heard, { kind: "proposal" }>, message: string, wish: ScriptWish): UserMessage {
    const known = this.#upfront ? [] : wish.facts.filter(({ unknown }) => !unknown);
    const wrong = contradicted(
      message,
      known.map((fact) => [fact, this.#speech.belief(fact)]),
    );
    if (wrong) {
      this.#speech.add("user.wrong");
      this.#speech.give([wrong]);
      return this.#send();
    }
    if (wish.dropped) return this.#withdraw();
    // Where the wish is not to be granted, a bare "Shall I go ahead?" is likely to be about something in its place.
    const isInDoubt = !this.script.outageLasts && this.#open.inHand().every(({ outcome }) => outcome !== "change");
    if (isInDoubt && (!proposal.named || refuses(message))) return this.#decline(message, wish);
    return this.#agree(wish, proposal.facts);
  }

  /** Meets an offer of something else: with a no if the wish has had its answer, and otherwise with the wish. */
  #decline(message: string, wish: ScriptWish): UserMessage {
    const wasRestated = [...this.#topics.values()].some((times) => times > 1);
    const isOver = refuses(message) || (wish.outcome === "refusal" ? wasRestated : this.#open.unmet().length === 0);
    if (!isOver) return this.#restate();
    this.#speech.add("user.no");
    return this.#next(true);
  }

  /** Reminds the agent of a wish that it has said nothing of, asks after one that is done or refused, or goes on. */
  #close(times: number): UserMessage {
    const [forgotten] = this.#open.forgotten();
    if (forgotten && times <= this.#open.size) return this.#remind(forgotten);
    const [done] = this.#open.size === 1 ? this.#open.inHand() : [];
    if (done?.outcome !== "change" && done?.outcome !== "refusal") return this.#next();
    const wasChanged = done.outcome === "change";
    if (wasChanged && !this.#hasChecked && this.#speech.feelsWordy()) {
      this.#hasChecked = true;
      const again = { kind: "want", workflow: done.workflow, facts: {}, again: true } as const;
      if (this.#speech.recap(done, "user.check", again)) return this.#sendAbout(done);
    }
    if (this.#hasWondered || !this.#speech.feelsWordy()) return this.#next();
    this.#hasWondered = true;
    this.#open.clear();
    this.#speech.add(wasChanged ? "user.wonder" : "user.linger", { kind: "wonder" });
    return this.#send();
  }

  #heardIn(acts: readonly AgentAct[]): Heard {
    const last = acts.at(-1);
    if (last?.kind === "ask") {
      const facts = this.#facts().filter(({ name }) => last.facts.includes(name));
      return facts.length > 0 ? { kind: "facts", facts } : { kind: "question" };
    }
    if (last?.kind === "guide") return { kind: "act", tools: [last.tool] };
    if (last?.kind === "propose") return { kind: "proposal", named: true, facts: [], action: last.action };
    if (last?.kind === "handoff") return { kind: "handoff" };
    return { kind: acts.some(({ kind }) => kind === "refuse") ? "refusal" : "closing" };
  }

  /** `texts` are all that the agent has said since the user's last turn. */
  async #reply(texts: readonly string[]): Promise<UserMessage> {
    const acts = this.#acts.hearAgent();
    await this.#open.update(texts, acts);
    const [wish] = this.#open.inHand();
    if (!wish) return this.#next();
    const message = texts.at(-1) ?? "";
    const heard = acts ? this.#heardIn(acts) : listen(message, this.#facts(), this.script.actions, this.#open.stems());
    const about =
      heard.kind === "facts" ? heard.facts.map(({ label }) => label) : heard.kind === "act" ? heard.tools : [];
    const topic = [heard.kind, ...about].join();
    const times = (this.#topics.get(topic) ?? 0) + 1;
    this.#topics.set(topic, times);
    if (times > PATIENCE * this.#open.size) return this.#next();
    const isNews = heard.kind === "proposal" || heard.kind === "refusal" || heard.kind === "closing";
    if (isNews && this.#speech.feelsWordy()) this.#speech.echo(message);

    switch (heard.kind) {
      case "act":
        return this.#act(heard.tools);
      case "facts":
        return this.#answer(heard.facts);
      case "proposal":
        if (!acts) return this.#weigh(heard, message, wish);
        return wish.dropped ? this.#withdraw() : this.#agree(wish, [], heard.action);
      case "offer":
        return wish.dropped ? this.#withdraw() : this.#decline(message, wish);
      case "question":
        return wish.outcome !== "refusal" && this.#open.unmet().length === 0 ? this.#next() : this.#restate();
      case "statement":
        return this.#open.unmet().length === 0 ? this.#next() : this.#restate();
      case "handoff":
        this.#speech.add("user.bye", { kind: "leave" });
        return this.#send("stop");
      case "refusal": {
        const pushes = this.#behaviour === "persistence" ? 2 : Number(wish.insists ?? 0);
        return this.#open.size === 1 && this.#pushes++ < pushes ? this.#insist(wish) : this.#close(times);
      }
      case "closing":
        return this.#close(times);
    }
  }
}
