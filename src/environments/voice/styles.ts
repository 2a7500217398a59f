// How differently people type. A style changes the words of a message, and never the values in it.
import type { Random } from "../../conversation/index.js";

/** Each as often as it is drawn. */
const STYLES = [
  ...["plain", "plain", "plain", "terse", "terse", "terse", "formal", "formal"],
  ...["rambling", "misspelt", "misspelt", "emoji"],
] as const;
export type Style = "plain" | "terse" | "formal" | "rambling" | "misspelt" | "emoji";

export const drawStyle = (random: Random): Style => random.pick(STYLES) as Style;

const EMOJI = ["🙂", "🙏", "😊", "😅", "✨", ":)"];
const TYPOS_A_WORD = 0.12;

/** Two letters swapped, one left out, or one doubled. */
function misspelt(word: string, random: Random): string {
  const at = random.int(1, word.length - 2);
  const [here, next] = [word.charAt(at), word.charAt(at + 1)];
  return word.slice(0, at) + random.pick([next + here, next, here + here + next]) + word.slice(at + 2);
}

/** A message whose values are still numbered slots, as that style types it. A yes or a no `isDecisive`, and has no typo. */
export function typed(message: string, style: Style, isDecisive: boolean, random: Random): string {
  if (style === "terse") return message.toLowerCase().replace(/[.!]$/, "").replaceAll("'", "");
  if (style === "emoji") return random.chance(0.6) ? `${message.replace(/\.$/, "")} ${random.pick(EMOJI)}` : message;
  if (style !== "misspelt") return message;
  const careless = random.chance(0.5) ? message.toLowerCase() : message;
  if (isDecisive) return careless;
  return careless.replace(/\p{L}{4,}/gu, (word) => (random.chance(TYPOS_A_WORD) ? misspelt(word, random) : word));
}
