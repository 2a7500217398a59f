import { rejected, type Verdict } from "../conversation/index.js";
import { ground } from "../grounding/ground.js";
import type { GroundingOptions } from "../grounding/transcript.js";
import type { Played } from "./episode.js";
import type { Episode } from "./runner.js";

/** What a run keeps of an episode beside its conversation. */
export type EpisodeRecord = Omit<Episode, "conversation" | "samples">;

export function recordOf({ conversation: _, samples: __, ...record }: Episode): EpisodeRecord {
  return record;
}

/** An episode's verdict: the same grounding as any log gets, with the cause of a failure. */
export function certify({ conversation, failure, score }: Played, options: GroundingOptions): Verdict {
  const verdict = ground(conversation, options);
  if (failure && failure.owner !== "agent") return rejected(verdict, "spoiled", `${failure.owner}: ${failure.detail}`);
  return { ...verdict, detail: verdict.detail ?? failure?.detail ?? score?.detail };
}
