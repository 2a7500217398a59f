import { existsSync, readFileSync, statSync } from "node:fs";
import { join, resolve } from "node:path";
import { type Conversation, contentKey, hash32, UsageError } from "../conversation/index.js";
import { readJsonLines } from "../runs/files.js";
import { isLocked } from "../runs/folder.js";
import { isRun, type Manifest, readManifest } from "../runs/manifest.js";
import { DATABASE, Store } from "../runs/store.js";
import { type Flag, flagsIn } from "./queue.js";

/** A run as the viewer reads it: afresh for each request, as a command may still be writing it. */
export class ViewedRun {
  readonly dir: string;
  /** Where its pages are. */
  readonly path: string;
  readonly #firstManifest: Manifest;
  #flags?: { state: string; flags: Flag[] };

  constructor(
    readonly name: string,
    readonly index: number,
  ) {
    // A trained model keeps its run in a folder inside.
    this.dir = isRun(name) ? name : join(name, "training");
    const manifest = readManifest(this.dir);
    if (!manifest) throw new UsageError(`${name} is not a run. Make one with: groundgym build LOGS --out RUN`);
    this.#firstManifest = manifest;
    this.path = `/runs/${index}`;
  }

  get manifest(): Manifest {
    return readManifest(this.dir) ?? this.#firstManifest;
  }

  /** Tells this run from another that a later viewer may serve at the same address. */
  get key(): string {
    return String(hash32(resolve(this.dir)));
  }

  /** Goes with a review, to say what the page showed. */
  shownKey(conversation: Pick<Conversation, "messages">): string {
    return `${conversation.messages.length} ${contentKey(conversation)} ${this.key}`;
  }

  has(file: string): boolean {
    return existsSync(join(this.dir, file));
  }

  text(file: string): string | undefined {
    return this.has(file) ? readFileSync(join(this.dir, file), "utf8") : undefined;
  }

  /** The whole rows of a JSON Lines file. */
  rows<T>(file: string): T[] {
    return readJsonLines(join(this.dir, file));
  }

  /** The decisions that could be reviewed. They are found once for each state of the run. */
  flags(store: Store): Flag[] {
    const state = `${store.size} ${statSync(join(this.dir, "summary.json"), { throwIfNoEntry: false })?.mtimeMs}`;
    if (this.#flags?.state !== state) this.#flags = { state, flags: flagsIn(store) };
    return this.#flags.flags;
  }

  isBeingWritten(): boolean {
    return isLocked(this.dir);
  }

  /** Changes whenever the run is written to. */
  stamp(): string {
    const stats = [DATABASE, `${DATABASE}-wal`, "metrics.jsonl", "report.html"].map((file) =>
      statSync(join(this.dir, file), { throwIfNoEntry: false }),
    );
    return [this.isBeingWritten(), ...stats.map((stat) => (stat?.size ? stat.mtimeMs : 0))].join();
  }

  /** Undefined if it has no database, or none yet. */
  read<T>(work: (store: Store) => T): T | undefined {
    if (!this.has(DATABASE)) return undefined;
    const store = new Store(this.dir, "read");
    try {
      return work(store);
    } finally {
      store.close();
    }
  }
}

/** A folder, and for `improve` the test of each round and the training of the last. */
export function runsIn(folder: string): string[] {
  if (readManifest(folder)?.command !== "improve") return [folder];
  const rounds: string[] = [];
  while (existsSync(join(folder, `round-${rounds.length + 1}`)))
    rounds.push(join(folder, `round-${rounds.length + 1}`));
  const models = rounds.map((round) => join(round, "model")).filter((model) => isRun(join(model, "training")));
  return [folder, ...rounds.map((round) => join(round, "test")).filter(isRun), ...models.slice(-1)];
}

export function withQuery(path: string, query: Record<string, string | number | undefined>): string {
  const given = Object.entries(query).flatMap(([name, value]) =>
    value === undefined || value === "" ? [] : [[name, String(value)]],
  );
  return given.length > 0 ? `${path}?${new URLSearchParams(given)}` : path;
}
