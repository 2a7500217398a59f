import { expect, test } from "vitest";
import { agent, call, talk, user } from "../../test/talk.js";
import { GivenTools } from "./given-tools.js";

test("logs with no schemas take a backend's, for as long as their agent calls its tools alone", () => {
  const backend = [{ name: "find", parameters: "{}" }];
  const overlay = new Map([["find", { access: "write" }]]);
  const given = new GivenTools([{ path: "rules.json", tools: [], overlay }], backend);
  const toolsOf = (decision, rest) => {
    const conversation = talk([user("Hello."), decision], rest);
    given.apply(conversation, () => {});
    return conversation.tools.filter(({ inferred }) => !inferred);
  };
  const corrected = [{ ...backend[0], access: "write" }];
  expect(toolsOf(call("find", {}))).toEqual(corrected);
  expect(toolsOf(agent("Hello."))).toEqual(corrected);
  expect(toolsOf(call("find", {}), { tools: [{ name: "own" }] })).toEqual([{ name: "own" }]);
  expect(toolsOf(call("retired", {}))).toEqual([]);
  expect(toolsOf(agent("Hello."))).toEqual([]);
});
