import { existsSync } from "node:fs";
import { join } from "node:path";
import { UsageError } from "../../conversation/index.js";
import { isComposed } from "../../environments/domain/environment.js";
import type { Environment } from "../../environments/environment.js";
import { builtInVoice, isEnglish, type VoiceData } from "../../environments/voice/voice.js";
import { writeJson } from "../../runs/files.js";
import type { Run } from "../../runs/run.js";
import { isModel, type PlayerSettings } from "../settings.js";
import { usersOf } from "../users/panel.js";
import { checkVoice, isVoiceFile, readVoice } from "./file.js";

const VOICE_FILE = "voice.json";

/** The file that `--voice` names, or the one in the run's folder that its model has written. */
export async function voiceFile(
  environment: Environment,
  settings: PlayerSettings,
  run: Run,
): Promise<string | undefined> {
  const { voice, language } = settings;
  if (language !== undefined && (voice === undefined || isVoiceFile(voice)))
    throw new UsageError("--language is for a model that writes a voice. Name one with --voice.");
  if (voice === undefined) return undefined;
  if (!isComposed(environment)) throw new UsageError(`${environment.name} has no workflows for a --voice to speak of.`);
  if (isVoiceFile(voice)) return voice;
  const path = join(run.folder.dir, VOICE_FILE);
  if (existsSync(path)) return path;
  const { writeVoice } = await import("./write.js");
  const model = await run.openModel(voice);
  writeJson(path, await writeVoice(environment, model, language ?? "English", run));
  await model.close();
  run.note(`wrote ${path}. Edit it as you like, and give it to other runs as --voice`);
  return path;
}

/** What the scripted players speak with, where that is more than a worker could know by itself. */
export async function voiceFor(
  environment: Environment,
  settings: PlayerSettings,
  run: Run,
): Promise<VoiceData | undefined> {
  const path = await voiceFile(environment, settings, run);
  if (settings.voiceData || !isComposed(environment)) return settings.voiceData;
  const { playbook } = environment.composer;
  const { logged } = settings;
  const steady = settings.steadyAgent || undefined;
  if (!path) return logged || steady || playbook.mined ? { ...builtInVoice(playbook), logged, steady } : undefined;
  const own = readVoice(path);
  checkVoice(path, own, playbook, run.warn);
  if (!isEnglish(own) && usersOf(settings.user).some((user) => isModel(user) !== isModel(settings.agent))) {
    throw new UsageError(
      `Scripted players understand a model only in English. In ${own.language}, make both sides scripted, or both models.`,
    );
  }
  // A style's phrases, such as `user.yes.terse`, give way with those that they stand in for.
  const isReplaced = (key: string): boolean =>
    key.startsWith("user.") && key.split(".").length > 2 && key.replace(/\.\w+$/, "") in own.phrases;
  const builtIn = Object.entries(builtInVoice(playbook).phrases).filter(([key]) => !isReplaced(key));
  return { ...own, phrases: { ...Object.fromEntries(builtIn), ...own.phrases }, logged, steady };
}
