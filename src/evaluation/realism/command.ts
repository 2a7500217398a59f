import { join } from "node:path";
import { columns } from "../../pages/columns.js";
import { defineCommand } from "../../runs/settings/command.js";
import { toggle } from "../../runs/settings/schema.js";
import type { Realism } from "./report.js";
import { REALISM } from "./settings.js";

async function realismText(summary: Realism, out: string | undefined): Promise<string> {
  const { amountOf, featureNamed, realismFigures } = await import("./report.js");
  const table = Object.entries(summary.dimensions).flatMap(([dimension, score]) => [
    [dimension, "", "", score.toFixed(0), ""],
    ...Object.entries(summary.features)
      .filter(([, found]) => found.dimension === dimension)
      .map(([name, { value, human, score, humanBaseline }]) => {
        const feature = featureNamed(name);
        return [
          `  ${feature.label}`,
          amountOf(feature, value),
          amountOf(feature, human),
          score.toFixed(0),
          humanBaseline.toFixed(0),
        ];
      }),
  ]);
  const last =
    out === undefined ? "For a page with examples, add --out FOLDER." : `Report: ${join(out, "report.html")}`;
  return `${columns(realismFigures(summary))}\n${columns([["", "simulator", "people", "score", "baseline"], ...table, [], [last]])}`;
}

export const realismCommand = defineCommand({
  name: "realism",
  summary: "measure how human a simulated user is",
  description:
    "Compare the user turns of logs, or of a simulator, with people's: habit by habit, and beside what other people score.",
  examples: [
    "run --human people.jsonl --out realism",
    "--user local:simulator --human simulator/heldout.jsonl",
    "--user local:simulator --env shop --agent local:better/model --human people.jsonl -n 50",
  ],
  settings: { ...REALISM, json: toggle("print the scores as JSON") },
  async run({ input, json, ...flags }, terminal) {
    const { realism } = await import("./realism.js");
    const summary = await realism(input, flags);
    await terminal.write(json ? `${JSON.stringify(summary)}\n` : await realismText(summary, flags.out));
    const { judged } = summary;
    if (judged && !(judged.fidelity && judged.turingDistance))
      throw new Error("The judge gave too few verdicts for its scores.");
  },
});
