import type { Conversation } from "../../conversation/index.js";
import { nameWords } from "../../grounding/access.js";
import { tracedCalls } from "../../grounding/ground.js";

const inWords = (name: string): string => nameWords(name).join(" ");

/** Where a log has no goal, the agent's calls show one: what was done, with the values that came from the user. */
export function withGoalFromCalls(conversation: Conversation): Conversation {
  const { id, task, messages } = conversation;
  if (task?.goal) return conversation;
  const wishes = new Set<string>();
  for (const call of tracedCalls(conversation)) {
    const facts = call.arguments.flatMap(({ pointer, value, source }) => {
      const from = source && messages[source.message];
      if (from?.role !== "user") return [];
      const said = source?.span ? from.content.slice(...source.span) : value;
      return `${inWords(pointer)}: ${said}`;
    });
    if (call.result?.failed || (facts.length === 0 && call.access !== "write")) continue;
    wishes.add(facts.length > 0 ? `${inWords(call.name)} (${facts.join("; ")})` : inWords(call.name));
  }
  if (wishes.size === 0) return conversation;
  const goal = ["You want these things, in this order:", ...wishes].join("\n- ");
  return { ...conversation, task: { id, ...task, goal } };
}
