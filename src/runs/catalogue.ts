import type { Statement } from "./database.js";
import { WHOLE } from "./reviews.js";
import { Query } from "./search.js";

export const CATALOGUE_SCHEMA =
  "CREATE TABLE IF NOT EXISTS labels (kind TEXT NOT NULL, value TEXT NOT NULL, PRIMARY KEY (kind, value)) WITHOUT ROWID;";

const like = (column: string): string => `instr(${column}, json_quote(?)) > 0`;

/** Among a conversation's reasons if it has a doubt, so that a search for doubts reads no other verdict. */
export const DOUBTED = "(doubted)";
/** As the `doubt` filter: of whatever reason. */
export const EVERY_DOUBT = "all";

/** A doubt that nobody has reviewed, on a target of a usable conversation. */
const OPEN_DOUBT = `c.usable AND instr(c.reasons, '${DOUBTED}') > 0 AND EXISTS (
  SELECT 1 FROM bodies b, json_each(b.verdict, '$.decisions') decision, json_each(decision.value, '$.doubts') doubt
  WHERE b.position = c.position AND decision.value ->> 'target' AND ? IN ('${EVERY_DOUBT}', doubt.value ->> 'reason')
  AND NOT EXISTS (SELECT 1 FROM reviews r WHERE r.id = c.id
    AND (r.message = decision.value ->> 'message' OR (r.message = ${WHOLE} AND NOT r.accepted))))`;

/** Each filter as a condition on a conversation `c`. A value is only ever bound. */
const CONDITIONS = {
  doubt: OPEN_DOUBT,
  reason: like("c.reasons"),
  situation: `instr(c.motifs, '"' || ? || ' ') > 0`,
  motif: like("c.motifs"),
  tool: like("c.tools"),
  behaviour: "c.behaviour = ?",
  reward: "CASE WHEN c.reward IS NULL THEN 'unknown' WHEN c.reward < 1 THEN 'failed' ELSE 'passed' END = ?",
  origin: "? IN (c.file, CASE WHEN c.synthesised THEN 'synthesised' ELSE 'logged' END)",
  place:
    "coalesce((SELECT CASE place WHEN 'heldout' THEN 'held out' ELSE 'selected' END FROM placements p WHERE p.position = c.position), CASE WHEN c.usable THEN 'not selected' ELSE 'unusable' END) = ?",
  review:
    "EXISTS (SELECT 1 FROM reviews r WHERE r.id = c.id AND CASE WHEN r.accepted THEN 'accepted' ELSE 'rejected' END = ?)",
  task: "coalesce(c.task, c.id) = ?",
  search: "c.position IN (SELECT rowid FROM search WHERE search MATCH ?)",
};
export type Filters = Partial<Record<keyof typeof CONDITIONS, string>>;
export const FILTERS = Object.keys(CONDITIONS) as (keyof Filters)[];

export interface Found {
  positions: number[];
  /** Where the scan stopped, if it ran out of time before the end. */
  stoppedAt?: number;
}

/** Records looked at between two looks at the clock: by their columns, and by their whole text. */
const CHUNK = { listed: 2000, read: 20 };
/** A log with a new tool or file in every conversation must not fill a menu. */
const MOST_LABELS = 300;

/** Finds a run's conversations by what they hold. */
export class Catalogue {
  readonly #noted = new Set<string>();

  /** `textAt` is for a search that the index cannot answer. */
  constructor(
    private readonly sql: (text: string) => Statement,
    private readonly isIndexed: boolean,
    private readonly textAt: (position: number) => string,
  ) {}

  /** Records a value that can be filtered on. */
  note(kind: string, value: string | undefined): void {
    if (value === undefined || this.#noted.has(`${kind} ${value}`)) return;
    this.#noted.add(`${kind} ${value}`);
    this.sql("INSERT OR IGNORE INTO labels VALUES (?, ?)").run(kind, value);
  }

  labels(kind: string): string[] {
    const rows = this.sql("SELECT value FROM labels WHERE kind = ? LIMIT ?").all(kind, MOST_LABELS);
    return rows.map((row) => (row as { value: string }).value);
  }

  /** The matches from `from` up to `size`, or as many as `milliseconds` of scanning finds. */
  find(filters: Filters, from: number, size: number, milliseconds = Number.POSITIVE_INFINITY): Found {
    const query = filters.search?.trim() ? new Query(filters.search) : undefined;
    const values: Filters = { ...filters, search: this.isIndexed ? query?.expression : undefined };
    const given = FILTERS.filter((name) => values[name]);
    const where = ["position >= ? AND position < ?", ...given.map((name) => CONDITIONS[name])].join(" AND ");
    const listed = this.sql(`SELECT json_group_array(position) AS found FROM conversations c WHERE ${where}`);
    const unindexed = values.search ? undefined : query;
    const chunk = values.search ? size : unindexed ? CHUNK.read : CHUNK.listed;
    const deadline = performance.now() + milliseconds;
    const found: number[][] = [];
    for (let start = from; start < size; start += chunk) {
      if (start > from && performance.now() > deadline) return { positions: found.flat(), stoppedAt: start };
      const row = listed.get([start, Math.min(size, start + chunk), ...given.map((name) => values[name])]);
      const positions: number[] = JSON.parse((row as { found: string }).found);
      found.push(unindexed ? positions.filter((each) => unindexed.matches(this.textAt(each))) : positions);
    }
    return { positions: found.flat() };
  }

  /** The conversations with a doubt, or with a reason other than these, unless something else makes them unusable. */
  flagged(except: readonly string[]): number[] {
    const query = `SELECT json_group_array(position) AS found FROM conversations c
      WHERE (c.usable OR instr(c.reasons, '"no-targets"') > 0)
      AND EXISTS (SELECT 1 FROM json_each(c.reasons) WHERE value NOT IN (SELECT value FROM json_each(?)))`;
    return JSON.parse((this.sql(query).get(JSON.stringify(except)) as { found: string }).found);
  }

  /** How many episodes there are, how many have a reward, and the mean over tasks of the share that passed. */
  score(): { played: number; scored: number; pass: number | null } {
    const query = `SELECT total(played) AS played, total(scored) AS scored, avg(pass) AS pass FROM (
      SELECT count(*) AS played, count(reward) AS scored, avg(reward >= 1) AS pass
      FROM conversations GROUP BY coalesce(task, id))`;
    return this.sql(query).get() as { played: number; scored: number; pass: number | null };
  }

  positionsOf(ids: readonly string[]): number[] {
    const query = "SELECT position FROM conversations WHERE id IN (SELECT value FROM json_each(?))";
    return ids.length === 0
      ? []
      : this.sql(query)
          .all(JSON.stringify(ids))
          .map((row) => (row as { position: number }).position);
  }

  placeOf(position: number): "core" | "rest" | "heldout" | undefined {
    return (this.sql("SELECT place FROM placements WHERE position = ?").get(position) as { place: "core" } | undefined)
      ?.place;
  }
}
