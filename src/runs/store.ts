import { resolve } from "node:path";
import {
  type Audited,
  type Conversation,
  messageOf,
  openDoubts,
  type Tool,
  taskKey,
  type Verdict,
} from "../conversation/index.js";
import { CATALOGUE_SCHEMA, Catalogue, DOUBTED } from "./catalogue.js";
import { type Database, openDatabase, type Statement } from "./database.js";
import { Facts, LEDGER_SCHEMA, Notes } from "./ledger.js";
import { REPLIES_SCHEMA, StoredReplies } from "./replies.js";
import { REVIEWS_SCHEMA, Reviews } from "./reviews.js";
import { indexedWords, SEARCH_SCHEMA, searchedText } from "./search.js";
import { SharedTexts } from "./shared-texts.js";

export const DATABASE = "run.db";
const WAIT_MILLISECONDS = 10_000;
const ROWS_PER_COMMIT = 250;
const ROWS_PER_READ = 100;

// What a list filters on stands apart from the bodies, so that a scan of it reads little.
const SCHEMA = `
CREATE TABLE IF NOT EXISTS shared (id INTEGER PRIMARY KEY, sha256 TEXT NOT NULL UNIQUE, json TEXT NOT NULL);
CREATE TABLE IF NOT EXISTS conversations (
  position INTEGER PRIMARY KEY, id TEXT NOT NULL, file TEXT NOT NULL, synthesised INTEGER NOT NULL,
  task TEXT, reward REAL, usable INTEGER NOT NULL, reasons TEXT NOT NULL, tools TEXT NOT NULL, behaviour TEXT,
  motifs TEXT NOT NULL);
CREATE TABLE IF NOT EXISTS bodies (
  position INTEGER PRIMARY KEY, system INTEGER, tools INTEGER, conversation TEXT, verdict TEXT NOT NULL, episode TEXT);
CREATE TABLE IF NOT EXISTS placements (position INTEGER PRIMARY KEY, place TEXT NOT NULL, rank INTEGER);

CREATE TABLE IF NOT EXISTS finished (stage TEXT PRIMARY KEY, size INTEGER NOT NULL);`;

export interface RunRecord extends Audited {
  /** Where groundgym played the conversation: how it ended, its score, and what it cost. */
  episode?: object;
}

/** A store, as a stage that only reads it gets it. */
export type StoredRecords = Pick<Store, "size" | "get" | "entries" | "shared" | "catalogue"> &
  Iterable<RunRecord> & {
    facts: Pick<Facts, "all" | "get">;
    notes: Pick<Notes, "get">;
    reviews: Pick<Reviews, "all">;
  };

/** Where selection put a conversation. `rank` is its line in its export, from 0. */
export interface Placement {
  position: number;
  place: "core" | "rest" | "heldout";
  rank: number;
}

interface Body {
  position: number;
  system: number | null;
  tools: number | null;
  conversation: string | null;
  verdict: string;
  episode: string | null;
}

function reasonsOf({ reasons, decisions }: Verdict): string[] {
  return [...new Set([...reasons, ...decisions.flatMap((decision) => decision.reasons)])];
}

/**
 * A run's conversations and verdicts, by position from 0. A position may be empty.
 *
 * libsql frees a statement only when it is collected, and `get` repeats a stale row after `all` on the same
 * statement. So each is prepared once, and is used in one way.
 */
export class Store {
  /** Storing a reply commits whatever else was added before it. */
  readonly replies = new StoredReplies(
    (text) => this.#sql(text),
    () => this.commit(),
  );
  readonly reviews = new Reviews((text) => this.#sql(text));
  readonly catalogue: Catalogue;
  readonly notes: Notes;
  readonly facts: Facts;
  readonly shared: SharedTexts;
  readonly #database: Database;
  readonly #statements = new Map<string, Statement>();
  readonly #writes: boolean;
  #size: number;
  #uncommitted = 0;
  #closed = false;

  /** Only the holder of the folder's lock may write. Anyone may review. */
  constructor(dir: string, mode: "read" | "write") {
    this.#writes = mode === "write";
    this.#database = openDatabase(resolve(dir, DATABASE), WAIT_MILLISECONDS);
    try {
      if (this.#writes) {
        this.#database.exec("PRAGMA page_size = 16384; PRAGMA journal_mode = WAL; PRAGMA synchronous = NORMAL");
        this.#database.exec(
          `BEGIN; ${SCHEMA} ${REPLIES_SCHEMA} ${REVIEWS_SCHEMA} ${CATALOGUE_SCHEMA} ${LEDGER_SCHEMA} COMMIT`,
        );
      }
      const hasTable = (name: string): boolean =>
        this.#sql("SELECT 1 FROM sqlite_master WHERE name = ?").get(name) !== undefined;
      const hasLedger = hasTable("facts");
      this.notes = new Notes((text) => this.#sql(text), hasLedger);
      this.facts = new Facts(
        (text) => this.#sql(text),
        hasLedger,
        () => this.#begin(),
      );
      this.shared = new SharedTexts(this.#database);
      this.#size = (this.#sql("SELECT coalesce(max(position) + 1, 0) AS n FROM bodies").get() as { n: number }).n;
      if (this.#writes && !hasTable("search")) this.#indexAll();
      this.catalogue = new Catalogue(
        (text) => this.#sql(text),
        hasTable("search"),
        (position) => {
          const { conversation, verdict } = this.get(position);
          return searchedText(verdict.id, conversation);
        },
      );
    } catch (error) {
      this.#database.close();
      const damaged = /malformed|not a database|no such table/.test(messageOf(error));
      const advice = damaged
        ? "It seems to be damaged. It holds the run's reviews, its split and the replies that were paid for, so restore a copy or try sqlite3's .recover first. If you delete it and repeat the command, all of those are lost."
        : "Check its permissions, and the free space.";
      throw new Error(`Cannot open ${resolve(dir, DATABASE)}: ${messageOf(error)}. ${advice}`, { cause: error });
    }
  }

  get size(): number {
    return this.#size;
  }

  add(record: RunRecord, motifs: readonly string[]): void {
    this.put(this.#size, record, motifs);
  }

  /** Stores the record at a position, in place of any that is there. */
  put(position: number, { conversation, verdict, episode }: RunRecord, motifs: readonly string[]): void {
    // Before and not after, so that a record is committed together with the facts that follow it.
    if (++this.#uncommitted > ROWS_PER_COMMIT) this.commit();
    this.#begin();
    const [first, ...others] = conversation?.messages ?? [];
    const system = first?.role === "system" ? this.shared.idOf(first.content) : null;
    const tools = conversation?.tools ? this.shared.idOf(conversation.tools) : null;
    const rest = conversation && { ...conversation, tools: undefined, ...(system !== null && { messages: others }) };
    const called = [...new Set(verdict.decisions.flatMap(({ calls }) => calls.map(({ tool }) => tool)))];
    const { file, behaviour } = verdict.origin;
    const doubt = [...new Set(verdict.decisions.flatMap(openDoubts).map(({ reason }) => reason))];
    const labels = { tool: called, reason: reasonsOf(verdict), doubt, origin: [file], behaviour: [behaviour] };
    for (const [kind, values] of Object.entries(labels)) for (const value of values) this.catalogue.note(kind, value);
    this.#sql("INSERT OR REPLACE INTO conversations VALUES (?, ?, ?, ?, ?, ?, ?, ?, ?, ?, ?)").run(
      position,
      verdict.id,
      file,
      verdict.origin.synthesised ? 1 : 0,
      conversation?.task ? taskKey(conversation.task) : null,
      conversation?.reward ?? null,
      verdict.usable ? 1 : 0,
      JSON.stringify(doubt.length > 0 ? [...labels.reason, DOUBTED] : labels.reason),
      JSON.stringify(called),
      behaviour ?? null,
      JSON.stringify(motifs),
    );
    const body = [position, system, tools, rest ? JSON.stringify(rest) : null, JSON.stringify(verdict)];
    this.#sql("INSERT OR REPLACE INTO bodies VALUES (?, ?, ?, ?, ?, ?)").run([
      ...body,
      episode ? JSON.stringify(episode) : null,
    ]);
    this.#index(position, { conversation, verdict });
    this.#size = Math.max(this.#size, position + 1);
  }

  #index(position: number, { conversation, verdict }: Audited): void {
    const words = indexedWords(searchedText(verdict.id, conversation));
    this.#sql("INSERT OR REPLACE INTO search (rowid, words) VALUES (?, ?)").run(position, words);
  }

  /** A run of the first release has no index until a command next writes to it. */
  #indexAll(): void {
    this.#begin();
    this.#database.exec(SEARCH_SCHEMA);
    for (const [position, record] of this.entries()) this.#index(position, record);
    this.commit();
  }

  verdictAt(position: number): Verdict {
    const row = this.#sql("SELECT verdict FROM bodies WHERE position = ?").get(position) as Pick<Body, "verdict">;
    return JSON.parse(row.verdict);
  }

  has(position: number): boolean {
    return this.#sql("SELECT 1 FROM conversations WHERE position = ?").get(position) !== undefined;
  }

  get(position: number): RunRecord {
    return this.#restore(this.#sql("SELECT * FROM bodies WHERE position = ?").get(position) as Body);
  }

  /** A page at a time, so that a caller who stops early leaves no read open. */
  *entries(): Generator<[position: number, record: RunRecord]> {
    const page = this.#sql("SELECT * FROM bodies WHERE position >= ? AND position < ? ORDER BY position");
    for (let start = 0; start < this.#size; start += ROWS_PER_READ) {
      for (const body of page.all(start, start + ROWS_PER_READ) as Body[]) yield [body.position, this.#restore(body)];
    }
  }

  *[Symbol.iterator](): Generator<RunRecord> {
    for (const [, record] of this.entries()) yield record;
  }

  isFinished(stage: string): boolean {
    return this.sizeAt(stage) !== undefined;
  }

  /** How many records there were when a stage finished. */
  sizeAt(stage: string): number | undefined {
    return (this.#sql("SELECT size FROM finished WHERE stage = ?").get(stage) as { size: number } | undefined)?.size;
  }

  /** Drops the records from a position on, so that they can be played again. Stored replies stay. */
  truncate(size: number): void {
    this.remove(size, this.#size);
    this.#sql("DELETE FROM finished WHERE size > ?").run(size);
    this.#size = Math.min(size, this.#size);
    this.commit();
  }

  /** Empties the positions from `from` up to, and without, `to`. */
  remove(from: number, to = from + 1): void {
    this.#begin();
    for (const table of ["conversations", "bodies", "placements"]) {
      this.#sql(`DELETE FROM ${table} WHERE position >= ? AND position < ?`).run(from, to);
    }
    this.#sql("DELETE FROM search WHERE rowid >= ? AND rowid < ?").run(from, to);
    // Naming the kinds lets SQLite use its index.
    const kinds =
      "WITH RECURSIVE k(kind) AS (SELECT min(kind) FROM facts UNION SELECT (SELECT min(kind) FROM facts WHERE kind > k.kind) FROM k) SELECT kind FROM k";
    this.#sql(`DELETE FROM facts WHERE kind IN (${kinds}) AND position >= ? AND position < ?`).run(from, to);
  }

  finish(stage: string): void {
    this.#sql("INSERT OR REPLACE INTO finished VALUES (?, ?)").run(stage, this.#size);
    this.commit();
  }

  /** Replaces the last selection. */
  place(placements: Iterable<Placement>): void {
    this.#begin();
    this.#database.exec("DELETE FROM placements");
    for (const { position, place, rank } of placements) {
      this.#sql("INSERT INTO placements VALUES (?, ?, ?)").run(position, place, rank);
    }
    this.commit();
  }

  /** The positions of the conversations of an export, in its order. */
  placed(set: "train" | "heldout"): number[] {
    const rows = this.#sql("SELECT position FROM placements WHERE (place = 'heldout') = ? ORDER BY rank").all(
      Number(set === "heldout"),
    );
    return rows.map((row) => (row as Placement).position);
  }

  /** Makes what was added so far survive a kill. */
  commit(): void {
    this.#uncommitted = 0;
    if (this.#open().inTransaction) this.#database.exec("COMMIT");
  }

  /** Drops what was added since the last commit, as that may be half a record. */
  close(): void {
    if (this.#closed) return;
    this.#closed = true;
    try {
      if (this.#database.inTransaction) this.#database.exec("ROLLBACK");
      // A run at rest is one file, which can be copied, or read where nothing can be written.
      if (this.#writes) this.#database.exec("PRAGMA busy_timeout = 0; PRAGMA journal_mode = DELETE");
    } catch {
      // While someone else is reading, or the disk is full, the log stays beside the database, which is just as sound.
    } finally {
      this.#database.close();
    }
  }

  #restore(body: Body): RunRecord {
    const conversation: Conversation | undefined = body.conversation ? JSON.parse(body.conversation) : undefined;
    if (body.system !== null) {
      conversation?.messages.unshift({ role: "system", content: this.shared.get(body.system) as string });
    }
    if (conversation && body.tools !== null) conversation.tools = this.shared.get(body.tools) as Tool[];
    return {
      conversation,
      verdict: JSON.parse(body.verdict),
      ...(body.episode && { episode: JSON.parse(body.episode) }),
    };
  }

  /** libsql aborts the process if a closed database is used, as it would be by work that outlives an interrupted run. */
  #open(): Database {
    if (this.#closed) throw new Error("the run's store is closed");
    return this.#database;
  }

  #sql(text: string): Statement {
    const database = this.#open();
    const statement = this.#statements.get(text) ?? database.prepare<unknown[]>(text);
    this.#statements.set(text, statement);
    return statement;
  }

  #begin(): void {
    if (!this.#open().inTransaction) this.#database.exec("BEGIN");
  }
}
