// What the scripted user makes of an agent's free wording.
import { refuses } from "../../conversation/index.js";
import type { Script, ScriptFact } from "../../environments/script.js";
import { tells } from "../../environments/tells.js";
import { sentencesOf, stemsOf } from "../../environments/wording.js";
import { classify } from "../../grounding/consent/model.js";

export type Heard =
  | { kind: "act"; tools: string[] }
  | { kind: "facts"; facts: ScriptFact[] }
  /** It asks to go on with the wish: `named` in the question itself, or else before it. */
  | { kind: "proposal"; named: boolean; facts: ScriptFact[]; action?: string }
  /** An `offer` is of something else, or of a choice. A `question` is for nothing that the user knows of. */
  | { kind: "offer" | "question" | "refusal" | "handoff" | "closing" | "statement" };

const CLOSING =
  /\b(?:anything|something) (?:else|more|further)\b(?!.{0,40}\b(?:before|first|should know)\b)|\bwhat else\b|\bother (?:questions?|requests?)\b|\bfurther (?:help|assist)|\bgoodbye\b/i;
/** A go-ahead that names no deed of its own. */
const GO_AHEAD =
  /\b(?:confirm|proceed|continue|go ahead|do (?:that|it|so|this))\b|\b(?:that|this|everything|all)(?: \w+)? (?:ok|okay|correct|right|alright|good|fine)\b|\byes\W*(?:\/|or)\W*no\b|\bare you sure\b|\bsounds? good\b|\bwork for you\b|\b(?:reply|say|type)(?: with)? \W?yes\b/i;
const OFFER = /\b(?:shall|should) (?:i|we)\b|\b(?:want|like|wish) (?:me |us )?to\b/i;
const FIRST_PERSON = /\b(?:shall|should|may|can) i\b|\bme to\b/i;
const OPEN_QUESTION = /(?:^|[,:—] ?|\b(?:and|me|know|confirm) )(?:what|which|when|where|who|how)\b/i;
const REQUEST = /\?|\b(?:please|kindly|need|let me know|tell me|try)\b|^(?:next|now)\b/i;
const CHOICE = /\bor\b(?! (?:not|no)\b)[^.!?]*\?/i;
const HANDOFF =
  /\b(?:transferr?|pass|putt?|connect|hand)(?:ed|ing)? you\b|\byou(?:'re| are| have been)\b.{0,12} transferred\b/i;
const STALLING = /\b(?:let me(?! know)|one moment|hold on|i(?:'ll| will) (?:now )?(?:check|look))\b/i;

type Move = "proposal" | "request" | "statement";

function moveOf(sentence: string): Move {
  if (CLOSING.test(sentence)) return "statement";
  const { confirm = 0, offer = 0, ask = 0 } = classify("agent", sentence.toLowerCase()) ?? {};
  const isOneWord = !sentence.includes(" ");
  if (!REQUEST.test(sentence) && (isOneWord || confirm + offer + ask < 0.8)) return "statement";
  if (/^(?:shall|should) i\b/i.test(sentence)) return "proposal";
  if (OPEN_QUESTION.test(sentence) || /\bi (?:have|get|take|ask)\b.*\?/i.test(sentence)) return "request";
  return OFFER.test(sentence) || GO_AHEAD.test(sentence) || confirm + offer >= 0.6 ? "proposal" : "request";
}

const hasLabel = (text: string, { label }: ScriptFact): boolean => text.toLowerCase().includes(label.toLowerCase());

/** "The order number" is asked for by its label. A cue counts where no label fits, or where several things are listed. */
function askedFor(text: string, facts: readonly ScriptFact[]): ScriptFact[] {
  const labelled = facts.filter((fact) => hasLabel(text, fact));
  if (labelled.length > 0 && !/\band\b|\n/.test(text)) return labelled;
  return facts.filter((fact) => labelled.includes(fact) || (fact.cue && new RegExp(fact.cue, "i").test(text)));
}

/** `stems` are those of the wishes in hand. */
export function listen(
  message: string,
  facts: readonly ScriptFact[],
  actions: Script["actions"],
  stems?: readonly string[],
): Heard {
  const text = message.replaceAll("’", "'").replaceAll("*", "");
  const sentences = sentencesOf(text);
  const moves = sentences.map(moveOf);
  // A list that follows a request belongs to it.
  const lead = sentences.findIndex((each, at) => each.endsWith(":") && moves[at] === "request");
  const proposals = sentences.filter((_, at) => moves[at] === "proposal");
  const requests = sentences.filter(
    (each, at) =>
      moves[at] === "request" || (lead >= 0 && at > lead && moves[at] === "statement" && !CLOSING.test(each)),
  );
  const isOfWish = (sentence: string): boolean =>
    !refuses(sentence) && (!stems || stemsOf(sentence).some((stem) => stems.includes(stem)));
  // "Please press the button" can read as a call for a go-ahead, but the deed is the user's.
  const instructions = [...requests, ...proposals].filter((each) => !FIRST_PERSON.test(each));
  const tools = actions.flatMap(({ cue, tool }) =>
    instructions.some((each) => new RegExp(cue, "i").test(each)) ? tool : [],
  );
  if (tools.length > 0 && !proposals.some((each) => FIRST_PERSON.test(each))) return { kind: "act", tools };

  if (proposals.length > 0) {
    const asking = [...proposals, ...requests].join("\n");
    const unquoted = (some: ScriptFact[]): ScriptFact[] => some.filter(({ value }) => !tells(text, value));
    // "Could you confirm your email?" asks for the email.
    const listed = proposals.map((each) => (each.endsWith(":") ? text.slice(text.indexOf(each)) : each));
    const toConfirm = listed.filter((each) => /\b(?:confirm|verify|give|share|provide|tell)\b/i.test(each));
    const wanted = unquoted(
      askedFor(toConfirm.filter((each) => !/\b(?:that|you'd|you w)/i.test(each)).join("\n"), facts),
    );
    const quotes = facts.some(
      ({ value }) => value && toConfirm.some((each) => each.includes("\n") && tells(each, value)),
    );
    if (wanted.length > 0 && !quotes) return { kind: "facts", facts: wanted };
    const named = proposals.some(isOfWish);
    const isGoAhead = proposals.some((each) => GO_AHEAD.test(each)) && sentences.some(isOfWish);
    if (CHOICE.test(asking) || !(named || isGoAhead)) return { kind: "offer" };
    return { kind: "proposal", named, facts: unquoted(askedFor(requests.join("\n"), facts)) };
  }
  const asks = requests.filter((each) => each.includes("?") || !CLOSING.test(text));
  const wanted = askedFor(asks.join("\n"), facts);
  if (wanted.length > 0) return { kind: "facts", facts: wanted };
  if (HANDOFF.test(text)) return { kind: "handoff" };
  if (refuses(text)) return { kind: "refusal" };
  if (asks.some((each) => CHOICE.test(each) && isOfWish(each))) return { kind: "offer" };
  if (asks.some((each) => each.includes("?")) || STALLING.test(text)) return { kind: "question" };
  return { kind: CLOSING.test(text) ? "closing" : "statement" };
}

const shapeOf = (word: string): string => word.replace(/\d/g, "0");

/** A fact for which a proposal has another id of the same form, and not the user's own. */
export function contradicted(message: string, values: readonly [ScriptFact, string][]): ScriptFact | undefined {
  const shapes = new Set(message.match(/[\w#-]*\d[\w-]*/g)?.map(shapeOf));
  return values.find(
    ([, value]) => /^[A-Z#].*\d{3}/.test(value) && !message.includes(value) && shapes.has(shapeOf(value)),
  )?.[0];
}
