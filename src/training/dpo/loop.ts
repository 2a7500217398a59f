// Online DPO for a simulated user. It departs from the published loop in what it measures: held-out prompts share no
// goal with training, another judge may mark them, and stops and whole episodes are followed from round to round.

import { mkdirSync } from "node:fs";
import { join } from "node:path";
import { groupBy, mean } from "../../conversation/index.js";
import type { Episode } from "../../episodes/runner.js";
import { episodeMeasures } from "../../evaluation/realism/conduct.js";
import type { Model } from "../../models/model.js";
import { writeJsonLines } from "../../runs/files.js";
import type { Progress } from "../../runs/settings/events.js";
import { unlessWritten } from "../resume.js";
import type { ReplyJudge } from "./judges.js";
import { type Pair, pairsOf, type SampledReply, trlRow, whyNoPairs } from "./pairs.js";
import type { Round } from "./report.js";
import { heldoutScores } from "./scores.js";
import type { PromptState } from "./states.js";
import { type DpoStep, judgeCandidates, sampleCandidates } from "./steps.js";

export interface Loop {
  out: string;
  model: string;
  states: { train: PromptState[]; heldout: PromptState[] };
  rounds: number;
  candidates: number;
  maxTokens: number;
  /** The model thinks before it speaks. */
  thinks?: boolean;
  trainStops: boolean;
  judge: ReplyJudge;
  evalJudge: ReplyJudge;
  serve(source: string): Promise<Model>;
  train(from: string, pairs: readonly Pair[], to: string): Promise<DpoStep[]>;
  /** Plays whole episodes with that model as the user. */
  play?(source: string): Promise<Episode[]>;
  onRound?(rounds: readonly Round[]): void;
  onProgress?(progress: Progress): void;
}

/** Round 0 measures the first model. Each later round samples from, and refers to, the model of the one before. */
export async function onlineDpo(loop: Loop): Promise<Round[]> {
  const { states, candidates, maxTokens, thinks, trainStops } = loop;
  const training = states.train.filter(({ ends }) => trainStops || !ends);
  const rounds: Round[] = [];
  let source = loop.model;
  let first: SampledReply[] | undefined;
  let served: Model | undefined;
  async function serve(): Promise<Model> {
    served ??= await loop.serve(source);
    return served;
  }
  try {
    for (let round = 0; round <= loop.rounds; round++) {
      const folder = join(loop.out, `round-${round}`);
      mkdirSync(folder, { recursive: true });
      const file = (name: string): string => join(folder, `${name}.jsonl`);
      const progress =
        (doing: string) =>
        (done: number, total: number): void =>
          loop.onProgress?.({ stage: `round ${round}: ${doing}`, done, total });
      const sampleAndJudge = async (
        prefix: string,
        some: PromptState[],
        name: string,
        judge: ReplyJudge,
      ): Promise<SampledReply[]> => {
        const sampled = await unlessWritten(file(`${prefix}candidates`), async () =>
          sampleCandidates(await serve(), some, { name, candidates, maxTokens, thinks }, progress("sampling")),
        );
        return unlessWritten(file(`${prefix}scores`), () => judgeCandidates(judge, some, sampled, progress("judging")));
      };

      let trained: Partial<Round> = {};
      if (round > 0) {
        const scored = await sampleAndJudge("", training, `round ${round}`, loop.judge);
        const pairs = pairsOf(training, scored, trainStops);
        writeJsonLines(file("pairs"), pairs.map(trlRow));
        trained = {
          sampledFrom: source,
          pairs: Object.fromEntries(
            [...groupBy(pairs, ({ reason }) => reason)].map(([reason, some]) => [reason, some.length]),
          ),
          judgeFailures: scored.filter(({ failure }) => failure).length,
        };
        if (pairs.length === 0) trained.noPairs = whyNoPairs(scored);
        else {
          // The sampler gives up its memory to the trainer.
          await served?.close();
          served = undefined;
          const steps = await unlessWritten(file("steps"), () => loop.train(source, pairs, join(folder, "model")));
          trained.loss = mean(steps.map(({ loss }) => loss));
          source = join(folder, "model");
        }
      }

      // The same draws in every round, so that less of a difference is luck.
      const heldout = await sampleAndJudge("heldout-", states.heldout, "heldout", loop.evalJudge);
      first ??= heldout;
      const { play } = loop;
      const episodes = play && (await unlessWritten(file("episodes"), () => serve().then(() => play(source))));
      rounds.push({
        round,
        model: source,
        ...trained,
        heldout: heldoutScores(states.heldout, heldout, first),
        episodes: episodes && episodeMeasures(episodes),
      });
      loop.onRound?.(rounds);
    }
    return rounds;
  } finally {
    await served?.close();
  }
}

/** By the sum of both held-out scores. An earlier round wins a tie, and round 0 may win. */
export function bestRound(rounds: readonly Round[]): Round {
  const total = ({ heldout }: Round): number =>
    (heldout.human_likeness?.mean ?? 0) + (heldout.goal_fidelity?.mean ?? 0);
  return rounds.reduce((best, round) => (total(round) > total(best) ? round : best));
}
