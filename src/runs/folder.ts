import { accessSync, constants, existsSync, mkdirSync, readdirSync, rmdirSync, rmSync, statSync } from "node:fs";
import { join, resolve } from "node:path";
import { messageOf, UsageError } from "../conversation/index.js";
import { type Database, isBusy, openDatabase } from "./database.js";
import { isDraft, writeJson } from "./files.js";
import {
  changedSettings,
  differences,
  type Fingerprint,
  FORMAT_VERSION,
  MANIFEST,
  type Manifest,
  type Purpose,
  readManifest,
} from "./manifest.js";
import { DATABASE } from "./store.js";

const LOCK = ".lock";
/** A viewer that looks whether the lock is held has it for a moment itself. */
const LOOK_MILLISECONDS = 100;
const DIFFERENCES_SHOWN = 6;

export function anotherRun(dir: string, difference: string, command?: string): UsageError {
  const carry = ` To keep its conversations, reviews and split, give ${dir} as one of the inputs.`;
  return new UsageError(
    `${dir} holds another run: ${difference}. Name another folder${command === "build" ? `.${carry}` : ", or delete this one."}`,
  );
}

function refuseForeign(dir: string): void {
  if (!existsSync(dir)) return;
  if (!statSync(dir).isDirectory()) throw new UsageError(`${dir} is a file, and a run is a folder. Name another.`);
  const names = readdirSync(dir).filter((name) => name !== LOCK && !isDraft(name));
  if (!readManifest(dir) && names.length > 0) {
    throw new UsageError(`${dir} is not a run and is not empty (it holds ${names[0]}). Name a new or empty folder.`);
  }
}

/** An open transaction is a lock that the operating system releases however the process ends. */
function lock(dir: string): Database {
  const holder = openDatabase(resolve(dir, LOCK), LOOK_MILLISECONDS);
  try {
    holder.exec("PRAGMA journal_mode = OFF; BEGIN EXCLUSIVE");
    return holder;
  } catch (error) {
    holder.close();
    if (!isBusy(error)) throw error;
    throw new UsageError(`Another command is working on ${dir}. Wait for it, or name another folder.`);
  }
}

/** Whether a command is working on the run. */
export function isLocked(dir: string): boolean {
  if (!existsSync(join(dir, LOCK))) return false;
  const looker = openDatabase(resolve(dir, LOCK), 0);
  try {
    looker.exec("PRAGMA schema_version");
    return false;
  } catch (error) {
    return isBusy(error);
  } finally {
    looker.close();
  }
}

/** A run's folder, held by one command from construction until `release`. */
export class RunFolder {
  readonly dir: string;
  readonly #lock: Database;
  readonly #created: boolean;
  #manifest: Manifest | undefined;

  constructor(dir: string) {
    this.dir = dir;
    refuseForeign(dir);
    try {
      this.#created = mkdirSync(dir, { recursive: true }) !== undefined;
      accessSync(dir, constants.W_OK);
    } catch (error) {
      throw new UsageError(`Cannot write to the folder ${dir}: ${messageOf(error)}`);
    }
    this.#lock = lock(dir);
    this.#manifest = readManifest(dir);
    this.#remove(isDraft);
  }

  /** Forgets an earlier attempt. */
  clear(): void {
    this.#remove((name) => name !== LOCK);
    this.#manifest = undefined;
  }

  /** The files that the run was made from, as its manifest stood when this command found it. */
  get earlierInputs(): readonly Fingerprint[] {
    return this.#manifest?.inputs ?? [];
  }

  /** Replaces the manifest's files of these roles. */
  recordInputs(roles: readonly string[], inputs: readonly Fingerprint[]): void {
    const manifest = readManifest(this.dir) as Manifest;
    const kept = manifest.inputs.filter(({ role }) => !roles.includes(role));
    writeJson(join(this.dir, MANIFEST), { ...manifest, inputs: [...inputs, ...kept] });
  }

  /** Records what a new run is for, or checks that an old one was made for the same. */
  begin({ growing = [], gained = {}, ...purpose }: Purpose): void {
    const manifest = { groundgymRun: FORMAT_VERSION, ...purpose };
    const before = this.#manifest && { ...this.#manifest, settings: { ...gained, ...this.#manifest.settings } };
    const inputs = this.earlierInputs.filter(({ role }) => !growing.includes(role));
    const found = before ? differences({ ...before, inputs }, manifest) : [];
    if (found.length > 0) {
      const more = found.length > DIFFERENCES_SHOWN ? `; and ${found.length - DIFFERENCES_SHOWN} more` : "";
      const listed = found.slice(0, DIFFERENCES_SHOWN).join("; ");
      throw anotherRun(this.dir, listed + more, purpose.command);
    }
    if (!before || Object.keys(gained).length > 0) writeJson(join(this.dir, MANIFEST), before ?? manifest);
  }

  /** Takes back the settings that this command gave to an older run, so that they do not block a corrected command. */
  restoreSettings(): void {
    const [before, now] = [this.#manifest, readManifest(this.dir)];
    if (before && now && changedSettings(before.settings, now.settings).length > 0)
      writeJson(join(this.dir, MANIFEST), { ...now, settings: before.settings });
  }

  /** Takes back a run that this command began, so that it does not block a corrected command. */
  abandon(): void {
    const isStored = (name: string): boolean => name.startsWith(DATABASE) || isDraft(name);
    const isMark = (name: string): boolean => name === MANIFEST || name === LOCK;
    // Any other file would leave a folder that is neither empty nor a run.
    if (this.#manifest || !readdirSync(this.dir).every((name) => isStored(name) || isMark(name))) return;
    this.#remove(isStored);
    this.#remove(isMark);
    if (this.#created && readdirSync(this.dir).length === 0) rmdirSync(this.dir);
  }

  release(): void {
    this.#lock.close();
  }

  #remove(matches: (name: string) => boolean): void {
    for (const name of readdirSync(this.dir).filter(matches))
      rmSync(join(this.dir, name), { force: true, recursive: true });
  }
}
