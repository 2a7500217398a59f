import type { Verdict } from "../conversation/index.js";
import type { Statement } from "./database.js";

export const REVIEWS_SCHEMA = `CREATE TABLE IF NOT EXISTS reviews (
  id TEXT NOT NULL, message INTEGER NOT NULL, accepted INTEGER NOT NULL, note TEXT NOT NULL, PRIMARY KEY (id, message));`;

/** In place of a message's position: the review is of the whole conversation. */
export const WHOLE = -1;

export const MOST_NOTE = 2000;

export interface Review {
  /** The conversation's id in its run, which is never given to another. */
  id: string;
  message: number;
  accepted: boolean;
  note: string;
}

const restored = (rows: unknown[]): Review[] =>
  (rows as Review[]).map((row) => ({ ...row, accepted: Boolean(row.accepted) }));

/** People's word on decisions and conversations. It is kept apart from the verdicts, so that it can be taken back. */
export class Reviews {
  constructor(private readonly sql: (text: string) => Statement) {}

  of(id: string): Review[] {
    return restored(this.sql("SELECT * FROM reviews WHERE id = ?").all(id));
  }

  all(): Review[] {
    return restored(this.sql("SELECT * FROM reviews").all());
  }

  set({ id, message, accepted, note }: Review): void {
    this.sql("INSERT OR REPLACE INTO reviews VALUES (?, ?, ?, ?)").run(id, message, Number(accepted), note);
  }

  clear(id: string, message: number): void {
    this.sql("DELETE FROM reviews WHERE id = ? AND message = ?").run(id, message);
  }

  /** Takes over another run's reviews, where this one has none of its own. */
  inherit(reviews: readonly Review[]): void {
    for (const review of reviews)
      if (!this.of(review.id).some(({ message }) => message === review.message)) this.set(review);
  }

  applyTo(verdict: Verdict): Verdict {
    return reviewed(verdict, this.of(verdict.id));
  }
}

/** The verdict as reviews leave it. A reviewed decision is no longer doubted. Accepting a conversation makes it usable, and leaves its masked decisions masked. */
export function reviewed(verdict: Verdict, reviews: readonly Review[]): Verdict {
  if (reviews.length === 0 || verdict.reasons.includes("unreadable")) return verdict;
  const decisions = verdict.decisions.map((decision) => {
    const review = reviews.find(({ message }) => message === decision.message);
    if (!review) return decision;
    const findings = review.accepted
      ? []
      : [...decision.findings, { reason: "rejected", detail: review.note || "rejected in review" }];
    return {
      ...decision,
      target: review.accepted,
      doubts: [],
      findings,
      reasons: [...new Set(findings.map(({ reason }) => reason))],
    };
  });
  const whole = reviews.find(({ message }) => message === WHOLE);
  const reasons: Verdict["reasons"] = whole?.accepted
    ? []
    : verdict.reasons.filter((reason) => reason !== "no-targets");
  if (whole && !whole.accepted) reasons.push("rejected");
  if (!decisions.some(({ target }) => target)) reasons.push("no-targets");
  return { ...verdict, decisions, reasons, usable: reasons.length === 0, detail: whole?.note || verdict.detail };
}
