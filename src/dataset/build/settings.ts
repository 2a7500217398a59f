import { resolve } from "node:path";
import { UsageError } from "../../conversation/index.js";
import { ENVIRONMENT_NAMES } from "../../environments/kinds.js";
import { environmentSpec } from "../../environments/settings.js";
import { type GivenInputs, inputName, inputsOutside } from "../../logs/input.js";
import { inputList } from "../../logs/settings.js";
import { isRun } from "../../runs/manifest.js";
import type { Hooks } from "../../runs/settings/events.js";
import { anyText, chatModel, MODEL_NAMES, OUT, SEED, shareOfAll, wholeNumber } from "../../runs/settings/kinds.js";
import { MODEL_ID, TEMPLATE } from "../../runs/settings/model-files.js";
import {
  type Checked,
  checkSettings,
  defaulted,
  FREE,
  free,
  type Options,
  optional,
  toggle,
} from "../../runs/settings/schema.js";
import { DEPTH, SYNTHESIS } from "../../synthesis/settings.js";
import { AUDIT, checkJudging } from "../audit/settings.js";
import { RECIPE_CONSENT, recipeNamed } from "../recipes.js";

/** The settings of a build with no environment. */
export const BUILD_FROM_LOGS = {
  out: OUT,
  ...AUDIT,
  // A run takes in new logs and outcomes.
  ...free({ input: AUDIT.input, rewards: AUDIT.rewards }),
  judge: optional(
    chatModel,
    `a model that settles doubts, can overturn a mask, and gives unknown outcomes: ${MODEL_NAMES}`,
  ),
  depth: DEPTH,
  budgetTokens: defaulted(wholeNumber(1), 50_000_000, "the most tokens to select, estimated unless --model is given"),
  core: toggle("select only the core: every task once, and each motif to its depth"),
  model: optional(
    MODEL_ID,
    "count tokens as this model does, and mask what it cannot be trained on: a Hub id or a folder",
  ),
  template: TEMPLATE,
  maxTokens: optional(wholeNumber(2), "with --model: mask decisions whose prompt and reply are longer"),
  recipe: optional(anyText("<name>"), "published depth, core and masks, such as trajectory2gym:8b", FREE),
  holdout: defaulted(shareOfAll, 0.1, "the share to set aside, by task"),
  exclude: optional(
    inputList("<input>"),
    "drop what shares a task with, or nearly duplicates, this set; may be repeated",
  ),
  seed: SEED,
};

export const BUILD = {
  ...BUILD_FROM_LOGS,
  env: optional(environmentSpec, `fill the gaps with conversations played in ${ENVIRONMENT_NAMES}`),
  ...SYNTHESIS,
};

export type BuildOptions = Options<typeof BUILD>;
export type BuildSettings = Checked<typeof BUILD>;

/** The options with a recipe's depth, core and consent wherever none is given. */
function followingRecipe(options: BuildOptions): BuildOptions {
  if (options?.recipe === undefined) return options;
  const { depth = recipeNamed(options.recipe).depth, core = true, consent = RECIPE_CONSENT } = options;
  return { ...options, depth, core, consent };
}

/** The checked settings, with folders replaced by their files. `named` is the inputs as they were given. */
export function buildSettings(inputs: GivenInputs, options: BuildOptions): BuildSettings & Hooks & { named: string[] } {
  const settings = checkSettings(BUILD, { ...followingRecipe(options), input: inputs });
  checkJudging(settings);
  const { out, env, model } = settings;
  const named = settings.input.map(inputName);
  // A run that is its own input gets no new logs.
  const isItself = (input: unknown): boolean =>
    typeof input === "string" && resolve(input) === resolve(out) && isRun(out);
  const input = inputsOutside(
    out,
    settings.input.filter((each) => !isItself(each)),
  );
  const exclude = inputsOutside(out, settings.exclude ?? []);
  if (input.length === 0 && !settings.input.some(isItself))
    throw new UsageError(`nothing readable in ${named.join(", ") || "an empty list"}: no logs found`);
  if (input.includes("-") && exclude.includes("-")) {
    throw new UsageError("stdin cannot be both an input and an evaluation set; save one of them to a file");
  }
  if (env === undefined && (settings.mine || settings.tasks)) {
    throw new UsageError("--mine and --tasks need an environment. Name one with --env.");
  }
  if (env === undefined && (options.agent ?? options.user)) {
    throw new UsageError("--agent and --user play in an environment. Name one with --env.");
  }
  if (model === undefined && (settings.maxTokens ?? settings.template)) {
    throw new UsageError("--max-tokens and --template go with a model's tokenizer. Name the model with --model.");
  }
  return { ...settings, input, exclude, named };
}
