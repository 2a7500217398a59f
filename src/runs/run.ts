import { mkdtempSync, rmSync } from "node:fs";
import { tmpdir } from "node:os";
import { join } from "node:path";
import { isObject, messageOf, onceEach, UsageError } from "../conversation/index.js";
import { borrowModel } from "../models/given.js";
import type { Model, ModelSpec, Replies } from "../models/model.js";
import type { ModelOptions } from "../models/options.js";
import type { PythonOptions } from "../models/python.js";
import { Spending } from "../models/spending.js";
import { RunFolder } from "./folder.js";
import type { Purpose } from "./manifest.js";
import { emitTo, type Hooks, type Progress } from "./settings/events.js";
import { Store } from "./store.js";

export interface RunSettings<Event = never> extends Hooks<Event> {
  python?: string;
  maxCost?: number;
  seed?: number;
  /** Requests in flight at each model. */
  concurrency?: number;
}

/** The part of a run that a stage needs if it opens nothing. */
export type Feedback = Pick<Run, "signal" | "warn" | "progress">;

const isDiskFull = (error: unknown): boolean =>
  isObject(error) && /^(?:ENOSPC|EDQUOT|EFBIG|SQLITE_FULL|SQLITE_IOERR)/.test(String(error.code));

/** One call of an entry function: its budget, its events, its signal, and all that it has opened and must close. */
export class Run<Event = never> {
  readonly signal: AbortSignal | undefined;
  /** Says each different warning once. */
  readonly warn = onceEach((message) => emitTo(this.settings, { type: "warning", message }));
  readonly note = (message: string): void => emitTo(this.settings, { type: "note", message });
  readonly progress = (progress: Progress): void => emitTo(this.settings, { type: "progress", ...progress });
  /** The replies in the run's store, from when that is opened. */
  readonly replies: Replies = {
    get: (key) => this.#store?.replies.get(key),
    set: (key, reply) => this.#store?.replies.set(key, reply),
  };
  /** Set before any model is opened, if a trainer will share the GPU with them. */
  training: ModelOptions["training"];
  readonly #opened: { close(): unknown }[] = [];
  #folder: RunFolder | undefined;
  #store: Store | undefined;

  constructor(
    private readonly settings: RunSettings<Event> = {},
    readonly spending = new Spending(settings.maxCost),
  ) {
    this.signal = settings.signal;
  }

  /** How this run starts a Python process. */
  get python(): PythonOptions {
    return { python: this.settings.python, signal: this.signal, onWarning: this.warn };
  }

  get folder(): RunFolder {
    if (!this.#folder) throw new Error("the run has no folder");
    return this.#folder;
  }

  emit(event: Event): void {
    this.settings.onEvent?.(event);
  }

  /** Has the thing closed when the run ends. A stage may close it sooner, so closing twice must do no harm. */
  keep<T extends { close(): unknown }>(thing: T): T {
    this.#opened.push(thing);
    return thing;
  }

  /** A new folder that is removed when the run ends. */
  temporaryFolder(): string {
    const dir = mkdtempSync(join(tmpdir(), "groundgym-"));
    this.keep({ close: () => rmSync(dir, { recursive: true, force: true }) });
    return dir;
  }

  /** The model counts toward the run's budget. One that is opened by name keeps its replies in the run's store. */
  async openModel(spec: ModelSpec, own: ModelOptions = {}): Promise<Model> {
    const { seed, concurrency } = this.settings;
    const alongside = Object.values(this.settings)
      .flat()
      .filter((value) => typeof value === "string");
    const options = {
      ...this.python,
      alongside,
      training: this.training,
      seed,
      concurrency,
      replies: this.replies,
      spending: this.spending,
      ...own,
    };
    if (typeof spec !== "string") return this.keep(borrowModel(spec, options));
    const { openModel } = await import("../models/open.js");
    return this.keep(await openModel(spec, options));
  }

  /** Holds a folder that is new, or was begun for the same purpose, or of which `hasWork` says that nothing is there to lose. */
  openFolder(dir: string, purpose: Purpose, hasWork?: () => boolean): void {
    this.#folder = new RunFolder(dir);
    if (hasWork && !hasWork()) this.#folder.clear();
    this.#folder.begin(purpose);
  }

  /** Opens the folder with its database. What earlier attempts at the run paid counts toward the budget. */
  openStore(dir: string, purpose: Purpose): Store {
    this.openFolder(dir, purpose);
    this.#store = new Store(dir, "write");
    this.spending.add(this.#store.replies.cost());
    return this.#store;
  }

  /** Work with a folder and a clean-up of its own, within this run's budget. */
  part<T>(work: (part: Run<Event>) => Promise<T>): Promise<T> {
    return new Run(this.settings, this.spending).complete(work);
  }

  /** Does the work, and then closes the run. */
  async complete<T>(work: (run: Run<Event>) => Promise<T>): Promise<T> {
    try {
      return await work(this);
    } catch (error) {
      const dir = this.#folder?.dir;
      await this.close({ error });
      if (!dir || !isDiskFull(error)) throw error;
      throw new Error(
        `Cannot write to ${dir}, most likely as its disk is full (${messageOf(error)}). Free some space, and repeat the command.`,
        { cause: error },
      );
    } finally {
      await this.close();
    }
  }

  /** Yields what the work yields, and closes the run when the caller stops taking it. */
  async *stream<T>(work: (run: Run<Event>) => AsyncIterable<T>): AsyncGenerator<T> {
    try {
      yield* work(this);
    } finally {
      await this.close();
    }
  }

  /** Closes what was opened, the newest first, and the folder last, as models write their replies to it. */
  async close(failure?: { error: unknown }): Promise<void> {
    for (const thing of this.#opened.splice(0).reverse()) {
      try {
        await thing.close();
      } catch (error) {
        if (!this.signal?.aborted) this.warn(`could not clean up: ${messageOf(error)}`);
      }
    }
    const [folder, store] = [this.#folder, this.#store];
    this.#folder = undefined;
    this.#store = undefined;
    try {
      // A new run that failed at once is taken back, so that it does not block a corrected command.
      const worthless =
        store && failure && !store.replies.any() && (store.size === 0 || failure.error instanceof UsageError);
      store?.close();
      if (worthless) folder?.abandon();
      if (failure?.error instanceof UsageError) folder?.restoreSettings();
    } finally {
      folder?.release();
    }
  }
}
