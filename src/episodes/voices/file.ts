import { existsSync, readFileSync } from "node:fs";
import { z } from "zod";
import { messageOf, UsageError } from "../../conversation/index.js";
import type { Playbook } from "../../environments/domain/playbook.js";
import { builtInVoice, type VoiceData } from "../../environments/voice/voice.js";
import { plainest, slotsOf } from "../../environments/wording.js";

const PHRASES = z.record(z.string(), z.array(z.string()));
const VOICE = z.strictObject({
  language: z.string().optional(),
  phrases: PHRASES.default({}),
  lines: PHRASES.optional(),
});

export const isVoiceFile = (voice: unknown): voice is string => typeof voice === "string" && /\.json$/i.test(voice);

export function readVoice(path: string): VoiceData {
  if (!existsSync(path)) throw new UsageError(`No such --voice file: ${path}`);
  try {
    return VOICE.parse(JSON.parse(new TextDecoder("utf-8", { fatal: true }).decode(readFileSync(path))));
  } catch (error) {
    const cause = error instanceof z.ZodError ? z.prettifyError(error) : messageOf(error);
    throw new UsageError(`${path} is not a voice: ${cause}`);
  }
}

/** The slots that a key's phrases must have, and those that they may have. Undefined if nothing is said by that key. */
function slotsFor(key: string, playbook: Playbook): { must: string[]; may: string[] } | undefined {
  const [, kind, name = "", part] = /^(fact|wish)\.(.+)\.(\w+)$/.exec(key) ?? [];
  if (kind === "wish") {
    const isKnown = Object.hasOwn(playbook.workflows, name) && (part === "wants" || part === "says");
    return isKnown ? { must: [], may: Object.keys(playbook.facts) } : undefined;
  }
  if (kind === "fact") {
    const must = new Map([
      ["label", []],
      ["asks", []],
      ["says", ["value"]],
    ]).get(part ?? "");
    return must && Object.hasOwn(playbook.facts, name) ? { must, may: [...must, "label"] } : undefined;
  }
  const builtIn = new Map(Object.entries(builtInVoice().phrases)).get(key)?.map(slotsOf);
  const may = [...new Set(builtIn?.flat())];
  return (
    builtIn && { may, must: may.filter((slot) => slot !== "label" && builtIn.every((some) => some.includes(slot))) }
  );
}

function slotFault(phrases: readonly string[], { must, may }: { must: string[]; may: string[] }): string | undefined {
  for (const phrase of phrases) {
    const [lost, stray] = [
      must.find((slot) => !phrase.includes(`{${slot}}`)),
      slotsOf(phrase).find((slot) => !may.includes(slot)),
    ];
    const unread = /[{|}]/.exec(plainest(phrase).replace(/\{\w+\}/g, ""))?.[0];
    if (unread)
      return `"${phrase}" has a stray ${unread}. A choice is (a|b), with none inside it, and a slot is {name}`;
    if (lost) return `"${phrase}" lacks {${lost}}`;
    if (stray) return `"${phrase}" has {${stray}}, which nothing fills`;
  }
  return undefined;
}

/** Refuses a voice that an edit has broken, and warns of keys that this business never says. */
export function checkVoice(path: string, voice: VoiceData, playbook: Playbook, warn: (message: string) => void): void {
  const unknown = Object.keys(voice.phrases).filter((key) => !slotsFor(key, playbook));
  if (unknown.length > 0) warn(`${path}: nothing in ${playbook.name} is said by ${unknown.slice(0, 5).join(", ")}`);
  const refuse = (key: string, fault: string | undefined): void => {
    if (fault) throw new UsageError(`${path}, ${key}: ${fault}`);
  };
  for (const [key, phrases] of Object.entries(voice.phrases)) {
    const slots = slotsFor(key, playbook);
    refuse(key, slots && slotFault(phrases, slots));
    const isSilent = phrases.length === 0 ? !key.startsWith("wish.") : phrases.every((phrase) => !phrase.trim());
    if (slots && isSilent && key !== "agent.willing") refuse(key, "it has no phrase. Give one, or remove the key");
  }
  for (const [line, phrases] of Object.entries(voice.lines ?? {}))
    refuse(line, slotFault(phrases, { must: slotsOf(line), may: slotsOf(line) }));
}
