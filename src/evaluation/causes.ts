import { clip, groupBy, printable } from "../conversation/index.js";
import type { WrongDecision } from "../episodes/teaching/slips.js";
import type { Result } from "./scores.js";

/** One way in which episodes failed. */
export interface Cause {
  cause: string;
  episodes: number;
  /** The id of one of them. */
  example: string;
  /** Its first wrong decision, and what its score found. */
  wrong?: WrongDecision;
  detail?: string;
}

const MOST_CAUSES = 12;
const ADDRESS_OR_VALUE = /:\/\/\S+|[\w#]*\d(?:[\w.]*\w)?/g;

/** Ids and amounts differ from task to task. The status with which a provider spoiled an episode does not. */
function causeOf({ wrong, pass, detail = "no cause given" }: Result): string {
  const isStatus = (word: string): boolean => pass === null && /^[45]\d\d$/.test(word);
  return (
    wrong?.what ?? detail.replace(ADDRESS_OR_VALUE, (word) => (isStatus(word) || word.startsWith("://") ? word : "…"))
  );
}

/** The commonest causes: the first wrong decision where a teacher named it, and otherwise what the score found. */
export function causesOf(results: readonly Result[], most = MOST_CAUSES): Cause[] {
  const causes = groupBy(
    results.filter(({ pass }) => !pass),
    causeOf,
  );
  return [...causes]
    .sort((a, b) => b[1].length - a[1].length)
    .slice(0, most)
    .map(([cause, some]) => {
      const { id, wrong, detail } = some[0] as Result;
      return { cause: printable(clip(cause, 200)), episodes: some.length, example: id, wrong, detail };
    });
}
