import type { ComponentChildren, VNode } from "preact";
import {
  type CallVerdict,
  type DecisionVerdict,
  isObject,
  leavesOf,
  type Message,
  openDoubts,
  type ToolCall,
  tryParse,
} from "../conversation/index.js";
import { Badge } from "../pages/layout.js";
import type { Query } from "../runs/search.js";
import { explanationId, type Lit, TONES, withStretches } from "./evidence.js";

const SPEAKERS = { system: "System", user: "User", assistant: "Agent", tool: "Result" };
const STANDINGS = {
  target: ["good", "target"],
  masked: ["bad", "masked"],
  unused: ["plain", "not learned: the conversation is unusable"],
} as const;
/** A longer message is cut on the page, and says so. */
const MOST_SHOWN = 200_000;

/** A page lights up no more of a search's hits in one text. */
const MOST_HITS = 50;

const hitsIn = (text: string, isJson: boolean, query: Query | undefined): Lit[] =>
  (query?.spansIn(text, isJson) ?? []).slice(0, MOST_HITS).map((span) => ({ id: "hit", span }));

function Call({
  call,
  verdict,
  link,
  query,
}: {
  query?: Query;
  call: ToolCall;
  verdict?: CallVerdict;
  link?: (leaf?: number) => string;
}): VNode {
  const { name, arguments: text } = call.function;
  const parts: ComponentChildren[] = [];
  const hits = hitsIn(text, true, query);
  let shown = 0;
  for (const [leaf, { start, end }] of (verdict && link && isObject(tryParse(text)) ? leavesOf(text) : []).entries()) {
    const { status = "authored" } = verdict?.arguments[leaf] ?? {};
    parts.push(
      withStretches(text, hits, shown, start),
      <a class={`argument ${TONES[status]}`} href={`#${link?.(leaf)}`} title={status}>
        {withStretches(text, hits, start, end)}
      </a>,
    );
    shown = end;
  }
  return (
    <p class="call code">
      <b>{withStretches(name, hitsIn(name, false, query))}</b> {parts}
      {withStretches(text, hits, shown)}{" "}
      {verdict?.consent && (
        <a class="consent" href={link && `#${link()}`}>
          <Badge tone={TONES[verdict.consent] ?? "plain"}>write, {verdict.consent}</Badge>
        </a>
      )}
    </p>
  );
}

function Text({
  message,
  stretches = [],
  query,
}: {
  message: Message;
  stretches?: Lit[];
  query?: Query;
}): VNode | null {
  const { role, content } = message;
  if (!content) return null;
  const shown = content.slice(0, MOST_SHOWN);
  const text = (
    <div class={role === "tool" ? "text code" : "text"} dir="auto">
      {withStretches(shown, [...stretches, ...hitsIn(shown, role === "tool", role === "system" ? undefined : query)])}
      {content.length > MOST_SHOWN && <i class="faint"> (and {content.length - MOST_SHOWN} more characters)</i>}
    </div>
  );
  if (role !== "system") return text;
  return (
    <details>
      <summary class="faint">{content.slice(0, 90)}…</summary>
      {text}
    </details>
  );
}

interface TurnProps {
  message: Message;
  at: number;
  decision?: DecisionVerdict;
  /** As it stood before any review. */
  byRules?: DecisionVerdict;
  /** Nothing is learned from an unusable conversation, whatever its decisions. */
  isUsable: boolean;
  query?: Query;
  situations?: string[];
  /** With them, arguments link to their evidence. */
  stretches?: Map<number, Lit[]>;
  children?: ComponentChildren;
}

/** One message in two lanes: what the agent saw or did, and what only the user did. */
export function Turn(props: TurnProps): VNode {
  const { message, at, decision, byRules, isUsable, query, situations = [], stretches, children } = props;
  const hidden = message.role === "tool" && message.requestor === "user";
  const own =
    message.role === "user" && (message.thought || message.tool_calls || message.control) ? message : undefined;
  const standing = decision && (!decision.target ? "masked" : isUsable ? "target" : "unused");
  const overturned =
    decision?.target && byRules !== decision ? [...(byRules?.findings ?? []), ...(byRules?.doubts ?? [])] : [];
  const doubts = decision ? openDoubts(decision) : [];
  return (
    <li
      id={stretches && `m${at}`}
      class={`turn ${message.role} ${standing ?? ""}${doubts.length > 0 ? " doubted" : ""}`}
      tabIndex={decision && -1}
      data-stop={decision && true}
    >
      {!hidden && (message.content || !own) && (
        <div class="seen">
          <p class="who">
            <a href={stretches && `#m${at}`} tabIndex={-1}>
              <b>{SPEAKERS[message.role]}</b> <span class="faint">#{at}</span>
            </a>
            {standing && <Badge tone={STANDINGS[standing][0]}>{STANDINGS[standing][1]}</Badge>}
            <span class="faint">{situations.join(", ")}</span>
          </p>
          {message.role === "assistant" && message.reasoning && (
            <details>
              <summary class="faint">Reasoning</summary>
              <div class="text faint">{withStretches(message.reasoning, hitsIn(message.reasoning, false, query))}</div>
            </details>
          )}
          <Text message={message} stretches={stretches?.get(at)} query={query} />
          {message.role === "assistant" &&
            message.tool_calls?.map((call, index) => (
              <Call
                call={call}
                query={query}
                verdict={decision?.calls[index]}
                link={stretches && ((leaf) => explanationId(at, index, leaf))}
              />
            ))}
          {decision?.findings.map(({ reason, detail }) => (
            <p class="finding">
              <Badge tone="bad">{reason}</Badge> {detail}
            </p>
          ))}
          {doubts.map(({ reason, detail }) => (
            <p class="finding">
              <Badge tone="warn">doubt: {reason}</Badge> {detail}
            </p>
          ))}
          {overturned.map(({ reason, detail }) => (
            <p class="finding faint">
              <Badge tone="plain">overturned: {reason}</Badge> {detail}
            </p>
          ))}
          {decision?.rulings
            ?.filter(({ fault }) => !fault)
            .map(({ reason, detail }) => (
              <p class="finding faint">
                <Badge tone="info">cleared of {reason}</Badge> {detail}
              </p>
            ))}
          {children}
        </div>
      )}
      {(hidden || own) && (
        <div class="unseen-lane">
          <p class="who faint">
            Unseen by the agent:{" "}
            {hidden
              ? "the user's result"
              : own?.thought
                ? "the user's thought"
                : own?.tool_calls
                  ? "the user's call"
                  : `the user signals ${own?.control}`}
          </p>
          {hidden && <Text message={message} query={query} />}
          {own?.thought && <div class="text">{withStretches(own.thought, hitsIn(own.thought, false, query))}</div>}
          {own?.tool_calls?.map((call) => (
            <Call call={call} query={query} />
          ))}
        </div>
      )}
    </li>
  );
}
