import pLimit from "p-limit";
import { onceEach } from "../conversation/index.js";
import { Acts } from "../environments/acts.js";
import type { Side } from "../environments/environment.js";
import { scriptOf } from "../environments/script.js";
import { askerOf } from "../models/judge.js";
import { addUsage, noUsage, type Reply, type Usage, withUsage } from "../models/model.js";
import { agentOf, type Cast, type Job, userOf } from "./cast.js";
import { type Played, playEpisode } from "./episode.js";
import { servingFault } from "./model-agent.js";
import { SCRIPTED } from "./settings.js";
import { Retaking } from "./teaching/retake.js";
import type { WrongDecision } from "./teaching/slips.js";
import type { Fault } from "./users/turn.js";

export interface Episode extends Played {
  usage: Record<Side, Usage> & { judge?: Usage };
  /** A model user's replies, and those of them that were unfit. */
  userReplies: { all: number } & Partial<Record<Fault, number>>;
  /** The job's, where there is a panel. */
  seat?: number;
  /** The agent's first wrong decision, where a teacher was asked. */
  wrong?: WrongDecision;
  /** For `tokensOf`: every reply of that side, in order. */
  samples?: (NonNullable<Reply["tokens"]> & { fault?: Fault })[];
}

/** Plays jobs, here or elsewhere. It takes any number at once, and works on `concurrency` of them. */
export interface Runner {
  readonly concurrency: number;
  run(job: Job): Promise<Episode>;
  close(): Promise<void>;
}

/** An episode that never began. */
export function unplayed({ id, task }: Job, failure: Played["failure"]): Episode {
  const conversation = {
    id,
    messages: [],
    task,
    origin: { file: task.domain ?? "", record: 0, synthesised: true as const },
  };
  return { conversation, failure, usage: { agent: noUsage(), user: noUsage() }, userReplies: { all: 0 } };
}

async function play(job: Job, cast: Cast, warn: (message: string) => void): Promise<Episode> {
  const { id, task, seat, behaviour, tokensOf } = job;
  const { usage, userReplies } = unplayed(job, undefined);
  const samples: Episode["samples"] = tokensOf && [];
  const note = (side: "agent" | "user", reply: Reply, fault?: Fault): void => {
    addUsage(usage[side], reply.usage);
    if (side === tokensOf && reply.tokens) samples?.push({ ...reply.tokens, fault });
  };

  const onAgentReply = (reply: Reply): void => {
    note("agent", reply);
    const fault = servingFault(reply, cast.agent?.sampling);
    if (fault) warn(fault);
  };
  const onUserReply = (reply: Reply, fault: Fault | undefined): void => {
    note("user", reply, fault);
    userReplies.all++;
    if (fault) userReplies[fault] = (userReplies[fault] ?? 0) + 1;
  };
  const userModel = cast.users?.[seat ?? 0]?.model;
  const acts = new Acts();
  const retaking = job.retake && new Retaking(job.retake, acts, scriptOf(task));
  const judge = cast.judge && withUsage(cast.judge);
  const { judgeUsage = judge?.usage, ...played } = await playEpisode({
    ...cast,
    judge: judge && askerOf(judge),
    userIsModel: userModel !== undefined,
    id,
    task,
    maxUserTurns: job.maxUserTurns,
    players(session) {
      const agent = cast.deployed?.playerFor(session) ?? agentOf(cast, job, acts, onAgentReply);
      const user = userOf(cast, job, session, acts, onUserReply);
      return retaking ? { agent: retaking.agent(agent), user: retaking.user(user) } : { agent, user };
    },
  });
  const [agent, user] = [cast.deployed ?? cast.agent?.model, userModel].map((side) => side?.name ?? SCRIPTED);
  Object.assign(played.conversation.origin, { agent, user, ...(behaviour && { behaviour }) });
  if (judgeUsage) usage.judge = judgeUsage;
  const wrong = retaking?.firstWrong;
  return {
    ...played,
    usage,
    userReplies,
    ...(samples && { samples }),
    ...(wrong && { wrong }),
    ...(seat !== undefined && { seat }),
  };
}

/** Lets so many jobs play at once. Once a model is down or the money is spent, those not yet begun fail the same way. */
export function limitedRunner(
  concurrency: number,
  play: (job: Job) => Promise<Episode>,
  close: () => Promise<unknown>,
): Runner {
  const limit = pLimit(concurrency);
  let stopped: Played["failure"];
  let closing: Promise<unknown> | undefined;
  return {
    concurrency,
    run: (job) =>
      limit(async () => {
        if (stopped) return unplayed(job, stopped);
        const episode = await play(job);
        if (episode.failure?.stopsRun) stopped ??= episode.failure;
        return episode;
      }),
    async close() {
      stopped ??= { owner: "provider", detail: "the run ended" };
      closing ??= close();
      await closing;
    },
  };
}

/** Plays in this process. Closing it closes the players' models, which ends the episodes in progress. */
export function localRunner(cast: Cast): Runner {
  const warn = onceEach(cast.onWarning);
  let served: { weights?: string; loaded?: Promise<void> } = {};
  async function run(job: Job): Promise<Episode> {
    const { weights, tokensOf = "agent" } = job;
    if (weights !== undefined && weights !== served.weights)
      served = { weights, loaded: (tokensOf === "agent" ? cast.agent : cast.users?.[0])?.model.reload?.(weights) };
    await served.loaded;
    return play(job, cast, warn);
  }
  return limitedRunner(cast.concurrency, run, () =>
    Promise.all([cast.agent, ...(cast.users ?? [])].map((player) => player?.model.close())),
  );
}
