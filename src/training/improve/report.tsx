import { count } from "../../conversation/index.js";
import { CausesSection, points, spread } from "../../evaluation/report.js";
import { NEEDS_WRITE } from "../../evaluation/scores.js";
import { Section, Table } from "../../pages/layout.js";
import { type Figure, renderReport } from "../../pages/page.js";
import { Plot, type Point } from "../../pages/plot.js";
import { type ImproveSummary, type Round, SOURCES, type Source } from "./summary.js";

function lessonsText({ conversations }: Round): string {
  const parts = Object.entries(conversations).map(([source, some]) => `${count(some)} ${SOURCES[source as Source]}`);
  return parts.join(", ");
}

export function renderImproveReport(settings: Record<string, unknown>, { env, rounds }: ImproveSummary): string {
  const last = rounds.at(-1) as Round;
  const curve = (tag?: string): Point[] =>
    rounds.flatMap(({ tokens, pass, by }) => {
      const score = tag ? by[tag] : pass;
      return score ? [{ x: Math.round(tokens / 1000), y: score.mean, interval: score.interval }] : [];
    });
  const series = [
    { label: "all tasks", points: curve() },
    { label: "tasks that need a write", points: curve(NEEDS_WRITE) },
  ];
  const figures: Figure[] = [
    ["pass^1", points(last.pass.mean), `${spread(last.pass)}, over ${count(last.pass.n)} test tasks`],
    ["Tokens", count(last.tokens), `computed in training, up to round ${last.round}`],
  ];
  const rows = rounds.map((each) => [
    `Round ${each.round}: ${lessonsText(each)}`,
    `${count(each.tokens)} tokens`,
    points(each.pass.mean),
  ]);
  return renderReport(
    { command: "improve", title: `${settings.model} in ${env}`, settings, figures },
    <>
      <section class="split">
        <Plot
          title="pass^1 on test tasks, with its 95% interval"
          xLabel="thousands of tokens"
          covers={[0, 1]}
          format={(share) => `${Math.round(100 * share)}%`}
          series={series.filter((each) => each.points.length > 0)}
        />
      </section>
      <Section
        id="rounds"
        title="Rounds"
        lead="The conversations that each was given, the tokens so far, and its score."
      >
        <Table rows={rows} />
      </Section>
      <CausesSection title="What still fails" causes={last.causes} />
    </>,
  );
}
