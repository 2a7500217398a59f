// Who plays an episode: from settings to a runner, and to each task's user.

import { Random, type Task, UsageError } from "../conversation/index.js";
import type { Environment } from "../environments/environment.js";
import { kindOf } from "../environments/kinds.js";
import type { EnvironmentSpec } from "../environments/settings.js";
import { Voice } from "../environments/voice/voice.js";
import { modelName } from "../models/address.js";
import { checkpointOf } from "../models/checkpoint.js";
import type { Model, ModelSpec } from "../models/model.js";
import type { ModelOptions } from "../models/options.js";
import type { Run } from "../runs/run.js";
import type { Cast, Job, ModelUser } from "./cast.js";
import { isDeployed } from "./deployed/turn.js";
import { localRunner, type Runner } from "./runner.js";
import { DEFAULT_CONCURRENCY, isModel, type PlayerSettings, readUserPrompt } from "./settings.js";
import { drawBehaviour, parseBehaviours } from "./users/behaviours.js";
import { hasModel, SCRIPTED, usersOf } from "./users/panel.js";
import { drawPersona } from "./users/personas.js";
import { PRESETS, type PresetName, presetFor, trainedPreset } from "./users/presets.js";
import { SCRIPTED_BEHAVIOURS } from "./users/scripted.js";
import { voiceFor } from "./voices/open.js";

const QUEUE_CONCURRENCY = 256;

function templateOf({ userPrompt, userTemplate }: PlayerSettings): string | undefined {
  return userPrompt === undefined ? userTemplate : readUserPrompt(userPrompt);
}

/** Makes jobs. Every trial of a task meets the same kind of user, who is drawn from a panel unless `seat` is given. */
export function jobMaker(settings: PlayerSettings): (task: Task, id: string, seat?: number) => Job {
  const { user, userPreset, userPrompt, behaviours, persona, verbosity, seed = 0 } = settings;
  if (!hasModel(user) && (userPreset ?? userPrompt ?? persona ?? verbosity)) {
    throw new UsageError("A preset, prompt, persona or verbosity is for a model user. Name one with --user.");
  }
  const mixes = usersOf(user).map((each) =>
    behaviours === undefined ? [] : parseBehaviours(behaviours, isModel(each) ? undefined : SCRIPTED_BEHAVIOURS),
  );
  const seats = [...mixes.keys()];
  return (task, id, seat = new Random(`seat ${seed} ${task.id}`).pick(seats)) => {
    const random = new Random(`user ${seed} ${task.id}`);
    const job: Job = { id, task, behaviour: drawBehaviour(mixes[seat] ?? [], random) };
    if (seats.length > 1) job.seat = seat;
    const drawn =
      persona === "random" ? drawPersona(random) : { description: persona ?? "", verbosity: "normal" as const };
    if (persona ?? verbosity) job.persona = { ...drawn, ...(verbosity && { verbosity }) };
    return job;
  };
}

/** A checkpoint is sampled as it was trained, whatever its folder is called. */
function usualPreset(spec: ModelSpec, { name }: Model): PresetName {
  const checkpoint = checkpointOf(name);
  if (!checkpoint) return presetFor(`${modelName(spec)} ${name}`);
  return trainedPreset(checkpoint.serving.thinking);
}

function inTraining(side: "agent" | "user", settings: PlayerSettings): ModelOptions {
  const { trains, loraRank, trainedTemplate: template } = settings;
  return side === trains ? { reloadable: true, loraRank, settings: template ? { template } : {} } : {};
}

/** Each user of the panel, where that is a model. */
export async function openUsers(settings: PlayerSettings, run: Run): Promise<(ModelUser | undefined)[]> {
  const users: (ModelUser | undefined)[] = [];
  const template = templateOf(settings);
  for (const user of usersOf(settings.user)) {
    const model = isModel(user) ? await run.openModel(user, inTraining("user", settings)) : undefined;
    users.push(model && { model, preset: PRESETS[settings.userPreset ?? usualPreset(user, model)], template });
  }
  return users;
}

async function openDeployedAgent(
  { agent, mcpAddress = "127.0.0.1" }: PlayerSettings,
  run: Run,
): Promise<Cast["deployed"]> {
  if (!isDeployed(agent)) return undefined;
  const { openDeployed } = await import("./deployed/open.js");
  const { DeployedPlayer } = await import("./deployed/player.js");
  const { ToolServer } = await import("./deployed/tool-server.js");
  const deployed = run.keep(await openDeployed(agent, run));
  const server = run.keep(await ToolServer.listen(mcpAddress));
  return { name: deployed.name, playerFor: (session) => new DeployedPlayer(deployed, session, server, run.signal) };
}

/** Plays in this process. `waits` says that something other than the players takes time, as a judge does. */
export async function openLocalRunner(
  environment: Environment,
  settings: PlayerSettings,
  run: Run,
  waits = false,
): Promise<Runner> {
  const { agent, user, thinking = false, maxSteps, finishOnStop, trains, seed = 0 } = settings;
  // The temperature of a user in training is no business of the agent's.
  const temperature = (trains === "user" ? undefined : settings.temperature) ?? environment.benchmark?.temperature;
  const voice = await voiceFor(environment, settings, run);
  const unknownLine = (): void =>
    run.warn("the voice lacks some of the workflows' sentences, so those are left out or keep their own words");
  const deployed = await openDeployedAgent(settings, run);
  const model = isModel(agent) && !deployed ? await run.openModel(agent, inTraining("agent", settings)) : undefined;
  // Scripted players mean what they should.
  const hasMeaning = (isModel(agent) || hasModel(user)) && !environment.benchmark && trains !== "user";
  const judge = hasMeaning && settings.judge ? await run.openModel(settings.judge, { seed: 0 }) : undefined;
  const cast: Cast = {
    judge,
    environment,
    deployed,
    voice: voice && new Voice(voice, unknownLine),
    agent: model && { model, sampling: { temperature, thinking, maxTokens: settings.replyTokens } },
    users: await openUsers(settings, run),
    // Scripted players never wait, so playing several at once gains nothing.
    concurrency: waits || isModel(agent) || hasModel(user) ? (settings.concurrency ?? DEFAULT_CONCURRENCY) : 1,
    maxDecisions: maxSteps,
    maxRepeats: settings.maxRepeats,
    finishOnStop,
    seed,
    signal: run.signal,
    onWarning: run.warn,
  };
  return run.keep(localRunner(cast));
}

/** The settings that pass from a coordinator to its workers, and no others. */
export function workerSettings(settings: PlayerSettings): PlayerSettings {
  const { agent, user, temperature, thinking, userPreset, userTemplate, maxSteps, finishOnStop, trains, seed } =
    settings;
  return {
    ...(settings.judge && { judge: modelName(settings.judge) }),
    agent,
    user,
    temperature,
    thinking: thinking || undefined,
    userPreset,
    userTemplate,
    maxSteps,
    maxRepeats: settings.maxRepeats,
    finishOnStop: finishOnStop || undefined,
    trains,
    replyTokens: settings.replyTokens,
    voiceData: settings.voiceData,
    loraRank: settings.loraRank,
    trainedTemplate: settings.trainedTemplate,
    seed,
  };
}

/** Plays here or, with a queue, on workers. */
export async function openRunner(
  environment: Environment,
  settings: PlayerSettings & { env?: EnvironmentSpec },
  run: Run,
): Promise<Runner> {
  const { queue, env, concurrency = QUEUE_CONCURRENCY } = settings;
  if (queue === undefined) return openLocalRunner(environment, settings, run);
  if (isDeployed(settings.agent))
    throw new UsageError("An agent that runs its own loop is played here. Leave out --queue.");
  const nameOf = (spec: ModelSpec | undefined): string | undefined => {
    if (typeof spec === "object")
      throw new UsageError(`A worker cannot call ${spec.name}. Give a model's name, or no queue.`);
    return isModel(spec) ? modelName(spec) : undefined;
  };
  const [agent, judge] = [settings.agent, settings.judge].map(nameOf);
  const users = usersOf(settings.user).map(nameOf);
  const user = users.length > 1 ? users.map((name) => name ?? SCRIPTED) : users[0];
  const setup = {
    env: typeof env === "string" && kindOf(env)?.harmless ? env : environment.name,
    version: environment.version,
    players: workerSettings({
      ...settings,
      agent,
      user,
      judge: environment.benchmark ? undefined : judge,
      userTemplate: templateOf(settings),
      voiceData: await voiceFor(environment, settings, run),
    }),
  };
  const { queueRunner } = await import("./queue/coordinator.js");
  return run.keep(await queueRunner(queue, setup, concurrency, run));
}
