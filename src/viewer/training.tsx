import type { VNode } from "preact";
import { plural } from "../conversation/index.js";
import { partThought } from "../models/thought.js";
import { Badge } from "../pages/layout.js";
import { Plot } from "../pages/plot.js";
import type { SampledReply } from "../training/dpo/pairs.js";
import { GrpoPlots } from "../training/grpo/report.js";
import { type ViewedRun, withQuery } from "./viewed-run.js";

type Said = { role: string; content: string }[];
interface PairRow {
  prompt: Said;
  chosen: Said;
  rejected: Said;
  state: string;
  reason: string;
}

const CURVES = { loss: "Loss", gradientNorm: "Gradient norm", learningRate: "Learning rate" };
const DPO_CURVES = { loss: "Loss", margin: "Margin over the reference", accuracy: "Share of pairs ranked rightly" };

/** The rounds of DPO that have a file of pairs. */
function roundsOf(run: ViewedRun): number[] {
  const rounds: number[] = [];
  while (run.has(`round-${rounds.length + 1}/pairs.jsonl`)) rounds.push(rounds.length + 1);
  return rounds;
}

export function Training({ run }: { run: ViewedRun }): VNode {
  const { command } = run.manifest;
  const isDpo = command === "train user-dpo";
  const folders = isDpo ? roundsOf(run).map((round) => `round-${round}/model/training`) : ["."];
  const steps = folders.flatMap((folder) => run.rows<Record<string, number>>(`${folder}/metrics.jsonl`));
  if (steps.length === 0) return <p class="faint">No step has been taken yet. The curves appear with the first.</p>;
  if (command === "train grpo") return <GrpoPlots history={run.rows("metrics.jsonl")} />;
  return (
    <div class="split">
      {Object.entries(isDpo ? DPO_CURVES : CURVES).map(([key, title]) => (
        <Plot
          title={title}
          xLabel={isDpo ? "step, over all rounds" : "step"}
          covers={[0]}
          series={[{ label: title, points: steps.map((step, at) => ({ x: at + 1, y: step[key] ?? 0 })) }]}
        />
      ))}
    </div>
  );
}

export function Pairs({ run, round }: { run: ViewedRun; round: number }): VNode {
  const rounds = roundsOf(run);
  const pairs = run.rows<PairRow>(`round-${round}/pairs.jsonl`);
  const marks = new Map(
    run.rows<SampledReply>(`round-${round}/scores.jsonl`).map((each) => [`${each.state} ${each.text}`, each.marks]),
  );
  return (
    <>
      <nav aria-label="Rounds">
        {rounds.map((each) => (
          <a href={withQuery(`${run.path}/pairs`, { round: each })} aria-current={each === round || undefined}>
            Round {each}
          </a>
        ))}
        <span class="faint">{plural(pairs.length, "pair")}</span>
      </nav>
      {pairs.map((pair) => (
        <article class="card dpo" tabIndex={-1} data-stop>
          <details>
            <summary>
              <Badge tone="info">{pair.reason}</Badge> <span class="faint">after</span> {pair.prompt.at(-1)?.content}
            </summary>
            {pair.prompt.map(({ role, content }) => (
              <p class="text faint">
                <b>{role === "system" ? "Prompt" : role === "user" ? "Agent" : "User"}</b> {content}
              </p>
            ))}
          </details>
          <div class="pair">
            {(["chosen", "rejected"] as const).map((side) => {
              const { thought, message: text } = partThought({ content: pair[side][0]?.content ?? "", finish: "stop" });
              const scores = Object.entries(marks.get(`${pair.state} ${text}`) ?? {}).map(
                ([axis, mark]) => `${axis} ${Number(Number(mark).toFixed(1))}`,
              );
              return (
                <div>
                  <Badge tone={side === "chosen" ? "good" : "bad"}>{side}</Badge>{" "}
                  <span class="faint">{scores.join(", ")}</span>
                  {thought && <div class="text faint">Thought: {thought}</div>}
                  <div class="text">{text}</div>
                </div>
              );
            })}
          </div>
        </article>
      ))}
    </>
  );
}
