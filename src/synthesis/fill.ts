import {
  type Audited,
  type Conversation,
  hash32,
  type Task,
  type Tool,
  UsageError,
  type Verdict,
} from "../conversation/index.js";
import { isComposed } from "../environments/domain/environment.js";
import type { Environment, Split } from "../environments/environment.js";
import { openEnvironment } from "../environments/open.js";
import type { EnvironmentSpec } from "../environments/settings.js";
import type { Phrases } from "../environments/voice/voice.js";
import type { Job } from "../episodes/cast.js";
import { certify, recordOf } from "../episodes/certify.js";
import { jobMaker, openLocalRunner, openRunner } from "../episodes/players.js";
import type { Runner } from "../episodes/runner.js";
import { isModel } from "../episodes/settings.js";
import { hasModel, panelName } from "../episodes/users/panel.js";
import { loggedPhrases } from "../episodes/voices/logged.js";
import { Duplicates } from "../grounding/duplicates.js";
import type { GroundingOptions } from "../grounding/transcript.js";
import { modelName } from "../models/address.js";
import { askerOf } from "../models/judge.js";
import type { ModelSpec } from "../models/model.js";
import type { Run } from "../runs/run.js";
import type { Checked } from "../runs/settings/schema.js";
import type { RunRecord } from "../runs/store.js";
import type { MinedEnvironment, MiningSummary } from "./mining/mine.js";
import { Misses } from "./misses.js";
import type { SYNTHESIS } from "./settings.js";
import { type SynthesisOptions, synthesise } from "./synthesise.js";

type Settings = Checked<typeof SYNTHESIS> & GroundingOptions & { env: EnvironmentSpec; judge?: ModelSpec };

export interface SynthesisAccount {
  env: string;
  agent: string;
  user: string;
  played: number;
  kept: number;
  /** The write tools of which no conversation was certified, each with the cause. */
  missed?: Record<string, string>;
  /** Why it ended early: a model went down, or the money was spent. */
  stopped?: string;
  /** Scripted players played on until the environment's written workflows gave nothing new. */
  exhausted?: true;
  /** Set if the tasks were mined. `judged` says that each kept one was checked against the policy. */
  mined?: MiningSummary & { judged: boolean };
}

export interface FillRequest extends Pick<SynthesisOptions, "coverage" | "count" | "rate" | "plans"> {
  split?: Split;
  /** Counts from 0. Each round of a run draws other tasks. */
  round?: number;
  /** What to mine workflows from, and whose users' phrases to use. It may be read twice. */
  logs?: Iterable<Audited>;
  /** May find a conversation unusable for a reason of the caller's own. */
  screen?(conversation: Conversation, verdict: Verdict): Verdict;
  /** Gets each conversation that is kept, and each that failed. */
  onRecord(record: RunRecord): void;
}

const isMined = (environment: Environment): environment is MinedEnvironment => "mined" in environment;

/** The part of `build` and `synth` that plays in an environment. */
export class Synthesis {
  /** Whether tasks are mined, given logs. */
  readonly mines: boolean;
  readonly #jobOf: (task: Task, id: string) => Job;

  private constructor(
    private readonly environment: Environment,
    private readonly settings: Settings,
    private readonly run: Run,
  ) {
    this.mines = settings.mine || (!isComposed(environment) && settings.tasks === undefined);
    this.#jobOf = jobMaker(settings);
  }

  static async open(settings: Settings, run: Run): Promise<Synthesis> {
    return new Synthesis(await openEnvironment(settings.env, settings, run), settings, run);
  }

  /** The settings that are known only now. Aim lags by the episodes in flight, so where there can be several, their number shapes the result. */
  get resolved(): { env: Environment; concurrency: number | undefined } {
    const { agent, user, queue, judge, concurrency } = this.settings;
    const waits = isModel(agent) || hasModel(user) || queue || (this.mines && judge);
    return { env: this.environment, concurrency: waits ? concurrency : undefined };
  }

  /** The tools that the logs will be mined for, if they will be. */
  async backendTools(): Promise<readonly Tool[]> {
    if (!this.mines || this.environment.live) return [];
    const session = await this.environment.start(undefined);
    const { tools } = session;
    await session.close();
    return tools;
  }

  /** The account of a round in which nothing has been played. */
  emptyAccount(): SynthesisAccount {
    const { agent, user } = this.settings;
    return { env: this.environment.name, agent: modelName(agent), user: panelName(user), played: 0, kept: 0 };
  }

  /** Plays conversations aimed at what `coverage` lacks. */
  async fill(request: FillRequest): Promise<SynthesisAccount> {
    const mined = request.logs && this.mines ? await this.#mine(request.logs) : undefined;
    const environment = mined ?? this.environment;
    if (mined && this.settings.voice === undefined && !isModel(this.settings.agent))
      this.run.note(
        "mined workflows speak in the names of your tools and fields; --voice MODEL gives them natural words",
      );
    const logged =
      request.logs && isComposed(environment)
        ? await loggedPhrases(environment, request.logs, this.run.signal)
        : undefined;
    const account = await this.#play(environment, await this.openRunner(environment, logged), request);
    return mined ? { ...account, mined: { ...mined.mined, judged: this.settings.judge !== undefined } } : account;
  }

  /** With a judge, each conversation of a mined task is checked against the policy. */
  async openRunner(environment = this.environment, logged?: Phrases): Promise<Runner> {
    const { run } = this;
    const settings = { ...this.settings, logged };
    if (!isMined(environment)) return openRunner(environment, settings, run);
    const judge = settings.judge === undefined ? undefined : await run.openModel(settings.judge, { seed: 0 });
    if (judge && !environment.policy)
      throw new UsageError(`--judge needs a policy, and neither ${environment.name} nor the logs have one`);
    // The scripted agent is the mined workflows themselves, which only this process has.
    const isQueued = settings.queue !== undefined && isModel(settings.agent);
    if (settings.queue && !isQueued) run.note("the scripted agent plays mined tasks here; workers play for a model");
    const runner = await (isQueued
      ? openRunner(environment, settings, run)
      : openLocalRunner(environment, settings, run, judge !== undefined));
    const { checkingPolicy } = await import("./mining/policy.js");
    return judge ? checkingPolicy(runner, askerOf(judge)) : runner;
  }

  /** Undefined where nothing can be mined, and a model agent can play the environment's own tasks instead. */
  async #mine(logs: Iterable<Audited>): Promise<MinedEnvironment | undefined> {
    const { environment, settings, run } = this;
    const { mine, NothingMined } = await import("./mining/mine.js");
    run.progress({ stage: "mining", done: 0 });
    try {
      const mined = run.keep(
        await mine(environment, logs, { progress: run.progress, isScripted: !isModel(settings.agent) }),
      );
      const { changedByReads } = mined.mined;
      if (changedByReads)
        run.warn(`a tool that is taken for a read changed ${changedByReads}. Declare its access as write`);
      return mined;
    } catch (error) {
      if (!(error instanceof NothingMined) || settings.mine || !isModel(settings.agent)) throw error;
      run.warn(`${error.message}; trying the tasks of ${environment.name} instead`);
      return undefined;
    }
  }

  async #play(environment: Environment, runner: Runner, request: FillRequest): Promise<SynthesisAccount> {
    const { settings, run } = this;
    const { round = 0 } = request;
    const account: SynthesisAccount = { ...this.emptyAccount(), env: environment.name };
    const duplicates = new Duplicates();
    const misses = new Misses();
    let records = 0;
    const attempts = synthesise({
      ...request,
      environment,
      runner,
      split: request.split ?? "train",
      seed: round === 0 ? settings.seed : hash32(`${settings.seed} round ${round}`),
      jobOf: (task, id) => this.#jobOf(task, `${environment.name}-${id}${round === 0 ? "" : `-${round}`}`),
      certify(episode) {
        const { conversation } = episode;
        conversation.origin.record = records;
        const verdict = duplicates.mark(conversation, certify(episode, settings));
        return request.screen?.(conversation, verdict) ?? verdict;
      },
    });
    for await (const { episode, verdict, kept } of attempts) {
      run.signal?.throwIfAborted();
      account.played++;
      misses.add(episode.conversation, verdict);
      if (kept) account.kept++;
      if (kept || verdict.outcome !== "passed") {
        request.onRecord({ conversation: episode.conversation, verdict, episode: recordOf(episode) });
        records++;
      }
      if (episode.failure?.stopsRun) account.stopped = episode.failure.detail;
      run.progress({ stage: "synthesising", done: account.kept, total: request.count });
    }
    await runner.close();
    const isScripted =
      isComposed(environment) && !isMined(environment) && !isModel(settings.agent) && !hasModel(settings.user);
    if (isScripted && request.count === undefined && !account.stopped) account.exhausted = true;
    const missed = Object.entries(misses.causes());
    for (const [tool, cause] of missed) run.warn(`no conversation that calls ${tool} was certified: ${cause}`);
    return missed.length > 0 ? { ...account, missed: Object.fromEntries(missed) } : account;
  }
}
