// Learns which shapes of task realise which motifs, and draws the shapes that promise most for the gaps.
import type { Random } from "../conversation/index.js";
import { drawPlan, type Plan, USUAL_TWISTS } from "../environments/domain/plan.js";
import type { Survey } from "../environments/domain/survey.js";
import type { Split } from "../environments/environment.js";
import type { Coverage } from "../structure/coverage.js";
import { isPathMotif, pairMotif, toolOfMotif } from "../structure/motifs.js";
import { SAY, type Situation } from "../structure/situations.js";

const CANDIDATES = 24;
const DENSE_TWISTS = 0.4;
/** What trying a new feature is worth, where a sure step toward an empty gap is worth 1. */
const CURIOSITY = 0.04;
/** Paths are many, and each is less telling than a tool in a situation. */
const PATH_WORTH = 0.1;
/** What it is worth to try, for the first time, a twist that is meant to force a pair that is lacking. */
const HOPE = 0.3;
/** Below this, no plan is better than ordinary traffic. */
const LEAST_PROMISE = 0.12;
/** After a search that found nothing, so many ordinary plans are drawn before the next. */
const REST = 10;

/** One aspect of a plan, and the tools on which it can bear. */
interface Feature {
  name: string;
  tools: ReadonlySet<string>;
  /** The pairs that it is meant to force. */
  hopes?: string[];
}

type Wish = Plan["wishes"][number];
const isCarriedOut = ({ twists }: Wish): boolean => !twists.includes("forbidden") && !twists.includes("withdrawn");

/** What a wish is meant to force by its tie to the one before. Such ties are too rare to be found by chance. */
function situationAfter(before: Wish, wish: Wish): Situation | undefined {
  if (!isCarriedOut(wish)) return undefined;
  if (before.twists.includes("withdrawn")) return "revise";
  return wish.twists.includes("dependent") && isCarriedOut(before) ? "follow-up" : undefined;
}

export class Aim {
  readonly #tried = new Map<string, { times: number; realised: Map<string, number> }>();
  /** The latest plan that realised each open gap. */
  readonly #proven = new Map<string, Plan>();
  #resting = 0;

  /** `coverage` is read as it grows. `paths` are the paths to aim at, besides every tool and situation. */
  constructor(
    private readonly survey: Survey,
    private readonly coverage: Coverage,
    private readonly paths: ReadonlySet<string>,
  ) {}

  draw(split: Split, random: Random): Plan {
    let best = { plan: drawPlan(this.survey, split, USUAL_TWISTS, random), promise: LEAST_PROMISE };
    if (this.#resting > 0) {
      this.#resting--;
      return best.plan;
    }
    for (const motif of this.#proven.keys()) if (this.#need(motif) === 0) this.#proven.delete(motif);
    const fresh = Array.from({ length: CANDIDATES }, () => drawPlan(this.survey, split, DENSE_TWISTS, random));
    for (const shape of [...random.shuffle([...new Set(this.#proven.values())]).slice(0, CANDIDATES), ...fresh]) {
      const plan = { ...shape, outage: this.#outageFor(shape) };
      const promise = this.#promise(plan);
      if (promise > best.promise) best = { plan, promise };
    }
    this.#resting = best.promise > LEAST_PROMISE ? 0 : REST;
    return best.plan;
  }

  /** Records which motifs occurred in a plan's conversation: none, if it gave none. */
  learn(plan: Plan, motifs: readonly string[]): void {
    const open = motifs.filter((motif) => this.#need(motif) > 0);
    for (const motif of open) this.#proven.set(motif, plan);
    for (const { name, tools } of this.#features(plan)) {
      const record = this.#tried.get(name) ?? { times: 0, realised: new Map<string, number>() };
      this.#tried.set(name, record);
      record.times++;
      for (const motif of open) {
        const tool = toolOfMotif(motif);
        const bears = isPathMotif(motif) || tool === SAY || tools.has(tool);
        if (bears) record.realised.set(motif, (record.realised.get(motif) ?? 0) + 1);
      }
    }
  }

  /** How much a motif is wanted: more, the further it is from the depth. */
  #need(motif: string): number {
    const lack = 1 - this.coverage.supportOf(motif) / this.coverage.depth;
    if (lack <= 0) return 0;
    return (0.5 + lack / 2) * (!isPathMotif(motif) ? 1 : this.paths.has(motif) ? PATH_WORTH : 0);
  }

  /** A tool of the plan that is still seldom recovered with, and has been made to fail least often. */
  #outageFor({ wishes }: Plan): string | undefined {
    const served = wishes.filter(isCarriedOut);
    const times = (tool: string): number => this.#tried.get(`outage ${tool}`)?.times ?? 0;
    return [...this.#toolsOf(served), ...this.survey.identifyTools]
      .filter((tool) => this.#need(pairMotif(tool, "recover")) > 0)
      .sort((a, b) => times(a) - times(b))[0];
  }

  #toolsOf(wishes: Plan["wishes"]): string[] {
    return wishes.flatMap(({ workflow }) => [...(this.survey.workflows.get(workflow)?.tools ?? [])]);
  }

  #promise(plan: Plan): number {
    const gains = new Map<string, number>();
    const gain = (motif: string, chance: number): void => {
      gains.set(motif, Math.max(gains.get(motif) ?? 0, chance * this.#need(motif)));
    };
    let promise = 0;
    for (const { name, hopes = [] } of this.#features(plan)) {
      const { times = 0, realised } = this.#tried.get(name) ?? {};
      if (name.startsWith("outage")) promise += 1 / (2 + times);
      promise += CURIOSITY / (1 + times) ** 2;
      for (const motif of hopes) gain(motif, HOPE / (1 + times));
      for (const [motif, hits] of realised ?? []) {
        if (this.#need(motif) === 0) realised?.delete(motif);
        else gain(motif, (hits / (times + 1)) ** 1.5);
      }
    }
    for (const each of gains.values()) promise += each;
    return promise;
  }

  #features({ wishes, identity, upfront, outage }: Plan): Feature[] {
    const features: Feature[] = [{ name: `identity ${identity}`, tools: new Set(this.survey.identifyTools) }];
    features.push({ name: JSON.stringify([wishes, identity, upfront]), tools: new Set(this.#toolsOf(wishes)) });
    if (outage) features.push({ name: `outage ${outage}`, tools: new Set([outage]) });
    wishes.forEach((wish, at) => {
      const { workflow, twists } = wish;
      const before = wishes[at - 1];
      const place = !before
        ? `first ${identity}`
        : upfront
          ? "upfront"
          : before.twists.includes("withdrawn")
            ? "instead"
            : "later";
      const traits = [place, ...twists];
      const names = [
        `only ${twists.join()}`,
        ...traits.flatMap((trait, index) => [trait, ...traits.slice(index + 1).map((other) => `${trait} ${other}`)]),
        ...(before ? [`after ${before.workflow} ${twists.includes("dependent")}`] : []),
      ];
      const tools = this.survey.workflows.get(workflow)?.tools ?? new Set();
      features.push(...names.map((name) => ({ name: `${workflow}: ${name}`, tools })));
      const situation = before && situationAfter(before, wish);
      if (!situation) return;
      const hopes = [...tools].map((tool) => pairMotif(tool, situation));
      features.push({ name: `${workflow}: ${situation} ${before.workflow}`, tools, hopes });
    });
    return features;
  }
}
