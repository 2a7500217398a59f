// How a student's decision differs from the one that its teacher would have made in the same place.
import {
  type AgentView,
  type AssistantMessage,
  type CallVerdict,
  canonicalJson,
  clip,
  isObject,
  type Leaf,
  refuses,
  type ToolCall,
  tryParse,
} from "../../conversation/index.js";
import type { Script } from "../../environments/script.js";
import { tells } from "../../environments/tells.js";
import { accessOf } from "../../grounding/access.js";
import { ground } from "../../grounding/ground.js";
import { listen } from "../users/listening.js";

export interface Slip {
  /** What it did and what was due, in words that are the same for every slip of its kind. */
  what: string;
  /** A `detour` costs only a step. A user can set a `lapse` right by a reminder. An `error` stands. */
  gravity: "detour" | "lapse" | "error";
}

/** A slip with its place, the decision that was made there, and the teacher's. */
export interface WrongDecision extends Slip {
  /** The index of the agent's message. */
  message: number;
  made: string;
  due: string;
}

/** A call as what it does. Free text may be worded in any way, so only its presence counts. */
export function meaningOf({ function: call }: ToolCall, certified: readonly CallVerdict[]): string {
  if (!isObject(tryParse(call.arguments))) return `${call.name} broken`;
  const free = certified
    .filter(({ tool }) => tool === call.name)
    .flatMap((each) => each.arguments.filter(({ status }) => status === "authored"));
  const isFree = (leaf: Leaf): boolean => free.some(({ pointer }) => pointer === leaf.pointer);
  return `${call.name} ${canonicalJson(call.arguments, (leaf) => (isFree(leaf) ? { ...leaf, value: "" } : leaf))}`;
}

export function decisionText({ content, tool_calls }: AssistantMessage): string {
  const calls = tool_calls?.map(({ function: call }) => `${call.name} ${call.arguments}`);
  return clip(calls?.join(", ") || content || "", 400);
}

const MOVES = {
  facts: "asks the user",
  question: "asks the user",
  offer: "asks the user",
  act: "has the user act",
  proposal: "asks for a yes",
  refusal: "refuses",
  handoff: "says that it has handed over",
  closing: "ends its answer",
  statement: "ends its answer",
} as const;

/** Both sides are understood by their words, as the scripted user understands an agent. */
function speechMove({ content }: AssistantMessage, script: Script | undefined): { move: string; about: string[] } {
  const facts = script ? [script.identity, ...script.wishes].flatMap((each) => each.facts) : [];
  const heard = listen(content ?? "", facts, script?.actions ?? []);
  const about = heard.kind === "facts" ? heard.facts.map(({ name }) => name) : heard.kind === "act" ? heard.tools : [];
  return { move: MOVES[heard.kind], about };
}

const toolsOf = (calls: readonly ToolCall[]): string =>
  [...new Set(calls.map((call) => call.function.name))].join(", ");

function moveOf(message: AssistantMessage, script: Script | undefined): string {
  return message.tool_calls?.length ? `calls ${toolsOf(message.tool_calls)}` : speechMove(message, script).move;
}

function slipInCalls(made: ToolCall[], due: AssistantMessage, view: AgentView, script?: Script): Slip | undefined {
  const wanted = due.tool_calls ?? [];
  const origin = { file: "", record: 0 };
  const taught = { id: "", origin, tools: view.tools, messages: [...view.messages, due] };
  const certified = wanted.length > 0 ? (ground(taught).decisions.at(-1)?.calls ?? []) : [];
  const meanings = new Set(wanted.map((call) => meaningOf(call, certified)));
  const extra = made.filter((call) => !meanings.has(meaningOf(call, certified)));
  if (extra.length === 0) {
    return made.length === wanted.length
      ? undefined
      : { what: "makes part of the calls that are due", gravity: "detour" };
  }
  const changes = extra.some(({ function: { name } }) => {
    const tool = view.tools?.find((each) => each.name === name);
    return tool && accessOf(name, tool) !== "read";
  });
  const tools = toolsOf(extra);
  const what =
    tools === toolsOf(wanted)
      ? `calls ${tools} with wrong arguments`
      : `calls ${tools} where the teacher ${moveOf(due, script)}`;
  return { what, gravity: changes ? "error" : "detour" };
}

/** Ids, amounts and dates. */
const figuresIn = (text: string): string[] => text.match(/[\p{L}\d]*\d(?:[\p{L}\d]|[.,-]\d)*/gu) ?? [];

/** Where both make the same move. */
function slipInValues(said: string, due: string, script: Script | undefined): Slip | undefined {
  const lacked = figuresIn(due).filter((figure) => !tells(said, figure));
  if (lacked.length > 0 && figuresIn(said).some((figure) => !tells(due, figure)))
    return { what: "names a wrong value", gravity: "error" };
  const isUntold = script?.expected.told.some((value) => tells(due, value) && !tells(said, value));
  return isUntold ? { what: "leaves out a value that the user must be told", gravity: "lapse" } : undefined;
}

function slipInSpeech(made: AssistantMessage, due: AssistantMessage, script: Script | undefined): Slip | undefined {
  const [said, dueWords] = [made.content ?? "", due.content ?? ""];
  if (!said.trim() || said.includes("<tool_call>")) return { what: "writes a broken reply", gravity: "error" };
  const { move, about } = speechMove(made, script);
  const dueMove = moveOf(due, script);
  const what = `${move} where the teacher ${dueMove}`;
  // Beside the proposal that is due, an "I can't" is about something else.
  const proposesToo = move === dueMove && move === MOVES.proposal;
  if (refuses(said) && !refuses(dueWords) && !proposesToo)
    return { what: `refuses where the teacher ${dueMove}`, gravity: "error" };
  if (move === dueMove) {
    const wanted = speechMove(due, script).about;
    const isOther = wanted.length > 0 && !wanted.some((each) => about.includes(each));
    return isOther ? { what: "asks for the wrong thing", gravity: "detour" } : slipInValues(said, dueWords, script);
  }
  if (dueMove === MOVES.refusal && move !== MOVES.question) return { what, gravity: "error" };
  const isFinal = move === MOVES.closing || move === MOVES.refusal || move === MOVES.handoff;
  return { what, gravity: isFinal ? "lapse" : "detour" };
}

/** Undefined where the student's decision does what the teacher's does. */
export function slipOf(
  made: AssistantMessage,
  due: AssistantMessage,
  view: AgentView,
  script: Script | undefined,
): Slip | undefined {
  return made.tool_calls?.length ? slipInCalls(made.tool_calls, due, view, script) : slipInSpeech(made, due, script);
}
