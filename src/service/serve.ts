import { UsageError } from "../conversation/index.js";
import { openEnvironment } from "../environments/open.js";
import { jobMaker, openUsers } from "../episodes/players.js";
import { isModel } from "../episodes/settings.js";
import { Run } from "../runs/run.js";
import { checkSettings } from "../runs/settings/schema.js";
import { addEnvironmentRoutes } from "./environment-routes.js";
import { closingOnAbort, demandToken, guardedApp, type Listening, listen, TOKEN_VARIABLE } from "./listen.js";
import { type EpisodeLimits, LIMITS, OpenEpisodes } from "./open-episodes.js";
import { Routes } from "./route.js";
import { SERVE, type ServeOptions } from "./settings.js";
import { addUserRoutes } from "./user-routes.js";

/** Requests that may wait on the simulator's server at once. */
const CONCURRENCY = 256;

/** Serves a simulated user, an environment, or both, to trainers and harnesses that are not ours. */
export function serve(options: ServeOptions): Promise<Listening> {
  return serveWithin(LIMITS, options);
}

export async function serveWithin(limits: EpisodeLimits, options: ServeOptions): Promise<Listening> {
  const settings = checkSettings(SERVE, options);
  const { env, port, host, token = process.env[TOKEN_VARIABLE], seed, signal } = settings;
  if (env === undefined && !isModel(settings.user)) throw new UsageError("Give --env, a model as --user, or both.");
  demandToken(host, token);
  const jobOf = jobMaker(settings);
  const routes = new Routes(guardedApp(token));
  const run = new Run({ ...settings, concurrency: CONCURRENCY });
  try {
    const [user] = await openUsers(settings, run);
    if (user) addUserRoutes(routes, user.model, user.preset);
    if (env !== undefined) {
      const environment = await openEnvironment(env, settings, run);
      const episodes = run.keep(new OpenEpisodes(environment, limits));
      await addEnvironmentRoutes(
        routes,
        episodes,
        { environment, users: [user], concurrency: CONCURRENCY, seed, signal },
        jobOf,
      );
    }
    const { url } = run.keep(await listen(routes.app, port, host));
    return closingOnAbort({ url, close: () => run.close() }, signal);
  } catch (error) {
    await run.close();
    throw error;
  }
}
