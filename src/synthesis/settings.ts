import { ENVIRONMENT_SETTINGS } from "../environments/settings.js";
import { PLAYERS, VOICE } from "../episodes/settings.js";
import { wholeNumber } from "../runs/settings/kinds.js";
import { defaulted, toggle } from "../runs/settings/schema.js";

/** For `build` and `synth`. */
export const SYNTHESIS = {
  ...ENVIRONMENT_SETTINGS,
  mine: toggle("learn workflows from the logs, even if the environment has its own", { conflicts: ["tasks"] }),
  ...PLAYERS,
  ...VOICE,
  concurrency: { ...PLAYERS.concurrency, resume: "value" },
} as const;

export const DEPTH = defaulted(wholeNumber(1), 4, "conversations that make a motif supported");
