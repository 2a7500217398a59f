import { createRequire } from "node:module";
import { Command as Parser } from "commander";
import { auditCommand } from "../dataset/audit/command.js";
import { buildCommand } from "../dataset/build/command.js";
import { convertCommand } from "../dataset/convert/command.js";
import { exportCommand } from "../dataset/export/command.js";
import { synthCommand } from "../dataset/synth/command.js";
import { workerCommand } from "../episodes/queue/command.js";
import { evalCommand } from "../evaluation/command.js";
import { compareCommand } from "../evaluation/compare/command.js";
import { realismCommand } from "../evaluation/realism/command.js";
import { soulCommand } from "../evaluation/soul/command.js";
import type { Command, Terminal } from "../runs/settings/command.js";
import { serveCommand } from "../service/command.js";
import { replayCommand } from "../synthesis/replay/command.js";
import { doctorCommand } from "../training/doctor/command.js";
import { trainUserDpoCommand } from "../training/dpo/command.js";
import { trainGrpoCommand } from "../training/grpo/command.js";
import { improveCommand } from "../training/improve/command.js";
import { renderCommand } from "../training/render/command.js";
import { trainSftCommand } from "../training/sft/command.js";
import { trainUserCommand } from "../training/user/command.js";
import { viewCommand } from "../viewer/command.js";
import { parserOf } from "./flags.js";

export const COMMANDS: readonly Command[] = [
  improveCommand,
  buildCommand,
  auditCommand,
  exportCommand,
  convertCommand,
  synthCommand,
  replayCommand,
  evalCommand,
  compareCommand,
  renderCommand,
  trainSftCommand,
  trainUserCommand,
  trainUserDpoCommand,
  trainGrpoCommand,
  realismCommand,
  soulCommand,
  viewCommand,
  serveCommand,
  workerCommand,
  doctorCommand,
];

const EXAMPLES = `
Examples:
  groundgym audit logs/              see which decisions are unfit to learn from
  groundgym build logs/ --out run    write a training set and a report
  groundgym view run                 read it, with the evidence for each decision

Exit status: 0 done, 1 failed or incomplete, 2 wrong usage or nothing readable.`;

export function program(terminal: Terminal, signal: AbortSignal, commands = COMMANDS): Parser {
  const { version, description } = createRequire(import.meta.url)("../../package.json");
  const root = new Parser("groundgym")
    .description(description)
    .version(version)
    .addHelpText("after", EXAMPLES)
    .exitOverride();
  const train = new Parser("train")
    .summary("fine-tune a model")
    .description("Fine-tune an agent or a simulated user.")
    .addHelpText("after", "\nExample:\n  groundgym train sft run --model Qwen/Qwen3-8B --out model")
    .exitOverride();
  for (const command of commands) {
    const parent = command.name.startsWith("train ") ? train : root;
    if (parent === train && !train.parent) root.addCommand(train);
    parent.addCommand(parserOf(command, terminal, signal));
  }
  return root;
}
