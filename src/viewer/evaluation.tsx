import type { VNode } from "preact";
import { count, plural, printable } from "../conversation/index.js";
import { causesOf } from "../evaluation/causes.js";
import { PLANNED } from "../evaluation/evaluate.js";
import { points, WrongExample } from "../evaluation/report.js";
import type { Result } from "../evaluation/scores.js";
import { RESULTS } from "../evaluation/write.js";
import { Notice } from "../pages/layout.js";
import { AUDITED } from "../runs/read.js";
import type { Store } from "../runs/store.js";
import type { ViewedRun } from "./viewed-run.js";

/** How far a run has come, whether it is still going and, for an evaluation, its score. */
export function RunStatus({ run, store }: { run: ViewedRun; store: Store }): VNode | null {
  const isFinished = store.isFinished(AUDITED);
  const state = run.isBeingWritten() ? "Running" : isFinished ? "Finished" : "Stopped";
  const advice = state === "Stopped" && " Repeat its command to go on.";
  if (run.manifest.command !== "eval") {
    const words =
      state === "Running" ? "The run is unfinished, and this list follows it." : "The run stopped before its end.";
    return isFinished ? null : <Notice>{[words, advice]}</Notice>;
  }
  const { played, scored, pass } = store.catalogue.score();
  const planned = store.notes.get(PLANNED) ?? played;
  const score = pass === null ? "No score yet." : `pass^1 ${points(pass)}${state === "Finished" ? "" : " so far"}.`;
  return (
    <div class="card" id="score" role="status">
      <p>
        <b>{`${state}. ${score}`}</b> {`${count(played)} of ${plural(planned, "episode")} played`}
        {scored < played ? `, ${count(played - scored)} of them spoiled and not scored.` : "."}
        {advice}
      </p>
      {state !== "Finished" && <progress value={played} max={Math.max(1, planned)} />}
    </div>
  );
}

/** An evaluation's failed episodes, by their first wrong decision. */
export function Failures({ run, store }: { run: ViewedRun; store: Store }): VNode {
  const causes = causesOf(run.rows<Result>(RESULTS), Number.POSITIVE_INFINITY);
  if (causes.length === 0) return <p>Every episode passed.</p>;
  return (
    <div class="card rows">
      {causes.map((cause) => {
        const [position] = store.catalogue.positionsOf([cause.example]);
        return (
          <div class="cause">
            <h3>{`${plural(cause.episodes, "episode")}: ${cause.cause}`}</h3>
            <WrongExample cause={cause} />
            <a data-stop href={`${run.path}/conversations/${position}${cause.wrong ? `#m${cause.wrong.message}` : ""}`}>
              Open {printable(cause.example)}
            </a>
          </div>
        );
      })}
    </div>
  );
}
