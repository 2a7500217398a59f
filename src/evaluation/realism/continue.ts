import { type Conversation, type Message, mapInOrder } from "../../conversation/index.js";
import { type Preset, samplingOf } from "../../episodes/users/presets.js";
import { readTurn } from "../../episodes/users/turn.js";
import { type Model, ModelError } from "../../models/model.js";
import type { Feedback } from "../../runs/run.js";
import { personaOf, promptAt, userTurns } from "./user-turns.js";

export interface Continued {
  conversations: Conversation[];
  /** All that were asked for, and those that were unfit or failed, by cause. */
  replies: { all: number } & Record<string, number>;
}

const DIALOGUES_AT_ONCE = 16;

/**
 * The human dialogues with each user turn replaced by what the simulator says in its place, given the real history.
 * An unfit reply is counted and not sampled again, as it is part of what is measured.
 */
export async function continueDialogues(
  humans: readonly Conversation[],
  model: Model,
  preset: Preset,
  run: Feedback,
): Promise<Continued> {
  const { thinks } = preset;
  const sampling = samplingOf(preset, model);
  const replies: Continued["replies"] = { all: 0 };
  const tally = (cause: string): void => {
    replies[cause] = (replies[cause] ?? 0) + 1;
  };
  const rewrite = async (human: Conversation): Promise<Conversation> => {
    const messages: Message[] = [...human.messages];
    // In order, so that a server finds each prompt's opening in its cache.
    for (const at of userTurns(human)) {
      const prompt = promptAt(human, at, personaOf(human), thinks);
      tally("all");
      try {
        const reply = await model.complete({ ...sampling, messages: prompt, sample: `${human.id} ${at}` });
        const { turn, fault } = readTurn(reply, thinks, prompt[0]?.content ?? "");
        if (fault) tally(fault);
        messages[at] = turn;
      } catch (error) {
        if (!(error instanceof ModelError) || error.kind !== "context") throw error;
        tally("too-long");
        messages[at] = { role: "user", content: "" };
      }
    }
    return { id: human.id, messages, task: human.task, origin: { ...human.origin, user: model.name } };
  };
  const onDone = (done: number, total: number): void => run.progress({ stage: "simulating", done, total });
  return { conversations: await mapInOrder(humans, DIALOGUES_AT_ONCE, rewrite, onDone), replies };
}
