// The pairs of a tool and a situation that cannot occur, and so are no gaps.
import { groupBy, type Verdict } from "../conversation/index.js";
import { pairMotif, toolsOfMotifs } from "./motifs.js";
import { SAY, SITUATIONS, type Situation } from "./situations.js";

/** What a call needs something earlier for, or a second call. */
const LATER: readonly Situation[] = ["revise", "follow-up", "parallel", "choose", "chain", "recall"];
/** With so many conversations, what a tool has not done in them says something. */
const ENOUGH = 10;
const NEARLY_ALWAYS = 0.95;

/** The read that a conversation opens with, if it succeeds only once, as when it finds the customer. */
export function openerOf({ decisions }: Verdict): string | undefined {
  const calls = decisions.flatMap((decision) => decision.calls);
  const [first] = calls;
  const successes = calls.filter(({ tool, failed }) => tool === first?.tool && !failed);
  return first?.access === "read" && successes.length === 1 ? first.tool : undefined;
}

interface Observed {
  motifs: readonly string[];
  opener?: string;
  played?: boolean;
}

function usesByTool(
  conversations: readonly Observed[],
): Map<string, { tool: string; opens: boolean; leadsOn: boolean }[]> {
  const uses = conversations.flatMap(({ motifs, opener }) => {
    const tools = toolsOfMotifs(motifs);
    const leadsOn = tools.filter((tool) => tool !== SAY).length > 1;
    return tools.map((tool) => ({ tool, opens: tool === opener, leadsOn }));
  });
  return groupBy(uses, ({ tool }) => tool);
}

/** A tool that only ever opens a conversation, mostly for other tools, follows nothing and comes alone. */
export function pairsOfOpeners(conversations: readonly Observed[]): string[] {
  return [...usesByTool(conversations)].flatMap(([tool, uses]) => {
    const opens = uses.length >= ENOUGH && uses.filter((use) => use.opens).length >= NEARLY_ALWAYS * uses.length;
    // One that is itself what users come for, such as a forecast, could well be wanted twice.
    const isPreliminary = uses.filter((use) => use.leadsOn).length >= uses.length / 2;
    return opens && isPreliminary ? LATER.map((situation) => pairMotif(tool, situation)) : [];
  });
}

/** Once aimed synthesis has run dry, a tool that it has played has been in every situation that its workflows allow. */
export function pairsOfPlayedTools(conversations: readonly Observed[]): string[] {
  const tools = [...usesByTool(conversations.filter(({ played }) => played)).keys()];
  return tools.flatMap((tool) => SITUATIONS.map((situation) => pairMotif(tool, situation)));
}
