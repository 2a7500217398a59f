import { once } from "node:events";
import { writeFileSync } from "node:fs";
import { createServer } from "node:http";
import { join } from "node:path";
import { text } from "node:stream/consumers";
import { describe, expect, it, onTestFinished } from "vitest";
import { environmentOf } from "../../../test/environments.js";
import { scratch } from "../../../test/scratch.js";
import { EnvironmentError } from "../environment.js";

const described = { name: "bank", policy: "Be exact.", tools: [{ name: "pay", inputSchema: { type: "object" } }] };

async function open(answers, { url = (base) => base, tasks = undefined } = {}) {
  const seen = [];
  const server = createServer(async (request, response) => {
    const body = await text(request);
    const route = request.url.split("?")[0].split("/").at(-1);
    seen.push({ route, body, url: request.url, headers: request.headers });
    const given = { describe: described, start: { session: seen.length }, close: "", ...answers }[route];
    const answer = typeof given === "function" ? given(JSON.parse(body), response) : given;
    if (answer === undefined) response.statusCode = 404;
    response.end(typeof answer === "string" ? answer : JSON.stringify(answer));
  }).listen(0, "127.0.0.1");
  await once(server, "listening");
  onTestFinished(() => void server.close());
  const environment = await environmentOf({ env: url(`http://127.0.0.1:${server.address().port}`), tasks });
  onTestFinished(() => environment.close());
  return { environment, seen };
}

describe("an HTTP environment", () => {
  it("keeps digits and key order both ways", async () => {
    const { environment, seen } = await open({ call: '{"content": {"9": 2.0, "1": 1234567890123456789}}' });
    const session = await environment.start(undefined);
    const result = await session.call({ name: "pay", arguments: '{"id":1234567890123456789,"sum":2.0}' }, "agent");
    expect(result).toEqual({ content: '{"9":2.0,"1":1234567890123456789}', error: false });
    expect(seen.at(-1).body).toContain('"arguments":{"id":1234567890123456789,"sum":2.0}');
    expect([session.policy, session.tools[0].parameters]).toEqual(["Be exact.", '{"type":"object"}']);
    expect((await session.call({ name: "pay", arguments: '{},"session":7' }, "agent")).error).toBe(true);
  });

  it("compares a session's state with a fresh one's", async () => {
    const { environment } = await open({ state: ({ session }) => ({ state: { a: { b: session === 2, c: 1 } } }) });
    expect(await (await environment.start(undefined)).changes()).toEqual([{ pointer: "/a/b", value: true }]);
  });

  it("takes tasks, tools and scores from a server that has them", async () => {
    const { environment } = await open({
      describe: { ...described, routes: ["tasks", "score", "turn"] },
      tasks: { tasks: [{ id: 1, goal: "Pay.", setup: null }, { id: 2 }] },
      turn: { tools: [{ name: "refund" }] },
      score: ({ ending }) => ({ reward: 0, detail: ending }),
    });
    const tasks = await environment.tasks({ split: "test", count: 1, seed: 0 });
    expect(tasks).toEqual([{ id: "1", goal: "Pay.", domain: "bank" }]);
    const session = await environment.start(tasks[0]);
    await session.turn(0);
    expect(session.tools.map(({ name }) => name)).toEqual(["refund"]);
    expect(await session.score([], "user-stop")).toEqual({ reward: 0, detail: "user-stop" });
  });

  it("blames the environment for a crash, and shows no credentials", async () => {
    const crash = (_, response) => {
      response.statusCode = 500;
      return "bad key hunter22 and sesame99";
    };
    const url = (base) => `${base.replace("//", "//me:hunter22@")}/gym/?key=sesame99`;
    const { environment, seen } = await open({ call: crash, state: "<html>" }, { url });
    const session = await environment.start(undefined);
    const error = await session.call({ name: "pay", arguments: "{}" }, "agent").catch((thrown) => thrown);
    expect(error).toBeInstanceOf(EnvironmentError);
    expect(error.message).toMatch(/\/gym\/call: status 500: bad key \[hidden\] and \[hidden\]$/);
    expect(seen[0]).toMatchObject({
      url: "/gym/describe?key=sesame99",
      headers: { authorization: expect.stringMatching(/^Basic /) },
    });
    await expect(session.changes()).rejects.toThrow("not the JSON of that route");
    await expect(environment.tasks({ split: "test", seed: 0 })).rejects.toThrow("--tasks");
  });
});

describe("a task file", () => {
  const withFile = (content, answers = {}) => {
    const tasks = join(scratch(), "tasks.jsonl");
    writeFileSync(tasks, typeof content === "string" ? content : JSON.stringify(content));
    return open(answers, { tasks });
  };
  async function score(task, calls, speech = "", answers = {}) {
    const { environment } = await withFile(`{"goal": "Pay.", ${task}}`, answers);
    const [first] = await environment.tasks({ split: "test", seed: 0 });
    const messages = calls.flatMap(([args, error = false], at) => [
      { role: "assistant", content: null, tool_calls: [{ id: `c${at}`, function: { name: "pay", arguments: args } }] },
      { role: "tool", tool_call_id: `c${at}`, content: "", error },
    ]);
    const session = await environment.start(first);
    return (await session.score([...messages, { role: "assistant", content: speech }], "user-stop")).detail;
  }

  it("wants the expected calls in any order, and no other write", async () => {
    const task = '"calls": [{"name": "pay"}, {"name": "pay", "arguments": {"to": 1234567890123456789, "sum": 2}}]';
    const exact = ['{"sum":2.0,"note":"hi","to":1234567890123456789}'];
    expect(await score(task, [exact, ["{}"], ["{}", true]])).toBeUndefined();
    expect(await score(task, [['{"sum":2,"to":1234567890123456788}'], ["{}"]])).toMatch(/^no successful call/);
    expect(await score(task, [exact, ["{}"], ["{}"]])).toMatch(/^an unexpected write/);
  });

  it("checks what was said, and the state", async () => {
    const task = '"checks": [{"says": "12.5"}, {"state": "/a/0/b", "equals": 1}]';
    const state = (b) => ({ state: { changes: [{ pointer: "/a", value: [{ b }] }] } });
    expect(await score(task, [], "It is $12.5.", state(1))).toBeUndefined();
    expect(await score(task, [], "It is $112.5.", state(1))).toBe("the user was not told 12.5");
    expect(await score(task, [], "12.5", state(2))).toBe("a wrong change at /a/0/b: it is 2, not 1");
  });

  it("is read as editors save it, and split", async () => {
    const lines = ['{"turns": ["Hi"], "calls": [], "split": "Train"}', "", '{"id": 7, "goal": "Go", "calls": []}'];
    const { environment } = await withFile(`\uFEFF${lines.join("\r\n")}\r\n`);
    const ids = async (split) => (await environment.tasks({ split, seed: 0 })).map(({ id }) => id);
    expect([await ids("train"), await ids("test")]).toEqual([["1", "7"], ["7"]]);
  });

  it.each([
    [{ goal: "Go" }, "needs calls, checks or criteria"],
    [{ calls: [] }, "needs a goal"],
    [{ goal: "Go", expected: [] }, "a task has id, split"],
    [{ goal: "Go", checks: [{ say: "x" }] }, "checks.0: a check is"],
    [{ goal: "Go", calls: [{ name: "pya" }] }, "line 1: there is no tool pya"],
    ['{"id":1,"goal":"a","calls":[]}\n{"id":1,"goal":"b","calls":[]}', 'line 2: the id "1" is taken'],
    ["", "holds no tasks"],
  ])("refuses %j", async (content, message) => {
    await expect(withFile(content)).rejects.toThrow(message);
  });
});
