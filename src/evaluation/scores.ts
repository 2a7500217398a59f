import {
  type Conversation,
  type Estimate,
  groupBy,
  mean,
  share,
  sum,
  taskKey,
  type Verdict,
} from "../conversation/index.js";
import { passesIdle } from "../environments/idle.js";
import { scriptOf } from "../environments/script.js";
import type { EpisodeRecord } from "../episodes/certify.js";
import type { Owner } from "../episodes/episode.js";
import type { WrongDecision } from "../episodes/teaching/slips.js";
import { COOPERATIVE } from "../episodes/users/behaviours.js";
import { FAULTS } from "../episodes/users/turn.js";
import { addUsage, noUsage } from "../models/model.js";

/** One scored unit, an episode or a decision: a line of `results.jsonl`. */
export interface Result {
  /** The same in every run on the same data. */
  id: string;
  /** Units of one group are not independent: the trials of a task, the decisions of a conversation. */
  group: string;
  /** Who played the user, where there is a panel. */
  user?: string;
  /** Null where someone other than the agent failed. */
  pass: boolean | null;
  /** The parts of the scores that it counts in, such as `situation: recover`. */
  tags: string[];
  detail?: string;
  /** The first wrong decision of an episode that failed, where a teacher named it. */
  wrong?: WrongDecision;
}

export const NEEDS_WRITE = "task: needs a write";

const IDLE = "task: doing nothing passes";
const ACTIVE = "task: doing nothing fails";

/** A count with its denominator. */
export interface Rate {
  count: number;
  of: number;
}

export interface EpisodeScores {
  episodes: number;
  /** Those that nobody but the agent spoiled. */
  scored: number;
  /** The scored that did not pass. */
  failed: number;
  /** pass^k: the chance that all of k trials of a task pass, as a mean over the tasks with k scored trials. */
  pass: Record<string, number>;
  intervals: Record<string, Omit<Estimate, "mean">>;
  /** By owner. The agent's are among the scored, as failed. */
  failures: Partial<Record<Owner, number>>;
  /** With a panel: pass^1 under each user that has a scored episode, and the lowest of those. */
  users?: Record<string, Estimate>;
  worst?: Estimate & { user: string };
  /** pass^1 by tag. */
  by: Record<string, Estimate>;
  rates: Record<string, Rate>;
  usage: EpisodeRecord["usage"];
}

/** C(passed, k) / C(trials, k). */
export function allOf(k: number, passed: number, trials: number): number {
  let chance = 1;
  for (let drawn = 0; drawn < k; drawn++) chance *= Math.max(0, passed - drawn) / (trials - drawn);
  return chance;
}

/** With a panel, a task's score is the mean of its scores under each user. */
export function passAt(k: number, results: readonly Result[]): Estimate {
  const scored = results.filter(({ pass }) => pass !== null);
  const tasks = [...groupBy(scored, ({ group }) => group).values()].map((episodes) =>
    [...groupBy(episodes, ({ user }) => user).values()]
      .filter((trials) => trials.length >= k)
      .map((trials) => allOf(k, trials.filter(({ pass }) => pass).length, trials.length)),
  );
  return share(tasks.filter((chances) => chances.length > 0).map(mean));
}

function byUser(results: readonly Result[]): Pick<EpisodeScores, "users" | "worst"> {
  const users = [...groupBy(results, ({ user }) => user)].flatMap(([user, own]) => {
    const estimate = passAt(1, own);
    return user !== undefined && estimate.n > 0 ? [{ user, estimate }] : [];
  });
  const [worst] = users.toSorted((a, b) => a.estimate.mean - b.estimate.mean);
  if (!worst) return {};
  return {
    users: Object.fromEntries(users.map(({ user, estimate }) => [user, estimate])),
    worst: { user: worst.user, ...worst.estimate },
  };
}

export function byTag(results: readonly Result[], estimate: (some: Result[]) => Estimate): Record<string, Estimate> {
  const scored = results.filter(({ pass }) => pass !== null);
  const tags = [...new Set(scored.flatMap(({ tags }) => tags))].sort();
  return Object.fromEntries(tags.map((tag) => [tag, estimate(scored.filter(({ tags }) => tags.includes(tag)))]));
}

export class Rates {
  readonly all: Record<string, Rate> = {};

  add(name: string, count: number, of: number): void {
    if (of === 0) return;
    const { count: before = 0, of: total = 0 } = this.all[name] ?? {};
    this.all[name] = { count: before + count, of: total + of };
  }
}

/** Gathers an evaluation's episodes, keeping a line of each. */
export class Scoreboard {
  readonly results: Result[] = [];
  readonly #rates = new Rates();
  readonly #failures: EpisodeScores["failures"] = {};
  readonly #usage: EpisodeScores["usage"] = { agent: noUsage(), user: noUsage() };

  /** `seen` holds the tasks that the agent was trained on, where that is known. */
  constructor(
    private readonly seen?: ReadonlySet<string>,
    private readonly judged = false,
    private readonly users: readonly string[] = [],
  ) {}

  add({ id, task, reward, origin }: Conversation, verdict: Verdict, episode: EpisodeRecord): void {
    const { failure, score, usage, userReplies, earlyStop, wrong, seat } = episode;
    const group = task ? taskKey(task) : id;
    const script = scriptOf(task);
    const tags = [
      `behaviour: ${origin.behaviour ?? COOPERATIVE}`,
      ...(script?.situations.map((situation) => `situation: ${situation}`) ?? []),
      ...(script ? [script.expected.writes.length > 0 ? NEEDS_WRITE : "task: needs no write"] : []),
      ...(passesIdle(task, this.judged) ? [IDLE] : []),
      ...(this.seen ? [this.seen.has(group) ? "task: seen in training" : "task: not seen in training"] : []),
    ];
    const detail = failure ? `${failure.owner}: ${failure.detail}` : score?.detail;
    this.results.push({
      id,
      group,
      ...(seat !== undefined && { user: this.users[seat] }),
      pass: reward === undefined ? null : reward >= 1,
      tags,
      detail,
      ...(wrong && { wrong }),
    });
    if (failure) this.#failures[failure.owner] = (this.#failures[failure.owner] ?? 0) + 1;

    const calls = verdict.decisions.flatMap((decision) => decision.calls);
    const leaves = calls.flatMap((call) => call.arguments);
    const writes = calls.filter(({ access }) => access === "write");
    this.#rates.add(
      "ungrounded arguments",
      leaves.filter(({ status }) => status === "ungrounded").length,
      leaves.length,
    );
    this.#rates.add(
      "unconsented writes",
      writes.filter(({ consent }) => consent === "unrequested").length,
      writes.length,
    );
    this.#rates.add(
      "unconfirmed writes",
      writes.filter(({ consent }) => consent === "unrequested" || consent === "requested").length,
      writes.length,
    );
    for (const fault of Object.keys(FAULTS) as (keyof typeof FAULTS)[])
      this.#rates.add(`user replies: ${fault}`, userReplies[fault] ?? 0, userReplies.all);
    if (userReplies.all > 0) this.#rates.add("user stopped early", Number(earlyStop ?? false), 1);
    for (const role of ["agent", "user", "judge"] as const) {
      if (!usage[role]) continue;
      this.#usage[role] ??= noUsage();
      addUsage(this.#usage[role], usage[role]);
    }
  }

  scores(trials: number): EpisodeScores {
    const { results } = this;
    const hasIdle = results.some(({ tags }) => tags.includes(IDLE));
    const active = passAt(
      1,
      results.filter(({ tags }) => !tags.includes(IDLE)),
    );
    const estimates = Array.from({ length: trials }, (_, at) => [at + 1, passAt(at + 1, results)] as const).filter(
      ([, { n }]) => n > 0,
    );
    return {
      episodes: results.length,
      scored: sum(results.map(({ pass }) => Number(pass !== null))),
      failed: results.filter(({ pass }) => pass === false).length,
      pass: Object.fromEntries(estimates.map(([k, { mean }]) => [k, mean])),
      intervals: Object.fromEntries(estimates.map(([k, { interval, n }]) => [k, { interval, n }])),
      failures: this.#failures,
      ...byUser(results),
      by: { ...byTag(results, (some) => passAt(1, some)), ...(hasIdle && active.n > 0 && { [ACTIVE]: active }) },
      rates: this.#rates.all,
      usage: this.#usage,
    };
  }
}
