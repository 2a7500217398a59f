import type { Conversation, Profile, Verdict } from "../../conversation/index.js";
import { ground, RULES_VERSION } from "../../grounding/ground.js";
import type { GroundingOptions } from "../../grounding/transcript.js";
import { type GivenInputs, inputName, isRunInput } from "../../logs/input.js";
import { Preparation } from "../../logs/preparation.js";
import { purposeOf } from "../../logs/purpose.js";
import { anotherRun } from "../../runs/folder.js";
import type { Key } from "../../runs/ledger.js";
import { type Manifest, type Purpose, readManifest } from "../../runs/manifest.js";
import { AUDITED } from "../../runs/read.js";
import { Run } from "../../runs/run.js";
import type { Store } from "../../runs/store.js";
import { Synthesis } from "../../synthesis/fill.js";
import { Judge, type JudgeSummary } from "../audit/judge.js";
import {
  applyChange,
  CALLS_JUDGED,
  type Change,
  MODEL_TOKENS,
  OUTCOME_JUDGED,
  PROFILE,
  playedChange,
  SIDE,
  sidesOf,
} from "../digest.js";
import { Pool } from "../pool.js";
import { announceRecipe } from "../recipes.js";
import { REDACTION, redactionOf } from "./arrivals.js";
import { gapsOf, isRoundDue, playsOtherTools, ROUND_BEGAN, ROUNDS, roundRequest, totalAccount } from "./fill-gaps.js";
import { groundAgain, growthText, LOGGED, RULES, readEvaluationSet, takeIn } from "./ground-logs.js";
import { Intake } from "./intake.js";
import { judgeSelected, judgingEstimate, settleCallsOf } from "./judging.js";
import { NewFiles, TAKEN_FILES } from "./new-files.js";
import { BUILD, BUILD_FROM_LOGS, type BuildOptions, type BuildSettings, buildSettings } from "./settings.js";
import { newSides } from "./split.js";
import { type BuildSummary, warningsOf } from "./summary.js";
import { TokenCounter } from "./token-counter.js";
import { choose, placementsOf, writeTrainingSet } from "./write.js";

const GROWING = ["input", "rewards"];
const JUDGE_COST: Key<number> = { name: "judge's cost" };

async function apply(store: Store, changes: AsyncIterable<Change>, done?: Key<true>): Promise<void> {
  for await (const change of changes) {
    applyChange(store, change);
    if (done) store.facts.set(done, change.position, true);
  }
  store.commit();
}

const profileKeeper =
  (store: Store, grounding: GroundingOptions) =>
  (profile: Profile): void => {
    grounding.profile = profile;
    store.notes.set(PROFILE, profile);
  };

/** A run of logs alone may be given an environment later, with its players. Without one, it keeps those that it has. */
function withSynthesis(purpose: Purpose, before: Manifest | undefined): Purpose {
  const isOfSynthesis = (name: string): boolean => !(name in BUILD_FROM_LOGS);
  const ofSynthesis = ({ settings }: Purpose): Purpose["settings"] =>
    Object.fromEntries(Object.entries(settings).filter(([name]) => isOfSynthesis(name)));
  if (before?.settings.env === undefined) return { ...purpose, gained: ofSynthesis(purpose) };
  if (purpose.settings.env !== undefined) return purpose;
  return {
    ...purpose,
    settings: { ...ofSynthesis(before), ...purpose.settings },
    inputs: [...purpose.inputs, ...before.inputs.filter(({ role }) => isOfSynthesis(role))],
  };
}

/** Opens the run, takes back synthesis that was broken off, and brings its verdicts up to today's rules. */
async function openRun(
  purpose: Purpose,
  settings: BuildSettings,
  grounding: GroundingOptions,
  run: Run,
): Promise<Store> {
  const store = run.openStore(settings.out, {
    ...withSynthesis(purpose, readManifest(settings.out)),
    growing: GROWING,
  });
  grounding.profile = store.size > 0 ? store.notes.get(PROFILE) : undefined;
  const redaction = redactionOf(settings);
  if (redaction && !store.notes.agrees(REDACTION, redaction)) {
    throw anotherRun(settings.out, "it was redacted with another GROUNDGYM_REDACT_KEY, or with none", "build");
  }
  if (!store.notes.get(TAKEN_FILES) && store.isFinished(LOGGED)) {
    // A run of the first release has its files in its manifest, and its split in its selection.
    if (!store.isFinished(AUDITED)) store.truncate(store.sizeAt(LOGGED) ?? store.size);
    for (const [position, side] of sidesOf(store)) store.facts.set(SIDE, position, side);
    const files = run.folder.earlierInputs.filter(({ role, sha256 }) => role === "input" && sha256);
    store.notes.set(
      TAKEN_FILES,
      files.map(({ path, sha256 }) => ({ path, sha256: sha256 as string, bytes: 0 })),
    );
  }
  store.truncate(store.notes.get(ROUND_BEGAN) ?? store.size);
  store.notes.set(ROUND_BEGAN, null);

  // What a caller's checks do cannot be told from outside, so with those the run is always judged again.
  if (store.size > 0 && (store.notes.get(RULES) !== RULES_VERSION || settings.checks?.length)) {
    if (!settings.checks?.length)
      run.note(`${settings.out} was judged by other rules, so it is judged again. Reviews and the split stay.`);
    await apply(store, groundAgain(store, grounding, profileKeeper(store, grounding), run));
    store.notes.set(JUDGE_COST, 0);
  }
  store.notes.set(RULES, RULES_VERSION);
  return store;
}

/** Adds what is new in the inputs, grounded, and says what that was. */
async function addLogs(
  store: Store,
  settings: BuildSettings,
  preparation: Preparation,
  judge: (conversation: Conversation) => Verdict,
  grounding: GroundingOptions,
  run: Run,
): Promise<Intake> {
  const grows = store.isFinished(LOGGED);
  const logs = settings.input.filter((input) => !isRunInput(input));
  const files = await NewFiles.find(logs, store.notes.get(TAKEN_FILES) ?? [], preparation.rewards.size > 0, run);
  const intake = new Intake(store, judge, preparation);
  const onProfile = grounding.profile ? undefined : profileKeeper(store, grounding);
  await apply(store, takeIn(intake, files, preparation, settings, onProfile, run));
  const taken = files.allTaken();
  store.notes.set(TAKEN_FILES, taken);
  store.finish(LOGGED);
  run.folder.recordInputs(
    GROWING,
    taken.map(({ path, sha256 }) => ({ role: "input", path, sha256 })),
  );
  if (grows && settings.input.length > 0) run.note(`${settings.out}: ${growthText(intake.growth)}`);
  return intake;
}

/**
 * Audits logs, sets some aside, selects a training set from the rest, and writes it all to the run `options.out`.
 * Called again with the same settings, it takes in what is new, and keeps the run's reviews and its split.
 */
export async function build(inputs: GivenInputs, options: BuildOptions): Promise<BuildSummary> {
  const settings = buildSettings(inputs, options);
  const { out, env, depth } = settings;
  return new Run(settings).complete(async (run) => {
    announceRecipe(settings.recipe, "build", run);
    const tokenCounter = await TokenCounter.open(settings, run);
    const synthesis = env === undefined ? undefined : await Synthesis.open({ ...settings, env }, run);
    const purpose = await purposeOf(
      "build",
      synthesis ? BUILD : BUILD_FROM_LOGS,
      { ...settings, ...synthesis?.resolved },
      run,
    );
    const grounding: GroundingOptions = {
      ...settings,
      // The published recipe masks every call that errs.
      maskErrors: settings.maskErrors || settings.recipe !== undefined,
      checks: [...(settings.checks ?? []), ...(tokenCounter ? [tokenCounter.check] : [])],
    };
    const store = await openRun(purpose, settings, grounding, run);
    const judge = settings.judge === undefined ? undefined : await Judge.open(settings.judge, settings, run);
    const excluded = await readEvaluationSet(settings, run);

    // Logs → ground.
    const verdictOf = (conversation: Conversation): Verdict => {
      const verdict = ground(conversation, grounding);
      return excluded?.screen(conversation, verdict) ?? verdict;
    };
    const preparation = await Preparation.open(settings, run, await synthesis?.backendTools());
    const { known, growth } = await addLogs(store, settings, preparation, verdictOf, grounding, run);
    const reviews = store.reviews.all();
    const readPool = (): Pool => new Pool(store, reviews, depth);
    if (judge) {
      const byRules = readPool();
      run.note(await judgingEstimate(byRules, store, judge, settings, run));
      await apply(store, settleCallsOf(byRules, store, judge, run), CALLS_JUDGED);
    }
    let pool = readPool();
    for (const [member, side] of newSides(pool, store, settings)) {
      member.side = side;
      store.facts.set(SIDE, member.position, side);
    }

    // Coverage → gaps → episodes → ground.
    const rounds = store.notes.get(ROUNDS);
    let account = synthesis ? totalAccount(pool, rounds, synthesis.emptyAccount()) : rounds?.account;
    if (synthesis && isRoundDue(pool, rounds, synthesis, growth.added)) {
      const request = roundRequest(pool, rounds, known, excluded);
      store.notes.set(ROUND_BEGAN, store.size);
      const played = await synthesis.fill({
        ...request,
        onRecord: (record) => applyChange(store, playedChange(store, record)),
      });
      pool = readPool();
      account = totalAccount(pool, rounds, played);
      if (playsOtherTools(pool))
        run.warn(`the logs and ${account.env} have few tools in common, so it can fill few of their gaps; check --env`);
      store.notes.set(ROUNDS, { count: (request.round ?? 0) + 1, account, unfilled: gapsOf(pool) });
      store.notes.set(ROUND_BEGAN, null);
    }
    store.finish(AUDITED);

    // Select.
    if (tokenCounter) {
      for await (const [position, tokens] of tokenCounter.measure(pool, store, run))
        store.facts.set(MODEL_TOKENS, position, tokens);
      pool = readPool();
    }
    let judged: JudgeSummary | undefined;
    if (judge) {
      await apply(store, judgeSelected(readPool, store, judge, settings, run), OUTCOME_JUDGED);
      pool = readPool();
      for (const member of pool.members) if (member.judged) judge.count(member.judged);
      judged = judge.conclude();
      judged.cost += store.notes.get(JUDGE_COST) ?? 0;
      store.notes.set(JUDGE_COST, judged.cost);
    }
    run.progress({ stage: "selecting", done: 0 });
    const chosen = { ...choose(pool, settings), synthesis: account, judge: judged };
    store.place(placementsOf(chosen));

    const heading = {
      command: "build" as const,
      inputs: settings.named,
      settings: { ...purpose.settings, exclude: settings.exclude?.map(inputName).join(", ") },
    };
    const summary = await writeTrainingSet(out, pool, chosen, heading, store.notes, run);
    for (const warning of warningsOf(summary, settings)) run.warn(warning);
    return summary;
  });
}
