// What `improve` learns from, and what it is scored on.

import { join } from "node:path";
import { type Audited, type Conversation, UsageError } from "../../conversation/index.js";
import { build } from "../../dataset/build/build.js";
import { BUILD_FROM_LOGS } from "../../dataset/build/settings.js";
import { readPlaced } from "../../dataset/placed.js";
import { isComposed } from "../../environments/domain/environment.js";
import type { Environment } from "../../environments/environment.js";
import { tells } from "../../environments/tells.js";
import { isModel } from "../../episodes/settings.js";
import { hasScripted } from "../../episodes/users/panel.js";
import { ground } from "../../grounding/ground.js";
import type { Run } from "../../runs/run.js";
import { settingsFor } from "../../runs/settings/schema.js";
import { mine } from "../../synthesis/mining/mine.js";
import type { ImproveSettings } from "./settings.js";

type Logged = Audited & { conversation: Conversation };

export interface Sources {
  /** The training set that `build` selects from the logs, the most telling first. */
  logs: Logged[];
  /** Whose training tasks the teacher plays, and whose test tasks are scored. */
  teaching: Environment;
  testing: Environment;
}

async function selectionOf(settings: ImproveSettings, run: Run): Promise<Logged[]> {
  if (!settings.input?.length) return [];
  const out = join(settings.out, "logs");
  const given = { ...settingsFor(BUILD_FROM_LOGS, settings), budgetTokens: undefined, judge: undefined, holdout: 0 };
  await build(settings.input, { ...given, out, signal: run.signal, onEvent: (event) => run.emit(event as never) });
  return [...readPlaced(out, "train")].map((conversation) => ({
    conversation,
    verdict: ground(conversation, settings),
  }));
}

export async function sourcesOf(environment: Environment, settings: ImproveSettings, run: Run): Promise<Sources> {
  const { name } = environment;
  if (environment.live)
    throw new UsageError(`improve replays writes, and those at the URL of ${name} cannot be undone.`);
  const logs = await selectionOf(settings, run);
  const hasTasks = async (split: "train" | "test"): Promise<boolean> =>
    (await environment.tasks({ split, count: 1, seed: settings.seed })).length > 0;
  const canTeach = isComposed(environment) || (isModel(settings.teacher) && (await hasTasks("train")));
  if (!canTeach && logs.length === 0) {
    throw new UsageError(
      `${name} has no workflows for a scripted teacher. Give logs to mine them from, or a --teacher model with training tasks.`,
    );
  }
  // An environment's own tasks have no script, so they need a model as the user.
  const canTest = isComposed(environment) || (!hasScripted(settings.user) && (await hasTasks("test")));
  if (canTeach) {
    if (canTest) return { logs, teaching: environment, testing: environment };
    throw new UsageError(`Scoring in ${name} needs test tasks, and a model as the --user.`);
  }
  const options = { progress: run.progress, isScripted: false, holdsOut: !canTest };
  const mined = run.keep(await mine(environment, logs, options));
  if (canTest) return { logs, teaching: mined, testing: environment };
  run.note("the test tasks are mined too, for customers that no training conversation is about");
  const tested = mined.composer.playbook.customers("test").map(({ facts }) => Object.values(facts));
  const isTested = ({ conversation: { messages } }: Logged): boolean => {
    const text = messages.map(({ content }) => content).join("\n");
    return tested.some((values) => values.length > 0 && values.every((value) => tells(text, value)));
  };
  return { logs: logs.filter((each) => !isTested(each)), teaching: mined, testing: mined };
}
