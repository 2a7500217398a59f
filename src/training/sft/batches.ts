// Which conversations are trained on together. A batch computes its shared opening once.
import { Random } from "../../conversation/index.js";
import type { Parent } from "../../rendering/parents.js";
import type { Renderer } from "../../rendering/renderer.js";
import { distinctTokens, type WeightedRow } from "../../rendering/rows.js";

/** The system prompt and the tools, with which every row of a conversation begins. */
export function openingOf({ messages: [first], tools }: Parent): string {
  return JSON.stringify([first?.role === "system" && first.content, tools]);
}

function chunks<P>(all: readonly P[], size: number): P[][] {
  return Array.from({ length: Math.ceil(all.length / size) }, (_, at) => all.slice(at * size, (at + 1) * size));
}

/** Full batches of one kind, in the order in which they fill, and then what is left over of all kinds. */
function batchesByKind<P>(order: readonly P[], size: number, kindOf: (parent: P) => string): P[][] {
  const filling = new Map<string, P[]>();
  const full: P[][] = [];
  for (const parent of order) {
    const kind = kindOf(parent);
    const batch = [...(filling.get(kind) ?? []), parent];
    filling.set(kind, batch);
    if (batch.length < size) continue;
    full.push(batch);
    filling.delete(kind);
  }
  return [...full, ...chunks([...filling.values()].flat(), size)];
}

/** Each epoch in its own seeded order. Its last batch may be short. */
export function batchesOf<P>(
  parents: readonly P[],
  { epochs, batch, seed }: { epochs: number; batch: number; seed: number },
  kindOf: (parent: P) => string = () => "",
): P[][] {
  const orders = Array.from({ length: epochs }, (_, epoch) => new Random(`${seed} ${epoch}`).shuffle(parents));
  return orders.flatMap((order) => batchesByKind(order, batch, kindOf));
}

/** About how many tokens an epoch computes, as conversations are added to it. */
export class BatchTokens {
  total = 0;
  readonly #filling = new Map<string, { parents: number; rows: WeightedRow[]; tokens: number }>();

  constructor(
    private readonly renderer: Renderer,
    private readonly size: number,
  ) {}

  add(parent: Parent): void {
    const opening = openingOf(parent);
    const before = this.#filling.get(opening) ?? { parents: 0, rows: [], tokens: 0 };
    const rows = [...before.rows, ...this.renderer.render(parent, parent.targets).rows];
    const batch = { parents: before.parents + 1, rows, tokens: distinctTokens(rows) };
    this.total += batch.tokens - before.tokens;
    if (batch.parents < this.size) this.#filling.set(opening, batch);
    else this.#filling.delete(opening);
  }
}
