import fc from "fast-check";
import { expect, it } from "vitest";
import { batchesOf } from "./batches.js";

it("trains on each parent once an epoch, in the fewest batches, of which only the leftovers mix kinds", () => {
  const kinds = fc.array(fc.constantFrom("a", "b", "c"), { maxLength: 40 });
  const property = fc.property(kinds, fc.integer({ min: 1, max: 6 }), fc.nat(), (all, batch, seed) => {
    const parents = [...all.keys()];
    const batches = batchesOf(parents, { epochs: 1, batch, seed }, (parent) => all[parent]);
    expect(batches.flat().sort((a, b) => a - b)).toEqual(parents);
    expect(batches).toHaveLength(Math.ceil(all.length / batch));
    expect(batches.filter((each) => new Set(each.map((parent) => all[parent])).size > 1).length).toBeLessThan(3);
  });
  fc.assert(property, { seed: 1 });
});
