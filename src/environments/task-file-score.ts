import {
  callsOf,
  clip,
  isObject,
  type Message,
  parseExact,
  speechOf,
  stepsOf,
  stringifyExact,
  type Tool,
} from "../conversation/index.js";
import type { Call, Change, Score, Session } from "./environment.js";
import { isSameMoment } from "./generated.js";
import { tells } from "./tells.js";

export type TaskCheck = { says: string } | { call: Call; contains: string } | { state: string; equals: unknown };

/** What an episode of a written task must come to. */
export interface Expectation {
  /** Each must succeed, in any order, and no other write may. */
  calls?: Call[];
  checks: TaskCheck[];
  /** Statements that a judge must find true of the conversation. */
  criteria?: string[];
}

export type Writes = (tool: Tool) => boolean;

/** Whether a value has every member that is wanted of it, at any depth. Other members are free. */
function covers(wanted: unknown, found: unknown): boolean {
  if (Array.isArray(wanted))
    return (
      Array.isArray(found) && wanted.length === found.length && wanted.every((each, at) => covers(each, found[at]))
    );
  if (!isObject(wanted)) return wanted === found || isSameMoment(wanted, found);
  return isObject(found) && Object.entries(wanted).every(([key, each]) => covers(each, found[key]));
}

const fits = (expected: Call, made: Call): boolean =>
  expected.name === made.name && covers(parseExact(expected.arguments), parseExact(made.arguments));

/** The first member in which a value is not as wanted, such as `branch is "central", not "harbour"`. */
function firstDifference(wanted: unknown, found: unknown, name = "it"): string {
  if (isObject(wanted) && isObject(found)) {
    const key = Object.keys(wanted).find((each) => !covers(wanted[each], found[each]));
    if (key !== undefined) return firstDifference(wanted[key], found[key], key);
  }
  const shown = (value: unknown): string => (value === undefined ? "missing" : clip(stringifyExact(value), 80));
  return `${name} is ${shown(found)}, not ${shown(wanted)}`;
}

function missedCall({ name, arguments: wanted }: Call, made: readonly Call[]): string {
  const other = made.findLast((call) => call.name === name && !fits({ name, arguments: wanted }, call));
  const difference = other
    ? `: in the one made, ${firstDifference(parseExact(wanted), parseExact(other.arguments))}`
    : "";
  return `no successful call of ${wanted === "{}" ? name : `${name} ${wanted}`}${difference}`;
}

function callFault(expected: readonly Call[], messages: readonly Message[], writes: Set<string>): string | undefined {
  const succeeded = new Set(messages.flatMap((each) => (each.role === "tool" && !each.error ? each.tool_call_id : [])));
  const made = messages.flatMap(callsOf).flatMap((call) => (succeeded.has(call.id) ? call.function : []));
  // A bipartite matching, from each made call to the expected call that it answers.
  const answers = new Map<Call, Call>();
  const place = (wanted: Call, tried: Set<Call>): boolean =>
    made.some((call) => {
      if (tried.has(call) || !fits(wanted, call)) return false;
      tried.add(call);
      const holder = answers.get(call);
      if (holder && !place(holder, tried)) return false;
      answers.set(call, wanted);
      return true;
    });
  const missed = expected.find((wanted) => !place(wanted, new Set()));
  if (missed) return missedCall(missed, made);
  const extra = made.find((call) => writes.has(call.name) && !answers.has(call));
  return extra && `an unexpected write: ${extra.name} ${extra.arguments}`;
}

/** The step of a pointer that stands for any key or position. */
const ANY_KEY = "*";

function valuesAt(value: unknown, [step, ...rest]: readonly string[]): unknown[] {
  if (step === undefined) return [value ?? null];
  const members = typeof value === "object" && value !== null ? (value as Record<string, unknown>) : {};
  return (step === ANY_KEY ? Object.values(members) : [members[step]]).flatMap((member) => valuesAt(member, rest));
}

/** The new values at a pointer. One that lies above some changes is made of those alone. */
function changedAt(pointer: string, changes: readonly Change[]): unknown[] {
  const wanted = stepsOf(pointer);
  const found: unknown[] = [];
  const records = new Map<string, Record<string, unknown>>();
  for (const { pointer: changed, value } of changes) {
    const steps = stepsOf(changed);
    if (!steps.every((step, at) => [step, ANY_KEY, undefined].includes(wanted[at]))) continue;
    if (steps.length <= wanted.length) found.push(...valuesAt(value, wanted.slice(steps.length)));
    else if (wanted.includes(ANY_KEY)) {
      const name = JSON.stringify(steps.slice(0, wanted.length));
      records.set(name, withMember(records.get(name), steps.slice(wanted.length), value));
    }
  }
  return [...found, ...records.values()];
}

function withMember(record: unknown, [key = "", ...rest]: readonly string[], value: unknown): Record<string, unknown> {
  const members = isObject(record) ? record : {};
  return { ...members, [key]: rest.length === 0 ? value : withMember(members[key], rest, value) };
}

async function checkFault(check: TaskCheck, session: Session, speech: string): Promise<string | undefined> {
  if ("says" in check) return tells(speech, check.says) ? undefined : `the user was not told ${check.says}`;
  if ("call" in check) {
    const { content } = await session.call(check.call, "agent");
    if (content.includes(check.contains)) return undefined;
    return `afterwards, ${check.call.name} ${check.call.arguments} lacks ${JSON.stringify(check.contains)}`;
  }
  const found = changedAt(check.state, (await session.changes?.()) ?? []);
  if (found.length === 0) return `no change at ${check.state}`;
  // A new record has an id and a time that no task can know, so only the members that are named count.
  const isPartial = stepsOf(check.state).includes(ANY_KEY);
  const isRight = (value: unknown): boolean =>
    covers(check.equals, value) && (isPartial || covers(value, check.equals));
  if (found.some(isRight)) return undefined;
  return `a wrong change at ${check.state}: ${firstDifference(check.equals, found.at(-1))}`;
}

export async function scoreExpectation(
  { calls, checks, criteria }: Expectation,
  session: Session,
  messages: readonly Message[],
  writes: Writes,
): Promise<Score> {
  const speech = speechOf(messages);
  let detail = calls && callFault(calls, messages, new Set(session.tools.filter(writes).map(({ name }) => name)));
  for (const check of checks) detail ??= await checkFault(check, session, speech);
  if (detail) return { reward: 0, detail };
  return criteria?.length ? { reward: 1, criteria } : { reward: 1 };
}
