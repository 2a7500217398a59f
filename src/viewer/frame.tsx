import type { ComponentChildren } from "preact";
import { render } from "preact-render-to-string";
import type { ViewedRun } from "./viewed-run.js";

export interface Frame {
  runs: readonly ViewedRun[];
  run: ViewedRun;
  tab: string;
  title: string;
  /** The page is shown anew whenever the run is written to. */
  live?: boolean;
}

/** A run's pages, by name. */
export function tabsOf(run: ViewedRun): [string, string][] {
  const { command, settings } = run.manifest;
  const talks =
    ["build", "synth", "train grpo"].includes(command) || (command === "eval" && settings.env !== undefined);
  const tabs: [string, string, boolean][] = [
    ["Review", "/review", command === "build" && run.has("summary.json")],
    ["Conversations", "/list", talks],
    ["Failures", "/failures", talks && run.has("results.jsonl")],
    ["Coverage", "/coverage", run.has("coverage.json")],
    ["Training", "/training", command.startsWith("train ")],
    ["Pairs", "/pairs", run.has("round-1/pairs.jsonl")],
    ["Report", "/report", run.has("report.html")],
  ];
  return tabs.flatMap(([name, path, shown]) => (shown ? [[name, run.path + path]] : []));
}

export function framed({ runs, run, tab, title, live }: Frame, body: ComponentChildren): string {
  const page = (
    <html lang="en">
      <head>
        <meta charset="utf-8" />
        <meta name="viewport" content="width=device-width, initial-scale=1" />
        <title>{`${title} · groundgym`}</title>
        <link rel="stylesheet" href="/styles.css" />
        <script type="module" src="/client/main.js" />
      </head>
      <body class="viewer">
        <nav class="top" aria-label="Runs and pages">
          <span class="brand">groundgym</span>
          <span id="runs">
            {runs.map((each) => (
              <a href={each.path} class="run" aria-current={each === run || undefined}>
                {each.name}
              </a>
            ))}
          </span>
          <span id="tabs">
            {tabsOf(run).map(([name, href]) => (
              <a href={href} aria-current={name === tab ? "page" : undefined}>
                {name}
              </a>
            ))}
          </span>
          <button type="button" id="theme">
            Light or dark
          </button>
        </nav>
        <p id="alert" class="notice bad" role="alert" hidden />
        <main data-follow={live ? `${run.path}/stamp` : undefined} data-stamp={live ? run.stamp() : undefined}>
          {body}
        </main>
      </body>
    </html>
  );
  return `<!doctype html>\n${render(page)}\n`;
}
