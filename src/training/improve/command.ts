import { join } from "node:path";
import { count } from "../../conversation/index.js";
import { shellWord } from "../../models/checkpoint.js";
import { columns } from "../../pages/columns.js";
import { defineCommand } from "../../runs/settings/command.js";
import { showFineTuning } from "../sft/command.js";
import { IMPROVE } from "./settings.js";
import type { Round } from "./summary.js";

export const improveCommand = defineCommand({
  name: "improve",
  summary: "build, train, correct and train again, scoring each round",
  description:
    "Train a model, let it play, have a teacher take over where it went wrong, aim new tasks at its failures, and train again.",
  examples: [
    "logs/ --env shop --model Qwen/Qwen3-1.7B --rounds 3 --out better",
    "--env shop --model HuggingFaceTB/SmolLM2-135M-Instruct --template tools --batch 4 --minutes 60 --out better",
  ],
  settings: IMPROVE,
  async run({ input, ...flags }, terminal) {
    const { improve } = await import("./improve.js");
    const { points, spread } = await import("../../evaluation/report.js");
    const { causeLines } = await import("../../evaluation/scores-text.js");
    const cells = ({ round, tokens, pass }: Round): string[] => [
      `Round ${round}`,
      `${count(tokens)} tokens`,
      `pass^1 ${points(pass.mean)}`,
      `${spread(pass)}, ${count(pass.n)} test tasks`,
    ];
    const show = showFineTuning(terminal);
    const { model, rounds } = await improve(input, {
      ...flags,
      onEvent: (event) => (event.type === "round" ? terminal.tell(cells(event).join("  ")) : show(event)),
    });
    await terminal.write(
      columns([
        ...rounds.map(cells),
        [],
        ...causeLines(rounds.at(-1)?.causes),
        [`Model: ${shellWord(`local:${model}`)}`],
        [`Report: ${join(flags.out, "report.html")}`],
      ]),
    );
  },
});
