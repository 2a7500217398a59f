import { type Audited, UsageError } from "../../conversation/index.js";
import { USUAL_TWISTS } from "../../environments/domain/plan.js";
import { inputName, inputsOutside } from "../../logs/input.js";
import { purposeOf } from "../../logs/purpose.js";
import { AUDITED } from "../../runs/read.js";
import { Run } from "../../runs/run.js";
import { checkSettings } from "../../runs/settings/schema.js";
import type { RunRecord } from "../../runs/store.js";
import { Coverage } from "../../structure/coverage.js";
import { openerOf, pairsOfOpeners } from "../../structure/impossible.js";
import { structureOf } from "../../structure/motifs.js";
import { Synthesis } from "../../synthesis/fill.js";
import { MOST_MINED } from "../../synthesis/mining/traces.js";
import { auditByRules } from "../audit/audit.js";
import { type BuildSummary, warningsOf } from "../build/summary.js";
import { choose, placementsOf, writeTrainingSet } from "../build/write.js";
import { applyChange, playedChange } from "../digest.js";
import { Pool } from "../pool.js";
import { SYNTH, type SynthOptions } from "./settings.js";

/** The chance of each twist in a task. Aimed tasks have the twists that the gaps call for. */
const TWIST_RATES = { aimed: undefined, unaimed: USUAL_TWISTS, plain: 0 };

/** Writes a run of certified conversations. Fewer than `count` come out only if the environment has no more to give. */
export async function synth(options: SynthOptions): Promise<BuildSummary> {
  const settings = checkSettings(SYNTH, options);
  const { out, count, draw, split, depth, seed } = settings;
  const fill = inputsOutside(out, settings.fill ?? []);
  if (settings.mine && fill.length === 0) throw new UsageError("--mine needs logs. Name them with --fill.");
  return new Run(settings).complete(async (run) => {
    const synthesis = await Synthesis.open(settings, run);
    const logs: Audited[] | undefined = fill.length > 0 ? [] : undefined;
    if (logs && synthesis.mines && split === "test")
      throw new UsageError("Mined tasks are for training; there is no test split of them.");
    const purpose = await purposeOf("synth", SYNTH, { ...settings, ...synthesis.resolved, fill }, run);
    const store = run.openStore(out, purpose);

    const coverage = new Coverage(depth);
    const logged: { motifs: string[]; opener?: string }[] = [];
    for await (const { conversation, verdict } of fill.length > 0 ? auditByRules(fill, settings, run) : []) {
      if (!conversation || !verdict.usable) continue;
      const { motifs } = structureOf(conversation, verdict);
      coverage.add({ motifs, tools: [] });
      logged.push({ motifs, opener: openerOf(verdict) });
      if (logs && logs.length < MOST_MINED) logs.push({ conversation, verdict });
    }

    // Playing is repeatable and replies are stored, so a run resumes by playing again from the start.
    store.truncate(0);
    const onRecord = (record: RunRecord): void => applyChange(store, playedChange(store, record));
    const account = await synthesis.fill({ coverage, count, split, rate: TWIST_RATES[draw], logs, onRecord });
    store.finish(AUDITED);

    const all = { depth, seed, core: false, budgetTokens: Number.POSITIVE_INFINITY, holdout: 0 };
    const pool = new Pool(store, store.reviews.all(), depth);
    pool.coverage.dismiss(pairsOfOpeners(logged));
    const chosen = { ...choose(pool, all), synthesis: account, logged };
    store.place(placementsOf(chosen));
    const heading = {
      command: "synth" as const,
      inputs: [],
      settings: { ...purpose.settings, fill: settings.fill?.map(inputName).join(", ") },
    };
    const summary = await writeTrainingSet(out, pool, chosen, heading, store.notes, run);
    for (const warning of warningsOf(summary, all)) run.warn(warning);
    return summary;
  });
}
