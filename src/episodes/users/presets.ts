import { LOCAL } from "../../models/local/locate.js";
import type { Model, Sampling } from "../../models/model.js";

export interface Preset extends Sampling {
  maxTokens: number;
  /** The template opens a thought, and the whole completion goes back into the simulator's history. */
  thinks: boolean;
}

/** `mimesis` and `no-think` have their models' published settings. `chat` is for any general model. */
export const PRESETS = {
  mimesis: { thinks: true, temperature: 1, maxTokens: 4096 },
  "no-think": { thinks: false, thinking: false, temperature: 0.7, topP: 0.9, maxTokens: 128 },
  chat: { thinks: false, thinking: false, maxTokens: 1024 },
} satisfies Record<string, Preset>;
export type PresetName = keyof typeof PRESETS;

/** A local model has no server to choose its sampling, and a small one loses track of its goal at temperature 1. */
const WITHOUT_A_SERVER = { temperature: 0.7, topP: 0.9 };

export function samplingOf({ thinks: _thinks, ...sampling }: Preset, { name }: Model): Sampling {
  return sampling.temperature === undefined && name.startsWith(LOCAL) ? { ...WITHOUT_A_SERVER, ...sampling } : sampling;
}

/** The preset of a simulator that groundgym trained, with thoughts or without. */
export const trainedPreset = (thinks: boolean): "mimesis" | "no-think" => (thinks ? "mimesis" : "no-think");

export function presetFor(model: string): PresetName {
  if (/mimesis/i.test(model)) return "mimesis";
  return /user-?sim|no-?think/i.test(model) ? "no-think" : "chat";
}
