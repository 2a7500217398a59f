import { mapInOrder, UsageError } from "../../conversation/index.js";
import type { Environment } from "../../environments/environment.js";
import { jobMaker, openRunner } from "../../episodes/players.js";
import type { Episode } from "../../episodes/runner.js";
import type { PlayerSettings } from "../../episodes/settings.js";
import type { Run } from "../../runs/run.js";

/** The user talks from start to end, in so many test tasks. */
export async function playWholeEpisodes(
  environment: Environment,
  count: number,
  players: PlayerSettings,
  run: Run,
): Promise<Episode[]> {
  const jobOf = jobMaker(players);
  const tasks = await environment.tasks({ split: "test", count, seed: players.seed ?? 0 });
  if (tasks.length === 0) throw new UsageError(`${environment.name} has no test tasks`);
  const runner = await openRunner(environment, players, run);
  const onDone = (done: number, total: number): void => run.progress({ stage: "playing", done, total });
  const episodes = await mapInOrder(tasks, tasks.length, (task) => runner.run(jobOf(task, task.id)), onDone);
  await runner.close();
  const stopped = episodes.find(({ failure }) => failure?.stopsRun)?.failure;
  if (stopped) throw new Error(stopped.detail);
  return episodes;
}
