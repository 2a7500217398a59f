import { type Conversation, Random, userView } from "../../conversation/index.js";
import { completionOf } from "../../episodes/users/prompt.js";
import { personaOf, promptAt, verbosityOf } from "../../evaluation/realism/user-turns.js";
import type { TemplateMessage } from "../../rendering/template-values.js";

/** A dialogue with the roles swapped, and the places in it of the turns to train on. */
export function userChat(
  conversation: Conversation,
  thinks: boolean,
  seed: number,
): { messages: TemplateMessage[]; targets: number[] } {
  // Half of those with no persona are told their own verbosity, so that the model serves both with and without one.
  const told = new Random(`${seed} ${conversation.id}`).chance(0.5);
  const persona =
    personaOf(conversation) ?? (told ? { description: "", verbosity: verbosityOf(conversation) } : undefined);
  const turns = userView(conversation).messages.filter((message) => message.role === "user");
  const targets: number[] = [];
  let next = 0;
  const messages = promptAt(conversation, conversation.messages.length, persona, thinks).map(
    (message, at): TemplateMessage => {
      const turn = message.role === "assistant" && turns[next++];
      if (!turn) return message;
      const content = completionOf(turn, false);
      // The log holds no schemas of the user's own tools, so a call is context only.
      if (content.trim() && !turn.tool_calls && (turn.thought || !thinks)) targets.push(at);
      return thinks && turn.thought ? { ...message, content, reasoning: turn.thought } : message;
    },
  );
  return { messages, targets };
}

/** The template without the test by which Qwen's and DeepSeek's cut the thoughts out of earlier turns. */
export function keepingThoughts(template: string): string {
  return template.replace(/(['"])<\/think>\1 in (?:message\.)?content\b/g, "false");
}
