import { request } from "node:http";
import { join } from "node:path";
import { setTimeout as sleep } from "node:timers/promises";
import { expect, it, onTestFinished } from "vitest";
import { domain, play } from "../../test/episodes.js";
import { modelServer } from "../../test/model-server.js";
import { scratch } from "../../test/scratch.js";
import { evaluate } from "../evaluation/evaluate.js";
import { LIMITS } from "./open-episodes.js";
import { serve, serveWithin } from "./serve.js";

async function served({ limits, ...options }) {
  const { url, close } = await serveWithin({ ...LIMITS, ...limits }, { port: 0, ...options });
  onTestFinished(close);
  const send = (route, body, headers) =>
    fetch(`${url}/${route}`, { method: "POST", body: typeof body === "string" ? body : JSON.stringify(body), headers });
  return { url, send, post: async (route, body) => (await send(route, body)).json() };
}

async function simulator(script) {
  const server = await modelServer(script);
  onTestFinished(() => server.close());
  return { requests: server.requests, ...(await served({ user: server.spec, userPreset: "mimesis" })) };
}

it("gives a harness only the message, and gives the simulator its thoughts back", async () => {
  const { post, send, requests } = await simulator([
    "SECRET one</think>Cancel it.",
    { content: "SECRET", finish: "length" },
    "SECRET two</think>Yes. ###STOP###",
    "SECRET</think>Bye ###STOP###",
  ]);
  const messages = [{ role: "system", content: "Be a user." }];
  for (const content of ["Hello", [{ type: "text", text: "Shall I cancel it?" }], "Done. Anything else?"]) {
    messages.push({ role: "user", content });
    const answer = await post("v1/chat/completions", { model: "x", messages });
    expect(JSON.stringify(answer)).not.toContain("SECRET");
    messages.push(answer.choices[0].message);
  }
  const said = (all) => all.filter(({ role }) => role === "assistant").map(({ content }) => content);
  expect(said(messages)).toEqual(["Cancel it.", "Yes.", "Bye ###STOP###"]);
  expect(said(requests.at(-1).body.messages)).toEqual([
    "<think>\nSECRET one\n</think>\n\nCancel it.",
    "<think>\nSECRET two\n</think>\n\nYes.",
  ]);

  const other = [{ role: "system", content: "Be another." }, ...messages.slice(1, 4)];
  expect(await (await send("v1/chat/completions", { messages: other, stream: true })).text()).toMatch(
    /^data: .*"delta":.*Bye.*\n\ndata: \[DONE\]/,
  );
  expect(requests.at(-1).text).not.toContain("SECRET");
});

it("answers 502 when the simulator gives no fit turn", async () => {
  const { send } = await simulator([{ content: "SECRET", finish: "length" }]);
  const answer = await send("v1/chat/completions", { messages: [{ role: "user", content: "Hi" }] });
  expect([answer.status, await answer.text()]).toEqual([502, expect.not.stringContaining("SECRET")]);
});

it("is an environment for --env URL", async () => {
  const { url } = await served({ env: "helpdesk" });
  const agent = await modelServer(["I can't do that."]);
  onTestFinished(() => agent.close());
  const scores = (env) => evaluate({ env, agent: agent.spec, count: 12, out: join(scratch(), "run") });
  // Only a domain that is opened here has a scripted teacher to name the causes.
  expect(await scores(url)).toEqual({ ...(await scores("helpdesk")), causes: expect.any(Array) });
});

it("plays the user's side, and scores what went through it", async () => {
  const { post, url } = await served({ env: "helpdesk" });
  const { tasks } = await post("tasks", { count: 30 });
  const task = tasks.find(({ setup }) => setup.includes('"guide"'));
  const { session } = await post("start", { task });
  expect(await post("score", { session })).toMatchObject({ reward: 0 });
  const heard = [await post("user", { session })];
  for (const { role, content, tool_calls } of (await play(await domain("helpdesk"), task)).conversation.messages) {
    for (const call of (role === "assistant" && tool_calls) || []) await post("call", { session, ...call.function });
    if (role === "assistant" && content) heard.push(await post("user", { session, message: content }));
  }
  expect([heard.at(-1).control, (await post("score", { session })).reward]).toEqual(["stop", 1]);
  expect(JSON.stringify(heard)).not.toContain("check_lights");
  const { paths } = await (await fetch(`${url}/openapi.json`)).json();
  expect(Object.keys(paths)).toEqual(
    expect.arrayContaining(["/describe", "/start", "/call", "/state", "/user", "/score", "/close"]),
  );
});

it("bounds bodies and open episodes, and lets idle ones expire", async () => {
  const { send, post } = await served({ env: "shop", limits: { open: 1, idleSeconds: 0.5 } });
  const status = async (...args) => (await send(...args)).status;
  const { session } = await post("start", {});
  expect(await status("start", {})).toBe(429);
  expect([
    await status("call", "{"),
    await status("call", { session }),
    await status("call", "[".repeat(500)),
    await status("none", {}),
  ]).toEqual([400, 400, 400, 404]);
  expect(await status("start", " ".repeat(17 * 2 ** 20)).catch(() => 413)).toBe(413);
  await sleep(700);
  expect([await status("state", { session }), await status("start", {})]).toEqual([404, 200]);
});

it("answers other sites and hosts only with a token", async () => {
  await expect(serve({ env: "shop", port: 0, host: "0.0.0.0" })).rejects.toThrow(/GROUNDGYM_TOKEN/);
  const open = await served({ env: "shop" });
  expect((await open.send("start", {}, { origin: "http://example.com" })).status).toBe(403);
  const rebound = await new Promise((answered) =>
    request(`${open.url}/describe`, { headers: { host: "example.com" } }, answered).end(),
  );
  expect(rebound.statusCode).toBe(403);
  const { send } = await served({ env: "shop", token: "secret" });
  const statuses = ["", "Bearer wrong", "Bearer secret"].map(
    async (authorization) => (await send("start", {}, { authorization })).status,
  );
  expect(await Promise.all(statuses)).toEqual([401, 401, 200]);
});
