import { hash } from "node:crypto";
import { existsSync, readFileSync } from "node:fs";
import { UsageError } from "../conversation/index.js";
import type { Phrases, VoiceData } from "../environments/voice/voice.js";
import { modelName } from "../models/address.js";
import type { ModelSpec } from "../models/model.js";
import {
  anyText,
  chatModel,
  MODEL_NAMES,
  notNegative,
  oneOf,
  pathName,
  SEED,
  wholeNumber,
} from "../runs/settings/kinds.js";
import { type Checked, defaulted, FREE, optional, toggle } from "../runs/settings/schema.js";
import { SCRIPTED, userPanel } from "./users/panel.js";
import { VERBOSITIES, type Verbosity } from "./users/personas.js";
import { PRESETS, type PresetName } from "./users/presets.js";
import { isVoiceFile, readVoice } from "./voices/file.js";

export { isModel, SCRIPTED } from "./users/panel.js";

export const DEFAULT_CONCURRENCY = 16;

export function readUserPrompt(path: string): string {
  if (!existsSync(path)) throw new UsageError(`No such --user-prompt file: ${path}`);
  return new TextDecoder().decode(readFileSync(path)).replaceAll("\r\n", "\n");
}

const digestOf = (text: unknown): string => hash("sha256", String(text)).slice(0, 16);

export const USER_PRESET = optional(
  oneOf("<name>", Object.keys(PRESETS) as PresetName[]),
  "how to sample the user (default: by its name)",
);

export const USER_SETTINGS = {
  user: defaulted(chatModel, SCRIPTED, `the simulated user: ${MODEL_NAMES}`),
  userPreset: USER_PRESET,
  userPrompt: optional(pathName("<file>", "a file"), "replaces the user's system prompt; may hold {goal}", {
    record: (path) => digestOf(readUserPrompt(String(path))),
  }),
  /** The text of that prompt, in place of a file. */
  userTemplate: optional(anyText(""), undefined, { record: digestOf }),
  behaviours: optional(anyText("<mix>"), "difficult users: all, observed, or such as impatience:2,cooperative"),
  persona: optional(anyText("<text>"), "who the user is, or random"),
  verbosity: optional(oneOf("<level>", Object.keys(VERBOSITIES) as Verbosity[]), "how much the user writes"),
};

export const AGENT_SETTINGS = {
  agent: defaulted(chatModel, SCRIPTED, `the agent: ${MODEL_NAMES}`),
  temperature: optional(notNegative, "the agent's temperature"),
  thinking: toggle("let the agent think"),
};

export const VOICE = {
  voice: optional(chatModel, "a model that writes the scripted players' phrases once, or the .json file of them", {
    record: (voice) =>
      isVoiceFile(voice) ? digestOf(JSON.stringify(readVoice(voice))) : modelName(voice as ModelSpec),
  }),
  language: optional(anyText("<name>"), "the language that the --voice model writes in (default: English)"),
  steadyAgent: toggle("the scripted agent says each thing in one way only, which a small model learns faster"),
};

export const PLAYERS = {
  ...AGENT_SETTINGS,
  replyTokens: optional(wholeNumber(1), "the most tokens in one reply of the agent (default: the model's own limit)"),
  ...USER_SETTINGS,
  user: defaulted(userPanel, SCRIPTED, `${USER_SETTINGS.user.help}; repeat it for a panel`),
  maxSteps: optional(wholeNumber(1), "the agent's most decisions in an episode (default: 40)"),
  maxRepeats: optional(wholeNumber(2), "end an episode once the agent has said the same words so many times running"),
  finishOnStop: toggle("let the agent act on a user's last words, where a benchmark would not"),
  mcpAddress: optional(
    anyText("<host[:port]>"),
    "where an agent with its own loop reaches the tools (default: 127.0.0.1)",
    FREE,
  ),
  concurrency: optional(wholeNumber(1), "episodes at once (default: 16, or 256 with --queue)", FREE),
  queue: optional(anyText("<url>"), "have workers play the episodes, through Redis or Valkey", FREE),
  /** The side whose weights change as it plays. */
  trains: optional(oneOf("", ["agent", "user"]), undefined, FREE),
  /** Of the adapters in which those weights come, if they do. */
  loraRank: optional(wholeNumber(1), undefined, FREE),
  /** The chat template that it is trained with, in place of its own. */
  trainedTemplate: optional(anyText(""), undefined, FREE),
  seed: SEED,
};

export type PlayerSettings = Partial<Checked<typeof PLAYERS>> &
  Partial<Checked<typeof VOICE>> & {
    judge?: ModelSpec;
    /** What the users of the logs said. */
    logged?: Phrases;
    /** The whole voice, as a worker gets it. */
    voiceData?: VoiceData;
  };
