import { defineCommand } from "../../runs/settings/command.js";
import { WORKER } from "./settings.js";

export const workerCommand = defineCommand({
  name: "worker",
  summary: "play episodes from a queue",
  description:
    "Play the episodes that eval, synth, build, improve and train grpo send with --queue. Keys come from this machine's environment.",
  examples: ["--queue redis://10.0.0.5:6379 --env ./my-domain.ts --concurrency 64"],
  settings: WORKER,
  async run(flags) {
    const { work } = await import("./worker.js");
    await work(flags);
  },
});
