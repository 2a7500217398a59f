import type { Conversation } from "../../conversation/index.js";
import { isComposed } from "../../environments/domain/environment.js";
import type { Environment } from "../../environments/environment.js";
import type { ModelSpec } from "../../models/model.js";
import type { Run } from "../../runs/run.js";
import type { Job } from "../cast.js";
import { openLocalRunner } from "../players.js";
import { isModel, type PlayerSettings, SCRIPTED } from "../settings.js";
import { hasScripted } from "../users/panel.js";
import type { Retake } from "./retake.js";
import type { WrongDecision } from "./slips.js";

export const retakeOf = ({ messages, origin }: Conversation, takeOverAt?: number): Retake => ({
  messages,
  replaysUser: isModel(origin.user),
  takeOverAt,
});

/** Names the first wrong decision of an episode that was played for that job, if the teacher finds one. */
export type Reviewer = (job: Job, conversation: Conversation) => Promise<WrongDecision | undefined>;

/** Undefined where there is no teacher to ask: no model is named, and the environment has no workflows. */
export async function openReviewer(
  environment: Environment,
  settings: PlayerSettings & { teacher?: ModelSpec },
  run: Run,
): Promise<Reviewer | undefined> {
  const { teacher } = settings;
  if (!isModel(teacher) && !isComposed(environment)) return undefined;
  // Asking replays the episode's writes, which a live backend would make a second time.
  if (environment.live) return undefined;
  // With a model on each side, the words are replayed and the voice's language does not matter.
  const voice = hasScripted(settings.user) ? {} : { voice: undefined, language: undefined };
  const players = { ...settings, ...voice, agent: teacher, user: SCRIPTED, judge: undefined, temperature: undefined };
  const runner = await openLocalRunner(environment, players, run);
  return async (job, conversation) => {
    const { wrong, failure } = await runner.run({ ...job, retake: retakeOf(conversation) });
    if (failure?.owner === "provider") run.warn(`the teacher could not be asked: ${failure.detail}`);
    return wrong;
  };
}
