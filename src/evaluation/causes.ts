import { clip, groupBy, printable } from "../conversation/index.js";
import type { Result } from "./scores.js";

/** One way in which episodes failed. */
export interface Cause {
  cause: string;
  episodes: number;
  /** The id of one of them. */
  example: string;
}

const MOST_CAUSES = 12;

/** The commonest causes: the first wrong decision where a teacher named it, and otherwise what the score found. */
export function causesOf(results: readonly Result[]): Cause[] {
  const failed = results.filter(({ pass }) => !pass);
  const causes = groupBy(failed, ({ wrong, detail = "no cause given" }) => wrong?.what ?? detail.replace(/\d+/g, "…"));
  return [...causes]
    .sort((a, b) => b[1].length - a[1].length)
    .slice(0, MOST_CAUSES)
    .map(([cause, some]) => ({
      cause: printable(clip(cause, 200)),
      episodes: some.length,
      example: some[0]?.id ?? "",
    }));
}
