import { STYLES } from "../pages/styles.js";

/** The report's style sheet, and what only the viewer needs. */
export const VIEWER_STYLES = `${STYLES}
:root[data-theme=light] { color-scheme: light } :root[data-theme=dark] { color-scheme: dark }
body.viewer { max-width: 84rem; padding: 0 1.5rem 14rem }
main, #live { display: grid; grid-template-columns: minmax(0, 1fr); gap: .8rem }
.top { align-items: center; margin-bottom: 1.2rem; padding: .7rem 0; border-bottom: 1px solid var(--line) }
#runs { flex: 1 1 0; min-width: 8rem; display: flex; gap: 1.4rem; overflow-x: auto; white-space: nowrap }
#tabs { flex: 0 1 auto; display: flex; flex-wrap: wrap; justify-content: end; gap: .3rem 1.4rem }
[hidden] { display: none !important }
#alert { position: fixed; z-index: 2; inset: .6rem 1rem auto; max-width: 50rem; margin: auto; border: 1px solid var(--bad); background: var(--card) }
progress { width: 100%; accent-color: var(--good) }
.report { width: 100%; height: calc(100vh - 6.5rem); margin-bottom: -14rem; border: 0 }
.queue { display: grid; grid-template-columns: minmax(0, 1fr); gap: .9rem; width: 100%; max-width: 58rem; margin: auto }
.decision { display: grid; grid-template-columns: minmax(0, 1fr); gap: .6rem; align-content: start } #cards:has(form) { min-height: 24rem }
.actions { display: flex; flex-wrap: wrap; gap: .5rem; align-items: center } .actions button { padding: .5rem .8rem }
kbd { padding: 0 .4em; border: 1px solid var(--line); border-radius: 4px; background: var(--sunk); font: 600 .9em var(--mono) }
pre { white-space: pre-wrap } .corrections > * + * { margin-top: .5rem }
#doubts:empty, header nav:empty { display: none }
[data-source~=hit] { border-radius: 3px; background: var(--thin); box-shadow: 0 2px var(--warn) }
.top a { color: var(--faint) }
nav a[aria-current] { color: var(--ink); font-weight: 600 }
nav .faint { font-size: .85rem; align-self: center }
input, select, button { padding: .3rem .55rem; border: 1px solid var(--line); border-radius: 6px; background: var(--card); color: inherit; font: inherit; font-size: .88rem }
button { cursor: pointer } button:hover { border-color: var(--faint) }
.turn:focus { outline: none !important }
:focus-visible, [data-stop]:focus { outline: 2px solid var(--info); outline-offset: 1px }
.filters { display: flex; flex-wrap: wrap; gap: .4rem; align-items: center }
.filters input { flex: 1 1 100% } .filters select { max-width: 10rem } .filters .set { border-color: var(--info); color: var(--info) }
.badges { display: inline-flex; flex-wrap: wrap; gap: .25rem; justify-content: end; align-items: start; vertical-align: middle }
.list > li { padding: 0 }
.row { display: grid; grid-template-columns: minmax(0, 1fr) auto; gap: .1rem 1.5rem; padding: .5rem 1rem; color: inherit }
.row:hover { background: var(--sunk); text-decoration: none }
.row .faint { font-size: .85rem }
.opening { overflow: hidden; white-space: nowrap; text-overflow: ellipsis }
.heat td a { display: block; color: inherit }

.turns { display: grid; grid-template-columns: minmax(0, 1fr); gap: .35rem; align-content: start }
.turn { display: grid; grid-template-columns: minmax(0, 1fr); gap: .35rem .8rem; border-radius: 8px; scroll-margin: 30vh }
main > .turns:has(.unseen-lane > .text, .unseen-lane > .call) .turn { grid-template-columns: minmax(0, 5fr) minmax(0, 2fr) }
.turn .unseen-lane { grid-column: -2 / -1 }
.seen, .unseen-lane { position: relative; padding: .45rem .9rem; border-radius: 8px; unicode-bidi: isolate }
.user > .seen { background: color-mix(in srgb, var(--info) 9%, transparent) }
.assistant > .seen { border: 1px solid var(--line); border-left: 4px solid var(--good); background: var(--card) }
.masked > .seen { border-left-color: var(--bad); background: color-mix(in srgb, var(--bad) 6%, var(--card)) }
.doubted > .seen { border-left-color: var(--warn); background: color-mix(in srgb, var(--warn) 7%, var(--card)) }
.tool > .seen { margin-left: 1.5rem; background: color-mix(in srgb, var(--plain) 10%, transparent) }
.turn .code { word-break: normal }
.unused > .seen { border-left-color: var(--line) }
.current > .seen { box-shadow: 0 0 0 2px var(--info) }
.unseen-lane { border: 1px dashed var(--faint); font-size: .9rem }
.turn .who { display: flex; gap: .6rem; align-items: baseline } .turn .who a { color: inherit }
.turn .who span { display: inline } .turn .who .faint { color: var(--faint) }
.text { position: relative; white-space: pre-wrap } .text.code { max-height: 8.2rem; overflow: auto } .system .text { max-height: 24rem; overflow: auto }
.call { white-space: pre-wrap; line-height: 1.9 }
.argument, .lit { padding: .1em .15em; border-radius: 3px; background: var(--wash); color: var(--ink); box-shadow: 0 2px var(--tone) }
.lit { background: color-mix(in srgb, var(--tone) 35%, transparent); outline: 2px solid var(--tone) }
.consent { font-family: system-ui, sans-serif }
.finding { margin-top: .3rem; font-size: .9rem }
.review summary { color: var(--faint); font-size: .82rem }
.review form { display: flex; gap: .4rem; margin-top: .3rem; max-width: 44rem } .review [name=note] { flex: 1; min-width: 0 }
.seen > .review:not([open]) { position: absolute; top: .45rem; right: .9rem }
.panel { display: none; position: fixed; z-index: 1; inset: auto 1rem 1rem; max-width: 70rem; max-height: 40vh; margin: auto; overflow: auto; box-shadow: 0 4px 28px #0004 }
.panel.open { display: grid; gap: .4rem } .panel a { color: inherit; text-decoration: none }
.changes { padding: .4rem .8rem; width: 100%; font-size: .9rem; text-align: left; table-layout: fixed }
.changes td { padding: .1rem .5rem; background: var(--wash) }
.pair { display: grid; grid-template-columns: repeat(2, minmax(0, 1fr)); gap: .6rem 1.2rem; align-items: start }
#difference { scroll-margin: 25vh }
.dpo .pair { margin-top: .5rem }
@media (max-width: 44rem) {
  body.viewer { padding-inline: .75rem }
  #tabs { order: 1; flex-basis: 100%; justify-content: start; column-gap: 1rem } #theme { margin-left: auto }
  .row, main > .turns:has(.unseen-lane > .text, .unseen-lane > .call) .turn, .dpo .pair { grid-template-columns: minmax(0, 1fr) }
  .badges { justify-content: start } .badge { white-space: normal }
  .pair > header { grid-column: 1 / -1 } .opening { white-space: normal }
  .pair { gap: .4rem } .pair .seen { padding: .4rem; margin-left: 0 } .turn .who { flex-wrap: wrap; padding-right: 3.5rem } .pair .turn .who { padding: 0 }
  .review form { flex-wrap: wrap } .review [name=note] { flex-basis: 100% }
}
`;
