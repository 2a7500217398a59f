// The commands that the viewer offers, with the settings that the run was made with.
import { kebabCase } from "../conversation/index.js";
import { BUILD } from "../dataset/build/settings.js";
import { kindOf } from "../environments/kinds.js";
import { shellWord } from "../models/checkpoint.js";
import type { Schema } from "../runs/settings/schema.js";
import type { ViewedRun } from "./viewed-run.js";

export const ANY_ENVIRONMENT = "YOUR_ENVIRONMENT";

/** A run records an environment by its name, which opens it again only if it is built in. */
export function environmentOf({ manifest }: ViewedRun): string | undefined {
  const [name] = manifest.settings.env === undefined ? [] : String(manifest.settings.env).split(" ");
  return name && (kindOf(name)?.harmless ? name : ANY_ENVIRONMENT);
}

function flagsOf({ manifest: { settings, inputs } }: ViewedRun): string[] {
  const schema: Schema = BUILD;
  const values = Object.entries(settings).flatMap(([name, value]) => {
    const setting = Object.hasOwn(schema, name) ? schema[name] : undefined;
    if (!setting?.help || name === "env" || value === setting.default || String(value) === "") return [];
    return [`--${kebabCase(name)}`, ...(value === true ? [] : [shellWord(String(value))])];
  });
  const files = inputs.filter(({ role }) => role === "tools" || role === "exclude");
  return [...values, ...files.flatMap(({ role, path }) => [`--${role}`, shellWord(path)])];
}

/** Builds from the run: into itself, or with a `suffix` into a folder beside it. */
export function buildCommand(run: ViewedRun, more: readonly string[], suffix = ""): string {
  const dir = run.dir.replace(/\/$/, "");
  return ["groundgym build", shellWord(dir), ...flagsOf(run), ...more, "--out", shellWord(dir + suffix)].join(" ");
}
