import { createHash } from "node:crypto";
import { type Audited, type Conversation, groupBy, memoize, memoizeText, type Tool } from "../conversation/index.js";
import { ToolInference, type ToolUse } from "../logs/infer-tools.js";
import { weighted } from "../runs/read.js";
import { type Review, reviewed } from "../runs/reviews.js";
import type { StoredRecords } from "../runs/store.js";
import { Coverage } from "../structure/coverage.js";
import { pairsOfOpeners } from "../structure/impossible.js";
import { structureOf, type ToolProfile } from "../structure/motifs.js";
import { tokensInTools } from "../structure/tokens.js";
import { type Agreement, agreementIn } from "./audit/agreement.js";
import { Tally, type TallyResult } from "./audit/tally.js";
import { COUNTS, DIGEST, type Digest, MODEL_TOKENS, PROFILE, SIDE, type SplitSide } from "./digest.js";

/** A readable conversation of a run. The record itself stays in the store, at `position`. */
export interface Member extends Omit<Digest, "tools" | "toolUse" | "revision"> {
  position: number;
  /** While this stays the same, so does its exported row. One that is reviewed has none. */
  revision: string | undefined;
  side: SplitSide | undefined;
  /** What reviews make of it. Sides and selection go by the rules' verdict, so that a review moves no other row. */
  reviewed?: Pick<Digest, "usable" | "motifs">;
}

export const afterReview = (member: Member): Pick<Digest, "usable" | "motifs"> => member.reviewed ?? member;

const toolsIn = memoizeText((text): ToolProfile[] => JSON.parse(text));
const hashOf = memoize((tools: readonly Tool[]) => createHash("sha256").update(JSON.stringify(tools)).digest("base64"));

/** The readable conversations of a run, in a form small enough to keep in memory. It reads only their digests. */
export class Pool {
  readonly members: Member[] = [];
  /** Knows which motifs count, and gives none of them support. */
  readonly coverage: Coverage;
  readonly #inference = new ToolInference();
  readonly #reviews: Map<string, Review[]>;
  readonly #reviewedPositions: Set<number>;

  /** `reviews` are as they stood at one moment, so that one made meanwhile cannot reach only half of the work. */
  constructor(
    private readonly store: StoredRecords,
    reviews: readonly Review[],
    depth: number,
  ) {
    this.#reviews = groupBy(reviews, ({ id }) => id);
    this.#reviewedPositions = new Set(store.catalogue.positionsOf([...this.#reviews.keys()]));
    this.coverage = new Coverage(depth);
    const sides = new Map(store.facts.all(SIDE));
    // One copy of each name, however many conversations hold it.
    const sharedName = memoizeText((name) => name);
    const uses = new Map<Member, Omit<ToolUse, "sightings">>();
    for (const [position, { tools, toolUse, ...digest }] of store.facts.all(DIGEST)) {
      const member: Member = { ...digest, motifs: digest.motifs.map(sharedName), position, side: sides.get(position) };
      if (this.#reviewedPositions.has(position)) {
        const { conversation, verdict } = this.record(position);
        member.revision = undefined;
        member.reviewed = { usable: verdict.usable, motifs: structureOf(conversation as Conversation, verdict).motifs };
      }
      this.members.push(member);
      this.#inference.add(toolUse);
      if (toolUse) uses.set(member, { agent: toolUse.agent, called: toolUse.called.map(sharedName) });
      // A tool that only failed conversations use is a gap. A path that only they take is not one to fill.
      this.coverage.expect({
        tools: toolsIn(store.shared.get(tools) as string),
        motifs: member.usable ? [...member.motifs] : [],
      });
    }
    this.coverage.dismiss(pairsOfOpeners(this.members.filter(({ usable }) => usable)));
    // Inferred schemas take tokens too, and are known only once every call has been seen.
    for (const [member, use] of uses) {
      const tools = this.#inference.inferredFor(use) ?? [];
      member.tokens += tokensInTools(tools);
      member.revision &&= member.revision + hashOf(tools);
    }
    const measured = new Map(store.facts.all(MODEL_TOKENS));
    for (const member of this.members) member.tokens = measured.get(member.position) ?? member.tokens;
  }

  /** Those that the rules let us train on. */
  trainable(): Member[] {
    return this.members.filter(({ usable, side }) => usable && side === "train");
  }

  /** With its verdict as reviews leave it. */
  record(position: number): Audited {
    const { conversation, verdict } = this.store.get(position);
    return { conversation, verdict: reviewed(verdict, this.#reviews.get(verdict.id) ?? []) };
  }

  /** The conversation as it is trained on: with its weights, and inferred tools if it declared none. */
  exported(position: number): Conversation {
    const { conversation, verdict } = this.record(position);
    if (!conversation) throw new Error(`record ${position} of the run holds no conversation`);
    return { ...weighted(conversation, verdict), tools: this.#inference.toolsFor(conversation) };
  }

  agreement(): Agreement[] {
    return agreementIn(this.store, [...this.#reviews.values()].flat());
  }

  /** Every record of the run, readable or not, as reviews leave it. */
  tally(): TallyResult {
    const tally = new Tally(this.store.notes.get(PROFILE));
    for (const [position, counts] of this.store.facts.all(COUNTS)) {
      if (this.#reviewedPositions.has(position)) tally.add(this.record(position));
      else tally.addCounts(counts, () => this.store.get(position));
    }
    return tally.result();
  }
}
