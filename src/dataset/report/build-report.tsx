import type { VNode } from "preact";
import { count, percent, plural, printable } from "../../conversation/index.js";
import { BarList, type BarRowProps } from "../../pages/bars.js";
import { Section, Stat, type Tone } from "../../pages/layout.js";
import { type ReportHeading, renderReport } from "../../pages/page.js";
import type { Recorded } from "../../runs/settings/schema.js";
import type { CoverageTable } from "../../structure/coverage.js";
import type { Agreement } from "../audit/agreement.js";
import { type JudgeSummary, judgeText } from "../audit/judge.js";
import type { TallyResult } from "../audit/tally.js";
import { AGREEMENT_LEAD, AgreementBars } from "./agreement.js";
import { DoubtedSection, InferredSection, MaskedSection, UnusableSection, VersionsSection } from "./audit-sections.js";
import { HeatMap, supportOf } from "./heat-map.js";

export interface BuildReportData {
  command?: "build" | "synth";
  /** The inputs as the user named them. */
  inputs: readonly string[];
  /** The settings that shaped the result, such as `{ consent: "requested", depth: 4 }`. */
  settings: Record<string, Recorded | undefined>;
  /** Every input record, after `excluded` was marked. It gives the counts of read, unreadable and usable. */
  tally: TallyResult;
  /** Conversations set aside for evaluation, in the core, and in the training set. */
  heldOut: number;
  core: number;
  selected: number;
  /** The estimated tokens of the training set. */
  tokens?: number;
  /** Support in the training set. */
  coverage: CoverageTable;
  judge?: JudgeSummary;
  agreement?: readonly Agreement[];
  /** What was added to the logs, and the support that they gave alone. */
  synthesis?: { env: string; agent: string; user: string; played: number; kept: number; before: CoverageTable };
}

const MAX_INPUTS = 6;
const CONTENTS = {
  funnel: "Funnel",
  unusable: "Unusable",
  masked: "Masked decisions",
  doubted: "Doubts",
  coverage: "Coverage",
  versions: "Versions",
  inferred: "Inferred",
};

function readNote({ command, settings: { since, promptVersion }, synthesis }: BuildReportData): string {
  if (command === "synth") return "the conversations that were played and kept, and those that failed";
  const filters = [since && "--since", String(promptVersion ?? "") && "--prompt-version"].filter(Boolean);
  const logged = filters.length > 0 ? `the records that pass ${filters.join(" and ")}` : "every record in the inputs";
  return `${logged}${synthesis ? ", and those synthesised" : ""}`;
}

function funnelOf(data: BuildReportData): BarRowProps[] {
  const { tally, heldOut, core, selected } = data;
  const { read, unreadable, usable } = tally;
  const overBudget = usable - heldOut - selected;
  const all = readNote(data);
  const usableNote =
    tally.salvaged > 0
      ? `with a decision to learn from; ${count(tally.salvaged)} failed, and are used up to their first wrong decision`
      : "not failed, and with a decision to learn from";
  const steps: [string, string, number, Tone][] = [
    ["Read", unreadable > 0 ? `${all}; ${count(unreadable)} could not be read` : all, read, "plain"],
    ["Usable", usableNote, usable, "info"],
    ["Selected", `train.jsonl${overBudget > 0 ? `; ${count(overBudget)} more were not chosen` : ""}`, selected, "good"],
    ["Core", "the selected that first cover each task and motif", core, "good"],
    ["Held out", "heldout.jsonl: usable, but kept for evaluation", heldOut, "warn"],
  ];
  return steps.map(([label, note, value, tone]) => ({ label, note, value, tone, whole: read }));
}

function headingOf({
  command = "build",
  inputs,
  settings,
  tally,
  selected,
  tokens,
  coverage,
}: BuildReportData): ReportHeading {
  const { read, usable, masked, doubted, decisions, outcomeUnknown } = tally;
  const { pairs, supported } = supportOf(coverage);
  const more = inputs.length > MAX_INPUTS ? ` (and ${count(inputs.length - MAX_INPUTS)} more)` : "";
  const unknown = (
    <>
      <b>{`${count(outcomeUnknown)} of ${count(usable)} usable: grounded, outcome unknown.`}</b> Grounded is not
      correct: an agent can fail its task without one masked decision. Supply outcomes with <code>--rewards FILE</code>.
    </>
  );
  return {
    command,
    title: `${count(selected)} of ${plural(read, "conversation")} selected for training`,
    inputs: inputs.slice(0, MAX_INPUTS).join(" ") + more,
    settings,
    figures: [
      ["Training set", count(selected), tokens === undefined ? "conversations" : `about ${count(tokens)} tokens`],
      ["Usable", percent(usable, read), `${count(usable)} of ${plural(read, "conversation")}`],
      ["Masked", percent(masked, decisions), `${count(masked)} of ${plural(decisions, "decision")}`],
      ["Doubted", percent(doubted, decisions), `${count(doubted)} of ${plural(decisions, "decision")}`],
      ["Gaps", count(pairs - supported), `of ${plural(pairs, "tool and situation pair")}`],
    ],
    notices: [outcomeUnknown > 0 && unknown],
  };
}

function Before({ synthesis, coverage: table }: Required<Pick<BuildReportData, "synthesis" | "coverage">>): VNode {
  const { env, agent, user, played, kept, before } = synthesis;
  const [was, is] = [supportOf(before), supportOf(table)];
  return (
    <>
      <dl class="stats">
        <Stat label="Pairs supported by the logs" value={count(was.supported)} note={`of ${count(is.pairs)}`} />
        <Stat label="With synthesis" value={count(is.supported)} note={`of ${count(is.pairs)}`} />
        <Stat
          label="Synthesised"
          value={count(kept)}
          note={printable(`of ${count(played)} played in ${env}; agent: ${agent}, user: ${user}`)}
        />
      </dl>
      {before.rows.some(({ cells }) => cells.some(Boolean)) && (
        <>
          <h3>The logs alone</h3>
          <HeatMap table={before} glossary={false} />
          <h3>With synthesis</h3>
        </>
      )}
    </>
  );
}

function CoverageSection({ settings, coverage: table, synthesis }: BuildReportData): VNode {
  const { pairs, supported } = supportOf(table);
  const { depth, paths } = table;
  const lead = `Each cell counts the selected conversations${settings.fill ? ", and those of the logs," : ""} that teach a tool in a situation. ${count(supported)} of ${plural(pairs, "pair")} reach the depth of ${depth}, as do ${count(paths.supported)} of the ${plural(paths.seen, "path")} of two or three linked decisions. The rest are gaps, where a model will have little to learn from.`;
  return (
    <Section id="coverage" title="Coverage and gaps" lead={lead}>
      {synthesis && <Before synthesis={synthesis} coverage={table} />}
      {table.rows.length > 0 && <HeatMap table={table} />}
    </Section>
  );
}

/** The self-contained page of a `build` run. */
export function renderBuildReport(data: BuildReportData): string {
  const { tally, judge, agreement } = data;
  return renderReport(
    headingOf(data),
    <>
      <nav>
        {Object.entries(CONTENTS).map(([id, name]) => (
          <a href={`#${id}`}>{name}</a>
        ))}
      </nav>
      <Section id="funnel" title="From read to selected">
        <BarList rows={funnelOf(data)} style="funnel" />
      </Section>
      <UnusableSection tally={tally} />
      <MaskedSection tally={tally} />
      <DoubtedSection tally={tally} />
      {judge && (
        <Section id="judge" title="The judge" lead={printable(`${judgeText(judge)}. It was ${judge.model}.`)} />
      )}
      {agreement && (
        <Section id="agreement" title="Agreement with reviews" lead={AGREEMENT_LEAD}>
          <AgreementBars agreement={agreement} />
        </Section>
      )}
      <CoverageSection {...data} />
      <VersionsSection tally={tally} />
      <InferredSection tally={tally} />
    </>,
  );
}
