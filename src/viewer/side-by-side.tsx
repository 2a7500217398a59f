import type { VNode } from "preact";
import { canonicalJson, type Message, plural, tryParse } from "../conversation/index.js";
import type { EpisodeRecord } from "../episodes/certify.js";
import { Notice } from "../pages/layout.js";
import type { RunRecord } from "../runs/store.js";
import { Changes } from "./changes.js";
import { Standing } from "./list.js";
import { Turn } from "./turn.js";
import type { ViewedRun } from "./viewed-run.js";

export interface Column extends RunRecord {
  run: ViewedRun;
  position: number;
}

const asValue = (text: string): string => (tryParse(text) === undefined ? text.trim() : canonicalJson(text));

/** What was said and called. Call ids, thoughts, and the spacing and order of JSON differ between any two runs. */
function substance(message: Message | undefined): string {
  const calls = message && "tool_calls" in message ? (message.tool_calls ?? []) : [];
  const made = calls.map(({ function: call }) => [call.name, asValue(call.arguments)]);
  return JSON.stringify([message?.role, asValue(message?.content ?? ""), made]);
}

function Turns({ side, from, to }: { side: Column; from: number; to?: number }): VNode {
  const decisions = new Map(side.verdict.decisions.map((decision) => [decision.message, decision]));
  return (
    <ol class="turns">
      {side.conversation?.messages.slice(from, to).map((message, at) => (
        <Turn message={message} at={from + at} decision={decisions.get(from + at)} isUsable={side.verdict.usable} />
      ))}
    </ol>
  );
}

/** Two conversations: what they share, once, and then each from their first difference. */
export function SideBySide({ sides }: { sides: [Column, Column] }): VNode {
  const [a = [], b = []] = sides.map(({ conversation }) => conversation?.messages);
  let shared = 0;
  while (shared < Math.max(a.length, b.length) && substance(a[shared]) === substance(b[shared])) shared++;
  const same = shared === a.length && shared === b.length;
  return (
    <>
      <Turns side={sides[0]} from={0} to={shared} />
      <h2 id="difference">{same ? "They do not differ" : `They part after ${plural(shared, "message")}`}</h2>
      <div class="pair">
        {sides.map(({ run, position, verdict, episode }) => {
          const changes = (episode as EpisodeRecord | undefined)?.score?.changes;
          return (
            <header>
              <h3>
                <a href={`${run.path}/conversations/${position}#m${shared}`}>{`${run.name} #${position}`}</a>{" "}
                <Standing verdict={verdict} place={undefined} />
              </h3>
              {verdict.detail && <Notice>{verdict.detail}</Notice>}
              {changes && <Changes changes={changes} />}
            </header>
          );
        })}
        {sides.map((side) => (
          <Turns side={side} from={shared} />
        ))}
      </div>
    </>
  );
}
