import { count, type Estimate } from "../../conversation/index.js";
import type { EpisodeMeasures } from "../../evaluation/realism/conduct.js";
import { Section, Table } from "../../pages/layout.js";
import { type Figure, renderReport } from "../../pages/page.js";
import { Plot, type Series } from "../../pages/plot.js";

type Axes = Record<"human_likeness" | "goal_fidelity", Estimate | undefined>;

export interface HeldoutScores extends Axes {
  /** Over round 0, on the same prompts. */
  gain: Axes;
  /** The share of replies that stop where the logged user went on, and that go on where that user stopped. */
  strayStops?: Estimate;
  missedStops?: Estimate;
  words?: Estimate;
  judgeFailures: number;
}

export interface Round {
  round: number;
  model: string;
  /** The model that wrote the candidates, which is the reference too. */
  sampledFrom?: string;
  /** By reason. */
  pairs?: Record<string, number>;
  /** Why there are none. The model is then that of the round before. */
  noPairs?: string;
  judgeFailures?: number;
  loss?: number;
  heldout: HeldoutScores;
  episodes?: EpisodeMeasures;
}

export interface DpoSummary {
  judge: string;
  evalJudge: string;
  prompts: { train: number; heldout: number };
  best: { round: number; model: string };
  rounds: Round[];
  cautions: string[];
}

type Measure = (round: Round) => Estimate | undefined;

const decimal = (value: number): string => value.toFixed(2);
const whole = (value: number): string => `${Math.round(100 * value)}%`;
const signed = (value: number): string => `${value > 0 ? "+" : ""}${value.toFixed(2)}`;
const shown = (found: Estimate | undefined, format: (value: number) => string): string =>
  found ? `${format(found.mean)} (${found.interval.map(format).join(" to ")})` : "";

/** A row for each measure and a column for each round, for the page and the terminal. */
export function roundsTable({ rounds, best }: DpoSummary): string[][] {
  const row = (label: string, pick: Measure, format: (value: number) => string): string[] => [
    label,
    ...rounds.map((round) => shown(pick(round), format)),
  ];
  return [
    ["", ...rounds.map(({ round }) => `round ${round}${round === best.round ? ", best" : ""}`)],
    ["Pairs", ...rounds.map(({ pairs }) => (pairs ? count(Object.values(pairs).reduce((a, b) => a + b, 0)) : ""))],
    row("Human likeness", ({ heldout }) => heldout.human_likeness, decimal),
    row("  its gain", ({ round, heldout }) => (round ? heldout.gain.human_likeness : undefined), signed),
    row("Goal fidelity", ({ heldout }) => heldout.goal_fidelity, decimal),
    row("  its gain", ({ round, heldout }) => (round ? heldout.gain.goal_fidelity : undefined), signed),
    row(
      "Words a message",
      ({ heldout }) => heldout.words,
      (value) => value.toFixed(1),
    ),
    row("Stray stops", ({ heldout }) => heldout.strayStops, whole),
    row("Missed stops", ({ heldout }) => heldout.missedStops, whole),
    row("Episodes: goal kept", ({ episodes }) => episodes?.goalKept, whole),
    row("Episodes: stopped rightly", ({ episodes }) => episodes?.stoppedRightly, whole),
    row("Episodes: passed", ({ episodes }) => episodes?.passed, whole),
    [
      "Episodes: user failed",
      ...rounds.map(({ episodes }) => (episodes ? `${episodes.userFailures} of ${episodes.played}` : "")),
    ],
  ].filter((cells) => cells.slice(1).some(Boolean));
}

export function renderDpoReport(summary: DpoSummary): string {
  const { rounds, best, prompts, evalJudge, cautions } = summary;
  const { heldout } = rounds[best.round] as Round;
  const title = `Online DPO of ${rounds[0]?.model}`;
  const line = (label: string, pick: Measure): Series => ({
    label,
    points: rounds.flatMap((round) => {
      const found = pick(round);
      return found ? [{ x: round.round, y: found.mean, interval: found.interval }] : [];
    }),
  });
  const axes = [
    ["Human likeness", "human_likeness"],
    ["Goal fidelity", "goal_fidelity"],
  ] as const;
  const stops = [line("stray", (each) => each.heldout.strayStops), line("missed", (each) => each.heldout.missedStops)];
  const played = [
    line("goal kept", ({ episodes }) => episodes?.goalKept),
    line("stopped rightly", ({ episodes }) => episodes?.stoppedRightly),
    line("passed", ({ episodes }) => episodes?.passed),
  ];
  const figures: Figure[] = [
    ["Best round", String(best.round), best.model],
    ...axes.map(
      ([label, axis]): Figure => [
        label,
        heldout[axis]?.mean.toFixed(2) ?? "none",
        `a gain of ${shown(heldout.gain[axis], signed)}`,
      ],
    ),
    ["Held-out prompts", count(prompts.heldout), `marked by ${evalJudge}; ${count(prompts.train)} trained on`],
  ];
  return renderReport(
    { command: "train user-dpo", title, figures, notices: cautions },
    <>
      <Section
        id="plots"
        title="By round"
        lead="Round 0 is the model before training, and bands are 95% intervals. Scores that move only with length may be gaming the judge."
      >
        <div class="split">
          <Plot
            title="Held-out scores"
            xLabel="round"
            series={axes.map(([label, axis]) => line(label, (each) => each.heldout[axis]))}
            covers={[0, 10]}
          />
          <Plot
            title="Words a message"
            xLabel="round"
            series={[line("words", (each) => each.heldout.words)]}
            covers={[0]}
          />
        </div>
        <div class="split">
          <Plot title="Wrong stops" xLabel="round" series={stops} covers={[0, 1]} format={whole} />
          {rounds[0]?.episodes && (
            <Plot
              title="Whole episodes, not trained on"
              xLabel="round"
              series={played}
              covers={[0, 1]}
              format={whole}
            />
          )}
        </div>
      </Section>
      <Section id="figures" title="Figures">
        <Table rows={roundsTable(summary)} />
      </Section>
    </>,
  );
}
