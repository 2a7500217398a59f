import { createHash } from "node:crypto";
import { type Conversation, plural, UsageError, userView } from "../../conversation/index.js";
import { type Input, inputName } from "../../logs/input.js";
import { readConversations } from "../../logs/inputs.js";
import type { LogSettings } from "../../logs/settings.js";
import type { Fingerprint } from "../../runs/manifest.js";
import type { Feedback } from "../../runs/run.js";
import { spokenTurns } from "./features.js";

/** The conversations in which a user speaks, cut down to what that user saw. `amend` sees each whole. */
export async function readDialogues(
  inputs: readonly Input[],
  settings: LogSettings,
  run: Feedback,
  amend = (conversation: Conversation): Conversation => conversation,
): Promise<Conversation[]> {
  const dialogues: Conversation[] = [];
  let silent = 0;
  for await (const conversation of readConversations(inputs, { ...settings, ignoresTools: true }, run)) {
    const messages = userView(conversation).messages.map(({ at: _, ...message }) => message);
    if (spokenTurns(conversation).length === 0) silent++;
    else dialogues.push({ ...amend(conversation), tools: undefined, messages });
  }
  if (silent > 0) run.warn(`left out ${plural(silent, "conversation")} in which no user speaks`);
  if (dialogues.length === 0) throw new UsageError(`No user speaks in ${inputs.map(inputName).join(", ")}.`);
  return dialogues;
}

/** Of what was read and not of the files, so that a pipe has one too. */
export function fingerprintOf(role: string, conversations: readonly Conversation[]): Fingerprint {
  const digest = createHash("sha256");
  for (const { origin: _, ...content } of conversations) digest.update(JSON.stringify(content));
  return { role, path: "data", sha256: digest.digest("hex") };
}
