import { ENVIRONMENT_NAMES } from "../../environments/kinds.js";
import { environmentSpec } from "../../environments/settings.js";
import { DEFAULT_CONCURRENCY, PLAYERS, SCRIPTED } from "../../episodes/settings.js";
import { PRESETS } from "../../episodes/users/presets.js";
import { FROM, logsArgument, NARROWING } from "../../logs/settings.js";
import { chatModel, MODEL_NAMES, OUT, SEED, smallRate, wholeNumber } from "../../runs/settings/kinds.js";
import { type Checked, defaulted, FREE, free, optional, required, toggle } from "../../runs/settings/schema.js";
import { BASE_MODEL, HARDWARE } from "../settings.js";

export const PUBLISHED_DPO = {
  prompts: 451,
  heldout: 50,
  candidates: 4,
  temperature: 0.9,
  rounds: 3,
  beta: 0.1,
  lora: { rank: 16, alpha: 32 },
};

export const TRAIN_USER_DPO = {
  input: logsArgument("logs or runs whose conversations have goals: files, folders, or - for stdin"),
  model: BASE_MODEL,
  judge: required(chatModel, `${MODEL_NAMES}; or rules, for a judge that needs no model`),
  out: OUT,
  evalJudge: optional(chatModel, "another judge, for the held-out prompts"),
  rounds: defaulted(wholeNumber(1), PUBLISHED_DPO.rounds, "a finished run can be given more", FREE),
  prompts: defaulted(wholeNumber(2), PUBLISHED_DPO.prompts, "mid-conversation states to draw"),
  heldout: optional(wholeNumber(1), "how many of them are never trained on (default: 50 in 451)"),
  candidates: defaulted(wholeNumber(2), PUBLISHED_DPO.candidates, "messages to sample for each"),
  maxTokens: optional(
    wholeNumber(1),
    `the longest of them (default: ${PRESETS["no-think"].maxTokens}, or ${PRESETS.mimesis.maxTokens} with a thought)`,
  ),
  learningRate: defaulted(smallRate, 5e-5, "the adapter's rate"),
  trainStops: toggle("add pairs against premature and missed stops"),
  env: optional(environmentSpec, `also play whole episodes each round: ${ENVIRONMENT_NAMES}`),
  agent: defaulted(chatModel, SCRIPTED, "the fixed agent of those episodes"),
  episodes: defaulted(wholeNumber(1), 50, "how many"),
  maxSteps: PLAYERS.maxSteps,
  concurrency: defaulted(wholeNumber(1), DEFAULT_CONCURRENCY, "requests at once to each model", FREE),
  ...free({ from: FROM, ...NARROWING }),
  seed: SEED,
  ...HARDWARE,
};

export type DpoSettings = Checked<typeof TRAIN_USER_DPO>;
