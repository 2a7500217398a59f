import { existsSync, readFileSync } from "node:fs";
import { join } from "node:path";
import { isObject, kebabCase, tryParse, UsageError } from "../conversation/index.js";
import type { Recorded } from "./settings/schema.js";

export const FORMAT_VERSION = 1;
export const MANIFEST = "run.json";

export interface Fingerprint {
  /** What the command read it as: `input`, `tools`, `rewards`, `exclude`. */
  role: string;
  path: string;
  /** Null for stdin or a pipe, which cannot be read ahead. */
  sha256: string | null;
}

/** What a run was asked to do. It holds no key. */
export interface Purpose {
  command: string;
  settings: Record<string, Recorded>;
  inputs: Fingerprint[];
  /** The roles of the files that may change, as the run takes in what is new. It is not stored. */
  growing?: readonly string[];
  /** Those of the settings that the run did not have, and may take on. It is not stored. */
  gained?: Record<string, Recorded>;
}

export interface Manifest extends Purpose {
  groundgymRun: number;
}

function parse(dir: string): Record<string, unknown> | undefined {
  const path = join(dir, MANIFEST);
  const value = existsSync(path) ? tryParse(readFileSync(path, "utf8")) : undefined;
  return isObject(value) && typeof value.groundgymRun === "number" ? value : undefined;
}

/** Other programs write files called run.json too, so the content decides. */
export function isRun(dir: string): boolean {
  return parse(dir) !== undefined;
}

/** The run's manifest, or undefined if the folder is not a run. */
export function readManifest(dir: string): Manifest | undefined {
  const manifest = parse(dir) as Manifest | undefined;
  if (manifest && manifest.groundgymRun > FORMAT_VERSION) {
    throw new UsageError(
      `${dir} is a run of format version ${manifest.groundgymRun}, and this groundgym reads version ${FORMAT_VERSION}. Upgrade groundgym.`,
    );
  }
  return manifest;
}

/** Content and order count. A path alone does not, so a run resumes after a move or from another folder. */
function inputDifferences(before: readonly Fingerprint[], now: readonly Fingerprint[]): string[] {
  const content = (file: Fingerprint): string => `${file.role} ${file.sha256}`;
  const name = (file: Fingerprint): string => `${file.role} ${file.path}`;
  const whole = (files: readonly Fingerprint[]): string =>
    files
      .toSorted((a, b) => a.role.localeCompare(b.role))
      .map(content)
      .join();
  if (whole(before) === whole(now)) return [];
  const [had, has] = [new Set(before.map(content)), new Set(now.map(content))];
  const [wasNamed, isNamed] = [new Set(before.map(name)), new Set(now.map(name))];
  const found = [
    ...now
      .filter((file) => !had.has(content(file)))
      .map((file) => `${name(file)} ${wasNamed.has(name(file)) ? "has changed" : "is new"}`),
    ...before
      .filter((file) => !has.has(content(file)) && !isNamed.has(name(file)))
      .map((file) => `${name(file)} is no longer given`),
  ];
  return found.length > 0 ? found : ["the inputs come in another order or number"];
}

/** The settings in which two runs differ, by their names in either. One that is off or empty is as good as absent. */
export function changedSettings(
  before: Purpose["settings"],
  now: Purpose["settings"],
): { name: string; was: string; is: string }[] {
  const spell = (settings: Purpose["settings"], flag: string): string => {
    const value = Object.entries(settings).find(([name]) => kebabCase(name) === flag)?.[1] ?? false;
    return value === false || String(value) === "" ? "not set" : JSON.stringify(value);
  };
  const names = new Map(Object.keys({ ...before, ...now }).map((name) => [kebabCase(name), name]));
  return [...names]
    .map(([flag, name]) => ({ name, was: spell(before, flag), is: spell(now, flag) }))
    .filter(({ was, is }) => was !== is);
}

/** How a command differs from the one that made a run, a phrase for each difference. */
export function differences(before: Manifest, now: Manifest): string[] {
  if (before.command !== now.command) return [`it was made by ${before.command}, not ${now.command}`];
  const settings = changedSettings(before.settings, now.settings).map(
    ({ name, was, is }) => `${kebabCase(name)} was ${was} and is now ${is}`,
  );
  return [...settings, ...inputDifferences(before.inputs, now.inputs)];
}
