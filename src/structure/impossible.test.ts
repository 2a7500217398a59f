import { expect, test } from "vitest";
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
