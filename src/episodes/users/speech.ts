// Puts the scripted user's acts into words.
import { Random } from "../../conversation/index.js";
import type { Facts, UserAct } from "../../environments/acts.js";
import type { Script, ScriptFact, ScriptWish } from "../../environments/script.js";
import { drawStyle, type Style, typed } from "../../environments/voice/styles.js";
import { isEnglish, type Voice, wordingsFor } from "../../environments/voice/voice.js";
import { fill, say, slotsOf } from "../../environments/wording.js";

/** How often a user says what is typical of their style, and how often they only imply what they want. */
const IN_STYLE = 0.8;
const INDIRECT = 0.25;
const FROM_LOGS = 0.5;

/** After these, the next sentence goes on in lower case. */
const RUNS_ON = /(?:,|^And|, and)$/;

/** One user's messages. Each is gathered a sentence at a time, with its acts, and then finished. */
export class Speech {
  readonly style: Style;
  #sentences: string[] = [];
  /** They stand in the sentences as numbered slots, so that no style can change one. */
  #values: Facts = {};
  #acts: UserAct[] = [];
  readonly #timesSaid = new Map<ScriptFact, number>();

  constructor(
    private readonly script: Script,
    private readonly voice: Voice,
    private readonly random: Random,
  ) {
    this.style = drawStyle(new Random(script.variant));
  }

  /** What the user last said of a fact, or will say first. */
  belief(fact: ScriptFact): string {
    if (this.#isMistaken(fact)) return fact.mistake?.value ?? "";
    return isEnglish(this.voice.data) ? fact.value : fact.exact;
  }

  /** Adds a phrase of the voice, if it has one, with what that means. */
  add(key: string, ...acts: UserAct[]): void {
    this.#add(this.#wording(key));
    this.#acts.push(...acts);
  }

  relay(text: string): void {
    this.#add(this.#wording("user.relay"), { result: text });
    this.#acts.push({ kind: "relay", text });
  }

  /** States a wish with the facts that the user volunteers. `again` is for one that they have stated before. */
  want(wish: ScriptWish, again?: true): void {
    const { workflow, same } = wish;
    const corrected = again ? undefined : wish.facts.find(({ name }) => name === wish.corrects);
    if (corrected) {
      this.#state(corrected, "user.correction", workflow);
      return;
    }
    const isOpen = ({ name, unknown, withheld }: ScriptFact): boolean => !unknown && !withheld && name !== same;
    const open = wish.facts.filter(isOpen);
    const introduction = this.script.identity.facts.filter((fact) => isOpen(fact) && !this.#timesSaid.has(fact));
    const known = [...introduction, ...open];
    const wording = this.#wishWording(workflow, (slot) => known.some(({ name }) => name === slot));
    const inside = known.filter(({ name }) => slotsOf(wording).includes(name));
    const facts = this.#mention(inside);
    this.#add(wording, Object.fromEntries(inside.map((fact) => [fact.name, this.belief(fact)])));
    this.#acts.push({ kind: "want", workflow, facts, same, again });
    if (again) return;
    for (const fact of wish.facts) if (fact.name === same) this.#add(this.#wording("user.same"), {}, fact);
    for (const fact of open) if (fact.needed && !inside.includes(fact)) this.#state(fact, undefined, workflow);
  }

  /** Says who the user is, unless they wait to be asked or have said so. */
  introduce(): void {
    for (const fact of this.script.identity.facts)
      if (fact.needed && !fact.withheld && !this.#timesSaid.has(fact)) this.#state(fact);
  }

  /** Gives facts. One that was `asked` for alone may come with no word of what it is. */
  give(facts: readonly ScriptFact[], asked = false): void {
    if (facts.some((fact) => fact.mistake && this.#timesSaid.get(fact) === 1)) this.add("user.slip");
    for (const fact of facts) {
      const wish = this.script.wishes.find((each) => each.facts.includes(fact));
      const clue = wish?.facts.find(({ name }) => name === fact.clue);
      const isBare = asked && facts.length === 1 && this.random.chance(0.6);
      if (!fact.unknown) this.#state(fact, isBare ? "user.answer" : undefined, wish?.workflow);
      else this.#add(this.#wording(fact.value ? "user.unknown" : "user.same"), {}, fact);
      if (clue && !facts.includes(clue)) this.#state(clue, undefined, wish?.workflow);
    }
  }

  finish(): { text: string; acts: UserAct[] } {
    const [acts, values] = [this.#acts, this.#values];
    const lowers = isEnglish(this.voice.data);
    const joined = this.#sentences
      .map((sentence, at, all) =>
        lowers && RUNS_ON.test(all[at - 1] ?? "")
          ? sentence.replace(/^(?!I\b)[A-Z](?=[a-z ])/, (first) => first.toLowerCase())
          : sentence.replace(/^[a-z]/, (first) => first.toUpperCase()),
      )
      .join(" ");
    [this.#sentences, this.#values, this.#acts] = [[], {}, []];
    const isDecisive = acts.some(({ kind }) => kind === "agree" || kind === "withdraw");
    return { text: fill(typed(joined, this.style, isDecisive, this.random), values), acts };
  }

  #isMistaken(fact: ScriptFact): boolean {
    return fact.mistake !== undefined && (this.#timesSaid.get(fact) ?? 0) <= 1;
  }

  /** Counts facts as said, and gives them as a tool would take them. */
  #mention(facts: readonly ScriptFact[]): Facts {
    for (const fact of facts) this.#timesSaid.set(fact, (this.#timesSaid.get(fact) ?? 0) + 1);
    return Object.fromEntries(
      facts.map((fact) => [fact.name, this.#isMistaken(fact) ? this.belief(fact) : fact.exact]),
    );
  }

  #state(fact: ScriptFact, key?: string, workflow?: string): void {
    this.#acts.push({ kind: "give", facts: this.#mention([fact]), workflow });
    const logged = key === "user.answer" ? this.#logged(`fact.${fact.name}.answers`) : undefined;
    const wording =
      logged ??
      ((key ? this.#wording(key) : this.#wording(`fact.${fact.name}.says`)) || this.#wording("user.statement"));
    this.#add(wording, { value: this.belief(fact) }, fact);
  }

  #add(wording: string, values: Facts = {}, about?: ScriptFact): void {
    if (!wording) return;
    const slots: Facts = about ? { label: this.#wording(`fact.${about.name}.label`) || about.label } : {};
    for (const [name, value] of Object.entries(values)) {
      const number = Object.keys(this.#values).length;
      this.#values[number] = value;
      slots[name] = `{${number}}`;
    }
    this.#sentences.push(fill(wording, slots));
  }

  #logged(key: string, fits: (wording: string) => boolean = () => true): string | undefined {
    const logged = (this.script.split === "train" && this.voice.data.logged?.[key]?.filter(fits)) || [];
    return logged.length > 0 && this.random.chance(FROM_LOGS) ? this.random.pick(logged) : undefined;
  }

  /** One wording of a key, with its choices made and its slots still open. It is empty if the voice has none. */
  #wording(key: string): string {
    const styled = this.voice.all(`${key}.${this.style}`);
    const all = styled.length > 0 && this.random.chance(IN_STYLE) ? styled : this.voice.all(key);
    return this.#logged(key) ?? (all.length > 0 ? say(wordingsFor(this.script.split, all), this.random) : "");
  }

  #wishWording(workflow: string, canFill: (slot: string) => boolean): string {
    const fits = (wording: string): boolean => slotsOf(wording).every(canFill);
    const [wants, says] = [this.voice.all(`wish.${workflow}.wants`), this.voice.all(`wish.${workflow}.says`)];
    const [direct = [], indirect = []] = [wants, says].map((all) =>
      wordingsFor(this.script.split, all, true).filter(fits),
    );
    const logged = this.#logged(`wish.${workflow}.says`, fits);
    if (logged) return logged;
    const implies = wants.length === 0 || (indirect.length > 0 && this.random.chance(INDIRECT));
    const usable = implies ? indirect : direct;
    // Of two draws the fuller wins, as people mostly say what they want in one go.
    const [chosen = workflow.replaceAll("_", " ")] = this.random
      .shuffle(usable.length > 0 ? usable : (implies ? says : wants).filter(fits))
      .slice(0, 2)
      .sort((a, b) => slotsOf(b).length - slotsOf(a).length);
    const words = say(chosen, this.random);
    return implies && says.length > 0 ? words : fill(this.#wording("user.request"), { wish: words });
  }
}
