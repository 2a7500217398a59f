import { expect, it } from "vitest";
import { excerptOf } from "./excerpt.js";

const content = String.raw`{"name":"J\u00f6rg","city":"M\u00FCnchen","path":"C:\\u00fc"}`;

it("shows the letters that a result escapes, with the mark in its place", () => {
  expect(excerptOf([{ role: "tool", content }], { message: 0, pointer: "/city" })).toMatchObject({
    before: '{"name":"Jörg","city":"',
    mark: "München",
    after: String.raw`","path":"C:\\u00fc"}`,
  });
});

it("leaves what a person typed as it is", () => {
  expect(excerptOf([{ role: "user", content }], { message: 0 }).after).toBe(content);
});
