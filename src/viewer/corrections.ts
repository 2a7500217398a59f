// Where reviewers keep overturning the rules on one tool, the declaration that would settle all of those decisions.
import { type CallVerdict, type Finding, groupBy, type Tool } from "../conversation/index.js";
import { pathOf } from "../grounding/arguments/kind.js";
import type { Review } from "../runs/reviews.js";
import type { Store } from "../runs/store.js";

export interface Correction {
  tool: string;
  /** What it says of the tool, in words that follow its name. */
  claim: string;
  declares: Pick<Tool, "authored" | "changing" | "access">;
  overturned: number;
}

const LEAST_OVERTURNED = 3;
/** A correction is offered only if reviews that uphold the rules are at most this share. */
const MOST_UPHELD = 0.2;

function remedyOf({ reason, value }: Finding, call: CallVerdict): Pick<Correction, "claim" | "declares"> | undefined {
  if (reason === "repeated-call")
    return { claim: "gives an answer that changes by itself", declares: { changing: true } };
  // What the agent itself put to the user is a write, whatever the answer was.
  if (reason === "no-consent" && !call.proposal)
    return { claim: "changes nothing, and so needs no consent", declares: { access: "read" } };
  const blamed = call.arguments.find((each) => each.value === value && each.status !== "copied");
  if (!blamed || (reason !== "ungrounded-argument" && reason !== "unverified-argument")) return undefined;
  const path = pathOf(blamed.pointer);
  return { claim: `takes ${path} in the agent's own words`, declares: { authored: [path] } };
}

export function correctionsIn(store: Store, reviews: readonly Review[]): Correction[] {
  const byId = groupBy(reviews, ({ id }) => id);
  const votes = store.catalogue.positionsOf([...byId.keys()]).flatMap((position) => {
    const { id, decisions } = store.verdictAt(position);
    return (byId.get(id) ?? []).flatMap(({ message, accepted }) => {
      const { findings = [], doubts = [], calls = [] } = decisions.find((each) => each.message === message) ?? {};
      const remedies = [...findings, ...doubts].flatMap((finding) => {
        const call = calls[finding.call ?? -1];
        const remedy = call && remedyOf(finding, call);
        return remedy ? [{ tool: call.tool, ...remedy, accepted }] : [];
      });
      return [...new Map(remedies.map((each) => [each.tool + each.claim, each])).values()];
    });
  });
  return [...groupBy(votes, ({ tool, claim }) => `${tool} ${claim}`).values()].flatMap((same) => {
    const overturned = same.filter(({ accepted }) => accepted).length;
    const isSettled = overturned >= LEAST_OVERTURNED && same.length - overturned <= MOST_UPHELD * same.length;
    return isSettled
      ? same.slice(0, 1).map(({ tool, claim, declares }) => ({ tool, claim, declares, overturned }))
      : [];
  });
}

/** The file for `--tools` that declares them all. */
export function correctionFile(corrections: readonly Correction[]): string {
  const tools = [...groupBy(corrections, ({ tool }) => tool)].map(([tool, own]) => {
    const authored = own.flatMap(({ declares }) => declares.authored ?? []);
    return [tool, Object.assign({}, ...own.map(({ declares }) => declares), authored.length > 0 && { authored })];
  });
  return JSON.stringify(Object.fromEntries(tools));
}
