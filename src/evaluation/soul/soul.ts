import { existsSync } from "node:fs";
import { join, resolve } from "node:path";
import { bootstrap, count, type Estimate, mapInOrder, mean, Random, UsageError } from "../../conversation/index.js";
import { startBridge } from "../../environments/benchmark/link.js";
import { modelName } from "../../models/address.js";
import { writeJson, writeJsonLines } from "../../runs/files.js";
import { anotherRun } from "../../runs/folder.js";
import { Run } from "../../runs/run.js";
import { type Checked, checkSettings, recordedSettings } from "../../runs/settings/schema.js";
import { type Outcome, playRow, type Row } from "./play.js";
import { AXES, SOUL_SETS, type SoulSet } from "./sets.js";
import { SOUL, type SoulOptions } from "./settings.js";

/** Scores run from 0 to 1, except that Sotopia's can fall below 0. */
export interface SoulSummary {
  user: string;
  judge?: string;
  /** `score` is over the rows that have one, and is absent if none has. */
  sets: Record<string, { axis: string; rows: number; played: number; score?: Estimate }>;
  /** The mean of an axis's sets, where all of them have a score. */
  axes: Record<string, number>;
  /** SOUL-Index: the mean over all rows. It is given only when every row of all 27 sets has a score. */
  index?: Estimate;
  incomplete?: string;
}

type Result = { set: string; row: number } & Outcome;

function chosenSets({ sets: names, judge, data }: Checked<typeof SOUL>): SoulSet[] {
  const known = SOUL_SETS.map(({ name }) => name);
  const unknown = names?.find((name) => !known.includes(name));
  if (unknown !== undefined) throw new UsageError(`SOUL has no set "${unknown}". It has ${known.join(", ")}.`);
  const sets = SOUL_SETS.filter(({ name, needsJudge }) => (names ? names.includes(name) : judge || !needsJudge));
  for (const { name, needsJudge } of sets) {
    if (needsJudge && !judge) throw new UsageError(`${name} needs a --judge.`);
    const file = join(data, `${name}_val.parquet`);
    if (!existsSync(file)) throw new UsageError(`No such file: ${file}. Download it, or name other --sets.`);
  }
  return sets;
}

function estimateOf(results: readonly Result[]): Estimate | undefined {
  const scores = results.flatMap((result) => ("score" in result ? [[result.score]] : []));
  return scores.length > 0 ? bootstrap(scores) : undefined;
}

function summarise(sizes: Map<SoulSet, number>, results: readonly Result[]): Omit<SoulSummary, "user" | "judge"> {
  const sets: SoulSummary["sets"] = {};
  for (const [{ name, axis }, rows] of sizes) {
    const own = results.filter(({ set }) => set === name);
    sets[name] = { axis, rows, played: own.length, score: estimateOf(own) };
  }
  const axes: SoulSummary["axes"] = {};
  for (const axis of AXES) {
    const scores = SOUL_SETS.filter((set) => set.axis === axis).map(({ name }) => sets[name]?.score?.mean);
    if (scores.every((score) => score !== undefined)) axes[axis] = mean(scores);
  }
  const isWhole = SOUL_SETS.every(({ name }) => sets[name] && sets[name].score?.n === sets[name].rows);
  const failures = results.flatMap((result) => ("failure" in result ? `${result.set}: ${result.failure}` : []));
  const incomplete =
    failures[0] &&
    `${count(failures.length)} of ${count(results.length)} rows were not scored; the first, in ${failures[0]}`;
  return { sets, axes, index: isWhole ? estimateOf(results) : undefined, incomplete };
}

/** Scores a simulator on SOUL with the official code. Called again, it asks no model what it has answered already. */
export async function soul(options: SoulOptions): Promise<SoulSummary> {
  const settings = checkSettings(SOUL, options);
  const { checkout, data, tokenizer, out, seed } = settings;
  const sets = chosenSets(settings);
  return new Run(settings).complete(async (run) => {
    const bridge = run.keep(await startBridge(["soul", resolve(checkout), resolve(data), tokenizer], run));
    const store = run.openStore(out, { command: "soul", settings: recordedSettings(SOUL, settings), inputs: [] });
    const sizes = new Map<SoulSet, number>();
    for (const set of sets) {
      const { name, module } = set;
      const { rows, sha256 } = await bridge.ask<{ rows: number; sha256: string }>({ op: "open", name, module });
      if (!store.notes.agrees({ name }, sha256)) throw anotherRun(out, `${name}_val.parquet has changed`);
      sizes.set(set, rows);
    }
    const rows = [...sizes].flatMap(([set, size]): Row[] =>
      new Random(`${seed} ${set.name}`)
        .shuffle(Array.from({ length: size }, (_, row) => ({ ...set, row })))
        .slice(0, settings.count)
        .sort((a, b) => a.row - b.row),
    );

    const user = await run.openModel(settings.user);
    const judge = settings.judge === undefined ? undefined : await run.openModel(settings.judge);
    const results = await mapInOrder(
      [...rows.entries()],
      settings.concurrency,
      async ([at, row]): Promise<Result> => ({
        set: row.name,
        row: row.row,
        ...(await playRow(bridge, at + 1, row, { user, judge })),
      }),
      (done, total) => run.progress({ stage: "scoring", done, total }),
    );
    const names = { user: modelName(settings.user), judge: settings.judge && modelName(settings.judge) };
    const summary = { ...names, ...summarise(sizes, results) };
    writeJsonLines(join(out, "results.jsonl"), results);
    writeJson(join(out, "summary.json"), summary);
    return summary;
  });
}
