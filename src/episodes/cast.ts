// Who plays each side of a job.

import { escapeRegExp, memoize, type Task, UsageError } from "../conversation/index.js";
import type { Acts } from "../environments/acts.js";
import { isComposed } from "../environments/domain/environment.js";
import { ScriptedAgent } from "../environments/domain/scripted-agent.js";
import type { Environment, Session } from "../environments/environment.js";
import { type Script, scriptOf } from "../environments/script.js";
import { builtInVoice, usualVoice, Voice } from "../environments/voice/voice.js";
import type { Model, Sampling } from "../models/model.js";
import type { Agent, User } from "./episode.js";
import { type ModelAgentOptions, modelAgent } from "./model-agent.js";
import { overhearing } from "./overhear.js";
import type { Retake } from "./teaching/retake.js";
import type { Behaviour } from "./users/behaviours.js";
import { type ModelUserOptions, modelUser } from "./users/model-user.js";
import type { Persona } from "./users/personas.js";
import { PRESETS, type Preset } from "./users/presets.js";
import { userPrompt } from "./users/prompt.js";
import { ScriptedUser } from "./users/scripted.js";

/** One episode to play. It is plain JSON, so that it can be sent to another machine. */
export interface Job {
  /** Unique in its run. It also names the samples, so the same job is answered from stored replies. */
  id: string;
  task: Task;
  /** Which user of a panel plays, from 0. */
  seat?: number;
  behaviour?: Behaviour;
  persona?: Persona;
  /** Keep the token ids that this side sampled. */
  tokensOf?: "agent" | "user";
  /** That side samples its whole distribution at this temperature, with the weights in this folder. */
  temperature?: number;
  weights?: string;
  maxUserTurns?: number;
  /** The agent is a teacher, and goes over this earlier episode of the same job. */
  retake?: Retake;
}

export interface ModelUser {
  model: Model;
  preset: Preset;
  template?: string;
}

export interface Cast {
  environment: Environment;
  /** Without a model, that side is scripted. */
  agent?: { model: Model; sampling?: Sampling };
  /** In place of that: an agent that runs its own loop. */
  deployed?: { name: string; playerFor(session: Session): Agent };
  /** By seat. The scripted user is undefined. */
  users?: (ModelUser | undefined)[];
  /** What scripted players speak with, in place of the built-in phrases and the domain's. */
  voice?: Voice;
  /** Reads what a score leaves to a judge. A benchmark has its own. */
  judge?: Model;
  concurrency: number;
  maxDecisions?: number;
  maxRepeats?: number;
  finishOnStop?: boolean;
  seed: number;
  signal?: AbortSignal;
  onWarning?: (message: string) => void;
}

const asTrained = (side: Job["tokensOf"], { tokensOf, temperature }: Job): Sampling | undefined =>
  side === tokensOf && temperature !== undefined ? { temperature, topP: 1 } : undefined;

const givenVoice = memoize(
  ({ phrases }: Environment) => new Voice({ phrases: { ...builtInVoice().phrases, ...phrases } }),
);

export function voiceOf({ voice, environment }: Cast): Voice {
  return voice ?? (isComposed(environment) ? usualVoice(environment.composer.playbook) : givenVoice(environment));
}

/** A task's script, with each fact known by the voice's name for it as well as by its own. */
function scriptIn(voice: Voice, task: Task): Script | undefined {
  const script = scriptOf(task);
  for (const fact of script ? [script.identity, ...script.wishes].flatMap(({ facts }) => facts) : []) {
    const names = voice.all(`fact.${fact.name}.label`).filter((label) => label !== fact.label);
    if (names.length > 0) fact.cue = [fact.cue ?? [], names.map(escapeRegExp)].flat().join("|");
  }
  return script;
}

export function agentOf(cast: Cast, job: Job, acts: Acts, onReply?: ModelAgentOptions["onReply"]): Agent {
  const { agent, environment, signal } = cast;
  if (!agent && isComposed(environment)) {
    const script = scriptOf(job.task);
    return new ScriptedAgent(environment.composer.playbook, acts, voiceOf(cast), script && overhearing(script));
  }
  if (!agent) throw new UsageError(`${environment.name} has no workflows for a scripted agent. Give --agent a model.`);
  const sampling = { ...agent.sampling, ...asTrained("agent", job) };
  return modelAgent({
    verbatim: environment.benchmark !== undefined,
    model: agent.model,
    sampling,
    sample: `${job.id} agent`,
    tokenIds: job.tokensOf === "agent",
    signal,
    onReply,
  });
}

export function userOf(
  cast: Cast,
  job: Job,
  session: Session,
  acts?: Acts,
  onReply?: ModelUserOptions["onReply"],
): User {
  const { environment, seed, signal } = cast;
  const user = cast.users?.[job.seat ?? 0];
  const { id, task, behaviour, persona } = job;
  const { userTools, rules } = session;
  const script = scriptIn(voiceOf(cast), task);
  if (!user && script) {
    const changes = session.changes?.bind(session);
    return new ScriptedUser(script, { seed: `${seed} ${id}`, voice: voiceOf(cast), acts, behaviour, changes });
  }
  if (!user) {
    const unscripted = new UsageError(`The tasks of ${environment.name} have no script. Give --user a model.`);
    return { speak: () => Promise.reject(unscripted) };
  }
  const { model, preset, template } = user;
  // A benchmark's own prompt holds the goal already.
  const given = template === undefined && rules?.userPrompt !== undefined;
  const system = given
    ? `${rules.userPrompt}${userPrompt({ goal: undefined, persona, behaviour, thinks: false, template: "" })}`.trimEnd()
    : userPrompt({ goal: task.goal, persona, behaviour, thinks: preset.thinks, template });
  const tokenIds = job.tokensOf === "user";
  const official = given && preset === PRESETS.chat && !tokenIds ? rules : undefined;
  return modelUser({
    model,
    preset: { ...preset, ...asTrained("user", job) },
    system,
    official,
    tools: userTools,
    sample: id,
    tokenIds,
    signal,
    onReply,
  });
}
