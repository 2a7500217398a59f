import type { VNode } from "preact";
import { type Conversation, count, percent, plural, printable, sum } from "../conversation/index.js";
import { exampleOf, type Turn } from "../dataset/audit/examples.js";
import { AGREEMENT_LEAD, AgreementBars } from "../dataset/report/agreement.js";
import { ExampleCard } from "../dataset/report/example.js";
import { excerptOf } from "../pages/excerpt.js";
import { Badge } from "../pages/layout.js";
import { MOST_NOTE } from "../runs/reviews.js";
import type { Store } from "../runs/store.js";
import { buildCommand, environmentOf } from "./commands.js";
import { correctionFile, correctionsIn } from "./corrections.js";
import { type Flag, findingOf, type Queue } from "./queue.js";
import type { ViewedRun } from "./viewed-run.js";

/** Characters on each side of what matters in a quote. */
const CONTEXT = 300;

interface Props {
  run: ViewedRun;
  store: Store;
  queue: Queue;
}

/** The user's last words before a decision, which any decision answers. */
function requestBefore({ messages }: Conversation, message: number): Turn[] {
  const at = messages.findLastIndex(({ role, content }, index) => index < message && role === "user" && content);
  const excerpt = excerptOf(messages, { message: at }, undefined, CONTEXT);
  return excerpt ? [{ label: "before", excerpt }] : [];
}

function resultAfter({ messages }: Conversation, { excerpt: { message } }: Turn): Turn[] {
  const excerpt =
    messages[message + 1]?.role === "tool" && excerptOf(messages, { message: message + 1 }, undefined, CONTEXT);
  return excerpt ? [{ label: "evidence", excerpt }] : [];
}

function Card({ run, store, flag }: Omit<Props, "queue"> & { flag: Flag }): VNode | null {
  const { position, message, of, reason } = flag;
  const { conversation, verdict } = store.get(position);
  const [decision, finding] = [verdict.decisions.find((each) => each.message === message), findingOf(verdict, message)];
  if (!conversation || !decision || !finding) return null;
  const example = exampleOf({ conversation, verdict, decision, finding }, CONTEXT);
  const isNew = ({ excerpt }: Turn): boolean => example.turns.every((turn) => turn.excerpt.message !== excerpt.message);
  const results = reason === "repeated-call" ? example.turns.flatMap((turn) => resultAfter(conversation, turn)) : [];
  const turns = [...requestBefore(conversation, message).filter(isNew), ...example.turns, ...results];
  const others = [...decision.findings, ...(decision.doubts ?? [])].filter(({ detail }) => detail !== finding.detail);
  const path = `${run.path}/conversations/${position}`;
  return (
    <form method="post" action={path} id={`d${position}-${message}`} class="decision" hidden>
      <input type="hidden" name="content" value={run.shownKey(conversation)} />
      <input type="hidden" name="message" value={message} />
      <p>
        <Badge tone={of === "doubt" ? "warn" : "bad"}>{`${of}: ${reason}`}</Badge>{" "}
        <span class="faint">
          {of === "doubt" ? "It is learned unless you reject it." : "It is not learned unless you accept it."}
        </span>{" "}
        <a href={`${path}#m${message}`} data-key="o">
          Open the conversation
        </a>
      </p>
      <ExampleCard example={{ ...example, turns: turns.sort((a, b) => a.excerpt.message - b.excerpt.message) }} />
      {others.map((each) => (
        <p class="finding">
          <Badge tone={each.doubt ? "warn" : "bad"}>also {each.reason}</Badge> {printable(each.detail)}
        </p>
      ))}
      <input
        name="note"
        placeholder="A note, saved with your verdict (n)"
        aria-label="Note"
        maxLength={MOST_NOTE}
        autocomplete="off"
      />
    </form>
  );
}

function Corrections({ run, store, queue }: Props): VNode | null {
  const corrections = correctionsIn(store, queue.reviews);
  if (corrections.length === 0) return null;
  const env = environmentOf(run);
  const given = run.manifest.inputs.filter(({ role }) => role === "tools").length;
  const file = given > 0 ? `corrections-${given + 1}.json` : "corrections.json";
  return (
    <div class="card corrections">
      <h3>One correction would settle these</h3>
      {corrections.map(({ tool, claim, overturned }) => (
        <p>
          You have overturned the rules on <code>{printable(tool)}</code> {plural(overturned, "time")}. Perhaps it{" "}
          {printable(claim)}.
        </p>
      ))}
      <p class="faint">If so, save this as {file}, and run the command. It keeps your reviews and the split.</p>
      <pre>{correctionFile(corrections)}</pre>
      <pre>{buildCommand(run, [`--tools ${file}`, ...(env ? [`--env ${env}`] : [])], "-corrected")}</pre>
    </div>
  );
}

/** Everything that a saved review changes, and the next `cards` decisions. The browser shows one of them at a time. */
export function ReviewPage({ cards, ...props }: Props & { cards: number }): VNode {
  const { run, store, queue } = props;
  const { waiting, total, agreement } = queue;
  const doubts = waiting.filter(({ of }) => of === "doubt").length;
  const tally = (kind: Flag["of"]): [agreed: number, reviewed: number] => {
    const rows = agreement.filter(({ of }) => of === kind);
    return [sum(rows.map((row) => row.agreed)), sum(rows.map((row) => row.reviewed))];
  };
  const [agreed, reviewed] = tally("mask");
  const [faults, looked] = tally("doubt");
  const keys = { a: "Accept: the agent was right", r: "Reject: the agent was wrong", s: "Skip", z: "Undo" };
  return (
    <div class="queue" id="queue">
      <div id="progress" role="status">
        <progress value={total - waiting.length} max={Math.max(1, total)} />
        <p>
          <b>{`${count(total - waiting.length)} of ${count(total)} reviewed.`}</b>{" "}
          {`Left: ${plural(doubts, "doubt")} and ${plural(waiting.length - doubts, "mask")}.`}
          {reviewed > 0 &&
            ` The rules were right in ${count(agreed)} of ${plural(reviewed, "reviewed mask")} (${percent(agreed, reviewed)}).`}
          {looked > 0 && ` You rejected ${count(faults)} of ${plural(looked, "doubted decision")}.`}
        </p>
      </div>
      <div class="actions">
        {Object.entries(keys).map(([key, label]) => (
          <button type="button" data-press={key}>
            <kbd>{key}</kbd> {label}
          </button>
        ))}
        <span id="last" class="faint" />
      </div>
      <div id="cards">
        {waiting.slice(0, cards).map((flag) => (
          <Card run={run} store={store} flag={flag} />
        ))}
      </div>
      <p id="end" class="notice good" hidden={waiting.length > 0}>
        That is all for now. The export and train commands use your reviews already. To rewrite train.jsonl, repeat the
        command that made this run. Skipped decisions come back when you reload.
      </p>
      <div id="findings" class="stack">
        <Corrections {...props} />
        {agreement.length > 0 && [
          <h3>Agreement with reviews</h3>,
          <p class="faint">{AGREEMENT_LEAD}</p>,
          <AgreementBars agreement={agreement} />,
        ]}
      </div>
    </div>
  );
}
