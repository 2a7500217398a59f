// Whether a score on a benchmark is the one that its own runner would give.

import { plural, type Task, UsageError } from "../conversation/index.js";
import { benchmarkSetup } from "../environments/benchmark/setup.js";
import type { Environment } from "../environments/environment.js";
import type { EpisodeRecord } from "../episodes/certify.js";
import { BROKEN_ARGUMENTS, EMPTY_REPLY } from "../episodes/episode.js";
import { isModel, type PlayerSettings } from "../episodes/settings.js";
import { usersOf } from "../episodes/users/panel.js";
import { presetFor } from "../episodes/users/presets.js";
import { modelName } from "../models/address.js";
import { configuredModels } from "../models/config.js";
import type { ModelSpec } from "../models/model.js";
import type { RunRecord } from "../runs/store.js";

type Settings = PlayerSettings & { judge?: ModelSpec };
type PlayedRecord = Pick<RunRecord, "conversation" | "episode">;

const countJudged = (tasks: readonly Task[]): number => tasks.filter((task) => benchmarkSetup(task)?.judged).length;

/** Refuses before anything is played, and paid for, that could not be scored. */
export function requireJudge({ name, benchmark }: Environment, tasks: readonly Task[], { judge }: Settings): void {
  if (judge !== undefined || countJudged(tasks) === 0) return;
  const which = `${countJudged(tasks)} of these ${plural(tasks.length, "task")}`;
  throw new UsageError(
    `${name} scores ${which} with a judge model. Name one with --judge; its own is ${benchmark?.judge}.`,
  );
}

async function departuresInSettings(
  { benchmark }: Environment,
  tasks: readonly Task[],
  options: Settings,
): Promise<(string | false)[]> {
  const { agent, maxSteps } = options;
  const [user, ...otherUsers] = usersOf(options.user);
  const configured = await configuredModels();
  const [agentSettings, userSettings, judgeSettings] = [agent, user, options.judge].map((name) =>
    typeof name === "string" ? configured.get(name) : undefined,
  );
  const temperature = agentSettings?.temperature ?? options.temperature;
  const judge = modelName(judgeSettings?.model ?? options.judge ?? "none").replace(/@https?:.*/, "");
  const preset = isModel(user) ? (options.userPreset ?? presetFor(modelName(user))) : "chat";
  // A snapshot's date is no other model.
  const official = benchmark?.judge?.replace(/-\d{4}-\d\d-\d\d$/, "");
  const ours = judge.replace(/^.*\/|-\d{4}-\d\d-\d\d$/g, "");
  return [
    otherUsers.length > 0 && "the score is the mean over a panel of users",
    options.behaviours !== undefined && "the user was given behaviours",
    (options.persona ?? options.verbosity) !== undefined && "the user was given a persona",
    options.userPrompt !== undefined && "the user's prompt was replaced",
    preset !== "chat" && `the user was sampled with the ${preset} preset`,
    (userSettings?.temperature ?? userSettings?.topP) !== undefined && "the user was sampled as configured",
    options.finishOnStop === true && "the agent could act on a user's last words",
    options.maxRepeats !== undefined && "an episode ended when the agent repeated itself",
    maxSteps !== undefined && `the agent was limited to ${plural(maxSteps, "decision")}`,
    temperature !== undefined &&
      temperature !== benchmark?.temperature &&
      `the temperature was ${temperature}, not ${benchmark?.temperature}`,
    countJudged(tasks) > 0 && ours !== official && `the judge was ${judge}, not ${official}`,
  ];
}

/** Where the official runners give up on an episode or start it again, ours goes on. */
function departuresInEpisodes(episodes: Iterable<PlayedRecord>): string[] {
  const counts = new Map<string, number>();
  const note = (what: string, happened: unknown): void => {
    if (happened) counts.set(what, (counts.get(what) ?? 0) + 1);
  };
  for (const { conversation, episode } of episodes) {
    const { userReplies } = episode as EpisodeRecord;
    const holds = (text: string): unknown => conversation?.messages.some(({ content }) => content === text);
    note("a call had broken arguments and could be made again", holds(BROKEN_ARGUMENTS));
    note("the agent's reply was empty and it was asked again", holds(EMPTY_REPLY));
    note("the user's reply was empty or cut off and it was asked again", userReplies.empty || userReplies["cut-off"]);
    note("there was no score", conversation?.reward === undefined);
  }
  return [...counts].map(([what, count]) => `in ${plural(count, "episode")} ${what}`);
}

export interface Comparability {
  /** Played and scored by the benchmark's own rules, on all of the split. */
  comparable: boolean;
  departures: string[];
}

/** `available` is the number of tasks in the split. */
export async function comparability(
  environment: Environment,
  { tasks, available, episodes }: { tasks: readonly Task[]; available: number; episodes: Iterable<PlayedRecord> },
  options: Settings,
): Promise<Comparability> {
  const departures = [
    tasks.length < available && `only ${tasks.length} of ${available} tasks were played`,
    ...(await departuresInSettings(environment, tasks, options)),
    ...departuresInEpisodes(episodes),
  ].filter((each) => each !== false);
  return { comparable: departures.length === 0, departures };
}
