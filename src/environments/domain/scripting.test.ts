import { expect, it } from "vitest";
import { secondPerson } from "./scripting.js";

it.each([
  ["know if you have my size", "know if the staff have your size"],
  ["tell you I'm moving", "tell the staff you're moving"],
  ["ask if you're open, as your site says", "ask if the staff are open, as the company's site says"],
  ["ask if you'll refund what I was charged", "ask if the staff will refund what you were charged"],
  ["know when I’m due, as I am moving", "know when you're due, as you are moving"],
  ["visit the {mine} with {you}", "visit the {mine} with {you}"],
])("a goal keeps the customer and the business apart in: %s", (wish, goal) => {
  expect(secondPerson(wish)).toBe(goal);
});
