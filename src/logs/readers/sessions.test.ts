import { mkdirSync, writeFileSync } from "node:fs";
import { dirname, join } from "node:path";
import { expect, test } from "vitest";
import { claudeCodeLines } from "../../../test/agent-dialects.js";
import { items, stringify } from "../../../test/dialects.js";
import { all, jsonLines, readLines } from "../../../test/logs.js";
import { scratch } from "../../../test/scratch.js";
import { agent, call, user } from "../../../test/talk.js";
import { build } from "../../index.js";
import { readInputs } from "../inputs.js";

const turn = (prompt, reply) => [user(prompt), ...call("Bash", { command: "ls" }, "a.txt"), agent(reply)];
const read = async (lines) => (await readLines(...lines.map(stringify))).records;
const outline = (records) =>
  records.map(({ id, messages }) => [id, messages.flatMap((m) => (m.role !== "tool" && m.content) || []).join(" | ")]);

test("Claude Code's compaction starts a conversation, and the summary is its first message", async () => {
  const before = claudeCodeLines(turn("List.", "One file."));
  const boundary = {
    type: "system",
    subtype: "compact_boundary",
    content: "",
    sessionId: "s",
    uuid: "b",
    parentUuid: null,
  };
  const [summary, ...after] = claudeCodeLines([user("So far: one file."), ...turn("Again.", "Still one.")], {
    cwd: "/",
  });
  expect(
    outline(await read([...before, boundary, { ...summary, parentUuid: "b", isCompactSummary: true }, ...after])),
  ).toEqual([
    ["s", "List. | One file."],
    ["s:part-2", "So far: one file. | Again. | Still one."],
  ]);
});

test("a prompt that the user went back to branches, and what is shared is learned once", async () => {
  const lines = claudeCodeLines([user("Hi."), agent("Hello."), ...turn("List.", "One file.")]);
  const [retyped, ...rest] = claudeCodeLines(turn("Count.", "One."), { cwd: "/" });
  const records = await read([...lines, { ...retyped, parentUuid: lines[1].uuid }, ...rest]);
  expect(outline(records).map(([, text]) => text)).toEqual([
    "Hi. | Hello. | List. | One file.",
    "Hi. | Hello. | Count. | One.",
  ]);
  expect(records.map(({ messages }) => messages[1].weight)).toEqual([undefined, 0]);
});

test("the prompt and the tools that recent versions log are read, and a notice may come first", async () => {
  const [prompt, ...rest] = claudeCodeLines(turn("List.", "One file."));
  const schema = { name: "Bash", input_schema: { type: "object" } };
  const [record] = await read([
    { type: "system", content: "Started.", sessionId: "s", parentUuid: null, uuid: "n" },
    prompt,
    { type: "attachment", sessionId: "s", attachment: { type: "date" }, rendered: [{ content: "It is Monday." }] },
    {
      type: "attachment",
      sessionId: "s",
      attachment: { type: "prompt_snapshot", systemPrompt: ["Be brief."], tools: [{ schema }] },
    },
    ...rest,
  ]);
  expect(record.messages[0]).toEqual({ role: "system", content: "Be brief.\n\nIt is Monday." });
  expect(record.tools).toEqual([{ name: "Bash", parameters: '{"type":"object"}' }]);
});

test("replies whose prompt is not logged are not learned", async () => {
  const { records, warnings } = await readLines(...claudeCodeLines(turn("List.", "One file.").slice(1)).map(stringify));
  expect(records[0].messages.map(({ weight }) => weight)).toEqual([0, undefined, 0]);
  expect(warnings[0]).toMatch(/before any prompt/);
});

test("Codex's compaction and rollback start conversations", async () => {
  const wrapped = (messages) => messages.flatMap(items).map((payload) => ({ type: "response_item", payload }));
  const records = await read([
    { type: "session_meta", payload: { id: "c" } },
    ...wrapped(turn("List.", "One file.")),
    { type: "event_msg", payload: { type: "agent_message", message: "One file." } },
    { type: "compacted", payload: { message: "So far: one file." } },
    ...wrapped(turn("Delete.", "Gone.")),
    { type: "event_msg", payload: { type: "thread_rolled_back", num_turns: 1 } },
    ...wrapped(turn("Count.", "One.")),
  ]);
  expect(outline(records)).toEqual([
    ["c", "List. | One file."],
    ["c:part-2", "So far: one file. | Delete. | Gone."],
    ["c:part-3", "So far: one file. | Count. | One."],
  ]);
});

test("a folder laid out as ~/.claude/projects builds, says once what is missing, and grows with a session", async () => {
  const [projects, out] = [scratch(), join(scratch(), "run")];
  const session = "0a1b2c3d-0000-4000-8000-000000000001";
  const put = (name, lines) => {
    mkdirSync(dirname(join(projects, name)), { recursive: true });
    writeFileSync(join(projects, name), jsonLines(lines.map(stringify)));
  };
  const main = claudeCodeLines([...turn("List.", "One file."), ...turn("Again.", "Still one.")], {
    sessionId: session,
  });
  const helper = claudeCodeLines(turn("Search.", "Found."), { sessionId: session, isSidechain: true, agentId: "a1" });
  put(`-home-shop/${session}.jsonl`, [{ type: "summary", summary: "Listing", leafUuid: "x" }, ...main.slice(0, 4)]);
  put(`-home-shop/${session}/subagents/agent-a1.jsonl`, helper);
  put(`-home-shop/${session}/subagents/agent-a1.meta.json`, [{ agentType: "Explore" }]);
  put(`-home-shop/${session}/tool-results/large.json`, [{ rows: [] }]);
  put("-home-shop/sessions-index.json", [{ entries: [] }]);
  const warnings = [];
  await build(projects, { out, onWarning: (warning) => warnings.push(warning) });
  expect(warnings.filter((warning) => /may lack/.test(warning))).toHaveLength(1);
  const held = async () => outline(await all(readInputs(out, { onWarning: () => {} }))).sort();
  expect(await held()).toEqual([
    [session, "List. | One file."],
    [`${session}:agent-a1`, "Search. | Found."],
  ]);
  put(`-home-shop/${session}.jsonl`, [{ type: "summary", summary: "Listing", leafUuid: "x" }, ...main]);
  await build(projects, { out });
  expect(await held()).toEqual([
    [session, "List. | One file. | Again. | Still one."],
    [`${session}:agent-a1`, "Search. | Found."],
  ]);
});

test("a reply that the user interrupted, or a filter ended, gets weight 0", async () => {
  const interrupted = claudeCodeLines([user("Why?"), agent("Because the"), user("[Request interrupted by user]")]);
  for (const { message } of interrupted) delete message?.stop_reason;
  const filtered = { messages: [user("Why?"), { ...agent("Because the"), finish_reason: "content_filter" }] };
  for (const lines of [interrupted, [filtered]]) expect((await read(lines))[0].messages[1].weight).toBe(0);
});

test.each([
  [{ success: true, report: { resolved: false } }, 0],
  [{ info: { reward: 0 } }, 0],
  [{ epoch: 1, target: "b", scores: { grader: { value: { accuracy: "I", style: "C" } } } }, 0],
  [{ epoch: 1, target: "b", scores: { grader: { value: [1, 1] } } }, 1],
])("the outcome of %j is %d", async (fields, reward) => {
  expect((await read([{ ...fields, messages: [user("Why?"), agent("Because.")] }]))[0].reward).toBe(reward);
});
