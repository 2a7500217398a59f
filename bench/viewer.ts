// How long the viewer's pages take on 100,000 conversations: those of a run, copied within it. Needs about 2.5 GB.
// Usage: npx tsx bench/viewer.ts RUN
import { cpSync, mkdtempSync, rmSync } from "node:fs";
import { tmpdir } from "node:os";
import { join } from "node:path";
import { Store } from "../src/runs/store.js";
import { structureOf } from "../src/structure/motifs.js";
import { view } from "../src/viewer/view.js";

const SIZE = 100_000;
const QUERIES = [
  "",
  "reason=no-consent",
  "situation=recover",
  "tool=cancel_reservation&reward=passed",
  "place=held+out",
  "search=refund",
  "search=the+order",
  "search=%22your+reservation%22",
  "search=can",
  "search=nowhere-to-be-found",
];

/** Stores each record again until there are enough, as a build would, so that the index has them too. */
function enlarge(run: string): void {
  const store = new Store(run, "write");
  const records = [...store].map((record) => ({
    record,
    motifs: record.conversation ? structureOf(record.conversation, record.verdict).motifs : [],
  }));
  while (store.size < SIZE) {
    for (const { record, motifs } of records.slice(0, SIZE - store.size))
      store.add({ ...record, verdict: { ...record.verdict, id: `copy-${store.size}` } }, motifs);
  }
  store.commit();
  store.close();
}

async function timePages(run: string): Promise<{ taken: number; says: string }[]> {
  const { url, close } = await view(run, { port: 0 });
  const pages = [];
  for (const path of [...QUERIES.map((query) => `list?${query}`), "conversations/7", "review", "review"]) {
    const began = performance.now();
    const answer = await fetch(`${url}/runs/0/${path}`);
    const page = await answer.text();
    if (!answer.ok) throw new Error(page);
    pages.push({ taken: performance.now() - began, says: `${path}  ${/role="status">(.*?)</.exec(page)?.[1] ?? ""}` });
  }
  await close();
  return pages;
}

const [given = "run"] = process.argv.slice(2);
const large = mkdtempSync(join(tmpdir(), "groundgym-bench-"));
try {
  cpSync(given, large, { recursive: true });
  enlarge(large);
  const [pages, baseline] = [await timePages(large), await timePages(given)];
  for (const [at, { taken, says }] of pages.entries()) {
    console.log(
      `${taken.toFixed(0).padStart(5)} ms, ${(taken / (baseline[at]?.taken ?? 0)).toFixed(1)} times the given run's  ${says}`,
    );
  }
} finally {
  rmSync(large, { recursive: true });
}
