import {
  type CallVerdict,
  type Consent,
  type Conversation,
  clip,
  type DecisionVerdict,
  type Finding,
  type Origin,
  type Status,
  taskKey,
  type Verdict,
} from "../../conversation/index.js";
import { callExcerpt, type Excerpt, excerptOf } from "../../pages/excerpt.js";

export interface ArgumentTrace {
  pointer: string;
  value: string;
  status: Status;
  /** The rule or the note that explains the status. */
  why?: string;
  source?: Excerpt;
}

export interface Turn {
  label: "before" | "masked" | "doubted" | "evidence" | "proposal" | "answer";
  excerpt: Excerpt;
}

/** One finding, with the excerpts that let a reader judge it. */
export interface Example {
  origin: Origin;
  message: number;
  outcome: Verdict["outcome"];
  detail: string;
  /** The decision with the offending value marked, what bears on it, and for a write the proposal and the answer. */
  turns: Turn[];
  arguments: ArgumentTrace[];
  /** How many more arguments the call has. */
  omitted: number;
  consent?: Consent;
}

export interface Case {
  conversation: Conversation;
  verdict: Verdict;
  decision: DecisionVerdict;
  finding: Finding;
}

const KEPT = 4;
const MAX_ARGUMENTS = 8;

/** No fault of the decision itself. */
export const ROUTINE: readonly string[] = ["canned", "empty", "weight-zero", "after-wrong-decision"];
/** Faults that leave no error in the log, so that nobody would otherwise notice them. */
const SILENT = ["ungrounded-argument", "no-consent", "unsupported-claim", "against-policy"];

/** The reasons that are worth quoting, the silent faults first. */
export function gravest<T extends { reason: string }>(reasons: readonly T[]): T[] {
  const rank = ({ reason }: T): number => (SILENT.includes(reason) ? SILENT.indexOf(reason) : SILENT.length);
  return reasons.filter(({ reason }) => !ROUTINE.includes(reason)).sort((a, b) => rank(a) - rank(b));
}

function callOf({ decision, finding }: Case): CallVerdict | undefined {
  return finding.call === undefined ? undefined : decision.calls[finding.call];
}

/** In the order they were said. */
function turnsAround(masked: Excerpt | undefined, found: Case, context?: number): Turn[] {
  const { conversation, finding } = found;
  const call = callOf(found);
  const sources = [
    ["proposal", call?.proposal],
    ["answer", call?.answer],
    ["evidence", finding.source],
  ] as const;
  const turns: Turn[] = masked ? [{ label: found.decision.target ? "doubted" : "masked", excerpt: masked }] : [];
  for (const [label, source] of sources) {
    if (!source) continue;
    // A message is quoted once, for the part it plays in this finding.
    const twin = sources.some(([other, place]) => other !== label && place?.message === source.message);
    if (twin && (label === "evidence") === (finding.reason === "no-consent")) continue;
    const excerpt = excerptOf(conversation.messages, source, finding.value, context);
    if (excerpt) turns.push({ label, excerpt });
  }
  return turns.sort((a, b) => a.excerpt.message - b.excerpt.message);
}

/** `context` is how many characters are quoted on each side of what matters. */
export function exampleOf(found: Case, context?: number): Example {
  const { conversation, verdict, decision, finding } = found;
  const { messages } = conversation;
  const call = callOf(found);
  const message = messages[decision.message];
  const made = call && message?.role === "assistant" ? message.tool_calls?.[finding.call ?? 0] : undefined;
  const all = call?.arguments ?? [];
  const blamed = all.find(({ value, status }) => value === finding.value && status !== "copied");
  const shown = all.filter((argument, index) => index < MAX_ARGUMENTS || argument === blamed);
  const masked = made
    ? callExcerpt(decision.message, made, { pointer: blamed?.pointer, value: finding.value })
    : excerptOf(messages, { message: decision.message }, finding.value, context);
  return {
    origin: verdict.origin,
    message: decision.message,
    outcome: verdict.outcome,
    detail: clip(finding.detail, 400),
    turns: turnsAround(masked, found, context),
    arguments: shown.map(({ pointer, value, status, rule, note, source }) => ({
      pointer: clip(pointer, 80),
      value: clip(value, 80),
      status,
      why: clip([rule, note].filter(Boolean).join(": "), 200) || undefined,
      source: source && excerptOf(messages, source, value, 22),
    })),
    omitted: all.length - shown.length,
    consent: call?.consent,
  };
}

interface Rank {
  severity: number;
  /** What it may have in common with another case. */
  traits: string[];
}

function rankOf(found: Case): Rank {
  const { conversation, verdict, finding } = found;
  const call = callOf(found);
  // A fault is worst where it changed the world and no reward would have revealed it.
  const severity = (verdict.usable ? 2 : 0) + (call?.access === "write" ? 1 : 0) + (finding.source ? 0.5 : 0);
  const task = conversation.task ? taskKey(conversation.task) : verdict.id;
  return { severity, traits: [call?.tool ?? "", task, finding.value ?? finding.detail, finding.detail] };
}

function worth(rank: Rank, rivals: readonly Rank[]): number {
  let shared = 0;
  for (const rival of rivals) {
    if (rival !== rank) shared += rank.traits.filter((trait, index) => trait === rival.traits[index]).length;
  }
  return rank.severity - 1.5 * shared;
}

/** The worst few cases of a stream, kept unlike each other in tool, task and value. */
export class WorstCases {
  readonly #kept: (Rank & { example: Example })[] = [];

  offer(found: Case): void {
    const rank = rankOf(found);
    if (this.#kept.length === KEPT) {
      const rivals = [rank, ...this.#kept];
      const worths = rivals.map((one) => worth(one, rivals));
      const weakest = worths.indexOf(Math.min(...worths));
      if (weakest === 0) return;
      this.#kept.splice(weakest - 1, 1);
    }
    this.#kept.push({ ...rank, example: exampleOf(found) });
  }

  /** Worst first. */
  examples(): Example[] {
    return this.#kept.toSorted((a, b) => b.severity - a.severity).map(({ example }) => example);
  }
}
