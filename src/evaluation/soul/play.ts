// Plays one row: the official code asks, and our models answer.

import { objectsIn } from "../../conversation/index.js";
import type { BridgeProcess } from "../../environments/benchmark/link.js";
import { type ChatMessage, type Model, ModelError } from "../../models/model.js";
import { partThought } from "../../models/thought.js";
import type { SoulSet } from "./sets.js";

export interface Row extends SoulSet {
  row: number;
}

/** A failure begins with its owner. */
export type Outcome = { score: number } | { failure: string };

interface Question {
  to: "user" | "judge";
  messages: ChatMessage[];
  maxTokens?: number;
  thinking?: boolean;
  schema?: object;
}

export type Players = { user: Model; judge?: Model };

async function answer({ to, schema, ...asked }: Question, players: Players, sample: string): Promise<string> {
  const model = players[to];
  if (!model) throw new ModelError("request", "this set asked for a --judge");
  const { maxTokens, thinking } = asked;
  const shape = `Reply with one JSON object of this schema: ${JSON.stringify(schema)}`;
  const messages: ChatMessage[] = schema ? [...asked.messages, { role: "user", content: shape }] : asked.messages;
  const temperature = to === "user" ? 0 : undefined;
  const reply = await model.complete({ messages, maxTokens, thinking, temperature, schema, sample });
  const { message } = partThought(reply, thinking);
  if (to === "judge" && !message) throw new ModelError("request", "it said nothing");
  return schema ? (objectsIn(message).at(-1) ?? "") : message;
}

/** `session` is a number above 0 that no other row in play has. */
export async function playRow(bridge: BridgeProcess, session: number, task: Row, players: Players): Promise<Outcome> {
  let next = await bridge.ask<Question | Outcome>({ op: "start", session, task });
  try {
    for (let turn = 0; "to" in next; turn++) {
      const text = await answer(next, players, `${task.name} ${task.row} ${turn}`);
      next = await bridge.ask({ op: "reply", session, text });
    }
    return "score" in next ? { score: next.score } : { failure: next.failure };
  } catch (error) {
    if (!(error instanceof ModelError) || error.stopsRun) throw error;
    return { failure: `${"to" in next && next.to === "judge" ? "judge" : "provider"}: ${error.message}` };
  } finally {
    if (!bridge.ended) await bridge.ask({ op: "close", session });
  }
}
