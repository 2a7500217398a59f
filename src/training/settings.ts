import { MODEL_SETTINGS, notNegative, pathName, wholeNumber } from "../runs/settings/kinds.js";
import { MODEL_ID } from "../runs/settings/model-files.js";
import { type Checked, defaulted, FREE, free, optional, plainKind, required } from "../runs/settings/schema.js";

export const BASE_MODEL = required(MODEL_ID, "the model to start from: a Hub id or a folder");
export const MODEL_OUT = required(
  pathName("<folder>", "a folder"),
  "where to write the trained model; the same command resumes it",
  FREE,
);

const { accepts: isRank, expected, fromText } = wholeNumber(1);
const rankOrUsual = plainKind<number | boolean>(
  "[rank]",
  expected,
  (value) => typeof value === "boolean" || isRank(value),
);
export const LORA = optional({ ...rankOrUsual, fromText }, "train an adapter, of rank 16 unless given, and merge it");

/** How the trainer runs, which never changes what it learns. */
export const HARDWARE = free({
  passTokens: optional(
    wholeNumber(1),
    "tokens through the model at once; lower it to save memory (default: 16384 on a GPU, 2048 on a CPU)",
  ),
  processes: defaulted(wholeNumber(1), 1, "shard the model over this many GPUs of this machine"),
  accelerate: optional(pathName("<file>", "a file"), "an Accelerate config, for several machines", {
    conflicts: ["processes"],
  }),
  saveEverySeconds: optional(notNegative),
  ...MODEL_SETTINGS,
});

export type Hardware = Partial<Checked<typeof HARDWARE>>;

/** In place of a judge's or a writer's name: do without a model. */
export const RULES = "rules";
