import { ENV, ENVIRONMENT_SETTINGS } from "../environments/settings.js";
import { AGENT_SETTINGS, DEFAULT_CONCURRENCY, PLAYERS, VOICE } from "../episodes/settings.js";
import { GROUNDING } from "../grounding/settings.js";
import { inputList } from "../logs/settings.js";
import {
  chatModel,
  MODEL_NAMES,
  MODEL_SETTINGS,
  OUT,
  oneOf,
  pathName,
  SEED,
  shareOrAll,
  wholeNumber,
} from "../runs/settings/kinds.js";
import { type Checked, defaulted, FREE, free, type Options, optional, required } from "../runs/settings/schema.js";
import { SUITES } from "./suite.js";

const AGENT = required(chatModel, `the agent to score: ${MODEL_NAMES}`);
const COUNT = optional(wholeNumber(1), "how many tasks or decisions (default: all, or 100 drawn tasks)", {
  short: "n",
});
const JUDGE = optional(
  chatModel,
  "reads what code cannot score: refusals, criteria, prose with --logs, and a benchmark's judged tasks",
);

/** They change the rates in the summary, and no score. */
const RATES_GROUNDING = free(GROUNDING);

const GATE = {
  minPass: optional(shareOrAll, "exit with 1 if the score is below this", FREE),
  junit: optional(pathName("<file>", "a file"), "also write a JUnit report, with a case for each task", FREE),
};

const EPISODES = {
  out: OUT,
  ...ENVIRONMENT_SETTINGS,
  ...PLAYERS,
  agent: required(chatModel, `the agent to score: ${MODEL_NAMES}; or a URL, .ts or .py file with its own loop`),
  judge: JUDGE,
  count: COUNT,
  trials: defaulted(wholeNumber(1), 1, "episodes of each task"),
  ...RATES_GROUNDING,
  ...MODEL_SETTINGS,
};

export const EVAL = {
  env: ENV,
  ...EPISODES,
  ...VOICE,
  teacher: optional(
    chatModel,
    "names the first wrong decision of each failure (default: the scripted agent, if there is one)",
    FREE,
  ),
  ...GATE,
  split: defaulted(oneOf("<split>", ["train", "test", "all"]), "test", "whose tasks to play; all is for benchmarks"),
};

export const EVAL_SUITE = {
  suite: required(
    oneOf("<name>", Object.keys(SUITES) as (keyof typeof SUITES)[]),
    "τ-bench, τ²-bench and BFCL, and their mean",
  ),
  ...EPISODES,
};

export const EVAL_LOGS = {
  logs: required(inputList("<input>"), "score each certified decision of these logs, with no environment"),
  tools: optional(inputList("<file>"), "with --logs: tool schemas; may be repeated"),
  out: OUT,
  ...AGENT_SETTINGS,
  agent: AGENT,
  judge: JUDGE,
  count: COUNT,
  concurrency: defaulted(wholeNumber(1), DEFAULT_CONCURRENCY, "requests at once", FREE),
  seed: SEED,
  ...GATE,
  ...RATES_GROUNDING,
  ...MODEL_SETTINGS,
};

/** With `tasks`, `env` may be left out. */
export type EvalOptions = Omit<Options<typeof EVAL>, "env"> & Partial<Pick<Options<typeof EVAL>, "env">>;
export type EvalSettings = Checked<typeof EVAL>;
export type SuiteOptions = Options<typeof EVAL_SUITE>;
export type EvalLogsOptions = Options<typeof EVAL_LOGS>;
