// The conversations of one round: corrections first, and new tasks for the rest of its tokens.

import { type Audited, type Conversation, hash32, Random, type Task } from "../../conversation/index.js";
import { USUAL_TWISTS } from "../../environments/domain/plan.js";
import { scriptOf } from "../../environments/script.js";
import { certify, type EpisodeRecord } from "../../episodes/certify.js";
import { MAX_DECISIONS } from "../../episodes/episode.js";
import { jobMaker } from "../../episodes/players.js";
import { retakeOf } from "../../episodes/teaching/teacher.js";
import { parentOf } from "../../rendering/parents.js";
import type { Renderer } from "../../rendering/renderer.js";
import { openFinished, weighted } from "../../runs/read.js";
import type { Run } from "../../runs/run.js";
import { Coverage } from "../../structure/coverage.js";
import { structureOf } from "../../structure/motifs.js";
import { type FillRequest, Synthesis } from "../../synthesis/fill.js";
import { DEPTH } from "../../synthesis/settings.js";
import { BatchTokens } from "../sft/batches.js";
import type { ImproveSettings } from "./settings.js";
import type { Sources } from "./sources.js";
import type { Source } from "./summary.js";

export interface Lesson {
  source: Source;
  conversation: Conversation;
}

export interface LessonRequest {
  /** From 1. */
  round: number;
  tokens: number;
  /** The run in which the student played training tasks, after the first round. */
  practice?: string;
  /** What the earlier rounds taught, so that tasks are aimed at the rest. */
  earlier: readonly Lesson[];
}

/** The most of a round's tokens that each source may take, in the order of their turns. */
const MOST: Record<Source, number> = { correction: 0.3, pass: 0.03, log: 0.4, alike: 0.35, aimed: 0.1, ordinary: 1 };
/** The chance that a lapse is left in, so that the teacher shows how to mend it. */
const MENDED = 1 / 3;
const FIRST_ORDER = 16;
/** The chance of each twist after the first round, which has taught the plain cases. */
const LATER_TWISTS = 0.35;

type Practised = Audited & { conversation: Conversation; episode: EpisodeRecord };

function readPractice(dir: string): Practised[] {
  const store = openFinished(dir);
  try {
    return [...store] as Practised[];
  } finally {
    store.close();
  }
}

/** Writes each round's lessons, with the teacher as the agent. */
export class Curriculum {
  readonly #teaching: Parameters<typeof Synthesis.open>[0];
  readonly #jobOf: ReturnType<typeof jobMaker>;

  constructor(
    private readonly sources: Sources,
    private readonly settings: ImproveSettings,
    private readonly renderer: Renderer,
  ) {
    const teacher = { agent: settings.teacher, thinking: false, replyTokens: undefined, finishOnStop: false };
    // A limit that is meant for the student must not drop the longer lessons.
    const maxSteps = Math.max(settings.maxSteps ?? 0, MAX_DECISIONS);
    this.#teaching = { ...settings, ...teacher, maxSteps, env: sources.teaching, tasks: undefined, mine: false };
    this.#jobOf = jobMaker({ ...settings, maxSteps });
  }

  async lessons({ round, tokens, practice, earlier }: LessonRequest, run: Run): Promise<Lesson[]> {
    const { logs } = this.sources;
    const lessons: Lesson[] = [];
    const cost = new BatchTokens(this.renderer, this.settings.batch);
    const coverage = new Coverage(DEPTH.default as number);
    const endOf = (source: Source): number => Math.min(tokens, cost.total + MOST[source] * tokens);
    const take = (source: Source, conversations: Iterable<Conversation>, end = endOf(source)): void => {
      for (const conversation of conversations) {
        if (cost.total >= end) return;
        cost.add(parentOf(conversation));
        lessons.push({ source, conversation });
      }
    };
    const synthesis = await Synthesis.open(this.#teaching, run);
    /** Orders a few conversations to learn what one costs, and then as many as the tokens allow. */
    const order = async (source: Source, draw: Pick<FillRequest, "plans" | "rate"> = {}): Promise<void> => {
      const end = endOf(source);
      for (let attempt = 0; cost.total < end; attempt++) {
        const each = cost.total / lessons.length;
        const count = lessons.length > 0 ? Math.ceil((end - cost.total) / each) : FIRST_ORDER;
        const made: Conversation[] = [];
        const { stopped } = await synthesis.fill({
          coverage,
          count,
          ...draw,
          logs: logs.length > 0 ? logs : undefined,
          round: hash32(`${round} ${source} ${attempt}`),
          onRecord: ({ conversation, verdict }) => {
            if (conversation && verdict.usable) made.push(weighted(conversation, verdict));
          },
        });
        if (stopped) throw new Error(stopped);
        take(source, made, end);
        if (made.length < count) return;
      }
    };

    const played = practice ? readPractice(practice) : [];
    const failed = played.filter(({ conversation }) => conversation.reward === 0);
    take("correction", await this.#corrections(failed, synthesis));
    const passes = played.filter(({ verdict }) => verdict.usable && verdict.decisions.every(({ target }) => target));
    take(
      "pass",
      passes.map(({ conversation, verdict }) => weighted(conversation, verdict)),
    );
    take(
      "log",
      logs.slice(earlier.filter(({ source }) => source === "log").length).map(({ conversation }) => conversation),
    );
    for (const { conversation } of [...earlier, ...lessons])
      coverage.add(structureOf(conversation, certify({ conversation }, this.settings)));
    const plans = failed.flatMap(({ conversation }) => scriptOf(conversation.task)?.plan ?? []);
    if (plans.length > 0) await order("alike", { plans });
    await order("aimed");
    await order("ordinary", { rate: round === 1 ? USUAL_TWISTS : LATER_TWISTS });
    return lessons;
  }

  /** Each failure played again, with the teacher from its first wrong decision on. Those that then pass are kept. */
  async #corrections(failed: readonly Practised[], synthesis: Synthesis): Promise<Conversation[]> {
    const wrongs = failed.flatMap(({ conversation, episode: { wrong, seat } }) =>
      wrong ? [{ conversation, wrong, seat }] : [],
    );
    if (wrongs.length === 0) return [];
    const runner = await synthesis.openRunner();
    const retakes = await Promise.all(
      wrongs.map(({ conversation, wrong, seat }) => {
        const isMended = wrong.gravity === "lapse" && new Random(conversation.id).chance(MENDED);
        const retake = retakeOf(conversation, wrong.message + Number(isMended));
        return runner.run({ ...this.#jobOf(conversation.task as Task, conversation.id, seat), retake });
      }),
    );
    await runner.close();
    return retakes.flatMap((episode) => {
      if (episode.failure?.stopsRun) throw new Error(episode.failure.detail);
      const verdict = certify(episode, this.settings);
      return verdict.usable ? [weighted(episode.conversation, verdict)] : [];
    });
  }
}
