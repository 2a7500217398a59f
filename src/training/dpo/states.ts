import { type Conversation, groupBy, Random, taskKey, UsageError } from "../../conversation/index.js";
import { drawPersona, type Persona } from "../../episodes/users/personas.js";
import { personaOf, promptAt, talkBefore, turnAt, userTurns, withEnding } from "../../evaluation/realism/user-turns.js";
import type { ChatMessage } from "../../models/model.js";
import { withPlainThoughts } from "../user/thoughts.js";

/** A place in a logged conversation where the user is about to speak. It holds nothing of the task's reward. */
export interface PromptState {
  id: string;
  conversation: string;
  goal: string;
  persona: Persona;
  prompt: ChatMessage[];
  talk: ReturnType<typeof talkBefore>;
  /** What the logged user said here. */
  logged: string;
  /** What the logged user thought here. It is there only for a simulator that thinks. */
  thought?: string;
  /** The logged user ended the conversation here. Such a state is only for measuring and training stops. */
  ends: boolean;
}

interface Place {
  conversation: Conversation;
  at: number;
  ends: boolean;
}

interface Drawing {
  seed: number;
  /** The simulator was trained to think before it speaks, so the earlier turns of its prompts hold thoughts. */
  thinks?: boolean;
}

/** States at an ending that are drawn for each one in mid-conversation. */
const ENDINGS_PER_STATE = 0.25;

function placesIn(conversation: Conversation, signalled: boolean): Place[] {
  const turns = userTurns(conversation);
  return turns.slice(1).flatMap((at) => {
    // Where users signal their stops, a last turn with no signal was cut short by something else.
    const ends = turnAt(conversation, at).control !== undefined || (!signalled && at === turns.at(-1));
    return conversation.messages[at - 1]?.role === "user" ? [] : [{ conversation, at, ends }];
  });
}

function stateAt({ conversation: logged, at, ends }: Place, { seed, thinks = false }: Drawing): PromptState {
  const conversation = thinks ? withPlainThoughts(ends ? withEnding(logged) : logged) : logged;
  const { id, task } = conversation;
  const persona = personaOf(conversation) ?? drawPersona(new Random(`persona ${seed} ${id}`));
  const [prompt, talk] = [promptAt(conversation, at, persona, thinks), talkBefore(conversation, at)];
  return {
    id: `${id}#${at}`,
    conversation: id,
    goal: task?.goal ?? "",
    persona,
    prompt,
    talk,
    logged: turnAt(conversation, at).content,
    ...(thinks && { thought: turnAt(conversation, at).thought }),
    ends,
  };
}

/** Up to `count` states in mid-conversation, spread over as many goals as there are, and a few at endings. */
function draw(groups: Place[][], count: number, drawing: Drawing): PromptState[] {
  const random = new Random(`states ${drawing.seed}`);
  const some = (ends: boolean, most: number): Place[] =>
    groups
      .flatMap((places) =>
        random.shuffle(places.filter((place) => place.ends === ends)).map((place, rank) => ({ place, rank })),
      )
      .sort((a, b) => a.rank - b.rank)
      .slice(0, most)
      .map(({ place }) => place);
  const middle = some(false, count);
  return [...middle, ...some(true, Math.ceil(middle.length * ENDINGS_PER_STATE))].map((place) =>
    stateAt(place, drawing),
  );
}

/** States to train on and to hold out. The two share no goal, and so no conversation. */
export function drawStates(
  conversations: readonly Conversation[],
  { prompts, heldout, ...drawing }: Drawing & { prompts: number; heldout: number },
): { train: PromptState[]; heldout: PromptState[] } {
  const aimed = conversations.filter(({ task }) => task?.goal);
  if (aimed.length === 0) {
    throw new UsageError(
      'No conversation has a goal. Give τ-bench or τ² results, a run of eval or synth, or records with a "goal".',
    );
  }
  const signalled = aimed.some(({ messages }) =>
    messages.some((message) => message.role === "user" && message.control),
  );
  // Two logs may number one task differently, or word its goal differently. Either way it is one task.
  const goals = new Map(aimed.flatMap(({ task }) => (task ? [[taskKey(task), task.goal as string] as const] : [])));
  const byGoal = groupBy(
    aimed.flatMap((each) => placesIn(each, signalled)),
    ({ conversation: { task } }) => (task && goals.get(taskKey(task))) as string,
  );
  const groups = new Random(`goals ${drawing.seed}`).shuffle(
    [...byGoal.values()].filter((places) => places.some(({ ends }) => !ends)),
  );
  if (groups.length < 2) {
    throw new UsageError(
      `Holding prompts out needs two goals with a conversation of three user turns or more, and there ${groups.length === 1 ? "is 1" : "are 0"}.`,
    );
  }
  // A goal for each held-out state gives the narrowest interval, where a fifth of the goals allows it.
  const aside = Math.max(1, Math.min(heldout, Math.floor(groups.length / 5)));
  return {
    train: draw(groups.slice(aside), prompts - heldout, drawing),
    heldout: draw(groups.slice(0, aside), heldout, drawing),
  };
}
