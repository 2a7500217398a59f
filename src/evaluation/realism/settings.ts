import { ENVIRONMENT_NAMES } from "../../environments/kinds.js";
import { ENVIRONMENT_SETTINGS, environmentSpec } from "../../environments/settings.js";
import { DEFAULT_CONCURRENCY, PLAYERS, USER_PRESET } from "../../episodes/settings.js";
import { FROM, inputList } from "../../logs/settings.js";
import { chatModel, MODEL_NAMES, MODEL_SETTINGS, pathName, SEED, wholeNumber } from "../../runs/settings/kinds.js";
import { defaulted, FREE, type Options, optional, required } from "../../runs/settings/schema.js";

export const REALISM = {
  input: optional(inputList("[input...]"), "logs or runs with a simulated user: files, folders, or - for stdin", {
    positional: true,
  }),
  human: required(inputList("<input>"), "dialogues in which the user is a person; may be repeated"),
  user: optional(chatModel, "in place of logs: a simulator, which writes each turn of the human dialogues anew"),
  userPreset: USER_PRESET,
  env: optional(environmentSpec, `let --user play whole episodes there instead: ${ENVIRONMENT_NAMES}`),
  tasks: ENVIRONMENT_SETTINGS.tasks,
  agent: optional(chatModel, "with --env: the agent (default: scripted)"),
  temperature: PLAYERS.temperature,
  replyTokens: PLAYERS.replyTokens,
  maxSteps: PLAYERS.maxSteps,
  persona: PLAYERS.persona,
  verbosity: PLAYERS.verbosity,
  judge: optional(chatModel, `a model that scores fidelity and Turing distance: ${MODEL_NAMES}`, FREE),
  count: defaulted(wholeNumber(2), 100, "the most dialogues to simulate or to judge", { short: "n", ...FREE }),
  out: optional(
    pathName("<run>", "a folder"),
    "write a page there, and keep the models' replies so that the same command resumes",
    FREE,
  ),
  from: { ...FROM, ...FREE },
  concurrency: defaulted(wholeNumber(1), DEFAULT_CONCURRENCY, "requests at once to each model", FREE),
  seed: SEED,
  ...MODEL_SETTINGS,
};

export type RealismOptions = Options<typeof REALISM>;
