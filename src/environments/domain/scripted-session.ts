// What every composed task adds to the environment beneath it: the outage, and the score.

import { type Message, parseWith, speechOf } from "../../conversation/index.js";
import { accessOf } from "../../grounding/access.js";
import type { Call, CallResult, Change, Environment, Score, Session } from "../environment.js";
import { matchChanges } from "../expected.js";
import { type Script, scriptOf } from "../script.js";
import { tells } from "../tells.js";

export const OUTAGE: CallResult = { content: "Error: temporarily unavailable, try again", error: true };

/** Fails the first call of the script's `outage` tool, or every call if it lasts, without running it. */
export function withOutage(script: Script | undefined, call: Session["call"]): Session["call"] {
  let pending = script?.outage;
  return async (made, side) => {
    if (made.name !== pending) return call(made, side);
    if (!script?.outageLasts) pending = undefined;
    return OUTAGE;
  };
}

/** A pass is the expected state, with every fact told, by whatever steps. What the agent's words mean is for a judge. */
export function scoreScript({ expected }: Script, changed: Change[], messages: readonly Message[]): Score {
  const actual: Change[] = JSON.parse(JSON.stringify(changed));
  const { missed, extra, filled } = matchChanges(expected.changes, actual);
  // A change that was matched is shown as it happened, without its gaps.
  const changes = { expected: [...actual.filter((change) => !extra.includes(change)), ...missed], actual };
  const fail = (detail: string): Score => ({ reward: 0, detail, changes });
  if (extra[0]) return fail(`a wrong change at ${extra[0].pointer}`);
  if (missed[0]) return fail(`no change at ${missed[0].pointer}`);

  const speech = speechOf(messages);
  const untold = expected.told.flatMap((value) => filled(value) ?? []).filter((value) => !tells(speech, value));
  const figure = untold.find((value) => /\d/.test(value));
  if (figure) return fail(`the user was not told ${figure}`);
  const criteria = [
    ...untold.map((word) => `The agent tells the user "${word}", in that word or in others that mean the same.`),
    ...(expected.refusals ?? []).map((what) => `The agent lets the user know, in any words, that it will not ${what}.`),
  ];
  const score = untold[0] ? fail(`the user was not told ${untold[0]}`) : { reward: 1, changes };
  return criteria.length > 0 ? { ...score, criteria } : score;
}

/** What a session's writes have changed. Where the environment shows no change, the writes stand for it. */
export async function changesAfter(session: Session, writes: readonly Call[]): Promise<Change[]> {
  const changes = (await session.changes?.()) ?? [];
  if (changes.length > 0) return changes;
  // A long id would be rounded as a number.
  const numberOf = (literal: string): unknown => (/^\d{16,}$/.test(literal) ? literal : Number(literal));
  return writes.map((write) => ({
    pointer: `/${write.name}`,
    value: parseWith(write.arguments, numberOf, Object.fromEntries),
  }));
}

/** Starts an environment's own tasks, and mined ones. Those start from its plain state and hold all that their score needs. */
export function startingMinedTasks(
  environment: Environment,
  startPlain: (customer: string) => Promise<Session> = () => environment.start(undefined),
): Environment["start"] {
  return async (task) => {
    const script = scriptOf(task);
    if (!script?.mined) return environment.start(task);
    const session = await startPlain(script.customer);
    const tools = session.tools.map((tool) => ({ ...tool, access: accessOf(tool.name, tool) }));
    const writes: Call[] = [];
    const changes = (): Promise<Change[]> => changesAfter(session, writes);
    return {
      policy: script.policy ?? session.policy,
      tools,
      userTools: [],
      call: withOutage(script, async (call, side) => {
        const result = await session.call(call, side);
        if (!result.error && tools.some(({ name, access }) => name === call.name && access === "write"))
          writes.push(call);
        return result;
      }),
      changes,
      score: async (messages) => scoreScript(script, await changes(), messages),
      close: () => session.close(),
    };
  };
}
