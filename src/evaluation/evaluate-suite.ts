import { existsSync } from "node:fs";
import { join } from "node:path";
import { UsageError } from "../conversation/index.js";
import { benchmarkOf } from "../environments/benchmark/kind.js";
import { openEnvironment } from "../environments/open.js";
import { SCRIPTED, USER_SETTINGS } from "../episodes/settings.js";
import { hasScripted } from "../episodes/users/panel.js";
import { writeJson } from "../runs/files.js";
import { isRun } from "../runs/manifest.js";
import { Run } from "../runs/run.js";
import { type Checked, checkSettings } from "../runs/settings/schema.js";
import type { Comparability } from "./departures.js";
import { scoreEpisodes } from "./evaluate.js";
import { EVAL_SUITE, type EvalSettings, type SuiteOptions } from "./settings.js";
import { environmentsOf, SUITES, type SuiteScore, scoreOf } from "./suite.js";

export interface SuiteSummary extends SuiteScore, Comparability {
  suite: string;
  incomplete?: string;
}

/** The settings of one benchmark's run. Where it has no simulated user, what shapes one is left out. */
function settingsFor(env: string, suite: Checked<typeof EVAL_SUITE>): EvalSettings {
  const { publishedSplit = "test", simulatesUser } = benchmarkOf(env) ?? {};
  const settings = {
    ...suite,
    env,
    steadyAgent: false,
    split: publishedSplit,
    out: join(suite.out, env.replace(":", "-")),
  };
  if (simulatesUser) return settings;
  const unset = Object.fromEntries(Object.keys(USER_SETTINGS).map((name) => [name, undefined]));
  return { ...settings, ...unset, user: SCRIPTED, finishOnStop: false };
}

/** Scores an agent on each environment of a suite, in a run of its own under `out`. Called again, it finishes them. */
export async function evaluateSuite(options: SuiteOptions): Promise<SuiteSummary> {
  const settings = checkSettings(EVAL_SUITE, options);
  const { suite, out } = settings;
  if (hasScripted(settings.user) || settings.judge === undefined) {
    throw new UsageError("The suite needs a model as --user, and one as --judge for τ²-bench's retail tasks.");
  }
  if (isRun(out)) throw new UsageError(`${out} is a run of something else. Give --out another folder.`);
  const environments = environmentsOf(SUITES[suite]);
  return new Run(settings).complete(async (run) => {
    // A package or file that is missing is found now, and not after hours of the others.
    for (const [done, env] of environments.entries()) {
      if (existsSync(settingsFor(env, settings).out)) continue;
      run.progress({ stage: "checking the benchmarks", done, total: environments.length });
      await run.part((part) => openEnvironment(env, settings, part));
    }

    const scores = new Map<string, Omit<SuiteScore, "name">>();
    const departures: string[] = [];
    let incomplete: string | undefined;
    for (const env of environments) {
      run.note(`playing ${env}`);
      const summary = await run.part((part) => scoreEpisodes(settingsFor(env, settings), part));
      scores.set(env, { score: summary.pass[1] ?? null, tasks: summary.intervals[1]?.n ?? 0 });
      departures.push(...(summary.departures ?? []).map((departure) => `${env}: ${departure}`));
      incomplete ??= summary.incomplete && `${env}: ${summary.incomplete}`;
      if (summary.scored === 0) break;
    }
    const summary = {
      suite,
      ...scoreOf(SUITES[suite], scores),
      comparable: !departures.length,
      departures,
      incomplete,
    };
    writeJson(join(out, "summary.json"), summary);
    return summary;
  });
}
