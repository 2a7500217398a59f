// Which of the wishes that the scripted user has stated have had their answer.
import { refuses } from "../../conversation/index.js";
import type { AgentAct } from "../../environments/acts.js";
import type { Session } from "../../environments/environment.js";
import type { ScriptWish } from "../../environments/script.js";
import { tells } from "../../environments/tells.js";
import { sentencesOf, stemsOf } from "../../environments/wording.js";

/** A promise, or the wish said back. */
const CLAIMS_NOTHING = /\bI can\b(?!')|\byou(?:'d| would) like\b|\byou want to\b|\bis about\b/i;

const isSpokenOf = ({ stems }: ScriptWish, text: string): boolean =>
  stemsOf(text).some((stem) => stems?.includes(stem) ?? true);

export class OpenWishes {
  #wishes: ScriptWish[] = [];
  readonly #answered = new Set<ScriptWish>();
  /** What the agent has said since they were stated, and in its last turn. */
  #heard = "";
  #latest = "";
  /** Those of which the agent has claimed something, rightly or not. */
  readonly #addressed = new Set<ScriptWish>();
  #changed = "[]";

  constructor(private readonly changes: Session["changes"]) {}

  get size(): number {
    return this.#wishes.length;
  }

  add(wish: ScriptWish): void {
    this.#wishes.push(wish);
  }

  clear(): void {
    this.#wishes = [];
    this.#heard = "";
  }

  /** Those that have had no answer, or all of them once each has. */
  inHand(): ScriptWish[] {
    const waiting = this.#waiting();
    return waiting.length > 0 ? waiting : this.#wishes;
  }

  stems(): string[] | undefined {
    return this.#wishes[0]?.stems && this.#wishes.flatMap(({ stems = [] }) => stems);
  }

  /** Those for which there is more to wait for. Any answer may be a refusal, so one that is due is not waited for. */
  unmet(): ScriptWish[] {
    return this.#waiting().filter(({ outcome }) => outcome === "answer" || (outcome === "change" && this.changes));
  }

  /** Those of which the agent has said nothing. Among several, a wish that is due a refusal can be forgotten too. */
  forgotten(): ScriptWish[] {
    return (this.size > 1 ? this.#waiting() : this.unmet()).filter((wish) => !this.#addressed.has(wish));
  }

  /** Takes in the agent's turn: by its acts if it has them, and otherwise by its words and by what has changed. */
  async update(texts: readonly string[], acts: readonly AgentAct[] | undefined): Promise<void> {
    const before = this.#latest;
    this.#latest = texts.join("\n");
    this.#heard += `\n${this.#latest}`;
    const changed = JSON.stringify((await this.changes?.()) ?? []);
    const hasChanged = changed !== this.#changed;
    this.#changed = changed;
    if (acts) {
      for (const act of acts) if ("workflow" in act) this.#answer(({ workflow }) => workflow === act.workflow);
      return;
    }
    const isChange = ({ outcome }: ScriptWish): boolean => outcome === "change";
    if (hasChanged) this.#answer((wish) => isChange(wish) && isSpokenOf(wish, before), isChange);
    for (const wish of this.#waiting()) {
      const isTold = wish.outcome === "answer" && (wish.told ?? []).every((value) => tells(this.#heard, value));
      if (isTold && (this.size === 1 || wish.told?.length || isSpokenOf(wish, this.#latest))) this.#answered.add(wish);
    }
    const refused = new Set<ScriptWish>();
    for (const sentence of sentencesOf(this.#latest)) {
      if (sentence.endsWith("?")) continue;
      if (refuses(sentence) && (this.size > 1 || refused.size === 0)) {
        const isDue = ({ outcome }: ScriptWish): boolean => outcome === "refusal";
        const wish = this.#answer(
          (each) => isSpokenOf(each, sentence),
          isDue,
          () => refused.size === 0,
        );
        if (wish) refused.add(wish);
      }
      if (CLAIMS_NOTHING.test(sentence)) continue;
      for (const wish of this.#waiting()) if (isSpokenOf(wish, sentence)) this.#addressed.add(wish);
    }
  }

  #waiting(): ScriptWish[] {
    return this.#wishes.filter((wish) => !this.#answered.has(wish));
  }

  /** Counts as answered the first waiting wish that passes the first test that any passes. */
  #answer(...tests: ((wish: ScriptWish) => boolean)[]): ScriptWish | undefined {
    const [wish] = tests.flatMap((test) => this.#waiting().find(test) ?? []);
    if (wish) this.#answered.add(wish);
    return wish;
  }
}
