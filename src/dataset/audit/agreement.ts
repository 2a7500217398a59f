// How often the rules and the judge agreed with the people who reviewed their verdicts.

import { type DecisionVerdict, type Finding, groupBy, type Verdict } from "../../conversation/index.js";
import { type Review, WHOLE } from "../../runs/reviews.js";
import type { StoredRecords } from "../../runs/store.js";

export interface Agreement {
  /** A reason's masks, a reason's doubts, or the judge's word on `decisions` or `outcomes`. */
  of: "mask" | "doubt" | "judge";
  name: string;
  reviewed: number;
  /** For a mask or a doubt: those that the reviewer rejected. */
  agreed: number;
}

interface Opinion extends Pick<Agreement, "of" | "name"> {
  accepts: boolean;
}

const ORDER = ["mask", "doubt", "judge"];

function opinionsOn({ target, findings, doubts = [], rulings = [] }: DecisionVerdict): Opinion[] {
  const faults = rulings.filter(({ fault }) => fault);
  const isJudges = ({ detail }: Finding): boolean => faults.some((fault) => fault.detail === detail);
  const byRules = [
    ...findings.filter((each) => !isJudges(each)),
    // A masked decision is reviewed for its mask.
    ...(target ? doubts : []),
    ...rulings.flatMap(({ replaces }) => replaces),
  ];
  const opinions = byRules.map(
    ({ reason, doubt }): Opinion => ({ of: doubt ? "doubt" : "mask", name: reason, accepts: false }),
  );
  // Where it found no fault and something else masks the decision, a review says nothing about the judge.
  if (faults.length > 0 || (rulings.length > 0 && target))
    opinions.push({ of: "judge", name: "decisions", accepts: target });
  return [...new Map(opinions.map((opinion) => [`${opinion.of} ${opinion.name}`, opinion])).values()];
}

function opinionsFor({ decisions, judge, outcome }: Verdict, message: number): Opinion[] {
  if (message === WHOLE) {
    const isScored = judge?.outcome && outcome !== "unknown" && typeof judge.firstWrong !== "number";
    return isScored ? [{ of: "judge", name: "outcomes", accepts: outcome === "passed" }] : [];
  }
  return decisions.filter((decision) => decision.message === message).flatMap(opinionsOn);
}

/** A row for each reason that has been reviewed, and for the judge. */
export function agreementIn(store: StoredRecords, reviews: readonly Review[]): Agreement[] {
  const byId = groupBy(reviews, ({ id }) => id);
  const rows = new Map<string, Agreement>();
  for (const position of store.catalogue.positionsOf([...byId.keys()])) {
    const { verdict } = store.get(position);
    for (const { message, accepted } of byId.get(verdict.id) ?? []) {
      for (const { of, name, accepts } of opinionsFor(verdict, message)) {
        const row = rows.get(`${of} ${name}`) ?? { of, name, reviewed: 0, agreed: 0 };
        rows.set(`${of} ${name}`, row);
        row.reviewed++;
        if (accepts === accepted) row.agreed++;
      }
    }
  }
  return [...rows.values()].sort((a, b) => ORDER.indexOf(a.of) - ORDER.indexOf(b.of) || b.reviewed - a.reviewed);
}

export const subjectOf = ({ of, name }: Agreement): string =>
  of === "judge" ? `the judge on ${name}` : `${name} ${of}s`;
