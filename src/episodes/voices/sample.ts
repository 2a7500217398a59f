// A few scripted conversations of a business, from which a voice learns what there is to say.
import { type Conversation, mapInOrder } from "../../conversation/index.js";
import type { ComposedEnvironment } from "../../environments/domain/environment.js";
import { type Script, scriptOf } from "../../environments/script.js";
import { builtInVoice, Voice } from "../../environments/voice/voice.js";
import { localRunner } from "../runner.js";

export interface Line {
  values: Record<string, string>;
  times: number;
}

export interface Sample {
  played: { conversation: Conversation; script: Script }[];
  /** What the workflows' code says, by each sentence with its values lifted out. */
  lines: Map<string, Line>;
}

export async function sampleOf(environment: ComposedEnvironment, count: number, signal?: AbortSignal): Promise<Sample> {
  const { composer } = environment;
  const sample: Sample = { played: [], lines: new Map() };
  const voice = new Voice({ ...builtInVoice(composer.playbook), lines: {} }, (wording, values) => {
    sample.lines.set(wording, { values, times: (sample.lines.get(wording)?.times ?? 0) + 1 });
  });
  const runner = localRunner({ environment, voice, concurrency: 1, seed: 0, signal });
  await mapInOrder(await composer.draw("train", count, 0), 1, async (task) => {
    const { conversation } = await runner.run({ id: task.id, task });
    sample.played.push({ conversation, script: scriptOf(task) as Script });
  });
  return sample;
}
