import { join } from "node:path";
import { plural, sum } from "../../conversation/index.js";
import { TestSplit } from "../../environments/test-split.js";
import { writeAtomically, writeReportAndSummary } from "../../runs/files.js";
import type { Notes } from "../../runs/ledger.js";
import type { Run } from "../../runs/run.js";
import type { Placement } from "../../runs/store.js";
import { pairsOfOpeners, pairsOfPlayedTools } from "../../structure/impossible.js";
import { isPathMotif } from "../../structure/motifs.js";
import { type Selection, type SelectionOptions, select } from "../../structure/select.js";
import type { SynthesisAccount } from "../../synthesis/fill.js";
import type { JudgeSummary } from "../audit/judge.js";
import type { SplitSide } from "../digest.js";
import { afterReview, type Member, type Pool } from "../pool.js";
import { type BuildReportData, renderBuildReport } from "../report/build-report.js";
import { writeRows } from "./rows.js";
import { type BuildSummary, summarise } from "./summary.js";

/** What a build has decided. */
export interface Chosen extends Selection<Member> {
  heldOut: Member[];
  /** Usable, but too like conversations of both sets to be in either. */
  inNeither: number;
  synthesis?: SynthesisAccount;
  judge?: JudgeSummary;
  /** The logs that `synth --fill` aims beyond. They give support, and are no part of the run. */
  logged?: { motifs: string[] }[];
}

/** Selects by the rules' verdicts. Reviews then take rows out, or add them at the end, and move no other. */
export function choose(pool: Pool, options: SelectionOptions): Chosen {
  const isUsable = (member: Member): boolean => afterReview(member).usable;
  const usableOn = (side: SplitSide): Member[] =>
    pool.members.filter((member) => member.side === side && isUsable(member));
  const byRules = select(pool.trainable(), options);
  const selected = [...byRules.selected.filter(isUsable), ...usableOn("train").filter(({ usable }) => !usable)];
  return {
    selected,
    core: byRules.selected.slice(0, byRules.core).filter(isUsable).length,
    tokens: sum(selected.map(({ tokens }) => tokens)),
    heldOut: usableOn("heldout"),
    inNeither: usableOn("neither").length,
  };
}

export function placementsOf({ selected, core, heldOut }: Chosen): Placement[] {
  return [
    ...selected.map(({ position }, rank): Placement => ({ position, rank, place: rank < core ? "core" : "rest" })),
    ...heldOut.map(({ position }, rank): Placement => ({ position, rank, place: "heldout" })),
  ];
}

/** Writes the exports, the report and the summary. `heading` is how the report names the run. */
export async function writeTrainingSet(
  out: string,
  pool: Pool,
  chosen: Chosen,
  heading: Pick<BuildReportData, "command" | "inputs" | "settings">,
  notes: Notes,
  run: Run,
): Promise<BuildSummary> {
  const trained = new TestSplit();
  for (const { task } of await writeRows(join(out, "train.jsonl"), chosen.selected, pool, notes, run))
    trained.add(task);
  await writeRows(join(out, "heldout.jsonl"), chosen.heldOut, pool, notes, run);
  for (const warning of trained.warnings()) run.warn(warning);

  if (chosen.inNeither > 0) {
    run.warn(
      `${plural(chosen.inNeither, "usable conversation")} in neither set: each is too like both one that is trained on and one that is held out`,
    );
  }
  const tally = pool.tally();
  const { logged = [] } = chosen;
  const observed = [...pool.members.filter(({ usable }) => usable), ...logged];
  const possible = pool.coverage.supportedBy(observed);
  if (chosen.synthesis?.exhausted && !chosen.synthesis.missed) possible.dismiss(pairsOfPlayedTools(pool.members));
  const coverage = possible.supportedBy([...chosen.selected.map(afterReview), ...logged]);
  coverage.dismissLacking(pairsOfOpeners(observed));
  const synthesised = pool.members.filter((member) => member.synthesised && afterReview(member).usable).length;
  const summary = summarise(tally, chosen, coverage, synthesised);
  const agreement = pool.agreement();
  if (agreement.length > 0) summary.agreement = agreement;
  if (run.spending.total > 0) summary.cost = run.spending.total;
  let synthesis: BuildReportData["synthesis"];
  if (chosen.synthesis) {
    const account = chosen.synthesis;
    const before = coverage.supportedBy([
      ...chosen.selected.filter(({ played }) => !played).map(afterReview),
      ...logged,
    ]);
    const gaps = coverage.gaps().filter((motif) => !isPathMotif(motif));
    summary.synthesis = { ...account, supportedBefore: before.summary().supported, gaps };
    synthesis = { ...account, before: before.table() };
  }
  const table = coverage.table();
  writeAtomically(join(out, "coverage.json"), `${JSON.stringify(table)}\n`);
  writeReportAndSummary(out, renderBuildReport({ ...summary, ...heading, tally, coverage: table, synthesis }), summary);
  return summary;
}
