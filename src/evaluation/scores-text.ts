// What `eval` prints.

import { join } from "node:path";
import { count, groupBy, percent, plural } from "../conversation/index.js";
import { benchmarkOf } from "../environments/benchmark/kind.js";
import { shellWord } from "../models/checkpoint.js";
import { columns } from "../pages/columns.js";
import type { Cause } from "./causes.js";
import type { Comparability } from "./departures.js";
import { comparabilityText, failuresText, headlines, points, type Scores, spread, usageLines } from "./report.js";
import type { SuiteScore } from "./suite.js";

const CAUSES_SHOWN = 5;

export function causeLines(causes: readonly Cause[] = []): string[][] {
  return causes.slice(0, CAUSES_SHOWN).map(({ cause, episodes }) => [`${count(episodes)} failed: ${cause}`]);
}

export function scoresText(scores: Scores, out: string): string {
  const { env, agent, user, episodes, decisions, scored, by, rates } = scores;
  const heads = headlines(scores);
  const parts = Object.entries(by).filter(([, { n }]) => n < (heads[0]?.[1].n ?? 0) || !env);
  const estimates = [...heads, ...parts].map(([name, each]) => [
    name,
    points(each.mean),
    `${spread(each)}, ${plural(each.n, env ? "task" : "conversation")}`,
  ]);
  const against = benchmarkOf(env ?? "")?.simulatesUser === false ? "" : `, with ${user} as the user`;
  return columns([
    [env ? `${agent} in ${env}${against}` : `${agent} on logged decisions`],
    [`Scored ${count(scored)} of ${count(episodes ?? decisions ?? 0)}; ${failuresText(scores)}`],
    [],
    ...estimates,
    ...(scores.departures ? [[comparabilityText(scores)]] : []),
    [],
    ...Object.entries(rates).map(([name, rate]) => [
      name,
      percent(rate.count, rate.of),
      `${count(rate.count)} of ${count(rate.of)}`,
    ]),
    ...usageLines(scores),
    ...causeLines(scores.causes),
    [`Report: ${join(out, "report.html")}`],
    ...(scores.causes?.length ? [[], [`Next, see why episodes failed: groundgym view ${shellWord(out)}`]] : []),
  ]);
}

function rowsOf({ name, score, tasks, parts = [] }: SuiteScore, indent = ""): string[][] {
  const row = [indent + name, score === null ? "no score" : points(score), plural(tasks, "task")];
  return [row, ...parts.flatMap((part) => rowsOf(part, `${indent}  `))];
}

export function suiteText(summary: SuiteScore & Comparability, out: string): string {
  // The same departure in sixteen runs is said once.
  const kinds = groupBy(summary.departures, (each) => each.replace(/^\S+ /, "").replace(/\d+/g, ""));
  const departures = [...kinds.values()].map(([first, ...rest]) =>
    rest.length > 0 ? `${first}, and so in ${plural(rest.length, "other run")}` : `${first}`,
  );
  return columns([
    ...rowsOf(summary),
    [],
    [comparabilityText({ departures })],
    [`Summary: ${join(out, "summary.json")}`],
  ]);
}
