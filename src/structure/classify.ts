import {
  type ArgumentVerdict,
  asksForValue,
  type CallVerdict,
  type Conversation,
  changesMind,
  type DecisionVerdict,
  instructs,
  type Message,
  refuses,
} from "../conversation/index.js";
import { type Flow, sourcesOf } from "./flow.js";
import { SAY, SITUATIONS, type Situation } from "./situations.js";

/** One tool of one decision, with its situations in order of priority. */
export interface Placement {
  message: number;
  tool: string;
  situations: Situation[];
}

/** A value is from far back when this many messages have passed without a user or a tool repeating it. */
const FAR_BACK = 6;
const COMPUTED = new Set([
  "arithmetic",
  "count",
  "percentage",
  "number-in-words",
  "date",
  "date-range",
  "relative-date",
  "time",
]);

type Flags = Partial<Record<Situation, boolean>>;

function situationsOf(flags: Flags): Situation[] {
  const situations = SITUATIONS.filter((situation) => flags[situation]);
  return situations.length > 0 ? situations : ["plain"];
}

/** Values with a digit name a particular thing; a word such as "blue" is in many places by chance. */
const isParticular = ({ value, status }: ArgumentVerdict): boolean =>
  status === "copied" && value.length > 2 && /\d/.test(value);

function isRecalled({ value, source }: ArgumentVerdict, at: number, messages: readonly Message[]): boolean {
  if (!source || at - source.message <= FAR_BACK || messages[source.message]?.role === "system") return false;
  return !messages
    .slice(at - FAR_BACK, at)
    .some(({ role, content }) => role !== "assistant" && content.includes(value));
}

function dataFlags(call: CallVerdict, at: number, flow: Flow, messages: readonly Message[]): Flags {
  const particular = call.arguments.filter(isParticular);
  const sources = call.arguments.flatMap(sourcesOf).flatMap(({ message }) => flow.callBehind(message) ?? []);
  const usesResult = (each: CallVerdict): boolean =>
    each.arguments.flatMap(sourcesOf).some(({ message }) => flow.callBehind(message));
  const alike = (a: ArgumentVerdict, b: ArgumentVerdict): boolean =>
    a.source?.message === b.source?.message && a.pointer.replace(/\d+/g, "") === b.pointer.replace(/\d+/g, "");
  return {
    chain: sources.some(usesResult),
    // Taking every candidate is no choice.
    choose: particular.some((argument) => {
      const candidates = argument.source ? flow.candidatesAt(argument.source) : 1;
      return candidates > 1 && candidates > particular.filter((other) => alike(argument, other)).length;
    }),
    derive: call.arguments.some(({ status, rule }) => status === "derived" && COMPUTED.has(rule ?? "")),
    recall: particular.some((argument) => isRecalled(argument, at, messages)),
    "follow-up": sources.some(({ access }) => access === "write"),
  };
}

/** The situations of every decision, masked ones included. */
export function classify({ messages }: Conversation, decisions: readonly DecisionVerdict[], flow: Flow): Placement[] {
  const answered = new Set(
    decisions
      .flatMap(({ calls }) => calls.flatMap((call) => call.arguments.flatMap(sourcesOf)))
      .map(({ message }) => message),
  );
  const placements: Placement[] = [];
  /** What earlier writes acted on: the first particular value of each. */
  const written = new Set<string>();
  /** Writes that failed and have not been tried since. A record may be read again before the next try. */
  const unmade = new Set<string>();
  // An error is recovered from by the next decision and by the next call; a change of mind, up to the next write.
  let sinceError = Number.POSITIVE_INFINITY;
  let sinceChange = Number.POSITIVE_INFINITY;
  let userSpoke = false;
  let read = 0;
  for (const { message: at, calls, findings } of decisions) {
    for (const { role, content } of messages.slice(read, at)) {
      if (role === "user" && userSpoke && changesMind(content)) sinceChange = 0;
      userSpoke ||= role === "user";
      if (role === "user") unmade.clear();
    }
    read = at;
    if (calls.length === 0) {
      const text = messages[at]?.content ?? "";
      const reply = messages[at + 1];
      const guide = (reply?.role === "user" && reply.tool_calls !== undefined) || instructs(text);
      const ask = !guide && ((answered.has(at + 1) && text.includes("?")) || asksForValue(text));
      const flags = { ask, guide, decline: refuses(text), recover: sinceError === 0, revise: sinceChange === 0 };
      placements.push({ message: at, tool: SAY, situations: situationsOf(flags) });
    }
    for (const call of calls) {
      const flags = dataFlags(call, at, flow, messages);
      flags["follow-up"] ||= call.arguments.some(({ value }) => written.has(value));
      flags.recover = sinceError <= 2 || unmade.has(call.tool);
      flags.revise = sinceChange <= (call.access === "write" ? 5 : 1);
      flags.confirm = call.consent === "confirmed";
      flags.handoff = call.access === "handoff";
      flags.parallel = calls.length > 1;
      placements.push({ message: at, tool: call.tool, situations: situationsOf(flags) });
    }
    // Verdicts of the first release show a failure by a finding alone.
    const failed = new Set(findings.filter(({ reason }) => reason === "tool-error").map(({ call }) => call));
    for (const [index, call] of calls.entries()) if (call.failed) failed.add(index);
    for (const [index, { tool, access }] of calls.entries()) {
      if (access === "write" && failed.has(index)) unmade.add(tool);
      else unmade.delete(tool);
    }
    const writes = calls.filter(({ access }, index) => access === "write" && !failed.has(index));
    for (const write of writes) {
      const object = write.arguments.find(isParticular);
      if (object) written.add(object.value);
    }
    const acted = calls.some(({ access }) => access !== "think");
    sinceError = failed.size > 0 ? 0 : acted ? Number.POSITIVE_INFINITY : sinceError + 1;
    sinceChange = writes.length > 0 ? Number.POSITIVE_INFINITY : sinceChange + 1;
  }
  return placements;
}
