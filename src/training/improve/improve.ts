import { existsSync, rmSync, symlinkSync } from "node:fs";
import { join, relative, resolve } from "node:path";
import { count, sum, UsageError } from "../../conversation/index.js";
import { openEnvironment } from "../../environments/open.js";
import { voiceFile, voiceFor } from "../../episodes/voices/open.js";
import { scoreEpisodes } from "../../evaluation/evaluate.js";
import { EVAL } from "../../evaluation/settings.js";
import { type GivenInputs, inputsOutside } from "../../logs/input.js";
import { purposeOf } from "../../logs/purpose.js";
import { readModelSize } from "../../models/model-size.js";
import { parentOf } from "../../rendering/parents.js";
import { Renderer } from "../../rendering/renderer.js";
import { readJsonLines, writeJsonLines, writeReportAndSummary } from "../../runs/files.js";
import { readManifest } from "../../runs/manifest.js";
import { Run } from "../../runs/run.js";
import { checkSettings, settingsFor } from "../../runs/settings/schema.js";
import { unlessWritten } from "../resume.js";
import type { Limit } from "../sft/fine-tune.js";
import { prepareSft } from "../sft/plan.js";
import { trainAsPlanned } from "../sft/train-sft.js";
import { Curriculum, type Lesson } from "./lessons.js";
import { renderImproveReport } from "./report.js";
import { IMPROVE, type ImproveEvent, type ImproveOptions, type ImproveSettings } from "./settings.js";
import { type Sources, sourcesOf } from "./sources.js";
import type { ImproveSummary, Round } from "./summary.js";

const ROUNDS = "rounds.jsonl";
const LESSONS = "lessons.jsonl";
const USUAL_BUDGET = 1_200_000;
/** Where only minutes are given, the first round gets lessons enough for a trainer this quick, in tokens a second. */
const QUICK_TRAINER = 5000;

class Loop {
  readonly rounds: Round[];

  constructor(
    private readonly settings: ImproveSettings,
    private readonly sources: Sources,
    private readonly curriculum: Curriculum,
    private readonly run: Run<ImproveEvent>,
  ) {
    this.rounds = readJsonLines(join(settings.out, ROUNDS));
  }

  path(round: number, name: string): string {
    return join(this.settings.out, `round-${round}`, name);
  }

  /** An even share of what is left of the budgets. */
  #limit(): Limit & { tokens: number } {
    const { rounds, minutes, budgetTokens = minutes ? undefined : USUAL_BUDGET } = this.settings;
    const last = this.rounds.at(-1);
    const left = rounds - this.rounds.length;
    const tokens = budgetTokens && Math.floor((budgetTokens - (last?.tokens ?? 0)) / left);
    if (!minutes) return { tokens: tokens ?? 0 };
    const share = (60 * minutes - sum(this.rounds.map(({ seconds }) => seconds))) / left;
    const seconds = Math.max(share - (last?.playingSeconds ?? share / 2), share / 4);
    const trained = sum(this.rounds.map((each) => each.seconds - each.playingSeconds));
    const inTime = Math.round(seconds * (last ? last.tokens / trained : QUICK_TRAINER));
    return { seconds, tokens: Math.min(inTime, tokens ?? inTime) };
  }

  /** The model of a round plays: on the test tasks, or on training tasks that no other round draws. */
  async #play(round: number, split: "train" | "test", out: string): ReturnType<typeof scoreEpisodes> {
    const { settings, sources } = this;
    const own =
      split === "test"
        ? {
            env: sources.testing,
            count: settings.count,
            seed: settings.seed,
            ...(sources.testing !== sources.teaching && { voice: undefined }),
          }
        : { env: sources.teaching, count: settings.practice, seed: settings.seed + round };
    const agent = `local:${resolve(this.path(round, "model"))}`;
    const given = { ...settingsFor(EVAL, settings), ...own, tasks: undefined, out, split, agent, temperature: 0 };
    const summary = await this.run.part((part) => scoreEpisodes(checkSettings(EVAL, given), part));
    if (summary.incomplete) throw new Error(summary.incomplete);
    return summary;
  }

  async next(): Promise<void> {
    const { settings, run } = this;
    const round = this.rounds.length + 1;
    const limit = this.#limit();
    if (limit.tokens <= 0) {
      throw new UsageError(`The budget is spent before round ${round}. Raise --budget-tokens or --minutes to go on.`);
    }
    const began = Date.now();
    run.note(`round ${round} of ${settings.rounds}: up to ${count(limit.tokens)} tokens`);
    const lessons = await unlessWritten<Lesson>(this.path(round, LESSONS), async () => {
      const practice = round > 1 ? this.path(round, "practice") : undefined;
      if (practice) await this.#play(round - 1, "train", practice);
      const earlier = this.rounds.flatMap((each) => readJsonLines<Lesson>(this.path(each.round, LESSONS)));
      const request = { round, tokens: limit.tokens, practice, earlier };
      return run.part((part) => this.curriculum.lessons(request, part));
    });
    const practised = Date.now();
    const model = round > 1 ? this.path(round - 1, "model") : settings.model;
    const { steps } = await run.part(async (part) => {
      const read = async () => lessons.map(({ conversation }) => parentOf(conversation));
      const prepared = await prepareSft(read, { ...settings, model, epochs: 1 }, undefined, part);
      // A round refines what the earlier ones taught, and at their rate it would undo as much as it adds.
      prepared.plan.schedule.learningRate /= round;
      return trainAsPlanned({ ...prepared, limit }, this.path(round, "model"), settings, part);
    });
    const trained = Date.now();
    const { pass, intervals, by, causes } = await this.#play(round, "test", this.path(round, "test"));

    const conversations: Round["conversations"] = {};
    for (const { source } of lessons) conversations[source] = (conversations[source] ?? 0) + 1;
    const playingSeconds = Math.round((practised - began + Date.now() - trained) / 1000);
    const finished: Round = {
      round,
      conversations,
      tokens: (this.rounds.at(-1)?.tokens ?? 0) + sum(steps.map(({ tokens }) => tokens)),
      seconds: playingSeconds + Math.ceil(sum(steps.map(({ seconds }) => seconds))),
      playingSeconds,
      pass: { mean: pass[1] ?? 0, interval: [0, 1], n: 0, ...intervals[1] },
      by,
      causes,
    };
    this.rounds.push(finished);
    writeJsonLines(join(settings.out, ROUNDS), this.rounds);
    run.emit({ type: "round", ...finished });
  }
}

/** Points `out/model` at a round's model. A junction is the link that Windows lets anyone make. */
function linkModel(out: string, folder: string): string {
  const link = join(out, "model");
  rmSync(link, { force: true });
  symlinkSync(relative(out, folder), link, "junction");
  return link;
}

/**
 * Trains a model in rounds, each on the teacher's corrections of what the last one got wrong, and scores each on test
 * tasks. Called again, it goes on; with more rounds and a larger budget, it goes further.
 */
export async function improve(inputs: GivenInputs | undefined, options: ImproveOptions): Promise<ImproveSummary> {
  const checked = checkSettings(IMPROVE, { ...options, input: inputs });
  const settings = { ...checked, input: inputsOutside(checked.out, checked.input ?? []) };
  const { out } = settings;
  return new Run<ImproveEvent>(settings).complete(async (run) => {
    const size = await readModelSize(settings.model, run.signal);
    const renderer = await Renderer.load({ ...settings, maxTokens: settings.maxTokens ?? size.context });
    const environment = await openEnvironment(settings.env, settings, run);
    const purpose = await purposeOf("improve", IMPROVE, { ...settings, env: environment }, run);
    // Until training has begun there is nothing to lose, so a corrected command may begin again.
    const hasWork = (): boolean =>
      readManifest(out)?.command !== "improve" || existsSync(join(out, "round-1", "model"));
    run.openFolder(out, purpose, hasWork);
    const sources = await sourcesOf(environment, settings, run);
    // Every part of the run speaks with the one voice.
    const voiced = { ...settings, voice: await voiceFile(sources.teaching, settings, run), language: undefined };
    // A voice that the student could not be scored with is refused before any training.
    if (sources.testing === sources.teaching)
      await voiceFor(sources.testing, { ...voiced, agent: settings.model }, run);
    const loop = new Loop(voiced, sources, new Curriculum(sources, voiced, renderer), run);
    for (;;) {
      if (loop.rounds.length < settings.rounds) await loop.next();
      const { rounds } = loop;
      const summary = { env: environment.name, model: linkModel(out, loop.path(rounds.length, "model")), rounds };
      writeReportAndSummary(out, renderImproveReport(purpose.settings, summary), summary);
      if (rounds.length >= settings.rounds) return summary;
    }
  });
}
