import type { VNode } from "preact";
import { clip, count, plural, printable } from "../../conversation/index.js";
import { Bar } from "../../pages/bars.js";
import { Badge, Section, type Tone } from "../../pages/layout.js";
import { renderReport } from "../../pages/page.js";
import { points, spread } from "../report.js";
import type { EpisodeMeasures } from "./conduct.js";
import type { Dialogue } from "./dialogue.js";
import { DIMENSIONS, FEATURES, type Feature } from "./features.js";
import type { Judged } from "./judged.js";
import type { Outcomes } from "./outcomes.js";
import { type FeatureScore, giveaways, type StyleIndex } from "./style-index.js";
import { identifiersIn } from "./words.js";

export interface Realism extends StyleIndex {
  dialogues: number;
  humanDialogues: number;
  /** The simulator that continued the human dialogues, and its replies: all, and the unfit by cause. */
  user?: string;
  replies?: Record<string, number>;
  /** With `env`: what the simulator did in whole episodes. */
  episodes?: EpisodeMeasures;
  /** The dialogues in which the agent heard the user's thinking. Only their speech is measured. */
  leaks: number;
  outcomes?: Outcomes;
  judged?: Judged;
  cautions: string[];
}

const [GIVEAWAYS_SHOWN, QUOTES] = [6, 2];

export const featureNamed = (name: string): Feature => FEATURES.find((each) => each.name === name) as Feature;
export const amountOf = ({ share }: Feature, value: number): string => (share ? points(value) : value.toFixed(2));
const range = ([low, high]: [number, number]): string => `${low.toFixed(1)} to ${high.toFixed(1)}`;

const CONDUCT = {
  faithful: "Goal kept and stopped rightly",
  goalKept: "Goal kept",
  madeUpFacts: "Made a fact up",
  earlyStops: "Stopped early",
  missedStops: "Never stopped",
  passed: "The agent passed",
} as const;

/** The main figures, for the page and the terminal. */
export function realismFigures(summary: Realism): [label: string, value: string, note: string][] {
  const { index, interval, humanBaseline, humanRange, outcomes, judged, replies } = summary;
  const figures: ReturnType<typeof realismFigures> = [
    [
      "Style index",
      index.toFixed(1),
      `${range(interval)}; ${plural(summary.dialogues, "dialogue")} against ${count(summary.humanDialogues)} human`,
    ],
    ["Human baseline", humanBaseline.toFixed(1), `${range(humanRange)}; as many dialogues by other people`],
  ];
  for (const [name, label] of Object.entries(CONDUCT)) {
    const rate = summary.episodes?.[name as keyof typeof CONDUCT];
    if (rate) figures.push([label, points(rate.mean), `${spread(rate)}; of ${plural(rate.n, "episode")}`]);
  }
  if (summary.leaks > 0)
    figures.push(["Leaked thinking", count(summary.leaks), "dialogues, of which only the speech is measured"]);
  if (outcomes) {
    const { gap, success, humanSuccess, calibration, indexWithCalibration } = outcomes;
    figures.push(
      [
        "Gap in agent success",
        points(gap.mean),
        `${spread(gap)}; ${points(success)} against ${points(humanSuccess)} with people, on ${plural(gap.n, "task")}`,
      ],
      ["Calibration", calibration.toFixed(1), `the index with it is ${indexWithCalibration.toFixed(1)}`],
    );
  }
  for (const [label, score] of [
    ["Fidelity", judged?.fidelity],
    ["Turing distance", judged?.turingDistance],
  ] as const) {
    if (score)
      figures.push([
        label,
        score.mean.toFixed(1),
        `${range(score.interval)}; ${plural(score.n, "pair")}, ${judged?.sameTask} on one task`,
      ]);
  }
  if (replies) {
    const { all = 0, ...faults } = replies;
    const causes = Object.entries(faults).map(([cause, times]) => `; ${times} ${cause}`);
    figures.push([
      "Unfit replies",
      count(Object.values(faults).reduce((a, b) => a + b, 0)),
      `of ${count(all)}${causes.join("")}`,
    ]);
  }
  return figures;
}

/** Turns that show a habit, from the dialogues that have most of it. */
function quotesOf(feature: Feature, dialogues: readonly Dialogue[]): string[] {
  const at = FEATURES.indexOf(feature);
  const most = dialogues.toSorted((a, b) => (b.values[at] ?? 0) - (a.values[at] ?? 0)).slice(0, QUOTES);
  const longest = (turns: string[]): string => turns.reduce((a, b) => (b.length > a.length ? b : a));
  const { shows } = feature;
  if (shows) return most.flatMap(({ turns }) => turns.find(shows) ?? []);
  if (feature.name === "identifiers")
    return most.flatMap(({ turns }) => turns.find((turn) => identifiersIn(turn).length) ?? []);
  if (feature.name === "repeats" || feature.name === "variation") return [];
  return most.map(({ turns }) =>
    feature.name === "opening" || feature.name === "frontLoaded" ? (turns[0] as string) : longest(turns),
  );
}

function Giveaway({
  habit,
  sides,
}: {
  habit: ReturnType<typeof giveaways>[number];
  sides: (readonly Dialogue[])[];
}): VNode {
  const feature = featureNamed(habit.name);
  const tooMuch = habit.value > habit.human;
  const rows: [string, number, Tone][] = [
    ["Simulator", habit.value, "warn"],
    ["People", habit.human, "good"],
  ];
  return (
    <div class="example">
      <h3>
        {feature.label}{" "}
        <Badge tone="warn">{`too ${tooMuch ? "high" : "low"}: costs ${habit.lost.toFixed(1)} points`}</Badge>
      </h3>
      {rows.map(([who, value, tone]) => (
        <span class="bar-row versus">
          <span>{who}</span>
          <Bar parts={[{ value, tone }]} whole={Math.max(habit.value, habit.human)} />
          <b class="amount">{amountOf(feature, value)}</b>
        </span>
      ))}
      {quotesOf(feature, sides[tooMuch ? 0 : 1] ?? []).map((text) => (
        <p class={`quote ${tooMuch ? "warn" : "good"}`}>
          <span class="who">{tooMuch ? "simulator" : "a person"}</span>
          <span>{printable(clip(text, 240))}</span>
        </p>
      ))}
    </div>
  );
}

function FeatureRow({ feature, found }: { feature: Feature; found: FeatureScore }): VNode {
  return (
    <tr>
      <th scope="row">{feature.label}</th>
      <td>{amountOf(feature, found.value)}</td>
      <td>{amountOf(feature, found.human)}</td>
      <td>
        <b>{found.score.toFixed(0)}</b>
      </td>
      <td class="faint">{found.humanBaseline.toFixed(0)}</td>
    </tr>
  );
}

export function renderRealismReport(
  name: string,
  summary: Realism,
  dialogues: readonly Dialogue[],
  humans: readonly Dialogue[],
): string {
  const title = clip(`How human is ${name}?`, 200);
  const habits = giveaways(summary).slice(0, GIVEAWAYS_SHOWN);
  const within = summary.index >= summary.humanRange[0];
  return renderReport(
    { command: "realism", title, figures: realismFigures(summary), notices: summary.cautions },
    <>
      <Section
        id="habits"
        title="What gives it away"
        lead={
          within
            ? "The index is within the range that other people score, so any difference here may be chance."
            : "The habits that cost most, beyond what they cost other people."
        }
      >
        {habits.map((habit) => (
          <Giveaway habit={habit} sides={[dialogues, humans]} />
        ))}
      </Section>
      <Section
        id="features"
        title="Every feature"
        lead="A score of 100 means the same amount on both sides. The index is the mean of the four dimensions."
      >
        {DIMENSIONS.map((dimension) => (
          <div class="card scroll">
            <table class="figures even">
              <tr>
                <th>
                  <h3>{`${dimension.replace(/^./, (first) => first.toUpperCase())}: ${summary.dimensions[dimension]?.toFixed(1)}`}</h3>
                </th>
                {["Simulator", "People", "Score", "Baseline"].map((head) => (
                  <td class="faint">{head}</td>
                ))}
              </tr>
              {FEATURES.filter((each) => each.dimension === dimension).map((feature) => (
                <FeatureRow feature={feature} found={summary.features[feature.name] as FeatureScore} />
              ))}
            </table>
          </div>
        ))}
      </Section>
    </>,
  );
}
