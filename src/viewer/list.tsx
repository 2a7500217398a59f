import type { VNode } from "preact";
import { clip, count, type Message, openDoubts, plural, printable, type Verdict } from "../conversation/index.js";
import type { EpisodeRecord } from "../episodes/certify.js";
import { cut, type Excerpt } from "../pages/excerpt.js";
import { Badge, Notice } from "../pages/layout.js";
import { Marked } from "../pages/quote.js";
import { EVERY_DOUBT, type Filters } from "../runs/catalogue.js";
import { Query, textsOf } from "../runs/search.js";
import type { Store } from "../runs/store.js";
import { SITUATIONS } from "../structure/situations.js";
import { ANY_ENVIRONMENT, buildCommand, environmentOf } from "./commands.js";
import { RunStatus } from "./evaluation.js";
import { type ViewedRun, withQuery } from "./viewed-run.js";

const PAGE = 50;
/** A scan that takes longer shows what it has found, and offers to go on. */
const SCAN_MILLISECONDS = 600;
const PLACES = { core: "selected, core", rest: "selected", heldout: "held out" };

export function Standing({ verdict, place }: { verdict: Verdict; place: keyof typeof PLACES | undefined }): VNode {
  const { outcome, reasons, usable } = verdict;
  return (
    <span class="badges">
      {outcome === "passed" && <Badge tone="good">passed</Badge>}
      {outcome === "failed" && !reasons.includes("failed") && <Badge tone="warn">failed, but used</Badge>}
      {outcome === "unknown" && usable && <Badge tone="plain">outcome unknown</Badge>}
      {reasons.map((reason) => (
        <Badge tone="bad">{reason}</Badge>
      ))}
      {place && usable && <Badge tone="info">{PLACES[place]}</Badge>}
    </span>
  );
}

interface ListProps {
  run: ViewedRun;
  store: Store;
  filters: Filters;
}

/** The first place at which a search is found. */
function firstHit(messages: readonly Message[], search: string): Excerpt | undefined {
  const query = new Query(search);
  for (const [at, message] of messages.entries()) {
    for (const { text, isJson } of at === 0 && message.role === "system" ? [] : textsOf(message)) {
      const [span] = query.spansIn(text, isJson);
      if (span) return { message: at, role: message.role, ...cut(text, span, 50, isJson) };
    }
  }
  return undefined;
}

function Row({ run, store, position, filters }: ListProps & { position: number }): VNode {
  const { conversation, verdict: first, episode } = store.get(position);
  const verdict = store.reviews.applyTo(first);
  const opening =
    conversation?.messages.find(({ role, content }) => role === "user" && content)?.content ?? verdict.detail ?? "";
  const masks = [...new Set(verdict.decisions.flatMap(({ reasons }) => reasons))].filter(
    (reason) => reason !== "canned",
  );
  const targets = verdict.decisions.filter(({ target }) => target).length;
  const doubts = [...new Set(verdict.decisions.flatMap(openDoubts).map(({ reason }) => reason))];
  const wanted = verdict.decisions.find(
    (decision) =>
      decision.reasons.includes(filters.reason ?? "") ||
      openDoubts(decision).some(({ reason }) => filters.doubt === EVERY_DOUBT || filters.doubt === reason),
  );
  const hit = filters.search?.trim() ? firstHit(conversation?.messages ?? [], filters.search) : undefined;
  const message = (hit ?? wanted ?? (episode as EpisodeRecord | undefined)?.wrong)?.message;
  return (
    <li>
      <a
        id={`c${position}`}
        class="row"
        data-stop
        href={
          withQuery(`${run.path}/conversations/${position}`, filters) + (message === undefined ? "" : `#m${message}`)
        }
      >
        <span class="opening" dir="auto">
          {hit ? <Marked excerpt={hit} tone="warn" /> : printable(clip(opening, 200))}
        </span>
        <Standing verdict={verdict} place={store.catalogue.placeOf(position)} />
        <span class="faint">
          <code>{printable(clip(verdict.id, 60))}</code> · {targets} of {plural(verdict.decisions.length, "decision")}{" "}
          unmasked
        </span>
        <span class="badges">
          {doubts.map((reason) => (
            <Badge tone="warn">doubt: {reason}</Badge>
          ))}
          {masks.map((reason) => (
            <Badge tone="bad">{reason}</Badge>
          ))}
        </span>
      </a>
    </li>
  );
}

function FilterForm({ run, store, filters }: ListProps): VNode {
  const { catalogue } = store;
  const doubts = catalogue.labels("doubt");
  const menus: [keyof Filters, readonly string[]][] = [
    ["doubt", doubts.length > 0 ? [EVERY_DOUBT, ...doubts] : []],
    ["reason", catalogue.labels("reason")],
    ["situation", SITUATIONS],
    ["tool", catalogue.labels("tool")],
    ["behaviour", catalogue.labels("behaviour")],
    ["reward", ["passed", "failed", "unknown"]],
    ["origin", ["logged", "synthesised", ...catalogue.labels("origin")]],
    ["place", ["selected", "held out", "not selected", "unusable"]],
    ["review", ["accepted", "rejected"]],
  ];
  return (
    <form class="filters" id="filters" autocomplete="off" action={`${run.path}/list`}>
      <input
        type="search"
        data-key="/"
        name="search"
        value={filters.search}
        placeholder="Search words, ids and values"
        aria-label="Search"
        maxLength={500}
      />
      {menus.map(
        ([name, values]) =>
          values.length > 0 && (
            <select name={name} aria-label={name} class={filters[name] && "set"}>
              <option value="">{name === "doubt" ? "doubted or not" : `any ${name}`}</option>
              {[...new Set([...values, filters[name] || []].flat())].map((value) => (
                <option value={value} selected={value === filters[name]}>
                  {value.length > 48 ? `…${value.slice(-47)}` : value}
                </option>
              ))}
            </select>
          ),
      )}
      {(["motif", "task"] as const).map(
        (name) => filters[name] && <input type="hidden" name={name} value={filters[name]} />,
      )}
      <button type="submit">Filter</button>
      {Object.values(filters).some(Boolean) && <a href={`${run.path}/list`}>Clear</a>}
    </form>
  );
}

/** What fills a gap. Only a build from logs alone can be given an environment; any other run is the input of a new one. */
function Gap({ run }: { run: ViewedRun }): VNode {
  const env = environmentOf(run);
  if (env && run.manifest.command === "build") {
    const advice = "Logs that show it would fill it, as would a workflow that leads to it.";
    return <Notice>This is a gap that synthesis in this run's environment did not fill. {advice}</Notice>;
  }
  const naming = env && env !== ANY_ENVIRONMENT ? "" : ` Put yours in place of ${ANY_ENVIRONMENT}.`;
  return (
    <>
      <Notice>
        This is a gap. This command plays conversations for every gap that an environment can fill.{naming}
      </Notice>
      <pre>{buildCommand(run, [`--env ${env ?? ANY_ENVIRONMENT}`], env ? "-filled" : "")}</pre>
    </>
  );
}

/** The list at the page that shows a conversation, with that row in focus. */
export function listPageOf({ run, store, filters }: ListProps, position: number, milliseconds: number): string {
  const { positions, stoppedAt } = store.catalogue.find(filters, 0, position, milliseconds);
  const turned = positions.length - (positions.length % PAGE);
  const from =
    stoppedAt === undefined && turned === 0 ? undefined : ((stoppedAt ? undefined : positions[turned]) ?? position);
  return `${withQuery(`${run.path}/list`, { ...filters, from })}#c${position}`;
}

export function List({ run, store, filters, from }: ListProps & { from: number }): VNode {
  const { positions, stoppedAt } = store.catalogue.find(filters, from, store.size, SCAN_MILLISECONDS);
  const next = positions[PAGE] ?? stoppedAt;
  const link = (start: number): string => withQuery(`${run.path}/list`, { ...filters, from: start || undefined });
  const scope = from > 0 || stoppedAt ? ` among records ${count(from)} to ${count((stoppedAt ?? store.size) - 1)}` : "";
  const isGap = filters.motif && !scope && positions.length < Number(run.manifest.settings.depth ?? 4);
  return (
    <>
      <FilterForm run={run} store={store} filters={filters} />
      <div id="live">
        <RunStatus run={run} store={store} />
        <p class="faint" role="status">
          {plural(positions.length, "conversation")}
          {filters.motif && ` with ${printable(filters.motif)}`}
          {filters.doubt && " with a doubt to review"}
          {scope}
          {positions.length < store.size && run.manifest.command !== "eval" && `, of ${count(store.size)}`}.
        </p>
        {isGap && <Gap run={run} />}
        {positions.length > 0 && (
          <ol class="card rows list">
            {positions.slice(0, PAGE).map((position) => (
              <Row run={run} store={store} position={position} filters={filters} />
            ))}
          </ol>
        )}
        <nav aria-label="Pages">
          {from > 0 && <a href={link(0)}>First page</a>}
          {next !== undefined && (
            <a href={link(next)} data-key="n">
              {positions.length > PAGE ? "Next page" : "Search on"}
            </a>
          )}
          <span class="faint">Keys: j and k move, Enter opens, / searches, n turns the page.</span>
        </nav>
      </div>
    </>
  );
}
