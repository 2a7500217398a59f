import { readFileSync } from "node:fs";
import type { Context, Hono } from "hono";
import { HTTPException } from "hono/http-exception";
import type { ComponentChildren } from "preact";
import { contentKey } from "../conversation/index.js";
import { HeatMap } from "../dataset/report/heat-map.js";
import { Notice } from "../pages/layout.js";
import { FILTERS, type Filters } from "../runs/catalogue.js";
import { MOST_NOTE, WHOLE } from "../runs/reviews.js";
import { checkSettings } from "../runs/settings/schema.js";
import type { Store } from "../runs/store.js";
import { closingOnAbort, guardedApp, type Listening, listen, refuse } from "../service/listen.js";
import { pairMotif } from "../structure/motifs.js";
import type { Situation } from "../structure/situations.js";
import { Failures, RunStatus } from "./evaluation.js";
import { type Frame, framed, tabsOf } from "./frame.js";
import { List } from "./list.js";
import { queueOf } from "./queue.js";
import { ReviewPage } from "./review.js";
import { VIEW, type ViewOptions } from "./settings.js";
import { type Column, SideBySide } from "./side-by-side.js";
import { VIEWER_STYLES } from "./styles.js";
import { Pairs, Training } from "./training.js";
import { Transcript } from "./transcript.js";
import { runsIn, ViewedRun, withQuery } from "./viewed-run.js";

/** Nothing loads from elsewhere, and no script or style runs but our own. */
const POLICY =
  "default-src 'none'; style-src 'self'; script-src 'self'; connect-src 'self'; frame-src 'self'; form-action 'self'; base-uri 'none'; frame-ancestors 'none'";
/** A report brings its own style sheet, and may do nothing else. */
const REPORT_POLICY = "default-src 'none'; style-src 'unsafe-inline'; frame-ancestors 'self'; sandbox";

const SCRIPTS = ["main.js", "outbox.js", "page.js", "queue.js", "transcript.js"];
const CARDS = 60;

const whole = (text: string | undefined): number => (/^\d{1,12}$/.test(text ?? "") ? Number(text) : 0);
const filtersOf = ({ req }: Context): Filters => Object.fromEntries(FILTERS.map((name) => [name, req.query(name)]));

function within<T>(run: ViewedRun, position: number, work: (store: Store) => T): T {
  const missing = (): never => refuse(404, `${run.name} has no record ${position}`);
  return run.read((store) => (store.has(position) ? work(store) : missing())) ?? missing();
}

export function viewerApp(runs: readonly ViewedRun[]): Hono {
  const app = guardedApp();
  const runOf = ({ req }: Context, name = "run"): ViewedRun =>
    runs[whole(req.param(name))] ?? refuse(404, "no such run");
  const page = (context: Context, frame: Omit<Frame, "runs" | "run">, body: ComponentChildren): Response =>
    context.html(framed({ runs, run: runOf(context), ...frame }, body));
  const CONVERSATION = "/runs/:run/conversations/:position";

  app.use(async (context, next) => {
    context.header("content-security-policy", POLICY);
    context.header("x-content-type-options", "nosniff");
    context.header("cache-control", "no-store");
    await next();
  });
  app.get("/styles.css", (context) => context.body(VIEWER_STYLES, 200, { "content-type": "text/css" }));
  app.onError((error, context) => {
    const status = error instanceof HTTPException ? error.status : 500;
    // The page's script shows the sentence itself, and a stranger's request gets nothing of the run.
    if (status === 403 || !context.req.header("accept")?.includes("text/html"))
      return context.text(error.message, status);
    const asked = runs.find(({ path }) => `${context.req.path}/`.startsWith(`${path}/`));
    const frame = { runs, run: asked ?? (runs[0] as ViewedRun), tab: "", title: "Error" };
    return context.html(framed(frame, <Notice>That did not work: {error.message}.</Notice>), status);
  });
  for (const script of SCRIPTS) {
    app.get(`/client/${script}`, (context) =>
      context.body(readFileSync(new URL(`client/${script}`, import.meta.url)), 200, {
        "content-type": "text/javascript",
      }),
    );
  }
  app.get("/client.js", (context) => context.redirect("/client/main.js"));
  app.get("/", (context) => context.redirect("/runs/0"));
  app.get("/runs/:run", (context) => {
    const run = runOf(context);
    const isDone = ([name]: [string, string]): boolean =>
      name === "Review" && !run.read((store) => queueOf(store, run.flags(store)).waiting.length);
    return context.redirect(tabsOf(run).find((tab) => !isDone(tab))?.[1] ?? `${run.path}/list`);
  });
  app.get("/runs/:run/stamp", (context) => context.text(runOf(context).stamp()));

  app.get("/runs/:run/review", (context) => {
    const run = runOf(context);
    const cards = whole(context.req.query("cards")) || CARDS;
    const review = (store: Store): Response =>
      page(
        context,
        { tab: "Review", title: "Review" },
        <ReviewPage run={run} store={store} queue={queueOf(store, run.flags(store))} cards={cards} />,
      );
    return run.read(review) ?? refuse(404, "this run has no conversations");
  });
  app.get("/runs/:run/failures", (context) => {
    const run = runOf(context);
    const failures = (store: Store): Response =>
      page(context, { tab: "Failures", title: "Failures" }, [
        <RunStatus run={run} store={store} />,
        <Failures run={run} store={store} />,
      ]);
    return run.read(failures) ?? refuse(404, "this run has no episodes");
  });
  app.get("/runs/:run/list", (context) => {
    const run = runOf(context);
    const frame = { tab: "Conversations", title: run.name, live: true };
    const list = (store: Store): Response =>
      page(
        context,
        frame,
        <List run={run} store={store} filters={filtersOf(context)} from={whole(context.req.query("from"))} />,
      );
    return run.read(list) ?? page(context, frame, <p id="live">This run has no conversations yet.</p>);
  });
  app.get(CONVERSATION, (context) => {
    const [run, position] = [runOf(context), whole(context.req.param("position"))];
    return within(run, position, (store) =>
      page(
        context,
        { tab: "Conversations", title: `${run.name} #${position}` },
        <Transcript runs={runs} run={run} store={store} position={position} filters={filtersOf(context)} />,
      ),
    );
  });
  app.post(CONVERSATION, async (context) => {
    const [run, position] = [runOf(context), whole(context.req.param("position"))];
    const form = await context.req.parseBody();
    const [message, note] = [Number(form.message), String(form.note ?? "").trim()];
    if (!["accept", "reject", "clear"].includes(String(form.verdict)))
      refuse(400, "the verdict must be accept, reject or clear");
    if (note.length > MOST_NOTE) refuse(400, `a note has ${MOST_NOTE} characters at most`);
    return within(run, position, (store) => {
      const { conversation, verdict } = store.get(position);
      const { id, decisions } = verdict;
      // The page says what it showed. The conversation may have been continued since.
      const [length, key, runKey] = String(form.content ?? "").split(" ");
      if (runKey && runKey !== run.key) refuse(409, `it was made in another run than ${run.name}`);
      if (key && key !== contentKey(conversation ?? { messages: [] }, Number(length))) {
        refuse(409, "this page is out of date, as the run now has another conversation here. Reload it");
      }
      if (message !== WHOLE && !decisions.some((decision) => decision.message === message))
        refuse(400, "that message is no decision");
      if (form.verdict === "clear") store.reviews.clear(id, message);
      else store.reviews.set({ id, message, accepted: form.verdict === "accept", note });
      if (context.req.header("accept") === "text/plain") return context.body(null, 204);
      return context.redirect(
        withQuery(context.req.path, filtersOf(context)) + (message === WHOLE ? "" : `#m${message}`),
        303,
      );
    });
  });
  app.get(`${CONVERSATION}/against/:other/:otherPosition`, (context) => {
    const side = (runName: string, positionName: string): Column => {
      const [run, position] = [runOf(context, runName), whole(context.req.param(positionName))];
      return within(run, position, (store) => {
        const stored = store.get(position);
        return { ...stored, verdict: store.reviews.applyTo(stored.verdict), run, position };
      });
    };
    return page(
      context,
      { tab: "Conversations", title: "Side by side" },
      <SideBySide sides={[side("run", "position"), side("other", "otherPosition")]} />,
    );
  });

  app.get("/runs/:run/coverage", (context) => {
    const run = runOf(context);
    const table = JSON.parse(run.text("coverage.json") ?? refuse(404, "this run has selected nothing yet"));
    const link = (tool: string, situation: string): string =>
      withQuery(`${run.path}/list`, { motif: pairMotif(tool, situation as Situation), place: "selected" });
    return page(context, { tab: "Coverage", title: "Coverage" }, [
      <p class="faint">
        Each cell counts the selected conversations that teach a tool in a situation. Open one to read them, or to fill
        its gap.
      </p>,
      <HeatMap table={table} link={link} />,
    ]);
  });
  app.get("/runs/:run/training", (context) =>
    page(
      context,
      { tab: "Training", title: "Training", live: true },
      <div id="live">
        <Training run={runOf(context)} />
      </div>,
    ),
  );
  app.get("/runs/:run/pairs", (context) =>
    page(
      context,
      { tab: "Pairs", title: "Pairs" },
      <Pairs run={runOf(context)} round={whole(context.req.query("round")) || 1} />,
    ),
  );
  app.get("/runs/:run/report", (context) => {
    const run = runOf(context);
    const isReviewed = run.read((store) => store.reviews.all().length > 0);
    return page(context, { tab: "Report", title: "Report" }, [
      isReviewed && (
        <p class="faint">
          The report counts only the reviews that were saved before it was written. To count the rest, repeat the
          command that made this run.
        </p>
      ),
      <iframe class="report" title="Report" src={`${run.path}/report.html`} />,
    ]);
  });
  app.get("/runs/:run/report.html", (context) =>
    context.html(runOf(context).text("report.html") ?? refuse(404, "this run has no report yet"), 200, {
      "content-security-policy": REPORT_POLICY,
    }),
  );
  return app;
}

/** Serves the viewer on 127.0.0.1. */
export async function view(runs: string | readonly string[], options: ViewOptions = {}): Promise<Listening> {
  const { input, port, signal } = checkSettings(VIEW, { ...options, input: runs });
  const app = viewerApp(input.flatMap(runsIn).map((folder, index) => new ViewedRun(folder, index)));
  return closingOnAbort(await listen(app, port), signal);
}
