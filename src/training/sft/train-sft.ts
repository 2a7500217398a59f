import { hash } from "node:crypto";
import { existsSync } from "node:fs";
import { join } from "node:path";
import { UsageError } from "../../conversation/index.js";
import { announceRecipe, PUBLISHED, RECIPE_CONSENT, recipeNamed } from "../../dataset/recipes.js";
import type { GivenInputs } from "../../logs/input.js";
import { CHECKPOINT, type Checkpoint, readCheckpoint } from "../../models/checkpoint.js";
import type { Purpose } from "../../runs/manifest.js";
import { Run } from "../../runs/run.js";
import { checkSettings, recordedSettings } from "../../runs/settings/schema.js";
import { writeCheckpoint } from "../checkpoint.js";
import { recomputesOnCpu } from "../memory.js";
import { readParents } from "../render/read-parents.js";
import { readMetrics, refuseForeignModel, removeStates, savedStep, TRAINING } from "../resume.js";
import { checkRoom } from "../room.js";
import type { Hardware } from "../settings.js";
import { openTrainer } from "../trainer.js";
import { fineTune, type SftStep } from "./fine-tune.js";
import { type HeldoutLoss, noteHeldoutLoss, readHeldoutLoss } from "./heldout-loss.js";
import { type Prepared, prepareSft, type SftPlan, shapeOfRows } from "./plan.js";
import { type FineTuningEvent, TRAIN_SFT, type TrainSftOptions } from "./settings.js";

export interface SftResult {
  plan: SftPlan;
  /** Absent after a dry run. */
  checkpoint?: Checkpoint;
  steps: SftStep[];
  heldoutLoss?: HeldoutLoss;
}

function purposeOfTraining({ plan, renderer, fingerprint }: Prepared): Purpose {
  const resolved = { ...renderer.options, ...plan.schedule, lora: plan.lora?.rank };
  return {
    command: "train sft",
    settings: { ...recordedSettings(TRAIN_SFT, resolved), warmup: plan.schedule.warmup },
    inputs: [
      { role: "training", path: "data", sha256: fingerprint },
      { role: "chat", path: "template", sha256: hash("sha256", renderer.template) },
    ],
  };
}

/** Trains as planned and writes the model to `out`. Called again, it goes on from the last saved step. */
export async function trainAsPlanned(
  prepared: Prepared,
  out: string,
  hardware: Hardware,
  run: Run<FineTuningEvent>,
): Promise<SftResult> {
  const { plan, renderer, parents, kindOf, limit } = prepared;
  const { model, lora, schedule, totals } = plan;
  const folder = join(out, TRAINING);
  run.emit({ type: "plan", plan });
  refuseForeignModel(out, model);
  if (!existsSync(join(out, CHECKPOINT))) await checkRoom(plan, hardware, run, shapeOfRows(plan));
  run.openFolder(folder, purposeOfTraining(prepared), () => savedStep(folder) > 0 || existsSync(join(out, CHECKPOINT)));
  let checkpoint = readCheckpoint(out);
  if (!checkpoint) {
    if (savedStep(folder) > 0) run.warn(`going on after step ${savedStep(folder)}, where ${out} was last saved`);
    const { weightDecay, clipNorm } = PUBLISHED;
    const recompute = recomputesOnCpu({ longestRow: totals.longestRow, passTokens: hardware.passTokens }) || undefined;
    const trainer = await openTrainer(
      { model, lora, weightDecay, clipNorm, recompute, cpuBf16: true, seed: schedule.seed },
      hardware,
      run,
    );
    if (savedStep(folder) === 0) await noteHeldoutLoss(trainer, prepared, folder, "before");
    await fineTune(trainer, parents, {
      ...schedule,
      kindOf,
      limit,
      rowsOf: (parent) => renderer.render(parent, parent.targets).rows,
      folder,
      saveEverySeconds: hardware.saveEverySeconds,
      onStep: (step) => run.emit({ type: "step", ...step }),
    });
    await noteHeldoutLoss(trainer, prepared, folder, "after");
    checkpoint = await writeCheckpoint(trainer, out, { renderer, tasks: parents.flatMap(({ task }) => task ?? []) });
  }
  removeStates(folder);
  return { plan, checkpoint, steps: readMetrics(folder), heldoutLoss: readHeldoutLoss(folder) };
}

/** Fine-tunes an agent on a run's selection, or on logs. Called again, it goes on from the last saved step. */
export async function trainSft(inputs: GivenInputs, options: TrainSftOptions): Promise<SftResult> {
  const consent = options?.consent ?? (options?.recipe === undefined ? undefined : RECIPE_CONSENT);
  const settings = checkSettings(TRAIN_SFT, { ...options, consent, input: inputs });
  const { out, dryRun } = settings;
  if (!out && !dryRun) throw new UsageError("Name a folder for the model with --out, or ask for a --dry-run.");
  const recipe = settings.recipe === undefined ? undefined : recipeNamed(settings.recipe);
  const model = settings.model ?? recipe?.model;
  if (model === undefined) throw new UsageError("Name the model to train with --model, or a --recipe.");
  return new Run(settings).complete(async (run) => {
    announceRecipe(settings.recipe, "train", run);
    const prepared = await prepareSft(
      () => readParents(settings.input, settings, run),
      { ...settings, model },
      recipe,
      run,
    );
    const limit = settings.budgetTokens ? { tokens: settings.budgetTokens } : undefined;
    if (out && !dryRun) return trainAsPlanned({ ...prepared, limit }, out, settings, run);
    await checkRoom(prepared.plan, settings, run, shapeOfRows(prepared.plan));
    return { plan: prepared.plan, steps: [] };
  });
}
