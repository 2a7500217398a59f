import type { VNode } from "preact";
import { count, place, printable } from "../../conversation/index.js";
import { Badge } from "../../pages/layout.js";
import { Marked, Quote, speaker } from "../../pages/quote.js";
import type { ArgumentTrace, Example } from "../audit/examples.js";
import { CONSENT_LOOKS, STATUS_LOOKS } from "./statuses.js";

const OUTCOMES = { passed: "passed all the same", failed: "conversation failed", unknown: "outcome unknown" } as const;

export function ArgumentRow({ pointer, value, status, why, source }: ArgumentTrace): VNode {
  const { tone } = STATUS_LOOKS[status];
  return (
    <li>
      <span>
        <Badge tone={tone}>{status}</Badge>
      </span>
      <code>
        <span class="faint">{printable(pointer.slice(1))}</span> {printable(value)}
      </code>
      <span class="faint">
        {why && <span class="why">{printable(why)}</span>}
        {source && (
          <span>
            <b>{speaker(source)}</b> <Marked excerpt={source} tone={tone} />
          </span>
        )}
      </span>
    </li>
  );
}

/** A masked or doubted decision between the turns that bear on it, and where its arguments came from. */
export function ExampleCard({ example }: { example: Example }): VNode {
  const { turns, consent, omitted } = example;
  const contrasts = example.arguments.length > 1 && example.arguments.some(({ status }) => status === "ungrounded");
  // Consent that is not the fault is only background.
  const background = consent === "confirmed" ? "plain" : "info";
  const tones = {
    before: "plain",
    masked: "bad",
    doubted: "warn",
    evidence: "info",
    proposal: background,
    answer: background,
  } as const;
  return (
    <article class="example">
      <h4>{printable(example.detail)}</h4>
      <p class="faint where">
        <span>{printable(place(example.origin, example.message))}</span>
        <Badge tone="plain">{OUTCOMES[example.outcome]}</Badge>
        {consent && <Badge tone={CONSENT_LOOKS[consent].tone}>{consent} write</Badge>}
      </p>
      {turns.map((turn) => (
        <Quote key={turn.label} {...turn} tone={tones[turn.label]} />
      ))}
      {example.arguments.length > 0 && (
        <details class="trace" open={contrasts}>
          <summary>Where the arguments came from</summary>
          <ul>
            {example.arguments.map((argument) => (
              <ArgumentRow key={argument.pointer} {...argument} />
            ))}
          </ul>
          {omitted > 0 && <p class="faint">and {count(omitted)} more</p>}
        </details>
      )}
    </article>
  );
}
