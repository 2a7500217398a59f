import { PUBLISHED } from "../../dataset/recipes.js";
import { GROUNDING } from "../../grounding/settings.js";
import { LOGS } from "../../logs/settings.js";
import { anyText, pathName, SEED, smallRate, wholeNumber } from "../../runs/settings/kinds.js";
import { MODEL_ID, TEMPLATE } from "../../runs/settings/model-files.js";
import { defaulted, FREE, free, type Options, optional, toggle } from "../../runs/settings/schema.js";
import { RENDERING } from "../render/settings.js";
import { BASE_MODEL, HARDWARE, LORA, MODEL_OUT } from "../settings.js";
import type { SftStep } from "./fine-tune.js";
import type { SftPlan } from "./plan.js";

/** For an agent and for a user. What only shapes the data is free, as a run must match the data itself. */
export const FINE_TUNING = {
  dryRun: toggle("print tokens, steps and an estimate of memory, and stop", FREE),
  epochs: defaulted(wholeNumber(1), PUBLISHED.epochs, "passes over the data"),
  batch: defaulted(wholeNumber(1), PUBLISHED.batch, "conversations a step"),
  learningRate: optional(smallRate, "the peak of the cosine schedule (default: by the model's size)"),
  lora: LORA,
  template: { ...TEMPLATE, ...FREE },
  maxTokens: optional(wholeNumber(2), "drop a target whose prompt and reply are longer (default: the model's context)"),
  seed: SEED,
  ...HARDWARE,
};

export const TRAIN_SFT = {
  ...free({ ...LOGS, ...GROUNDING }),
  model: optional(MODEL_ID, BASE_MODEL.help),
  out: optional(pathName("<folder>", "a folder"), MODEL_OUT.help, FREE),
  recipe: optional(anyText("<name>"), "published settings and model, such as trajectory2gym:8b", FREE),
  thinking: RENDERING.thinking,
  budgetTokens: optional(
    wholeNumber(1),
    "end within this many computed tokens, on a schedule shortened to match",
    FREE,
  ),
  ...FINE_TUNING,
};

export type FineTuningEvent = { type: "plan"; plan: SftPlan } | ({ type: "step" } & SftStep);
export type TrainSftOptions = Options<typeof TRAIN_SFT, FineTuningEvent>;
