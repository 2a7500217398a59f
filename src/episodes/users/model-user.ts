import type { Tool, UserMessage, UserView } from "../../conversation/index.js";
import type { Rules } from "../../environments/environment.js";
import { type ChatMessage, type Model, ModelError, type Reply, type Sampling } from "../../models/model.js";
import { forOneConversation } from "../../models/own-turns.js";
import { type Preset, samplingOf } from "./presets.js";
import { reversed } from "./prompt.js";
import { isOffPlan } from "./thinking.js";
import { FAULTS, type Fault, readTurn } from "./turn.js";
import { UserError } from "./user-error.js";

const ATTEMPTS = 3;

export interface ModelUserOptions {
  model: Model;
  preset: Preset;
  system: string;
  /** A benchmark's rules: its sampling replaces the preset's, and whatever the user says is sent as it is. */
  official?: Pick<Rules, "userTemperature" | "userGreeting">;
  tools?: readonly Tool[];
  /** Names the episode, so that each is a sample of its own. */
  sample: string;
  tokenIds?: boolean;
  signal?: AbortSignal;
  /** Told of every reply, fit or not. */
  onReply?(reply: Reply, fault: Fault | undefined): void;
}

/** The simulator's next turn. An unfit one is sampled again, one that was cut off with twice the room. */
export async function sampleTurn(messages: readonly ChatMessage[], options: ModelUserOptions): Promise<UserMessage> {
  const { model, preset, system, tools, official, tokenIds, signal } = options;
  const sampling: Sampling = official ? { temperature: official.userTemperature } : samplingOf(preset, model);
  const known = messages.flatMap(({ role, content }) => (role === "assistant" ? [] : content)).join("\n");
  for (let attempt = 1; ; attempt++) {
    const sample = `${options.sample} user ${attempt}`;
    const reply = await model
      .complete({ ...sampling, messages, tools: tools?.length ? tools : undefined, sample, tokenIds, signal })
      .catch((error) => {
        throw error instanceof ModelError && error.kind === "context"
          ? new UserError("the user ran out of context")
          : error;
      });
    const { turn, fault: inForm } = readTurn(reply, preset.thinks, system, official !== undefined);
    const fault = inForm ?? (!official && isOffPlan(turn.thought ?? "", turn.content, known) ? "off-plan" : undefined);
    options.onReply?.(reply, fault);
    if (!fault || (official && (fault === "role-flip" || fault === "recital"))) return turn;
    // People slip too, so this alone does not spoil an episode.
    if (attempt === ATTEMPTS && fault === "off-plan") return turn;
    if (attempt === ATTEMPTS) throw new UserError(`the user gave no fit turn in ${ATTEMPTS} tries: ${FAULTS[fault]}`);
    if (fault === "cut-off" && sampling.maxTokens) sampling.maxTokens *= 2;
  }
}

export function modelUser(options: ModelUserOptions): { speak(view: UserView): Promise<UserMessage> } {
  const { system, preset, official } = options;
  const own = { ...options, model: forOneConversation(options.model) };
  return { speak: (view) => sampleTurn(reversed(view, system, preset.thinks, official?.userGreeting), own) };
}
