import type { Access } from "../conversation/index.js";
import { isPathMotif, pairMotif, type Structure } from "./motifs.js";
import { SAY, SITUATIONS, type Situation } from "./situations.js";

export interface CoverageTable {
  depth: number;
  situations: Situation[];
  /** A cell is the support of a tool with a situation, or null where the situation cannot apply. */
  rows: { tool: string; access: Access; cells: (number | null)[] }[];
  paths: { seen: number; supported: number };
}

const ROW_ORDER: Access[] = ["think", "read", "write", "handoff"];

/** The support of every motif that counts: each tool with each situation that can apply to it, and all that were seen. */
export class Coverage {
  readonly #support = new Map<string, number>();
  readonly #tools = new Map<string, Access>();
  readonly #seen = new Set<string>();
  readonly #registered = new WeakSet<object>();

  constructor(readonly depth: number) {}

  /** Makes a conversation's tools and motifs count, without giving them support. */
  expect({ tools, motifs }: Pick<Structure, "tools" | "motifs">): void {
    const register = (motif: string): void => {
      if (!this.#support.has(motif)) this.#support.set(motif, 0);
    };
    for (const tool of tools) {
      if (this.#registered.has(tool)) continue;
      this.#registered.add(tool);
      this.#tools.set(tool.name, tool.access);
      for (const situation of tool.situations) register(pairMotif(tool.name, situation));
    }
    for (const motif of motifs) {
      register(motif);
      this.#seen.add(motif);
    }
  }

  /** Stops counting motifs that cannot occur. One that has occurred still counts. */
  dismiss(motifs: Iterable<string>): void {
    for (const motif of motifs) if (!this.#seen.has(motif)) this.#support.delete(motif);
  }

  /** Stops counting motifs that occur only by chance, unless they have support enough. */
  dismissLacking(motifs: Iterable<string>): void {
    for (const motif of motifs) if (this.supportOf(motif) < this.depth) this.#support.delete(motif);
  }

  add(structure: Pick<Structure, "tools" | "motifs">): void {
    this.expect(structure);
    for (const motif of structure.motifs) this.#support.set(motif, this.supportOf(motif) + 1);
  }

  supportOf(motif: string): number {
    return this.#support.get(motif) ?? 0;
  }

  /** The motifs that lack support, the emptiest first. */
  gaps(): string[] {
    const lacking = [...this.#support].filter(([, support]) => support < this.depth);
    return lacking.sort((a, b) => a[1] - b[1]).map(([motif]) => motif);
  }

  /** The same motifs, or those of them that `counts`, with the support of only these conversations. */
  supportedBy(members: readonly { motifs: readonly string[] }[], counts = (_motif: string) => true): Coverage {
    const copy = new Coverage(this.depth);
    for (const motif of this.#support.keys()) if (counts(motif)) copy.#support.set(motif, 0);
    for (const [tool, access] of this.#tools) copy.#tools.set(tool, access);
    for (const { motifs } of members) copy.add({ motifs: [...motifs], tools: [] });
    return copy;
  }

  summary(): { motifs: number; supported: number } {
    return { motifs: this.#support.size, supported: [...this.#support.values()].filter((n) => n >= this.depth).length };
  }

  table(): CoverageTable {
    const rank = ([tool, access]: [string, Access]): number => (tool === SAY ? -1 : ROW_ORDER.indexOf(access));
    const tools = [...this.#tools].sort((a, b) => rank(a) - rank(b) || (a[0] < b[0] ? -1 : 1));
    const paths = [...this.#support].filter(([motif]) => isPathMotif(motif));
    return {
      depth: this.depth,
      situations: [...SITUATIONS],
      rows: tools.map(([tool, access]) => ({
        tool,
        access,
        cells: SITUATIONS.map((situation) => this.#support.get(pairMotif(tool, situation)) ?? null),
      })),
      paths: { seen: paths.length, supported: paths.filter(([, support]) => support >= this.depth).length },
    };
  }
}
