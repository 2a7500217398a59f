// Messages, tools and tokens as a chat server hands them to a template.
import { isObject, memoize, objectArguments, requestTool, type Tool, type ToolCall } from "../conversation/index.js";
import { type Dict, dict, loads, type Named, type Value } from "./jinja/values.js";

/** A message as a chat server receives it. An agent's view is a list of these. */
export interface TemplateMessage {
  role: "system" | "user" | "assistant" | "tool";
  content: string | null;
  reasoning?: string;
  tool_calls?: readonly ToolCall[];
  tool_call_id?: string;
}

export interface Chat {
  messages: readonly TemplateMessage[];
  tools?: readonly Tool[];
}

function callValue({ id, function: { name, arguments: text } }: ToolCall): Value {
  return dict({ id, type: "function", function: dict({ name, arguments: loads(objectArguments(text)) }) });
}

export function messageValue({ role, content, tool_calls, tool_call_id }: TemplateMessage, more: Named = {}): Dict {
  return dict({
    role,
    content: content ?? "",
    tool_calls: tool_calls?.length ? tool_calls.map(callValue) : undefined,
    tool_call_id,
    ...more,
  });
}

export const toolValue = memoize((tool: Tool): Value => loads(requestTool(tool)));

/** `bos_token` and the like, which a config gives as text or as an object. */
export function namedTokens(config: Record<string, unknown>): Record<string, string> {
  const named = Object.entries(config).map(([key, value]) => [key, isObject(value) ? value.content : value]);
  return Object.fromEntries(named.filter(([key, text]) => String(key).endsWith("_token") && typeof text === "string"));
}
