import { count, mean, plural } from "../../conversation/index.js";
import { shellWord, vllmCommand } from "../../models/checkpoint.js";
import { gigabytes } from "../../models/model-size.js";
import { terminalText } from "../../pages/columns.js";
import { defineCommand, type Terminal } from "../../runs/settings/command.js";
import type { RunEvent } from "../../runs/settings/events.js";
import type { SftStep } from "./fine-tune.js";
import type { SftPlan } from "./plan.js";
import { type FineTuningEvent, TRAIN_SFT } from "./settings.js";

function duration(seconds: number): string {
  if (seconds < 90) return `${Math.round(seconds)} s`;
  return seconds < 5400 ? `${Math.round(seconds / 60)} min` : `${(seconds / 3600).toFixed(1)} h`;
}

export function planLines({ model, schedule, lora, steps, totals, parameters, memory }: SftPlan): string[] {
  const size = parameters < 1e9 ? `${Math.round(parameters / 1e6)}M` : `${(parameters / 1e9).toFixed(1)}B`;
  return [
    `Model   ${model}, ${size} parameters, ${lora ? `LoRA of rank ${lora.rank}` : "all trained"}`,
    `Data    ${plural(totals.conversations, "conversation")}, ${plural(totals.targets, "target")}, ${plural(totals.rows, "row")}, the longest of ${count(totals.longestRow)} tokens`,
    `Tokens  ${count(totals.tokens)} an epoch, ${count(totals.computed)} with prefixes shared, ${count(totals.targetTokens)} in the loss`,
    `Steps   ${count(steps)}: ${plural(schedule.epochs, "epoch")} in batches of ${schedule.batch}, at a peak learning rate of ${Number(schedule.learningRate.toPrecision(3)).toExponential()}`,
    `Memory  roughly ${gigabytes(memory.gpu)} on each GPU, or ${gigabytes(memory.cpu)} on a CPU`,
  ];
}

/** Shows the plan, and a line for each step, or for one every few seconds where they are quick. */
export function showFineTuning(terminal: Terminal): (event: RunEvent | FineTuningEvent) => void {
  const seconds: number[] = [];
  let shownAt = 0;
  function showStep({ step, steps, loss, tokens, seconds: took }: SftStep): void {
    seconds.push(took);
    if (step < steps && Date.now() - shownAt < 3000) return;
    shownAt = Date.now();
    const left = step < steps ? `  ${duration((steps - step) * mean(seconds))} left` : "";
    terminal.tell(`step ${step}/${steps}  loss ${loss.toFixed(4)}  ${count(tokens / took)} tokens/s${left}`);
  }
  return (event) => {
    if (event.type === "step") showStep(event);
    else if (event.type === "plan") for (const line of planLines(event.plan)) terminal.tell(line);
    else terminal.show(event);
  };
}

export function trainedLine(out: string, steps: readonly SftStep[]): string {
  const [first, last] = [steps[0], steps.at(-1)].map((step) => step?.loss.toFixed(4));
  return `Wrote ${out} after ${plural(steps.length, "step")}. The loss went from ${first} to ${last}.`;
}

export const trainSftCommand = defineCommand({
  name: "train sft",
  summary: "fine-tune an agent on a run's selection, or on logs",
  description:
    "Train on each target behind the exact prompt that serving builds, with each conversation weighted equally.",
  examples: [
    "run --model Qwen/Qwen3-8B --processes 4 --out model",
    "run --model HuggingFaceTB/SmolLM2-135M-Instruct --template tools --out model",
  ],
  settings: TRAIN_SFT,
  async run({ input, ...flags }, terminal) {
    const { trainSft } = await import("./train-sft.js");
    const { plan, checkpoint, steps } = await trainSft(input, { ...flags, onEvent: showFineTuning(terminal) });
    const { out } = flags;
    if (!checkpoint || !out) return terminal.write(terminalText(planLines(plan)));
    await terminal.write(
      terminalText([
        trainedLine(out, steps),
        `Score it:  groundgym eval --env ENV --agent ${shellWord(`local:${out}`)} --out scores`,
        `Serve it:  ${vllmCommand(out, checkpoint)}`,
      ]),
    );
  },
});
