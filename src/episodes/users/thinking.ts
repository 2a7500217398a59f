// What a scripted user thinks, read off its acts. A simulator that is trained on it learns to plan before it speaks.

import type { UserMessage } from "../../conversation/index.js";
import type { Facts, UserAct } from "../../environments/acts.js";
import { isId } from "../../environments/domain/bind.js";
import { tells } from "../../environments/tells.js";

export const THOUGHTS = {
  answer: "I answer.",
  greet: "I say hello first.",
  agree: "That is what I want, so I agree.",
  hesitate: "I make sure first.",
  wonder: "I ask what happens next.",
  withdraw: "I change my mind.",
  stray: "I ask about something else.",
  thank: "I thank them.",
  relay: "I say what I see.",
  leave: "Nothing is left to do.",
} as const;

const LATER = " Later: ";

const inWords = (name: string): string => name.replaceAll("_", " ");

export const givingThought = (values: readonly string[]): string =>
  values.length > 0 ? `I give ${values.join(", ")}.` : "";

const giving = (facts: Facts): string => givingThought(Object.values(facts));

function sentenceOf(act: UserAct): string {
  if (act.kind === "give") return giving(act.facts);
  if (act.kind !== "want") return THOUGHTS[act.kind];
  return `${act.again ? "I ask again" : "I ask"}: ${inWords(act.workflow)}. ${giving(act.facts)}`.trim();
}

/** `later` are the workflows of the wishes that are yet to be stated. */
export function thoughtOf(acts: readonly UserAct[], later: readonly string[]): string {
  const sentences = acts.map(sentenceOf).filter((sentence, at, all) => sentence && sentence !== all[at - 1]);
  const now = sentences.join(" ") || THOUGHTS.answer;
  return later.length > 0 ? `${now}${LATER}${later.map(inWords).join(", ")}.` : now;
}

/** The part of a thought that is about this turn. */
export const planOf = (thought: string): string => thought.split(LATER)[0] as string;

/**
 * Whether a simulator that thinks in this form left a value of its plan unsaid, planned an id that is nowhere in `known`,
 * or planned to leave and stayed.
 */
export function isOffPlan({ thought = "", content, control }: UserMessage, known: string): boolean {
  if (planOf(thought).endsWith(THOUGHTS.leave) && !control) return true;
  const plans = [...thought.matchAll(/(?<=^|\. )I give (.{1,200}?)\.(?= |$)/g)];
  return plans
    .flatMap(([, values = ""]) => values.split(/,? /))
    .filter((value) => /[\d@]/.test(value))
    .some((value) => (tells(known, value) ? !tells(content, value) : isId(value) || value.includes("@")));
}
