// Which decisions are most worth a reviewer's look.
import { type Finding, openDoubts, type Verdict } from "../conversation/index.js";
import { type Agreement, agreementIn } from "../dataset/audit/agreement.js";
import { ROUTINE } from "../dataset/audit/examples.js";
import { type Review, WHOLE } from "../runs/reviews.js";
import type { Store } from "../runs/store.js";

/** A decision that the rules doubt or mask, and on which a review would change what is learned. */
export interface Flag {
  position: number;
  id: string;
  message: number;
  of: "doubt" | "mask";
  reason: string;
}

/** These come from the model's template or from a limit, and a reviewer cannot lift them. */
const MECHANICAL = ["too-long", "unrenderable"];
/** How often a reason is taken to be wrong before any review. Reading words is less sure than checking a schema. */
const USUALLY_OVERTURNED: Record<string, number> = {
  "unverified-argument": 0.5,
  "unsupported-claim": 0.3,
  "no-consent": 0.3,
  "invalid-call": 0.02,
  "missing-result": 0.02,
};
const OTHERWISE_OVERTURNED = 0.15;
/** That guess counts as so many reviews. */
const GUESS_WEIGHT = 4;

/** What a decision is in the queue for. */
export function findingOf({ decisions }: Verdict, message: number): Finding | undefined {
  const decision = decisions.find((each) => each.message === message);
  const isRoutine = ({ reason }: Finding): boolean => ROUTINE.includes(reason) || MECHANICAL.includes(reason);
  if (!decision || decision.findings.some(isRoutine)) return undefined;
  return decision.findings[0] ?? openDoubts(decision)[0];
}

export function flagsIn(store: Store): Flag[] {
  return store.catalogue.flagged([...ROUTINE, ...MECHANICAL]).flatMap((position) => {
    const verdict = store.verdictAt(position);
    if (verdict.reasons.some((reason) => reason !== "no-targets")) return [];
    return verdict.decisions.flatMap((decision): Flag[] => {
      const { message, target } = decision;
      const finding = findingOf({ ...verdict, decisions: [decision] }, message);
      return finding
        ? [{ position, id: verdict.id, message, of: target ? "doubt" : "mask", reason: finding.reason }]
        : [];
    });
  });
}

export interface Queue {
  /** Doubts, and then masks, each with the kinds first that this run's reviewers overturn most. */
  waiting: Flag[];
  reviews: Review[];
  agreement: Agreement[];
  total: number;
}

export function queueOf(store: Store, flags: readonly Flag[]): Queue {
  const reviews = store.reviews.all();
  const settled = new Set(
    reviews.flatMap(({ id, message, accepted }) => (message === WHOLE && accepted ? [] : `${message} ${id}`)),
  );
  const agreement = agreementIn(store, reviews);
  const overturned = ({ of, reason }: Flag): number => {
    const { reviewed = 0, agreed = 0 } = agreement.find((row) => row.of === of && row.name === reason) ?? {};
    const guess = Object.hasOwn(USUALLY_OVERTURNED, reason) ? USUALLY_OVERTURNED[reason] : undefined;
    return (reviewed - agreed + GUESS_WEIGHT * (guess ?? OTHERWISE_OVERTURNED)) / (reviewed + GUESS_WEIGHT);
  };
  const waiting = flags
    .filter(({ id, message }) => !settled.has(`${message} ${id}`) && !settled.has(`${WHOLE} ${id}`))
    .map((flag) => ({ flag, worth: Number(flag.of === "doubt") + overturned(flag) }))
    .sort((a, b) => b.worth - a.worth)
    .map(({ flag }) => flag);
  return { waiting, reviews, agreement, total: flags.length };
}
