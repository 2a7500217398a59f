/** The style sheet of every page. A tone class sets `--tone` and `--wash` for the component that carries it. */
export const STYLES = `
:root {
  color-scheme: light dark;
  --page: light-dark(#f7f7f4, #121417); --card: light-dark(#fff, #1a1d21); --sunk: light-dark(#f4f4f1, #22262b);
  --line: light-dark(#e2e2dc, #30353c); --ink: light-dark(#1c2024, #e6e8ea); --faint: light-dark(#5f666e, #9ba3ad);
  --good: light-dark(#0f7668, #4cc3b0); --info: light-dark(#2c62c4, #7eaaf8); --warn: light-dark(#a86400, #e5b04c);
  --bad: light-dark(#c2362b, #f5877c); --plain: light-dark(#676e77, #9ba3ad);
  --unseen: light-dark(#fbd5c8, #5a2b23); --thin: light-dark(#fdecc4, #54451f); --enough: light-dark(#c9e7e0, #1c3d39);
  --plenty: light-dark(#8fcdc0, #1d6157);
  --mono: ui-monospace, SFMono-Regular, Menlo, Consolas, "DejaVu Sans Mono", monospace;
}
.good { --tone: var(--good) } .info { --tone: var(--info) } .warn { --tone: var(--warn) }
.bad { --tone: var(--bad) } .plain { --tone: var(--plain) }
.good, .info, .warn, .bad, .plain { --wash: color-mix(in srgb, var(--tone) 14%, transparent) }

* { box-sizing: border-box; margin: 0 }
body {
  max-width: 72rem; margin: auto; padding: 2.5rem 1.5rem 4rem; background: var(--page); color: var(--ink);
  font: 15px/1.5 system-ui, -apple-system, "Segoe UI", Roboto, sans-serif; overflow-wrap: anywhere;
}
h1 { font-size: clamp(1.5rem, 4vw, 2.1rem); line-height: 1.2; letter-spacing: -.02em }
h2 { font-size: 1.3rem; letter-spacing: -.01em }
h3, h4 { font-size: 1rem }
h3, h4, b { font-weight: 600 }
ol, ul { padding: 0; list-style: none }
code, pre, .code { font: .86em/1.55 var(--mono) }
.code { word-break: break-all }
pre { padding: .75rem 1rem; border-radius: 6px; background: var(--sunk); user-select: all }
a { color: var(--info); text-decoration: none } a:hover { text-decoration: underline }
header, section { display: grid; grid-template-columns: minmax(0, 1fr); gap: .8rem }
section { margin-top: 3rem; scroll-margin-top: 1rem }
section > h3 { margin-top: .6rem }
nav { display: flex; flex-wrap: wrap; gap: .3rem 1.4rem } header + nav { margin-top: 1rem }
.brand { color: var(--good); font-weight: 700 }
.lead { margin-top: -.5rem; max-width: 52rem }
.lead, .faint { color: var(--faint) }
.card { padding: 1rem 1.25rem; border: 1px solid var(--line); border-radius: 10px; background: var(--card) }
.card > h3 + *, .card > p + * { margin-top: .5rem }
.split, .stats { display: grid; gap: .8rem; grid-template-columns: repeat(auto-fit, minmax(min(100%, 22rem), 1fr)) }
.stats { margin-top: .6rem; grid-template-columns: repeat(auto-fit, minmax(9.5rem, 1fr)) }
.stats .faint { font-size: .87rem }
.figure { font-size: 1.9rem; font-weight: 650; line-height: 1.25; letter-spacing: -.02em }
.notice { padding: .7rem 1rem; border-radius: 8px; background: var(--wash) }
.badge { padding: .1em .6em; border-radius: 1em; background: var(--wash); color: var(--tone); font-size: .78rem; font-weight: 600; white-space: nowrap }
.swatch { display: inline-block; width: .75em; height: .75em; border-radius: 3px; background: var(--tone) }
.figures { width: 100%; border-collapse: collapse; font-variant-numeric: tabular-nums }
.figures th { min-width: 9rem; text-align: left; font-weight: 400 } .figures td { text-align: right; white-space: nowrap; padding: .25rem 0 .25rem 1.5rem }
.figures tr + tr { border-top: 1px solid var(--line) }
.bar-row.versus { grid-template-columns: 6.5rem minmax(0, 1fr) 4rem } .bar-row.versus .bar { order: 0; grid-column: auto }
.even td { width: 7rem }
.whisker { fill: var(--info) } .whisker .track { fill: var(--line) }
.plot svg { display: block; width: 100%; max-width: 36rem } .plot text { fill: var(--faint); font-size: 12px } .plot line { stroke: var(--line) }
.plot polyline { fill: none; stroke: var(--tone); stroke-width: 2 } .plot polygon { fill: var(--wash) } .plot circle { fill: var(--tone) }
.cause, .stack { display: grid; grid-template-columns: minmax(0, 1fr); gap: .45rem } .cause { padding: .8rem 1.25rem }
.tall { max-height: 24rem; overflow: auto }

.rows { padding: 0 }
.rows > * + * { border-top: 1px solid var(--line) }
.rows > li, .rows > details > summary { padding: .6rem 1.25rem }
summary { cursor: pointer }
.rows > details > summary { display: flex; align-items: center; gap: .9rem }
.rows > details > summary::-webkit-details-marker { display: none }
.rows > details > summary::before { content: ""; flex: none; padding: 3px; border: solid var(--faint); border-width: 0 2px 2px 0; rotate: -45deg }
.rows > details[open] > summary::before { rotate: 45deg }
.rows > details > summary:hover b { color: var(--info) }
.bar-row { flex: 1; display: grid; grid-template-columns: minmax(0, 3fr) minmax(0, 2fr) 7.5rem; gap: .3rem 1.25rem; align-items: center }
.funnel .bar-row { grid-template-columns: minmax(0, 2fr) minmax(0, 3fr) 7.5rem }
.what .faint { display: block; font-size: .87rem }
.amount { text-align: right; white-space: nowrap; font-variant-numeric: tabular-nums }
.amount .faint { display: inline-block; min-width: 3.2em; font-size: .87rem }
.bar { display: block; width: 100%; height: .6rem; border-radius: 3px; background: var(--sunk) }
.funnel .bar, .breakdown .bar { height: 1.2rem }
rect { fill: var(--tone) }
.breakdown ul { margin-top: .7rem; font-size: .92rem }
.breakdown li { display: grid; grid-template-columns: auto 1fr auto; gap: .6rem; align-items: baseline; padding: .12rem 0 }

.unfolded { display: grid; grid-template-columns: minmax(0, 1fr); gap: .7rem; padding: .9rem 1.25rem; background: var(--sunk) }
.example { display: grid; grid-template-columns: minmax(0, 1fr); gap: .45rem; padding: .9rem 1.1rem; border: 1px solid var(--line); border-radius: 8px; background: var(--card) }
.where { display: flex; flex-wrap: wrap; gap: .2rem .6rem; align-items: baseline; font-size: .87rem }
.example h4 { font-size: .95rem }
.example .where { margin: -.3rem 0 .3rem }
.quote { display: grid; grid-template-columns: 6.5rem minmax(0, 1fr); gap: 0 .75rem; padding: .15rem 0 .15rem .75rem; border-left: 3px solid var(--tone); font-size: .94rem }
.who { font-size: .82rem } .who span { display: block; color: var(--tone) }
mark { padding: .08em .15em; border-radius: 3px; background: var(--wash); color: var(--ink); box-shadow: 0 2px var(--tone) }
.trace { font-size: .87rem }
.why { display: block }
.trace summary { color: var(--faint); padding: .25rem 0 }
.trace li { display: grid; grid-template-columns: 6.7rem minmax(0, 2fr) minmax(0, 3fr); gap: .1rem .75rem; padding: .3rem 0; border-top: 1px solid var(--line); align-items: baseline }

.scroll { overflow-x: auto }
.heat table { width: 100%; min-width: 62rem; table-layout: fixed; border-spacing: 2px; font-size: .8rem; font-variant-numeric: tabular-nums }
.heat th { font-weight: 400; white-space: nowrap }
.heat th:first-child { position: sticky; left: 0; width: 16rem; overflow: hidden; background: var(--card); text-align: left; text-overflow: ellipsis }
.heat th code { font-size: .95em }
.columns th { padding: .9rem 0 .2rem; color: var(--faint); font-size: .74rem }
.columns th:first-child { color: var(--ink); font-size: .9rem; font-weight: 600 }
.heat td { height: 1.5rem; border-radius: 3px; text-align: center }
.heat tr:hover th[scope=row] { color: var(--info) }
.unseen { background: var(--unseen) } .thin { background: var(--thin) }
.enough { background: var(--enough) } .plenty { background: var(--plenty) }
.never { background: radial-gradient(circle, var(--line) 1.5px, transparent 2px) }
.key { display: flex; flex-wrap: wrap; gap: .2rem 1.2rem; font-size: .87rem }
.key .swatch { width: 1.3em; height: 1em; vertical-align: -.15em; outline: 1px solid var(--line) }
.glossary { columns: 19rem; margin-top: 1rem; padding-top: .8rem; border-top: 1px solid var(--line); font-size: .85rem }
.chips { display: flex; flex-wrap: wrap; gap: .25rem; margin-bottom: .8rem }
.chips p { width: 100% }
.chips code { padding: .1em .5em; border-radius: 4px; background: var(--sunk); font-size: .78rem }
.signatures li { padding: .15rem 0 .15rem 2ch; text-indent: -2ch }

@media (max-width: 44rem) {
  body { padding: 1.5rem .75rem 3rem }
  .card:not(.rows), .example { padding: .8rem }
  .rows > li, .rows > details > summary { padding: .6rem .8rem }
  .unfolded { padding: .5rem } .cause { padding: .8rem }
  .figure { font-size: 1.4rem } .whisker { display: none } .figures td { padding-left: .6rem; white-space: normal; overflow-wrap: normal }
  .bar-row, .funnel .bar-row { grid-template-columns: minmax(0, 1fr) auto }
  .bar-row .bar { order: 1; grid-column: 1 / -1; height: .5rem }
  .quote { grid-template-columns: minmax(0, 1fr) } .who span { display: inline }
  .trace li { grid-template-columns: auto minmax(0, 1fr) } .trace li > :last-child { grid-column: 1 / -1 }
  .heat table { min-width: 56rem } .heat th:first-child { width: 9.5rem }
}
`;
