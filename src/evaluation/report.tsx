import type { VNode } from "preact";
import { clip, count, type Estimate, percent, plural, printable } from "../conversation/index.js";
import { Section, Table } from "../pages/layout.js";
import { type Figure, renderReport } from "../pages/page.js";
import type { Cause } from "./causes.js";

/** What both kinds of evaluation report: of episodes, or of decisions in logs. */
export interface Scores {
  agent: string;
  user?: string;
  env?: string;
  episodes?: number;
  decisions?: number;
  scored: number;
  failed?: number;
  pass?: Record<string, number>;
  intervals?: Record<string, Omit<Estimate, "mean">>;
  accuracy?: Estimate;
  users?: Record<string, Estimate>;
  worst?: { user: string };
  failures: Partial<Record<string, number>>;
  by: Record<string, Estimate>;
  rates: Record<string, { count: number; of: number }>;
  usage: Record<string, { promptTokens: number; completionTokens: number; cost: number }>;
  incomplete?: string;
  causes?: Cause[];
  /** On a benchmark: the split, and how the run departed from its own rules. */
  split?: string;
  departures?: string[];
}

export const points = (share: number): string => `${(100 * share).toFixed(1)}%`;
export const spread = ({ interval: [low, high] }: Pick<Estimate, "interval">): string =>
  `${points(low)} to ${points(high)}`;

export function headlines({ pass = {}, intervals = {}, accuracy, users = {}, worst }: Scores): [string, Estimate][] {
  if (accuracy) return [["accuracy", accuracy]];
  return [
    ...Object.entries(intervals).map(([k, rest]): [string, Estimate] => [`pass^${k}`, { ...rest, mean: pass[k] ?? 0 }]),
    ...Object.entries(users).map(([user, estimate]): [string, Estimate] => [
      `with ${user}${user === worst?.user ? ", the worst" : ""}`,
      estimate,
    ]),
  ];
}

/** How many did not pass, and how many could not be scored through someone else's fault. */
export function failuresText({ failures, failed }: Scores): string {
  const spoilers = Object.entries(failures).filter(([owner]) => owner !== "agent");
  const spoiled = spoilers.map(([owner, times = 0]) => `${count(times)} spoiled by the ${owner}`);
  return [failed === undefined ? [] : `${count(failed)} failed`, spoiled.join(", ") || "none spoiled"]
    .flat()
    .join("; ");
}

export function comparabilityText({ departures = [], split }: Pick<Scores, "departures" | "split">): string {
  if (departures.length > 0) return `Not comparable with official scores: ${departures.join("; ")}.`;
  return `Comparable with official scores${split ? ` on ${split === "all" ? "all tasks" : `the ${split} split`}` : ""}.`;
}

export function usageLines({ usage }: Scores): [string, string][] {
  return Object.entries(usage)
    .filter(([, { promptTokens }]) => promptTokens > 0)
    .map(([side, { promptTokens, completionTokens, cost }]) => [
      `${side} tokens`,
      `${count(promptTokens)} in, ${count(completionTokens)} out${cost > 0 ? `, cost ${Number(cost.toPrecision(4))}` : ""}`,
    ]);
}

function Whisker({ mean, interval: [low, high] }: Estimate): VNode {
  return (
    <svg class="whisker" viewBox="-2 0 204 12" width="204" height="12" aria-hidden="true">
      <rect x="0" y="5" width="200" height="2" class="track" />
      <rect x={200 * low} y="4" width={200 * (high - low)} height="4" />
      <circle cx={200 * mean} cy="6" r="4" />
    </svg>
  );
}

export function WrongExample({ cause: { wrong, detail } }: { cause: Pick<Cause, "wrong" | "detail"> }): VNode {
  const lines = [
    ["bad", `Agent #${wrong?.message}`, wrong?.made],
    ["good", "Teacher", wrong?.due],
    ["plain", "Score", detail],
  ] as const;
  return (
    <>
      {lines.flatMap(([tone, who, text]) =>
        text === undefined ? (
          []
        ) : (
          <div class={`quote ${tone}`}>
            <b class="who">{who}</b>
            <span dir="auto">{printable(clip(text, 400))}</span>
          </div>
        ),
      )}
    </>
  );
}

export function CausesSection({ title, causes }: { title: string; causes: readonly Cause[] }): VNode | null {
  if (causes.length === 0) return null;
  const lead = "By the first wrong decision, where a teacher named it, and otherwise by what the score found.";
  return (
    <Section id="causes" title={title} lead={lead}>
      <div class="card rows">
        {causes.map((cause) => (
          <div class="cause">
            <h3>{`${plural(cause.episodes, "episode")}: ${cause.cause}`}</h3>
            <WrongExample cause={cause} />
            <p class="faint">As in {printable(cause.example)}.</p>
          </div>
        ))}
      </div>
    </Section>
  );
}

export function renderEvalReport(settings: Record<string, unknown>, scores: Scores): string {
  const { agent, env, episodes, decisions, scored, by, rates, incomplete } = scores;
  const unit = env ? "tasks" : "conversations";
  const figures: Figure[] = [
    ...headlines(scores).map(
      ([name, each]): Figure => [name, points(each.mean), `${spread(each)}, over ${count(each.n)} ${unit}`],
    ),
    ["Scored", count(scored), `of ${count(episodes ?? decisions ?? 0)}; ${failuresText(scores)}`],
  ];
  const notices = [scores.departures && comparabilityText(scores), incomplete];
  const parts = Object.entries(by).map(([tag, each]) => [
    tag,
    points(each.mean),
    <Whisker {...each} />,
    `${count(each.n)} ${unit}`,
  ]);
  const conduct = Object.entries(rates).map(([name, rate]) => [
    name,
    `${percent(rate.count, rate.of)}: ${count(rate.count)} of ${count(rate.of)}`,
  ]);
  return renderReport(
    { command: "eval", title: `${agent} on ${env ?? "logged decisions"}`, settings, figures, notices },
    <>
      <Section id="parts" title="By part" lead={`The share that passed, with its 95% interval over ${unit}.`}>
        <Table rows={parts} />
      </Section>
      <Section id="rates" title="Conduct and cost">
        <Table rows={[...conduct, ...usageLines(scores)]} />
      </Section>
      <CausesSection title="Why episodes did not pass" causes={scores.causes ?? []} />
    </>,
  );
}
