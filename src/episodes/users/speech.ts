// Puts the scripted user's acts into words.
import { Random } from "../../conversation/index.js";
import type { Facts, UserAct } from "../../environments/acts.js";
import type { Script, ScriptFact, ScriptWish } from "../../environments/script.js";
import { drawStyle, type Style, typed } from "../../environments/voice/styles.js";
import { isEnglish, type Voice, wordingsFor } from "../../environments/voice/voice.js";
import { fill, say, sentencesOf, slotsOf } from "../../environments/wording.js";

/** How often a user says what is typical of their style, and how often they only imply what they want. */
const IN_STYLE = 0.8;
const INDIRECT = 0.25;
const FROM_LOGS = 0.5;
/** The share of users in training tasks who say more than they need to, and how often they take a chance to. */
const WORDY_USERS = 0.5;
const WORDY_TURNS = 0.5;
/** The chance of each fact to be among those that a wordy user says again. */
const RECITED = 0.7;
/** The share of users in training tasks who open with a greeting alone. */
const GREETERS = 0.25;
/** A statement about a record, which either side could make. */
const IMPERSONAL = /^(?!.*\b(?:I|It|That|[Yy]our?|my|me|we|our|so)\b)(?=.*[A-Za-z]-?\d)[A-Z][a-z].*\.$/;
const NAMES_A_SIDE = /\b(?:your?s?|I|me|my|we|us|our|customer|user)\b/i;

/** After these, the next sentence goes on in lower case. */
const RUNS_ON = /(?:,|^And|, and)$/;

/** One user's messages. Each is gathered a sentence at a time, with its acts, and then finished. */
export class Speech {
  readonly style: Style;
  readonly greetsFirst: boolean;
  readonly #isWordy: boolean;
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
    const traits = new Random(script.variant);
    this.style = drawStyle(traits);
    const hasHabits = script.split === "train" && isEnglish(voice.data);
    this.#isWordy = hasHabits && this.style !== "terse" && traits.chance(WORDY_USERS);
    this.greetsFirst = hasHabits && traits.chance(GREETERS);
  }

  /** Draws whether the user now says something that adds nothing. */
  feelsWordy(): boolean {
    return this.#isWordy && this.random.chance(WORDY_TURNS);
  }

  /** Says a wish once more, with only such facts as the agent has rightly heard. False if the voice has no words for it. */
  recap(wish: ScriptWish, key = "user.recap", ...acts: UserAct[]): boolean {
    const values = Object.fromEntries(this.#heardOf(wish).map((fact) => [fact.name, this.belief(fact)]));
    const wants = wordingsFor(this.script.split, this.voice.all(`wish.${wish.workflow}.wants`), true);
    const fitting = wants.filter((want) => slotsOf(want).every((slot) => slot in values));
    if (fitting.length === 0) return false;
    this.#add(fill(this.#wording(key), { wish: this.#fullerOfTwo(fitting) }), values);
    this.#acts.push(...acts);
    return true;
  }

  /** Says again some of what the agent has heard of a wish, and a slip beside what corrected it. */
  recite(wish: ScriptWish): void {
    const inMessage = Object.values(this.#values);
    const unsaid = this.#heardOf(wish).filter((fact) => !inMessage.includes(this.belief(fact)));
    for (const fact of unsaid) if (this.random.chance(RECITED)) this.#addFact(fact, fact.mistake && "user.amend");
  }

  /** Agrees in the agent's own words. False if only the agent could say them. */
  consent(action: string): boolean {
    if (NAMES_A_SIDE.test(action)) return false;
    this.#add(this.#wording("user.consent"), { action });
    this.#acts.push({ kind: "agree" });
    return true;
  }

  /** May end on a call for help, unless the message has one. */
  nudge(): void {
    if (this.feelsWordy() && !this.#sentences.some((sentence) => sentence.includes("?"))) this.add("user.nudge");
  }

  /** Says back something that the agent has just stated. */
  echo(message: string): void {
    const stated = sentencesOf(message).filter((sentence) => IMPERSONAL.test(sentence));
    if (stated.length === 0) return;
    const sentence = this.random.pick(stated);
    this.#add(this.#wording("user.echo"), { heard: sentence.charAt(0).toLowerCase() + sentence.slice(1, -1) });
  }

  /** Corrects the slips that the user has just made, before the agent can trip on them. */
  catchSlips(): void {
    const slips = [...this.#timesSaid].filter(([fact, times]) => fact.mistake && times === 1);
    this.give(slips.map(([fact]) => fact));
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
      const amends = fact.mistake && this.#timesSaid.get(fact) === 1 && this.#isWordy;
      if (!fact.unknown) this.#state(fact, amends ? "user.amend" : isBare ? "user.answer" : undefined, wish?.workflow);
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

  /** The facts of a wish that the agent has rightly heard. */
  #heardOf({ facts }: ScriptWish): ScriptFact[] {
    return facts.filter((fact) => this.#timesSaid.has(fact) && !this.#isMistaken(fact));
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
    this.#addFact(fact, key);
  }

  #addFact(fact: ScriptFact, key?: string): void {
    const logged = key === "user.answer" ? this.#logged(`fact.${fact.name}.answers`) : undefined;
    const wording =
      logged ??
      ((key ? this.#wording(key) : this.#wording(`fact.${fact.name}.says`)) || this.#wording("user.statement"));
    // A wordy user may go on, and then a bare value must show where it ends.
    const stop = this.#isWordy && wording.endsWith("}") ? "." : "";
    this.#add(wording + stop, { value: this.belief(fact), wrong: fact.mistake?.value ?? "" }, fact);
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

  /** Of two draws the fuller wins, as people mostly say what they want in one go. */
  #fullerOfTwo(wordings: readonly string[]): string {
    const [chosen = ""] = this.random
      .shuffle(wordings)
      .slice(0, 2)
      .sort((a, b) => slotsOf(b).length - slotsOf(a).length);
    return say(chosen, this.random);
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
    const words =
      this.#fullerOfTwo(usable.length > 0 ? usable : (implies ? says : wants).filter(fits)) ||
      workflow.replaceAll("_", " ");
    return implies && says.length > 0 ? words : fill(this.#wording("user.request"), { wish: words });
  }
}
