import { hash } from "node:crypto";
import { existsSync } from "node:fs";
import { type Conversation, mapInOrder, plural, UsageError } from "../conversation/index.js";
import { sourceOfFile } from "../environments/domain/load.js";
import { NO_ENVIRONMENT } from "../environments/none.js";
import { openEnvironment } from "../environments/open.js";
import { certify, type EpisodeRecord, recordOf } from "../episodes/certify.js";
import { isAgentFile } from "../episodes/deployed/turn.js";
import { isWorthRepeating } from "../episodes/episode.js";
import { jobMaker, openRunner } from "../episodes/players.js";
import { isModel } from "../episodes/settings.js";
import { openReviewer } from "../episodes/teaching/teacher.js";
import { panelName, userNames } from "../episodes/users/panel.js";
import { purposeOf } from "../logs/purpose.js";
import { modelName } from "../models/address.js";
import { checkpointOf } from "../models/checkpoint.js";
import { configuredModels } from "../models/config.js";
import type { ModelSpec } from "../models/model.js";
import { anotherRun } from "../runs/folder.js";
import type { Key } from "../runs/ledger.js";
import { AUDITED } from "../runs/read.js";
import { Run } from "../runs/run.js";
import { checkSettings, type Options } from "../runs/settings/schema.js";
import { structureOf } from "../structure/motifs.js";
import { type Cause, causesOf } from "./causes.js";
import { type Comparability, comparability, requireJudge } from "./departures.js";
import { type EpisodeScores, Scoreboard } from "./scores.js";
import { EVAL, type EvalOptions, type EvalSettings } from "./settings.js";
import { tasksToScore } from "./tasks.js";
import { incompleteness, missedMinimum, writeEvaluation } from "./write.js";

export interface EvalSummary extends EpisodeScores, Partial<Comparability> {
  env: string;
  agent: string;
  user: string;
  /** The commonest ways in which episodes failed. */
  causes: Cause[];
  /** Why some episodes are unscored that the same command could yet score. */
  incomplete?: string;
  /** Set if the score is below `minPass`. */
  missed?: string;
}

/** A hash of what the environment's version cannot show: the tasks that are scored, and a domain's source. */
const PLAYED_ON: Key<string> = { name: "played on" };

/** How many episodes the run will have. */
export const PLANNED: Key<number> = { name: "planned" };

const AGENT_SOURCE: Key<string> = { name: "agent source" };

/** So many times the concurrency may be ordered ahead of the slowest episode. */
const LEAD = 8;

/** The tasks that the agent was trained on, if its name is that of a checkpoint's folder, as it is for vLLM too. */
async function seenTasks(agent: ModelSpec): Promise<Set<string> | undefined> {
  if (typeof agent !== "string") return undefined;
  const checkpoint = checkpointOf((await configuredModels()).get(agent)?.model ?? agent);
  return checkpoint && new Set(checkpoint.tasks);
}

export async function scoreEpisodes(settings: EvalSettings, run: Run): Promise<EvalSummary> {
  const { out, count, trials, split } = settings;
  const jobOf = jobMaker(settings);
  const environment = await openEnvironment(settings.env, settings, run);
  const { tasks, available } = await tasksToScore(environment, settings);
  if (tasks.length === 0) throw new UsageError(`${environment.name} has no ${split} tasks`);
  requireJudge(environment, tasks, settings);
  if (count && tasks.length < count) run.warn(`${environment.name} has only ${tasks.length} ${split} tasks`);
  const users = userNames(settings.user);
  const jobs = Array.from({ length: trials }, (_, trial) =>
    users.flatMap((_, seat) =>
      tasks.map((task) => jobOf(task, `${task.id}.${trial}${seat > 0 ? `.user-${seat + 1}` : ""}`, seat)),
    ),
  ).flat();
  const judge = environment.benchmark && !environment.benchmark.judge ? undefined : settings.judge;
  const purpose = await purposeOf("eval", EVAL, { ...settings, env: environment, count: tasks.length, judge }, run);
  const store = run.openStore(out, purpose);

  if (!store.notes.agrees(PLAYED_ON, hash("sha256", JSON.stringify([environment.source, tasks])))) {
    throw anotherRun(out, `${environment.name} or its tasks have been edited`);
  }

  const { agent } = settings;
  if (isAgentFile(agent) && existsSync(agent) && !store.notes.agrees(AGENT_SOURCE, sourceOfFile(agent)))
    throw anotherRun(out, `${agent} has been edited`);

  store.notes.set(PLANNED, jobs.length);
  // Each episode has the position of its job. Only those that have no score, and could get one, are played again.
  const standing = new Set<number>();
  for (const [position, { episode }] of store.entries())
    if (!isWorthRepeating(episode as EpisodeRecord)) standing.add(position);
  const waiting = [...jobs.entries()].filter(([position]) => !standing.has(position));
  if (standing.size > 0)
    run.note(`${out}: ${standing.size} of ${plural(jobs.length, "episode")} stand from an earlier attempt`);
  if (waiting.length > 0) {
    const runner = await openRunner(environment, settings, run);
    const reviewer = isModel(agent) ? await openReviewer(environment, settings, run) : undefined;
    let done = standing.size;
    run.progress({ stage: "playing", done, total: jobs.length });
    await mapInOrder(waiting, LEAD * runner.concurrency, async ([position, job]) => {
      const episode = await runner.run(job);
      const { conversation } = episode;
      conversation.origin.record = position;
      if (conversation.reward === 0) episode.wrong = await reviewer?.(job, conversation);
      const verdict = certify(episode, settings);
      store.put(
        position,
        { conversation, verdict, episode: recordOf(episode) },
        structureOf(conversation, verdict).motifs,
      );
      store.commit();
      run.progress({ stage: "playing", done: ++done, total: jobs.length });
    });
  }
  store.finish(AUDITED);

  const board = new Scoreboard(await seenTasks(settings.agent), judge !== undefined, users);
  for (const { conversation, verdict, episode } of store)
    board.add(conversation as Conversation, verdict, episode as EpisodeRecord);

  const names = { env: environment.name, agent: modelName(settings.agent), user: panelName(settings.user) };
  const official = environment.benchmark && {
    split,
    ...(await comparability(environment, { tasks, available, episodes: store }, settings)),
  };
  const scores = board.scores(trials);
  const faults = {
    incomplete: incompleteness(board.results),
    missed: missedMinimum(scores.worst?.mean ?? scores.pass[1], settings.minPass),
  };
  const summary = { ...scores, ...names, ...official, ...faults, causes: causesOf(board.results) };
  writeEvaluation(settings, purpose.settings, board.results, summary);
  return summary;
}

/** Scores an agent on an environment's tasks, in the run `options.out`. Called again, it finishes that run. */
export async function evaluate(options: EvalOptions): Promise<EvalSummary> {
  const settings = checkSettings(EVAL, { ...options, env: options.env ?? (options.tasks && NO_ENVIRONMENT) } as Options<
    typeof EVAL
  >);
  return new Run(settings).complete((run) => scoreEpisodes(settings, run));
}
