import type { VNode } from "preact";
import { groupBy, openDoubts, place, taskKey, type Verdict } from "../conversation/index.js";
import type { EpisodeRecord } from "../episodes/certify.js";
import { WrongExample } from "../evaluation/report.js";
import { Badge, Notice } from "../pages/layout.js";
import type { Filters } from "../runs/catalogue.js";
import { MOST_NOTE, type Review, WHOLE } from "../runs/reviews.js";
import { Query } from "../runs/search.js";
import type { Store } from "../runs/store.js";
import { structureOf } from "../structure/motifs.js";
import { Changes } from "./changes.js";
import { explanationsOf, Panel, stretchesOf } from "./evidence.js";
import { listPageOf, Standing } from "./list.js";
import { Turn } from "./turn.js";
import { type ViewedRun, withQuery } from "./viewed-run.js";

/** How far the links to the next match and to other trials look. */
const LOOK_MILLISECONDS = 150;
const MOST_TRIALS = 8;

interface ReviewFormProps {
  action: string;
  /** The number of messages shown, and their content key. */
  content: string;
  message: number;
  review: Review | undefined;
}

function ReviewForm({ action, content, message, review }: ReviewFormProps): VNode {
  return (
    <details
      id={message === WHOLE ? "whole" : undefined}
      class="review"
      open={message === WHOLE || review !== undefined}
    >
      <summary>
        {review ? (
          <Badge tone={review.accepted ? "good" : "bad"}>{review.accepted ? "accepted" : "rejected"} in review</Badge>
        ) : message === WHOLE ? (
          "Review the whole conversation"
        ) : (
          "Review"
        )}
      </summary>
      <form method="post" action={action}>
        <input type="hidden" name="content" value={content} />
        <input type="hidden" name="message" value={message} />
        {/* Enter in the note presses the first button, which keeps the verdict that there is. */}
        <button type="submit" name="verdict" value={review ? (review.accepted ? "accept" : "reject") : ""} hidden />
        <input
          name="note"
          value={review?.note}
          placeholder="A note, saved with your verdict"
          autocomplete="off"
          aria-label="Note"
          maxLength={MOST_NOTE}
        />
        {["accept", "reject", ...(review ? ["clear"] : [])].map((verdict) => (
          <button type="submit" name="verdict" value={verdict}>
            {verdict}
          </button>
        ))}
      </form>
    </details>
  );
}

interface Props {
  runs: readonly ViewedRun[];
  run: ViewedRun;
  store: Store;
  position: number;
  filters: Filters;
}

/** Links to the same task in this run and the others. A conversation with no task is matched by its id. */
function Trials({ runs, run, position, task }: Omit<Props, "store" | "filters"> & { task: string }): VNode {
  const links = runs.flatMap((other) => {
    const found =
      other.read((store) => store.catalogue.find({ task }, 0, store.size, LOOK_MILLISECONDS).positions) ?? [];
    return found
      .filter((each) => other !== run || each !== position)
      .slice(0, MOST_TRIALS)
      .map((each) => (
        <a
          href={`${run.path}/conversations/${position}/against/${other.index}/${each}#difference`}
        >{`${other === run ? "" : other.name} #${each}`}</a>
      ));
  });
  return <nav aria-label="Compare">{links.length > 0 && [<span class="faint">Compare with</span>, ...links]}</nav>;
}

/** Links to the doubted decisions. The key goes to the first, and a review takes that off the list. */
function Doubts({ verdict }: { verdict: Verdict }): VNode | null {
  const doubted = verdict.decisions.filter((decision) => openDoubts(decision).length > 0);
  if (doubted.length === 0) return null;
  return (
    <nav aria-label="Doubts">
      <span class="faint">Doubts to review (key: d)</span>
      {doubted.map(({ message, doubts }) => (
        <a href={`#m${message}`} data-key="d">
          #{message} {doubts?.[0]?.reason}
        </a>
      ))}
    </nav>
  );
}

export function Transcript({ runs, run, store, position, filters }: Props): VNode {
  const { conversation, verdict: first, episode } = store.get(position);
  const reviews = store.reviews.of(first.id);
  const verdict = store.reviews.applyTo(first);
  const { messages = [], task } = conversation ?? {};
  const { score, wrong } = (episode ?? {}) as Partial<EpisodeRecord>;
  const explanations = explanationsOf(verdict);
  const query = filters.search?.trim() ? new Query(filters.search) : undefined;
  const byRules = new Map(first.decisions.map((decision) => [decision.message, decision]));
  const stretches = stretchesOf(explanations, messages);
  const decisions = new Map(verdict.decisions.map((decision) => [decision.message, decision]));
  const situations = groupBy(conversation ? structureOf(conversation, verdict).situations : [], ({ message }) =>
    String(message),
  );
  const at = (each: number): string => withQuery(`${run.path}/conversations/${each}`, filters);
  const [next] = store.catalogue.find(filters, position + 1, store.size, LOOK_MILLISECONDS).positions;
  const previous = store.catalogue.find(filters, Math.max(0, position - 2000), position).positions.at(-1);
  const content = run.shownKey({ messages });
  const form = (message: number): VNode => (
    <ReviewForm
      action={at(position)}
      content={content}
      message={message}
      review={reviews.find((each) => each.message === message)}
    />
  );
  const { agent, user, behaviour } = verdict.origin;
  return (
    <>
      <header>
        <nav aria-label="Conversations">
          <a href={listPageOf({ run, store, filters }, position, LOOK_MILLISECONDS)} data-key="u">
            Back to the list
          </a>
          {previous !== undefined && (
            <a href={at(previous)} data-key="p">
              Previous
            </a>
          )}
          {next !== undefined && (
            <a href={at(next)} data-key="n">
              Next
            </a>
          )}
          <span class="faint">
            Keys: j and k choose a decision, a accepts it, r rejects it, w writes a note, n and p change conversation, u
            goes up.
          </span>
        </nav>
        <h2 id="standing">
          {verdict.id} <Standing verdict={verdict} place={store.catalogue.placeOf(position)} />
        </h2>
        <p class="faint">
          {[place(verdict.origin), agent && `agent: ${agent}`, user && `user: ${user}`, behaviour]
            .filter(Boolean)
            .join(" · ")}
        </p>
        {verdict.detail && <Notice>{verdict.detail}</Notice>}
        {wrong && (
          <div class="card stack">
            <h3>
              First wrong decision: <a href={`#m${wrong.message}`}>{wrong.what}</a>
            </h3>
            <WrongExample cause={{ wrong }} />
          </div>
        )}
        <div id="doubts">
          <Doubts verdict={verdict} />
        </div>
        {task?.goal && (
          <details class="unseen-lane">
            <summary class="faint">Unseen by the agent: the user's goal</summary>
            <div class="text">{task.goal}</div>
          </details>
        )}
        {score?.changes && <Changes changes={score.changes} />}
        <Trials runs={runs} run={run} position={position} task={task ? taskKey(task) : verdict.id} />
        {conversation && form(WHOLE)}
        {reviews.length > 0 && run.has("train.jsonl") && (
          <p class="faint">
            Repeat the command that made this run to put your reviews into train.jsonl. The export and train commands
            use them already.
          </p>
        )}
      </header>
      <ol class="turns">
        {messages.map((message, index) => (
          <Turn
            message={message}
            at={index}
            decision={decisions.get(index)}
            byRules={byRules.get(index)}
            isUsable={verdict.usable}
            query={query}
            situations={[...new Set(situations.get(String(index))?.flatMap((each) => each.situations))]}
            stretches={stretches}
          >
            {decisions.has(index) && form(index)}
          </Turn>
        ))}
      </ol>
      {explanations.map((explanation) => (
        <Panel explanation={explanation} messages={messages} />
      ))}
    </>
  );
}
