import { join } from "node:path";
import { count } from "../../conversation/index.js";
import { columns } from "../../pages/columns.js";
import { defineCommand } from "../../runs/settings/command.js";
import { SOUL } from "./settings.js";
import type { SoulSummary } from "./soul.js";

const outOf100 = (score: number): string => (100 * score).toFixed(1);

function soulText({ sets, axes, index }: SoulSummary, out: string): string {
  const rows = Object.entries(sets).map(([name, { axis, rows, score }]) => [
    `${axis} ${name}`,
    score ? outOf100(score.mean) : "no score",
    score?.interval.map(outOf100).join(" to ") ?? "",
    `${count(score?.n ?? 0)} of ${count(rows)} rows`,
  ]);
  return columns([
    ...rows,
    [],
    ...Object.entries(axes).map(([axis, score]) => [axis, outOf100(score)]),
    index
      ? ["SOUL-Index", outOf100(index.mean), index.interval.map(outOf100).join(" to ")]
      : ["No SOUL-Index: it needs a score for every row of all 27 sets."],
    [`Summary: ${join(out, "summary.json")}`],
  ]);
}

export const soulCommand = defineCommand({
  name: "soul",
  summary: "score a simulated user on the SOUL benchmark",
  description: "Play SOUL's tasks from your checkout of OdysSim, and score them with its own code.",
  examples: ["--checkout OdysSim --data sim-eval-data --python OdysSim/.venv --user local:simulator --out soul"],
  settings: SOUL,
  async run(flags, terminal) {
    const { soul } = await import("./soul.js");
    const summary = await soul(flags);
    await terminal.write(soulText(summary, flags.out));
    if (summary.incomplete) throw new Error(summary.incomplete);
  },
});
