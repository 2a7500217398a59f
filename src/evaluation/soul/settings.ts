import { DEFAULT_CONCURRENCY } from "../../episodes/settings.js";
import {
  anyText,
  chatModel,
  MODEL_NAMES,
  MODEL_SETTINGS,
  nameList,
  OUT,
  pathName,
  SEED,
  wholeNumber,
} from "../../runs/settings/kinds.js";
import { defaulted, FREE, type Options, optional, required } from "../../runs/settings/schema.js";

export const SOUL = {
  checkout: required(pathName("<folder>", "a folder"), "your checkout of sunnweiwei/OdysSim", FREE),
  data: required(pathName("<folder>", "a folder"), "the *_val.parquet files of sunweiwei/sim-eval-data", FREE),
  user: required(chatModel, `the simulator to score: ${MODEL_NAMES}`),
  out: OUT,
  judge: optional(chatModel, "grades 12 of the sets, and plays the other side in them"),
  sets: optional(
    nameList("<name>"),
    "a set to score; may be repeated (default: all 27 with --judge, and otherwise 15)",
    FREE,
  ),
  count: optional(wholeNumber(1), "the most rows of each set (default: all)", { short: "n", ...FREE }),
  tokenizer: defaulted(
    anyText("<id>"),
    "Qwen/Qwen3-8B",
    "counts tokens for its limits on length: a Hub id or a folder",
  ),
  concurrency: defaulted(wholeNumber(1), DEFAULT_CONCURRENCY, "rows at once", FREE),
  seed: SEED,
  ...MODEL_SETTINGS,
};

export type SoulOptions = Options<typeof SOUL>;
