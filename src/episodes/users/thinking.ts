// What a scripted user thinks, read off its acts. A simulator that is trained on it learns to plan before it speaks.

import type { Facts, UserAct } from "../../environments/acts.js";
import { isId } from "../../environments/domain/bind.js";
import { tells } from "../../environments/tells.js";

export const THOUGHTS = {
  answer: "I answer.",
  greet: "I say hello first.",
  agree: "That is what I want, so I agree.",
  hesitate: "I make sure first.",
  wonder: "I ask to know more.",
  withdraw: "I change my mind.",
  stray: "I ask about something else.",
  thank: "I thank them.",
  relay: "I say what I see.",
  leave: "Nothing is left to do.",
} as const;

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
  const now = acts.map(sentenceOf).filter(Boolean).join(" ") || THOUGHTS.answer;
  return later.length > 0 ? `${now} Later: ${later.map(inWords).join(", ")}.` : now;
}

/** Whether a simulator that thinks in this form left a value of its plan unsaid, or planned an id that is nowhere in `known`. */
export function isOffPlan(thought: string, message: string, known: string): boolean {
  const plans = [...thought.matchAll(/(?<=^|\. )I give (.{1,200}?)\.(?= |$)/g)];
  return plans
    .flatMap(([, values = ""]) => values.split(/,? /))
    .filter((value) => /[\d@]/.test(value))
    .some((value) => (tells(known, value) ? !tells(message, value) : isId(value) || value.includes("@")));
}
