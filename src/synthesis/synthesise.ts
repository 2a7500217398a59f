// Measure support, draw tasks aimed at the gaps, play them, ground them like any log, keep what passes, and again.

import { inOrder, Random, type Task, type Verdict } from "../conversation/index.js";
import { isComposed } from "../environments/domain/environment.js";
import { drawPlan, type Plan } from "../environments/domain/plan.js";
import type { Environment, Split } from "../environments/environment.js";
import type { Job } from "../episodes/cast.js";
import type { Episode, Runner } from "../episodes/runner.js";
import type { Coverage } from "../structure/coverage.js";
import { isPathMotif, structureOf } from "../structure/motifs.js";
import { Aim } from "./aim.js";

export interface SynthesisOptions {
  environment: Environment;
  runner: Runner;
  /** The support so far. What is kept is added to it. */
  coverage: Coverage;
  /** How many to keep. Without it: those that lift a gap, for as long as any do. */
  count?: number;
  /** Draw unaimed, with twists at this rate. */
  rate?: number;
  /** Compose every task to one of these. */
  plans?: readonly Plan[];
  split: Split;
  seed: number;
  jobOf(task: Task, id: string): Job;
  certify(episode: Episode): Verdict;
}

export interface Attempt {
  episode: Episode;
  verdict: Verdict;
  kept: boolean;
}

/** Conversations in a row that may add nothing, and plans in a row that may give no new task, before the loop ends. */
const PATIENCE = 100;
const MOST_MISSES = 300;

export async function* synthesise(options: SynthesisOptions): AsyncGenerator<Attempt> {
  const { environment, runner, coverage, count, rate, split, seed } = options;
  const paths = new Set(coverage.gaps().filter(isPathMotif));
  const composer = isComposed(environment) ? environment.composer : undefined;
  const aim = composer && new Aim(composer.survey, coverage, paths);
  let kept = 0;
  let idle = 0;

  async function* jobs(): AsyncGenerator<{ job: Job; plan?: Plan }> {
    if (!composer || !aim) {
      const tasks = await environment.tasks({ split, seed });
      for (let round = 0; tasks.length > 0; round++) {
        for (const task of new Random(seed + round).shuffle(tasks))
          yield { job: options.jobOf(task, `${task.id}.${round}`) };
      }
      return;
    }
    const random = new Random(`synthesis ${seed}`);
    const seen = new Set<string>();
    for (let misses = 0; misses < MOST_MISSES; misses++) {
      const given = options.plans && random.pick(options.plans);
      const plan =
        given ?? (rate === undefined ? aim.draw(split, random) : drawPlan(composer.survey, split, rate, random));
      const task = await composer.compose(plan, split, random);
      if (task && !seen.has(task.id)) {
        seen.add(task.id);
        misses = 0;
        yield { job: options.jobOf(task, task.id), plan };
      } else aim.learn(plan, []);
    }
  }

  const window = Math.min(2 * runner.concurrency - 1, count ?? Number.POSITIVE_INFINITY);
  for await (const [{ plan }, episode] of inOrder(jobs(), window, ({ job }) => runner.run(job))) {
    const verdict = options.certify(episode);
    const structure = structureOf(episode.conversation, verdict);
    const motifs = verdict.usable ? structure.motifs : [];
    const lifts = motifs.some(
      (motif) => coverage.supportOf(motif) < coverage.depth && (!isPathMotif(motif) || paths.has(motif)),
    );
    const keep = verdict.usable && (lifts || count !== undefined);
    if (plan) aim?.learn(plan, motifs);
    if (keep) coverage.add(structure);
    if (keep) kept++;
    idle = keep ? 0 : idle + 1;
    yield { episode, verdict, kept: keep };
    if (kept === count || idle === PATIENCE || episode.failure?.stopsRun) return;
  }
}
