// What a run keeps of each record beside the record itself, so that it can grow without reading them all again.

import { randomUUID } from "node:crypto";
import { type Audited, contentKey, type Profile, taskKey, type Verdict } from "../conversation/index.js";
import { type ToolUse, toolUseOf } from "../logs/infer-tools.js";
import type { Key } from "../runs/ledger.js";
import type { Review } from "../runs/reviews.js";
import type { RunRecord, Store, StoredRecords } from "../runs/store.js";
import { openerOf } from "../structure/impossible.js";
import { structureOf } from "../structure/motifs.js";
import type { Candidate } from "../structure/select.js";
import { countTokens } from "../structure/tokens.js";
import { countsOf, type RecordCounts } from "./audit/tally.js";
import { likenessOf, type PackedLikeness, packed } from "./similar.js";

/** How a run knows a record again. */
export interface Identity {
  /** Its id in the run, which no other record is ever given. */
  id: string;
  /** The ids that logs have given it. */
  loggedIds: string[];
  session?: string;
  /** The input that it was first read from. */
  source: string;
  /** Its content key, and after that those that it had before it was continued. None if it is unreadable. */
  keys: string[];
  /** How many messages it has. */
  length: number;
  reward?: number;
  /** The reward is from `--rewards`, which outranks a log's own. */
  rewardGiven?: true;
  /** For a duplicate: the position of the record that counts. */
  copyOf?: number;
}

/** What selection needs of a readable conversation. */
export interface Digest extends Candidate {
  key: string;
  /** New each time that the record is stored. */
  revision: string;
  usable: boolean;
  /** It was played for this run. */
  played: boolean;
  /** The read that it opens with, if that succeeds only once. */
  opener?: string;
  /** Its `ToolProfile`s, by their id among the store's shared texts. */
  tools: number;
  /** Set if it has no schemas. `tokens` then lacks the tools. */
  toolUse?: ToolUse;
  judged?: Pick<Verdict, "judge" | "outcome" | "origin">;
}

/** `neither` is for what may be neither trained nor scored on, as it is too like conversations of both sets. */
export type SplitSide = "train" | "heldout" | "neither";

export const IDENTITY: Key<Identity> = { name: "identity" };
export const DIGEST: Key<Digest> = { name: "digest" };
export const LIKENESS: Key<PackedLikeness> = { name: "likeness" };
export const COUNTS: Key<RecordCounts> = { name: "counts" };
/** Learned when the run is first built, and kept, so that later logs change no earlier verdict. */
export const PROFILE: Key<Profile> = { name: "profile" };
/** Once given, a side is kept for good. */
export const SIDE: Key<SplitSide> = { name: "side" };
/** These hold only until the record is grounded again. */
export const CALLS_JUDGED: Key<true> = { name: "calls judged" };
export const OUTCOME_JUDGED: Key<true> = { name: "outcome judged" };
export const MODEL_TOKENS: Key<number> = { name: "model tokens" };

/** Something that a stage wants the run to hold. */
export interface Change {
  position: number;
  /** Null empties the position. */
  record?: RunRecord | null;
  /** The record's verdict is the rules' own, and new. */
  grounded?: true;
  identity?: Identity;
  side?: SplitSide;
  /** They give way to the run's own. */
  reviews?: Review[];
}

export function identityOf({ conversation, verdict }: Audited, source: string): Identity {
  return {
    id: verdict.id,
    loggedIds: [verdict.id],
    session: verdict.origin.session,
    source,
    keys: conversation ? [contentKey(conversation)] : [],
    length: conversation?.messages.length ?? 0,
    reward: conversation?.reward,
  };
}

function storeRecord(store: Store, position: number, record: RunRecord, key: string | undefined): void {
  const { conversation, verdict, episode } = record;
  const structure = conversation && structureOf(conversation, verdict);
  store.put(position, record, structure?.motifs ?? []);
  store.facts.set(COUNTS, position, countsOf(record));
  if (!conversation || !structure) return;
  const { task, reward, origin } = conversation;
  const toolUse = toolUseOf(conversation);
  store.facts.set(DIGEST, position, {
    key: key ?? contentKey(conversation),
    revision: randomUUID(),
    task: task && taskKey(task),
    motifs: structure.motifs,
    tokens: countTokens(toolUse ? { ...conversation, tools: undefined } : conversation),
    passed: reward !== undefined && reward >= 1,
    synthesised: origin.synthesised === true,
    usable: verdict.usable,
    played: episode !== undefined,
    opener: openerOf(verdict),
    tools: store.shared.idOf(JSON.stringify(structure.tools)),
    toolUse,
    judged: verdict.judge && { judge: verdict.judge, outcome: verdict.outcome, origin },
  });
}

export function applyChange(store: Store, { position, record, grounded, identity, side, reviews }: Change): void {
  if (record === null) store.remove(position);
  const isNew = position >= store.size;
  if (record) storeRecord(store, position, record, (identity ?? store.facts.get(IDENTITY, position))?.keys.at(-1));
  if (grounded && record?.conversation) store.facts.set(LIKENESS, position, packed(likenessOf(record.conversation)));
  if (grounded && !isNew)
    for (const key of [CALLS_JUDGED, OUTCOME_JUDGED, MODEL_TOKENS]) store.facts.clear(key, position);
  if (identity) store.facts.set(IDENTITY, position, identity);
  if (side) store.facts.set(SIDE, position, side);
  if (reviews) store.reviews.inherit(reviews);
}

/** The side of each record that has one. A run of the first release has only its last selection to go by. */
export function sidesOf(store: Store): Map<number, SplitSide> {
  const placed = (["train", "heldout"] as const).flatMap((side) =>
    store.placed(side).map((position) => [position, side] as const),
  );
  return new Map([...placed, ...store.facts.all(SIDE)]);
}

/** Adds a conversation that was played for the run. Those are always trained on. */
export function playedChange({ size }: StoredRecords, record: RunRecord): Change {
  return {
    position: size,
    record,
    grounded: true,
    identity: identityOf(record, record.verdict.origin.file),
    side: "train",
  };
}
