import { type Audited, contentKey, rejected } from "../../conversation/index.js";
import type { Key } from "../../runs/ledger.js";
import type { Coverage } from "../../structure/coverage.js";
import { isPathMotif, toolsOfMotifs } from "../../structure/motifs.js";
import { SAY } from "../../structure/situations.js";
import type { FillRequest, Synthesis, SynthesisAccount } from "../../synthesis/fill.js";
import type { EvaluationSet } from "../exclude.js";
import { afterReview, type Member, type Pool } from "../pool.js";
import type { KnownRecords } from "./known.js";

/** What synthesis has done for a run so far. */
export interface Rounds {
  count: number;
  account: SynthesisAccount;
  /** The gaps that the last round could not fill. */
  unfilled: string[];
}

export const ROUNDS: Key<Rounds> = { name: "synthesis" };
/** Where a round that has not ended began, or null. It is played again from there, on its stored replies. */
export const ROUND_BEGAN: Key<number | null> = { name: "synthesis began" };

/** The support that these motifs give to the tools' situations, and to the paths that the logs take. */
function supportOf(pool: Pool, motifsOf: (member: Member) => readonly string[]): Coverage {
  const trained = pool.members.filter(({ side }) => side === "train");
  const logged = new Set(pool.members.flatMap(({ played, usable, motifs }) => (usable && !played ? motifs : [])));
  const counts = (motif: string): boolean => !isPathMotif(motif) || logged.has(motif);
  return pool.coverage.supportedBy(
    trained.map((member) => ({ motifs: motifsOf(member).filter(counts) })),
    counts,
  );
}

/** By the rules' verdicts alone, so that a review never brings new rows by itself. */
export const gapsOf = (pool: Pool): string[] => supportOf(pool, ({ usable, motifs }) => (usable ? motifs : [])).gaps();

/** Whether a round could add anything: there has been none, or the last was cut short, or a gap or logs to mine are new. */
export function isRoundDue(pool: Pool, rounds: Rounds | undefined, synthesis: Synthesis, added: number): boolean {
  if (!rounds) return added > 0 || !pool.members.some(({ played }) => played);
  if (rounds.account.stopped || (synthesis.mines && added > 0)) return true;
  const unfilled = new Set(rounds.unfilled);
  return gapsOf(pool).some((gap) => !unfilled.has(gap));
}

/** A round aimed at the open gaps. It mines no log that is held out, and keeps nothing that the run has or excludes. */
export function roundRequest(
  pool: Pool,
  rounds: Rounds | undefined,
  known: KnownRecords,
  excluded: EvaluationSet | undefined,
): Omit<FillRequest, "onRecord"> {
  const isUsable = (member: Member): boolean => member.side === "train" && afterReview(member).usable;
  function* logs(): Generator<Audited> {
    for (const member of pool.members) if (isUsable(member) && !member.played) yield pool.record(member.position);
  }
  return {
    round: rounds?.count ?? Number(pool.members.some(({ played }) => played)),
    coverage: supportOf(pool, (member) => (isUsable(member) ? afterReview(member).motifs : [])),
    logs: { [Symbol.iterator]: logs },
    screen(conversation, verdict) {
      if (known.copiesOf([contentKey(conversation)]).length > 0)
        return rejected(verdict, "duplicate", "the run has it already");
      return excluded?.screen(conversation, verdict) ?? verdict;
    },
  };
}

/** Whether the logs and the played conversations seem to be of two businesses. Even those may share a tool, as for a handoff. */
export function playsOtherTools({ members }: Pool): boolean {
  const toolsOf = (some: Member[]): string[] =>
    toolsOfMotifs(some.flatMap(({ motifs }) => motifs)).filter((tool) => tool !== SAY);
  const logged = toolsOf(members.filter(({ played }) => !played));
  const played = toolsOf(members.filter(({ played }) => played));
  const shared = played.filter((tool) => logged.includes(tool));
  return shared.length < Math.min(logged.length, played.length) / 2;
}

/** The account of all rounds, of which `last` has just been played, if any has. */
export function totalAccount(pool: Pool, rounds: Rounds | undefined, last: SynthesisAccount): SynthesisAccount {
  const played = pool.members.filter((member) => member.played);
  const kept = played.filter(({ usable }) => usable).length;
  return {
    ...rounds?.account,
    ...last,
    stopped: last.stopped,
    played: Math.max(played.length, (rounds?.account.played ?? 0) + last.played),
    kept,
  };
}
