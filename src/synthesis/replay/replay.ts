import type { Origin } from "../../conversation/index.js";
import { openEnvironment } from "../../environments/open.js";
import type { GivenInputs } from "../../logs/input.js";
import { readConversations } from "../../logs/inputs.js";
import { Run } from "../../runs/run.js";
import { checkSettings } from "../../runs/settings/schema.js";
import { type Difference, Replayer } from "./first-difference.js";
import { REPLAY, type ReplayOptions } from "./settings.js";

export interface Replayed {
  id: string;
  origin: Origin;
  calls: number;
  difference?: Difference;
}

/** Executes every conversation's calls again, and gives the first difference in each. */
export async function* replay(inputs: GivenInputs, options: ReplayOptions): AsyncGenerator<Replayed> {
  const settings = checkSettings(REPLAY, { ...options, input: inputs });
  yield* new Run(settings).stream(async function* (run) {
    const replayer = new Replayer(await openEnvironment(settings.env, settings, run));
    for await (const conversation of readConversations(settings.input, { ...settings, ignoresTools: true }, run)) {
      const { id, origin } = conversation;
      yield { id, origin, ...(await replayer.replay(conversation)) };
    }
  });
}
