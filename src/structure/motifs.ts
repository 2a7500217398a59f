import {
  type Access,
  type Conversation,
  type DecisionVerdict,
  memoize,
  type Tool,
  type Verdict,
} from "../conversation/index.js";
import { accessOf } from "../grounding/access.js";
import { classify, type Placement } from "./classify.js";
import { Flow } from "./flow.js";
import { SAY, SITUATIONS, type Situation } from "./situations.js";

/** A tool with the situations that can apply to it. */
export interface ToolProfile {
  name: string;
  access: Access;
  situations: Situation[];
}

export interface Structure {
  /** The distinct motifs among the target decisions. */
  motifs: string[];
  situations: Placement[];
  tools: ToolProfile[];
}

export const pairMotif = (tool: string, situation: Situation): string => `${situation} ${tool}`;
export const toolOfMotif = (motif: string): string => motif.slice(motif.indexOf(" ") + 1);
export const isPathMotif = (motif: string): boolean => motif.startsWith(">");
/** The tools that these motifs show in some situation. Speech is among them, as `SAY`. */
export const toolsOfMotifs = (motifs: readonly string[]): string[] => [
  ...new Set(motifs.filter((motif) => !isPathMotif(motif)).map(toolOfMotif)),
];

const SAY_PROFILE: ToolProfile = {
  name: SAY,
  access: "think",
  situations: ["recover", "revise", "decline", "ask", "plain"],
};
const COMPUTABLE = /"(?:number|integer|date|date-time)"|date|time/i;

function profile(name: string, access: Access, takesValues: boolean, computable: boolean): ToolProfile {
  if (access === "think") return { name, access, situations: ["plain"] };
  if (access === "handoff") return { name, access, situations: ["recover", "handoff"] };
  const situations: Situation[] = ["recover", "revise", "parallel", access === "write" ? "confirm" : "plain"];
  if (takesValues) situations.push("follow-up", "choose", "chain", "recall");
  if (computable) situations.push("derive");
  return { name, access, situations };
}

/** A tool with no parameters has nothing to chain or choose, and one with no number or date has nothing to derive. */
const profileOf = memoize((tool: Tool): ToolProfile => {
  const schema = (tool.parameters ?? "").replace(/"description":\s*"(?:[^"\\]|\\.)*"/g, "");
  return profile(tool.name, accessOf(tool.name, tool), /"properties":\s*\{\s*"/.test(schema), COMPUTABLE.test(schema));
});

function toolsOf({ tools = [] }: Conversation, decisions: readonly DecisionVerdict[]): ToolProfile[] {
  const byName = new Map(
    tools.filter((tool) => tool.parameters !== undefined || !tool.inferred).map((tool) => [tool.name, profileOf(tool)]),
  );
  for (const { calls } of decisions.filter(({ target }) => target)) {
    for (const { tool, access, arguments: leaves } of calls) {
      if (byName.has(tool)) continue;
      const computable = leaves.some(({ value }) => /^(?:\d{1,4}(?:\.\d+)?|\d{4}-\d\d-\d\d.*)$/.test(value));
      byName.set(tool, profile(tool, access, leaves.length > 0, computable));
    }
  }
  return [SAY_PROFILE, ...byName.values()];
}

/** Paths of two and three target decisions along the data flow, each reduced to its access and primary situation. */
function pathsOf(targets: readonly DecisionVerdict[], placements: readonly Placement[], flow: Flow): string[] {
  const primary = new Map<number, number>();
  for (const { message, situations } of placements) {
    primary.set(
      message,
      Math.min(primary.get(message) ?? SITUATIONS.length, SITUATIONS.indexOf(situations[0] ?? "plain")),
    );
  }
  const nodes = new Map<DecisionVerdict, { step: string; pairs: Set<string> }>();
  const paths: string[] = [];
  for (const decision of targets) {
    const access = (decision.calls.find((call) => call.access === "write") ?? decision.calls[0])?.access ?? SAY;
    const step = `>${access}:${SITUATIONS[primary.get(decision.message) ?? 0]}`;
    const inputs = [...flow.inputsOf(decision)].flatMap((input) => nodes.get(input) ?? []);
    const pairs = new Set(inputs.map((input) => input.step + step));
    nodes.set(decision, { step, pairs });
    paths.push(...pairs, ...inputs.flatMap((input) => [...input.pairs].map((pair) => pair + step)));
  }
  return paths;
}

/** The situations of a grounded conversation, and the motifs that it supports. */
export function structureOf(conversation: Conversation, { decisions }: Pick<Verdict, "decisions">): Structure {
  const flow = new Flow(conversation, decisions);
  const situations = classify(conversation, decisions, flow);
  const targets = decisions.filter(({ target }) => target);
  const positions = new Set(targets.map(({ message }) => message));
  const pairs = situations
    .filter(({ message }) => positions.has(message))
    .flatMap((placement) => placement.situations.map((situation) => pairMotif(placement.tool, situation)));
  return {
    motifs: [...new Set([...pairs, ...pathsOf(targets, situations, flow)])],
    situations,
    tools: toolsOf(conversation, decisions),
  };
}
