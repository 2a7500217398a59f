import { join } from "node:path";
import { count, plural } from "../../conversation/index.js";
import { shellWord } from "../../models/checkpoint.js";
import { aligned, terminalText } from "../../pages/columns.js";
import type { MiningSummary } from "../../synthesis/mining/mine.js";
import { type Agreement, subjectOf } from "../audit/agreement.js";
import { judgeText } from "../audit/judge.js";
import type { BuildSummary } from "./summary.js";

const GAPS_SHOWN = 6;

function reasons(counts: Record<string, number>): string {
  return Object.entries(counts)
    .map(([reason, times]) => `${count(times)} ${reason}`)
    .join(", ");
}

function usableText({ outcomeUnknown, salvaged }: BuildSummary): string {
  const parts = [
    outcomeUnknown > 0 && `${count(outcomeUnknown)} grounded, outcome unknown`,
    salvaged && `${count(salvaged)} failed, used up to their first wrong decision`,
  ];
  return parts.filter(Boolean).join("; ");
}

function doubtsText({ doubts, judge }: BuildSummary): string[] {
  if (doubts.decisions === 0) return [];
  const doubted = `Doubted ${count(doubts.decisions)} more: ${reasons(doubts.reasons)}`;
  if (doubts.targets === 0) return [`${doubted}. None is in a usable conversation.`];
  const flags = judge ? "--strict" : "--judge or --strict";
  return [
    doubted,
    `  ${count(doubts.targets)} in usable conversations, and so learned. A run with ${flags} settles them.`,
  ];
}

function nextText({ doubts, selected }: BuildSummary, out: string): string {
  const run = shellWord(out);
  if (selected === 0) return `Next, see why nothing was selected: groundgym view ${run}`;
  if (doubts.targets > 0) return `Next, review ${plural(doubts.targets, "doubt")}: groundgym view ${run}`;
  return `Next, see what training takes: groundgym train sft ${run} --model Qwen/Qwen3-1.7B --dry-run`;
}

function agreementText(agreement: readonly Agreement[]): string {
  const shares = agreement.map((row) => `${subjectOf(row)} ${count(row.agreed)} of ${count(row.reviewed)}`);
  return `Agreement with reviews: ${shares.join(", ")}`;
}

function minedText({ workflows, skipped, customers, judged }: MiningSummary & { judged: boolean }): string[] {
  const checked = judged
    ? "A judge checked each task against the policy"
    : "--judge would check the tasks against the policy";
  return [
    `Mined for ${plural(customers, "customer")}: ${Object.keys(workflows).join(", ")}. ${checked}`,
    ...Object.entries(skipped)
      .slice(0, GAPS_SHOWN)
      .map(([tool, cause]) => `Not mined: ${tool}, as ${cause}`),
  ];
}

export function summaryText(summary: BuildSummary, out: string): string {
  const { read, usable, decisions, heldOut, selected, core, tokens, coverage, synthesis } = summary;
  const counts: [string, number, string][] = [
    [
      "Read",
      read,
      synthesis
        ? `${count(synthesis.kept)} of them synthesised in ${synthesis.env} (agent: ${synthesis.agent}, user: ${synthesis.user})`
        : "",
    ],
    ["Unusable", read - usable, reasons(summary.unusable)],
    ["Usable", usable, usableText(summary)],
    ["Held out", heldOut, join(out, "heldout.jsonl")],
    ["Selected", selected, `${join(out, "train.jsonl")}: about ${count(tokens)} tokens, ${count(core)} in the core`],
  ];
  const rows = counts.map(([name, value, note]) => [name, count(value), note]);
  const masks = decisions.masked > 0 ? `: ${reasons(decisions.reasons)}` : "";
  const { supportedBefore, gaps = [] } = synthesis ?? {};
  const before = supportedBefore ? `; ${count(supportedBefore)} in the logs alone` : "";
  const more = gaps.length > GAPS_SHOWN ? `, and ${gaps.length - GAPS_SHOWN} more in summary.json` : "";
  const lines = [
    ...aligned(rows, [1]),
    "",
    `Masked ${count(decisions.masked)} of ${count(decisions.read)} decisions${masks}`,
    ...doubtsText(summary),
    ...(summary.judge ? [judgeText(summary.judge)] : []),
    ...(summary.agreement ? [agreementText(summary.agreement)] : []),
    ...(summary.cost ? [`All the models together cost ${summary.cost.toFixed(4)}`] : []),
    ...(synthesis?.mined ? minedText(synthesis.mined) : []),
    `Coverage: ${count(coverage.supported)} of ${count(coverage.motifs)} motifs (a tool in a situation, or a short path of decisions) have enough examples${before}`,
    ...(gaps.length > 0 ? [`Not reached: ${gaps.slice(0, GAPS_SHOWN).join(", ")}${more}`] : []),
    `Evidence and gaps: ${join(out, "report.html")}`,
    "",
    nextText(summary, out),
  ];
  return terminalText(lines);
}
