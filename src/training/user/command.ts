import { join } from "node:path";
import { count, plural } from "../../conversation/index.js";
import { shellWord } from "../../models/checkpoint.js";
import { terminalText } from "../../pages/columns.js";
import { defineCommand } from "../../runs/settings/command.js";
import { planLines, showFineTuning, trainedLine } from "../sft/command.js";
import { TRAIN_USER } from "./settings.js";
import type { UserData } from "./train-user.js";

function dataLines({ train, heldout, mixed, thoughts, preset }: UserData): string[] {
  const written = thoughts.writer ? `, ${count(thoughts.modelWritten)} model-written by ${thoughts.writer}` : "";
  const plain = thoughts.byRule > 0 ? `, ${count(thoughts.byRule)} by rule` : "";
  return [
    `People  ${count(train.people)} to train on, ${count(heldout.people)} held out with ${plural(heldout.dialogues, "dialogue")}`,
    ...(mixed > 0 ? [`Mixed   ${plural(mixed, "other conversation")}`] : []),
    `Preset  ${preset}${preset === "mimesis" ? `; thoughts: ${count(thoughts.reported)} from the data${written}${plain}` : ""}`,
  ];
}

export const trainUserCommand = defineCommand({
  name: "train user",
  summary: "fine-tune a simulated user on human dialogues",
  description:
    "Train a model on the user's turns with the roles swapped, behind the prompt that --user serves it with.",
  examples: [
    "people.jsonl --model Qwen/Qwen3-4B --out simulator",
    "people.jsonl --mix synthesised --thoughts-from rules --model Qwen/Qwen3-4B --out simulator",
  ],
  settings: TRAIN_USER,
  async run({ input, ...flags }, terminal) {
    const { trainUser } = await import("./train-user.js");
    const {
      plan,
      data,
      steps,
      heldoutLoss: loss,
    } = await trainUser(input, { ...flags, onEvent: showFineTuning(terminal) });
    if (flags.dryRun) return terminal.write(terminalText([...planLines(plan), ...dataLines(data)]));
    const user = `--user ${shellWord(`local:${flags.out}`)}`;
    const people = shellWord(join(flags.out, "heldout.jsonl"));
    await terminal.write(
      terminalText([
        ...dataLines(data),
        trainedLine(flags.out, steps),
        ...(loss ? [`Loss on held-out people: ${loss.before.toFixed(2)} before, ${loss.after.toFixed(2)} after`] : []),
        ...(data.heldout.dialogues > 1 ? [`Measure it:  groundgym realism ${user} --human ${people}`] : []),
        `Use it:      groundgym eval --env ENV --agent MODEL ${user} --out scores`,
      ]),
    );
  },
});
