import { expect, test } from "vitest";
import { Coverage } from "./coverage.js";
import { pairsOfOpeners } from "./impossible.js";
import { pairMotif } from "./motifs.js";
import { SAY } from "./situations.js";

const conversations = (...tools) =>
  Array.from({ length: 10 }, () => ({ opener: tools[0], motifs: tools.map((tool) => pairMotif(tool, "ask")) }));

test("a lookup that opens the way for other tools comes alone, but one that users come for need not", () => {
  expect(pairsOfOpeners(conversations("find_customer", "get_order"))).toContain(pairMotif("find_customer", "parallel"));
  expect(pairsOfOpeners(conversations("get_forecast"))).toEqual([]);
  expect(pairsOfOpeners(conversations("get_forecast", SAY))).toEqual([]);
});

test("a pair of the opening lookup that occurred by chance is no gap, and counts once it has support", () => {
  const [rare, common] = [pairMotif("find_customer", "revise"), pairMotif("find_customer", "recall")];
  const coverage = new Coverage(2);
  for (const motifs of [[rare, common], [common]]) coverage.add({ tools: [], motifs });
  expect(coverage.gaps()).toEqual([rare]);
  coverage.dismissLacking(pairsOfOpeners(conversations("find_customer", "get_order")));
  expect([coverage.gaps(), coverage.supportOf(common)]).toEqual([[], 2]);
});
