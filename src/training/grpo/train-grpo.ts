import { join } from "node:path";
import { type Estimate, sum, taskKey, UsageError } from "../../conversation/index.js";
import type { Environment } from "../../environments/environment.js";
import { passesIdle } from "../../environments/idle.js";
import { openEnvironment } from "../../environments/open.js";
import { certify, recordOf } from "../../episodes/certify.js";
import { jobMaker, openRunner } from "../../episodes/players.js";
import type { Runner } from "../../episodes/runner.js";
import { isModel } from "../../episodes/settings.js";
import { BEHAVIOURS } from "../../episodes/users/behaviours.js";
import { hasModel } from "../../episodes/users/panel.js";
import { purposeOf } from "../../logs/purpose.js";
import { readCheckpoint } from "../../models/checkpoint.js";
import { fullPath, locate } from "../../models/local/locate.js";
import { sleepEngines } from "../../models/local/open-local.js";
import { type Model, ModelError } from "../../models/model.js";
import { Renderer } from "../../rendering/renderer.js";
import { writeAtomically } from "../../runs/files.js";
import type { Purpose } from "../../runs/manifest.js";
import { AUDITED } from "../../runs/read.js";
import { type Feedback, Run } from "../../runs/run.js";
import type { Hooks } from "../../runs/settings/events.js";
import { checkSettings, type Options } from "../../runs/settings/schema.js";
import type { Store } from "../../runs/store.js";
import { structureOf } from "../../structure/motifs.js";
import { writeCheckpoint } from "../checkpoint.js";
import { readMetrics, refuseForeignModel, removeStates, TRAINING } from "../resume.js";
import { checkRoom } from "../room.js";
import { loraOf, openTrainer } from "../trainer.js";
import { coachingOf, notesOn } from "./coach.js";
import { type GrpoLoop, type GrpoStep, grpo, heldOutGain } from "./loop.js";
import { renderGrpoReport } from "./report.js";
import { agentReward, userReward } from "./rewards.js";
import { type GrpoSettings, TRAIN_GRPO } from "./settings.js";

export type GrpoEvent = { type: "step" } & GrpoStep;
export type GrpoOptions = Options<typeof TRAIN_GRPO, GrpoEvent>;

export interface GrpoResult {
  history: GrpoStep[];
  /** The last held-out reward less the first, paired by task. */
  gain: Estimate | undefined;
}

/** A simulator in training acts each behaviour equally often, and is a cooperative control in a fifth of its episodes. */
const USER_MIX = `all,cooperative:${Object.keys(BEHAVIOURS).length / 4}`;
const USER_TURNS = 8;
/** An adapter takes about ten times the rate of full training. */
const LEARNING_RATE = { full: 1e-6, lora: 1e-5 };

/** The checked settings, with the model in the role that it learns. */
function grpoSettings(options: GrpoOptions): GrpoSettings & Hooks<GrpoEvent> {
  const settings = checkSettings(TRAIN_GRPO, options);
  const { role, model, coach, judge } = settings;
  if (options[role] !== undefined) throw new UsageError(`--model is the ${role}, so --${role} has no place here.`);
  if (settings.temperature === 0)
    throw new UsageError("A group needs a temperature above 0, or all its episodes are alike.");
  if (coach && (role !== "agent" || !hasModel(settings.user))) {
    throw new UsageError("--coach reads a model user's thoughts to train an agent. Name one with --user.");
  }
  if (role === "user" && (!judge || !isModel(settings.agent))) {
    throw new UsageError("--role user needs a model as --agent, and a --judge to reward the behaviours.");
  }
  const behaviours = settings.behaviours ?? (role === "user" ? USER_MIX : undefined);
  const loraRank = loraOf(settings.lora)?.rank;
  const learningRate = settings.learningRate ?? (loraRank ? LEARNING_RATE.lora : LEARNING_RATE.full);
  return {
    ...settings,
    behaviours,
    learningRate,
    loraRank,
    trainedTemplate: settings.template && fullPath(settings.template),
    trains: role,
    [role]: `local:${fullPath(model)}`,
  };
}

/** Plays, rewards and stores a batch. */
function batchPlayer(
  runner: Runner,
  store: Store,
  judge: Model | undefined,
  settings: GrpoSettings,
  run: Feedback,
): GrpoLoop["play"] {
  const { role, temperature, penalty } = settings;
  const { signal } = run;
  const jobOf = jobMaker(settings);
  return async (wanted, weights) => {
    let done = 0;
    const rollouts = wanted.map(async ({ task, id }) => {
      const maxUserTurns = role === "user" ? USER_TURNS : undefined;
      const episode = await runner.run({ ...jobOf(task, id), tokensOf: role, temperature, weights, maxUserTurns });
      if (episode.failure?.stopsRun) throw new ModelError("down", episode.failure.detail);
      const verdict = certify(episode, {});
      const reward = judge ? await userReward(episode, judge, signal) : agentReward(episode, verdict, penalty);
      run.progress({ stage: "playing", done: ++done, total: wanted.length });
      return { episode, verdict, reward };
    });
    const played = await Promise.all(rollouts);
    for (const { episode, verdict } of played) {
      const { conversation } = episode;
      // Held-out episodes have the same name at every step, so that they draw the same random numbers.
      conversation.id = `${conversation.id}#${store.size}`;
      verdict.id = conversation.id;
      conversation.origin.record = store.size;
      store.add({ conversation, verdict, episode: recordOf(episode) }, structureOf(conversation, verdict).motifs);
    }
    store.commit();
    return played;
  };
}

function coachWith(coach: Model, renderer: Renderer, { signal }: Feedback): GrpoLoop["coach"] {
  return async (rollouts) => {
    const all = await Promise.all(rollouts.map(({ episode }) => notesOn(episode, coach, signal)));
    return {
      coaching: coachingOf(
        all.flatMap(({ notes }) => notes),
        renderer,
      ),
      dropped: sum(all.map(({ dropped }) => dropped)),
    };
  };
}

async function train(
  environment: Environment,
  store: Store,
  purpose: Purpose,
  settings: GrpoSettings,
  run: Run<GrpoEvent>,
): Promise<void> {
  const { model, out, role, steps, batch, seed, evalTasks, split, template, thinking } = settings;
  const drawn = await environment.tasks({ split, count: steps * batch, seed });
  // Such a task would reward an agent for doing nothing.
  const tasks = drawn.filter((task) => role === "user" || !passesIdle(task, settings.judge !== undefined));
  if (tasks.length < drawn.length)
    run.note(`left out ${drawn.length - tasks.length} of ${drawn.length} tasks, which doing nothing would pass`);
  if (tasks.length === 0) throw new UsageError(`${environment.name} has no ${split} tasks to learn from`);
  if (split === "test")
    run.warn(`training on the test split of ${environment.name}: its scores will mean nothing afterwards`);
  const heldOut = evalTasks > 0 ? await environment.tasks({ split: "test", count: evalTasks, seed }) : [];
  const renderer = await Renderer.load({ model, template, thinking, signal: run.signal });
  const learning = { model, lora: loraOf(settings.lora), seed };
  run.training = { source: locate(model), gpuBytes: await checkRoom(learning, settings, run) };
  const judge = role === "user" && settings.judge ? await run.openModel(settings.judge) : undefined;
  const coach = settings.coach === undefined ? undefined : await run.openModel(settings.coach);
  const runner = await openRunner(environment, settings, run);
  const trainer = await openTrainer(learning, settings, run);
  const folder = join(out, TRAINING);
  await grpo({
    ...settings,
    trainer,
    folder,
    tasks,
    heldOut,
    onResume: (episodes) => store.truncate(episodes),
    play: batchPlayer(runner, store, judge, settings, run),
    coach: coach && coachWith(coach, renderer, run),
    beforeUpdate: sleepEngines,
    onStep(history) {
      writeAtomically(join(folder, "report.html"), renderGrpoReport(purpose.settings, history, heldOutGain(history)));
      run.emit({ type: "step", ...(history.at(-1) as GrpoStep) });
    },
  });
  store.finish(AUDITED);
  // The steps are small, and bf16 would round most of them away.
  await writeCheckpoint(trainer, out, { renderer, tasks: tasks.map(taskKey), dtype: "float32" });
}

/** Trains one side by playing against the other, and writes the model to `out`. Called again, it resumes. */
export async function trainGrpo(options: GrpoOptions): Promise<GrpoResult> {
  const settings = grpoSettings(options);
  const { model, out, role } = settings;
  refuseForeignModel(out, model);
  const folder = join(out, TRAINING);
  return new Run(settings).complete(async (run) => {
    const environment = await openEnvironment(settings.env, settings, run);
    const purpose = await purposeOf(
      "train grpo",
      TRAIN_GRPO,
      { ...settings, env: environment, [role]: undefined },
      run,
    );
    const store = run.openStore(folder, purpose);
    if (!readCheckpoint(out)) await train(environment, store, purpose, settings, run);
    removeStates(folder);
    const history = readMetrics<GrpoStep>(folder);
    return { history, gain: heldOutGain(history) };
  });
}
