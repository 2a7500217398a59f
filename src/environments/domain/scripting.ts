// Writes bound wishes down: as a script for the scripted user, and as a goal for a model.
import { memoize, type Random } from "../../conversation/index.js";
import type { ScriptFact, ScriptWish } from "../script.js";
import { say, slotsOf, stemsOf } from "../wording.js";
import type { BoundWish } from "./bind.js";
import type { Facts, Playbook } from "./playbook.js";
import { spoken } from "./spoken.js";

/** A wish is the customer's words to the business, and a goal is addressed to the customer. */
const IN_A_GOAL: Record<string, string> = {
  "I am": "you are",
  "I was": "you were",
  I: "you",
  "I'm": "you're",
  "I've": "you've",
  "I'd": "you'd",
  "I'll": "you'll",
  me: "you",
  my: "your",
  mine: "yours",
  myself: "yourself",
  you: "the staff",
  "you're": "the staff are",
  "you've": "the staff have",
  "you'd": "the staff would",
  "you'll": "the staff will",
  your: "the company's",
  yours: "the company's",
};
const PRONOUN = new RegExp(
  `(?<![\\w{])(?:${Object.keys(IN_A_GOAL).join("|").replaceAll("'", "['’]")})(?![\\w'’}])`,
  "g",
);

export const secondPerson = (text: string): string =>
  text.replace(PRONOUN, (word) => IN_A_GOAL[word.replace("’", "'")] as string);

const COMMON_STEMS = new Set(
  stemsOf("about another from have help instead into make order some something still that this what with your"),
);
/** A stem stands for a workflow if it is in this share of its wants. */
const TELLING_SHARE = 0.2;
/** The chance that a refused user asks again, and then that they ask a third time. */
const INSISTS = 0.4;

/** For each workflow, the stems that are frequent in its wants and in no other's. */
const ownStemsOf = memoize(({ workflows }: Playbook): Map<string, string[]> => {
  const all = Object.entries(workflows).map(([name, { wants }]) => {
    const each = wants.map((want) => stemsOf(want.replace(/\{\w+\}/g, "")));
    const isFrequent = (stem: string): boolean =>
      each.filter((stems) => stems.includes(stem)).length >= TELLING_SHARE * wants.length;
    return { name, stems: new Set([...stemsOf(name), ...each.flat().filter(isFrequent)]) };
  });
  const isOwn = (stem: string): boolean =>
    stem.length > 3 && !COMMON_STEMS.has(stem) && all.filter(({ stems }) => stems.has(stem)).length === 1;
  return new Map(all.map(({ name, stems }) => [name, [...stems].filter(isOwn)]));
});

/** A request's facts are what to ask for. "The colour is grey" would be taken for how things stand. */
export function goalOf(fact: ScriptFact, part: "identity" | "request"): string {
  const { label, value, unknown, mistake, withheld } = fact;
  if (unknown) return value ? `You do not know the ${label}.` : `The ${label} is that of your previous request.`;
  const giving = withheld ? "Only when asked" : "In your request";
  const given = part === "identity" ? `Your ${label} is ${value}` : `${giving}, give ${value} as the ${label}`;
  const slip = mistake ? `, but first give it wrongly as ${mistake.value}, and correct it only when that fails` : "";
  return `${given}${slip}${withheld && part === "identity" ? "; say it only when asked" : ""}.`;
}

/** What the user can be asked for. `needed` are the names that the agent cannot do without. */
export function scriptFacts(
  playbook: Playbook,
  facts: Facts,
  needed: (name: string) => boolean,
  mistake: BoundWish["mistake"],
  random: Random,
): ScriptFact[] {
  return Object.entries(facts).map(([name, exact]) => {
    const fact = playbook.facts[name] ?? { label: name };
    return {
      name,
      label: fact.label,
      cue: fact.cue?.source,
      value: spoken(fact, exact, playbook.today, random),
      exact,
      needed: needed(name) || undefined,
      mistake: mistake?.fact === name ? { value: mistake.value } : undefined,
    };
  });
}

function goalOfWish(wish: ScriptWish, wants: readonly string[], random: Random): string {
  const plain = wish.facts.filter(({ name, unknown, mistake }) => !unknown && !mistake && name !== wish.same);
  const values = Object.fromEntries(plain.map(({ name, value }) => [name, value]));
  const [fullest = ""] = wants
    .filter((want) => slotsOf(want).every((slot) => slot in values))
    .sort((a, b) => slotsOf(b).length - slotsOf(a).length);
  const sentences = [
    `You want to ${say(secondPerson(fullest), random, values)}.`,
    ...wish.facts.map((fact) => goalOf(fact, "request")),
    wish.dropped ? "When you are asked to confirm this, change your mind and say no." : "",
    wish.insists ? "If this is refused, push back once, then accept it." : "",
  ];
  return sentences.filter(Boolean).join(" ");
}

export function scriptWish(playbook: Playbook, bound: BoundWish, random: Random): { wish: ScriptWish; goal: string } {
  const { workflow, unknown, same, corrects, dropped, served } = bound;
  const clue = unknown && playbook.facts[unknown]?.find?.by;
  const isNeeded = (name: string): boolean => name in served.needed || name === clue;
  const facts = scriptFacts(playbook, bound.facts, isNeeded, bound.mistake, random);
  for (const fact of facts) {
    if (fact.name === unknown) Object.assign(fact, { unknown: true, clue });
    if (fact.name === same && bound.generated) Object.assign(fact, { unknown: true, value: "", exact: "" });
  }
  const sayable = facts.filter(({ name, needed, unknown }) => needed && !unknown && name !== same);
  for (const fact of bound.withheld ? random.shuffle(sayable).slice(0, random.int(1, 2)) : []) fact.withheld = true;

  const wants = playbook.workflows[workflow]?.wants ?? [];
  const acts = served.writes.length > 0 || served.guides || served.handsOff;
  const verb = stemsOf(say(served.proposal ?? wants[0] ?? "", random)).slice(0, 1);
  const wish: ScriptWish = {
    workflow,
    facts,
    same,
    corrects,
    dropped,
    insists: served.refused && random.chance(INSISTS) ? 1 + Number(random.chance(INSISTS)) : undefined,
    outcome: served.refused ? "refusal" : acts ? "change" : "answer",
    told: acts ? undefined : served.mustTell,
    stems: [...new Set([...verb, ...(ownStemsOf(playbook).get(workflow) ?? [])])],
  };
  return { wish, goal: goalOfWish(wish, wants, random) };
}
