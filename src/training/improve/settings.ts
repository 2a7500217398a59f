import { ENV, ENVIRONMENT_SETTINGS } from "../../environments/settings.js";
import { PLAYERS, SCRIPTED, VOICE } from "../../episodes/settings.js";
import { GROUNDING } from "../../grounding/settings.js";
import { inputList, READING } from "../../logs/settings.js";
import { chatModel, OUT, wholeNumber } from "../../runs/settings/kinds.js";
import { type Checked, defaulted, FREE, type Options, optional } from "../../runs/settings/schema.js";
import { BASE_MODEL } from "../settings.js";
import { FINE_TUNING, type FineTuningEvent } from "../sft/settings.js";
import type { Round } from "./summary.js";

const { agent, temperature, thinking, finishOnStop, mcpAddress, ...players } = PLAYERS;
const { dryRun, epochs, ...fineTuning } = FINE_TUNING;

export const IMPROVE = {
  input: optional(inputList("[input...]"), "logs to learn from, and to mine if the environment has no workflows", {
    positional: true,
  }),
  env: ENV,
  model: BASE_MODEL,
  out: OUT,
  // A finished run goes on when it is given more rounds and a larger budget.
  rounds: defaulted(wholeNumber(1), 3, "times to train and score", FREE),
  budgetTokens: optional(
    wholeNumber(1),
    "the most tokens to compute in training, over all rounds (default: 1,200,000, unless --minutes is given)",
    FREE,
  ),
  minutes: optional(wholeNumber(1), "about how long all rounds may take", FREE),
  count: defaulted(wholeNumber(1), 100, "test tasks on which each round is scored", { short: "n" }),
  practice: defaulted(wholeNumber(1), 100, "training tasks that the student plays between rounds", FREE),
  teacher: defaulted(chatModel, SCRIPTED, "who plays the lessons: the scripted agent, or a model"),
  judge: optional(chatModel, "reads what code cannot score, and checks mined tasks against the policy"),
  ...ENVIRONMENT_SETTINGS,
  ...players,
  ...VOICE,
  replyTokens: defaulted(wholeNumber(1), 512, "the most tokens in one reply of the student"),
  ...READING,
  ...GROUNDING,
  ...fineTuning,
};

export type ImproveEvent = FineTuningEvent | ({ type: "round" } & Round);
export type ImproveSettings = Checked<typeof IMPROVE>;
export type ImproveOptions = Options<typeof IMPROVE, ImproveEvent>;
