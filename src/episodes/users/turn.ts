import type { UserMessage } from "../../conversation/index.js";
import type { Reply } from "../../models/model.js";
import { asWritten, partThought } from "../../models/thought.js";

export const FAULTS = {
  "cut-off": "it was cut off by the token limit",
  "role-flip": "it spoke as the agent",
  recital: "it recited its instructions",
  empty: "it said nothing",
  "off-plan": "it did not give what it had planned to, or planned to give an id that it does not know",
} as const;
export type Fault = keyof typeof FAULTS;

const CONTROL = /#{2,3} ?(STOP|TRANSFER|OUT[-_ ]OF[-_ ]SCOPE) ?#{2,3}/gi;
const AS_AGENT =
  /^\W*(?:agent|assistant|support)\s*:|\b(?:how (?:can|may) i (?:help|assist)|anything else (?:that )?i can (?:help|assist|do for)|i(?:'d| would|'ll| will) be (?:happy|glad) to (?:help|assist) you|i(?:'m| am) here to (?:help|assist)|thank you for (?:contacting|calling) us|as an ai\b|(?:provide|give) (?:me )?(?:with )?your (?:order|account|user|full name|e-?mail)|i(?:'ve| have) (?:processed|cancell?ed|updated|refunded|booked) your)/i;
const OWN_LABEL = /^\s*(?:user|customer|me)\s*:\s*/i;
/** So many words in a row, shared with the instructions, are a recital and no coincidence. */
const RECITED_WORDS = 8;

const wordsWithApostrophes = (text: string): string[] => text.toLowerCase().match(/[\p{L}\d']+/gu) ?? [];

/** A user may well repeat the facts of their goal, but not words that address them as "you". */
function recites(message: string, instructions: string): boolean {
  if (/\byour goal\s*:/i.test(message)) return true;
  const said = wordsWithApostrophes(message);
  const instructed = ` ${wordsWithApostrophes(instructions).join(" ")} `;
  for (let at = 0; at + RECITED_WORDS <= said.length; at++) {
    const run = said.slice(at, at + RECITED_WORDS).join(" ");
    if (/\b(?:you|your|person|agent)\b/.test(run) && instructed.includes(` ${run} `)) return true;
  }
  return false;
}

/** A simulator's reply as a turn, and what makes it unfit to send, if anything. */
export function readTurn(
  reply: Reply,
  thinks: boolean,
  instructions: string,
  verbatim = false,
): { turn: UserMessage; fault?: Fault } {
  const { thought, message, cutOff } = partThought(reply, thinks);
  const [first] = message.matchAll(CONTROL);
  const control = first?.[1]?.toLowerCase().replace(/[_ ]/g, "-") as UserMessage["control"];
  const content = message
    .replace(CONTROL, "")
    .replace(verbatim ? "" : OWN_LABEL, "")
    .trim();
  const tool_calls = reply.tool_calls?.length ? reply.tool_calls : undefined;
  const turn: UserMessage = {
    role: "user",
    content: verbatim ? asWritten(content, reply) : content,
    ...(thought && { thought }),
    ...(control && { control }),
    ...(tool_calls && { tool_calls }),
  };
  // Unfinished text with no tag may be a thought too.
  if (cutOff || reply.finish === "length") return { turn, fault: "cut-off" };
  if (!content && !control && !tool_calls) return { turn, fault: "empty" };
  if (AS_AGENT.test(content.replaceAll("’", "'"))) return { turn, fault: "role-flip" };
  return { turn, fault: recites(content, instructions) ? "recital" : undefined };
}
