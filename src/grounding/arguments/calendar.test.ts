import { expect, it } from "vitest";
import { datesIn } from "./calendar.js";

it("tells the month of May from a question that opens with it", () => {
  expect(datesIn("on 3 may i fly home").map(({ value }) => value)).toMatchObject([{ month: 5, day: 3 }]);
  expect(datesIn("your total is 12. may i help with more?")).toEqual([]);
});
