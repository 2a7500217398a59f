import { createHash } from "node:crypto";
import { PUBLISHED, type Recipe } from "../../dataset/recipes.js";
import { readModelSize } from "../../models/model-size.js";
import type { Parent } from "../../rendering/parents.js";
import { Renderer, type RendererOptions } from "../../rendering/renderer.js";
import { distinctTokens, targetTokens } from "../../rendering/rows.js";
import type { Feedback } from "../../runs/run.js";
import { estimateMemory } from "../memory.js";
import { renderAll } from "../render/render-all.js";
import { loraOf, type TrainerSettings } from "../trainer.js";
import { batchesOf, openingOf } from "./batches.js";
import type { Limit, SftSchedule } from "./fine-tune.js";
import { defaultLearningRate } from "./learning-rate.js";

/** What a fine-tuning will do, as far as that is known before Python starts. */
export interface SftPlan {
  model: string;
  parameters: number;
  lora: TrainerSettings["lora"];
  schedule: SftSchedule;
  steps: number;
  /** In one epoch. `computed` counts each prefix once a batch. */
  totals: {
    conversations: number;
    targets: number;
    rows: number;
    tokens: number;
    targetTokens: number;
    computed: number;
    longestRow: number;
  };
  /** Estimates, in bytes. */
  memory: { gpu: number; cpu: number };
}

export interface Prepared {
  plan: SftPlan;
  renderer: Renderer;
  /** Those that keep a target. */
  parents: Parent[];
  /** A hash of them. */
  fingerprint: string;
  /** What puts parents in one batch. The published recipe batches at random. */
  kindOf?: (parent: Parent) => string;
  limit?: Limit;
  /** Never trained on. Their loss is taken before and after. */
  tested?: Parent[];
}

export interface PlanSettings extends Pick<SftSchedule, "epochs" | "batch" | "seed">, RendererOptions {
  learningRate?: number;
  lora?: number | boolean;
  processes?: number;
  passTokens?: number;
}

export function shapeOfRows({ totals }: Pick<SftPlan, "totals">): { longestRow: number; targetShare: number } {
  return { longestRow: totals.longestRow, targetShare: Math.min(1, totals.targetTokens / totals.computed) };
}

/** Batches rendered again to see how much they share. Where there are more, the rest is taken to be alike. */
const SAMPLED_BATCHES = 50;

/** `read` is called once the model is known to be fit, as that is the quicker to fail. */
export async function prepareSft(
  read: () => Promise<Parent[]>,
  settings: PlanSettings,
  recipe: Recipe | undefined,
  run: Feedback,
): Promise<Prepared> {
  const { model, epochs, batch, seed, processes = 1, passTokens } = settings;
  const size = await readModelSize(model, run.signal);
  const renderer = await Renderer.load({ ...settings, maxTokens: settings.maxTokens ?? size.context });

  const parents: Parent[] = [];
  const totals = { conversations: 0, targets: 0, rows: 0, tokens: 0, targetTokens: 0, computed: 0, longestRow: 0 };
  const digest = createHash("sha256");
  for await (const { parent, turns, rows } of renderAll(await read(), renderer, run)) {
    parents.push(parent);
    // The messages and not the tokens, as some templates write today's date.
    digest.update(JSON.stringify(parent));
    totals.conversations++;
    totals.targets += turns.length;
    totals.rows += rows.length;
    for (const row of rows) {
      totals.tokens += row.ids.length;
      totals.targetTokens += targetTokens(row);
      totals.longestRow = Math.max(totals.longestRow, row.ids.length);
    }
  }

  const kindOf = recipe ? undefined : openingOf;
  const sample = batchesOf(parents, { epochs: 1, batch, seed }, kindOf).slice(0, SAMPLED_BATCHES);
  for (const each of sample) {
    totals.computed += distinctTokens(each.flatMap((parent) => renderer.render(parent, parent.targets).rows));
  }
  totals.computed = Math.round((totals.computed * parents.length) / sample.flat().length);

  const steps = epochs * Math.ceil(parents.length / batch);
  const lora = loraOf(settings.lora);
  const learningRate =
    settings.learningRate ?? (lora ? undefined : recipe?.learningRate) ?? defaultLearningRate(size, lora !== undefined);
  // A short run would otherwise be mostly warm-up.
  const warmup = recipe ? PUBLISHED.warmup : Math.min(PUBLISHED.warmup, Math.ceil(steps / 10));
  const memory = estimateMemory(size, { ...shapeOfRows({ totals }), loraRank: lora?.rank, processes, passTokens });
  const schedule = { epochs, batch, learningRate, warmup, seed };
  const plan = { model, parameters: size.parameters, lora, schedule, steps, totals, memory };
  return { plan, renderer, parents, kindOf, fingerprint: digest.digest("hex") };
}
