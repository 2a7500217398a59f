import { FROM, inputList, logsArgument, NARROWING } from "../../logs/settings.js";
import { chatModel, shareOfAll } from "../../runs/settings/kinds.js";
import { defaulted, type Options, optional } from "../../runs/settings/schema.js";
import { BASE_MODEL, MODEL_OUT } from "../settings.js";
import { FINE_TUNING, type FineTuningEvent } from "../sft/settings.js";

export const TRAIN_USER = {
  input: logsArgument("human dialogues, best with a person and a goal each: files, folders, or - for stdin"),
  model: BASE_MODEL,
  out: MODEL_OUT,
  mix: optional(inputList("<input>"), "also train on these, such as a run of synth; none is held out; may be repeated"),
  holdout: defaulted(shareOfAll, 0.1, "dialogues to set aside, by person"),
  thoughtsFrom: optional(chatModel, "a model that writes the thoughts that the data lacks; or rules, for plain ones"),
  from: FROM,
  ...NARROWING,
  ...FINE_TUNING,
};

export type TrainUserOptions = Options<typeof TRAIN_USER, FineTuningEvent>;
