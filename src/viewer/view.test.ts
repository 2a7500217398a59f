import { readFileSync, writeFileSync } from "node:fs";
import { join } from "node:path";
import fc from "fast-check";
import { render } from "preact-render-to-string";
import { expect, it } from "vitest";
import { scratch } from "../../test/scratch.js";
import { agent, call, system, talk, user } from "../../test/talk.js";
import { build } from "../dataset/build/build.js";
import { readRun, reviewsOf } from "../runs/read.js";
import { withStretches } from "./evidence.js";
import { viewerApp } from "./view.js";
import { ViewedRun } from "./viewed-run.js";

const MARKUP = `<img src=x onerror="alert(1)"> 100%_'`;
const LOGS = [
  talk(
    [
      system(MARKUP),
      user(`Where is A1001? ${MARKUP}`),
      call("get_order", { id: "A1001", note: MARKUP }, MARKUP),
      agent("It shipped."),
    ],
    { id: MARKUP, reward: 1 },
  ),
  talk([user("Where is my lamp?"), call("find_order", { id: "B7777" }, "none"), agent("What is its number?")], {
    id: "invented",
  }),
  talk([user("Hello there"), agent("Goodbye.")], { id: "failed", reward: 0 }),
];

async function viewed(checks) {
  const [logs, out] = ["logs.jsonl", "run"].map((name) => join(scratch(), name));
  writeFileSync(logs, LOGS.map((each) => JSON.stringify(each)).join("\n"));
  const exported = async (input = logs, to = out) => {
    await build([input], { out: to, holdout: 0, checks });
    const rows = readFileSync(join(to, "train.jsonl"), "utf8").trim().split("\n");
    return rows
      .map((row) =>
        JSON.parse(row)
          .messages.flatMap(({ weight }) => weight ?? [])
          .join(""),
      )
      .sort();
  };
  await exported();
  const app = viewerApp([new ViewedRun(out, 0)]);
  const send = (path, init) => app.request(`http://127.0.0.1/runs/0${path}`, init);
  const review = (position, fields, headers) =>
    send(`/conversations/${position}`, { method: "POST", body: new URLSearchParams(fields), headers });
  return { out, app, exported, review, page: async (path) => (await send(path)).text() };
}

it("filters and searches, with every value as text", async () => {
  const { page } = await viewed();
  const found = async (query) =>
    [...(await page(`/list?${new URLSearchParams(query)}`)).matchAll(/conversations\/(\d)/g)]
      .map((match) => match[1])
      .join("");
  const queries = [
    {},
    { reason: "ungrounded-argument" },
    { tool: "find_order" },
    { situation: "ask" },
    { reward: "failed" },
    { place: "selected", origin: "logged" },
    { search: "LAMP" },
    { search: MARKUP },
    { search: "%" },
    { tool: "' OR 1=1 --" },
  ];
  expect(await Promise.all(queries.map(found))).toEqual(["012", "1", "1", "1", "2", "01", "1", "0", "0", ""]);
  for (const path of [
    `/list?search=${encodeURIComponent(MARKUP)}`,
    "/conversations/0",
    "/conversations/0/against/0/1",
    "/coverage",
    "/report",
    "/report.html",
    "/review",
  ]) {
    expect(await page(path)).toMatch(/^<!doctype html>/);
    expect(await page(path)).not.toMatch(/<img|onerror="/);
  }
});

it("a review decides the next export, passes to a run built from this one, and can be taken back", async () => {
  const { out, exported, review } = await viewed();
  expect(await exported()).toEqual(["01", "11"]);
  await review(0, { message: 4, verdict: "reject", note: "Too curt" });
  await review(1, { message: 1, verdict: "accept" });
  await review(2, { message: -1, verdict: "accept" });
  expect([...readRun(out)][0].messages[4].weight).toBe(0);
  expect(await exported()).toEqual(["1", "10", "11"]);
  expect(await exported(out, join(scratch(), "again"))).toEqual(["1", "10", "11"]);
  await review(0, { message: 4, verdict: "clear" });
  await review(1, { message: -1, verdict: "reject" });
  expect(await exported()).toEqual(["1", "11"]);
});

it("saves nothing from a page that shows another conversation", async () => {
  const { out, page, review } = await viewed();
  const [, content] = /name="content" value="([^"]+)"/.exec(await page("/conversations/0"));
  expect((await review(1, { message: -1, verdict: "reject", content })).status).toBe(409);
  expect(reviewsOf(out)).toEqual([]);
  await review(0, { message: -1, verdict: "reject", content });
  expect(reviewsOf(out)).toMatchObject([{ id: MARKUP }]);
});

it("refuses other hosts and origins, and what is no decision", async () => {
  const { app, review } = await viewed();
  const answers = [
    app.request("http://example.com/runs/0/list"),
    review(0, { message: -1, verdict: "reject" }, { origin: "http://example.com" }),
    review(0, { message: 1, verdict: "reject" }),
    review(9, { message: -1, verdict: "reject" }),
    app.request("http://127.0.0.1/nothing"),
  ];
  expect((await Promise.all(answers)).map(({ status }) => status)).toEqual([403, 403, 400, 404, 404]);
});

it("marks exactly each stretch, however they overlap", () => {
  const text = "abcdefghij";
  const spans = fc.array(fc.tuple(fc.nat(10), fc.nat(10)).map((ends) => ends.sort((a, b) => a - b)));
  const property = fc.property(spans, (all) => {
    const html = render(
      withStretches(
        text,
        all.map((span, at) => ({ id: `s${at}`, span })),
      ),
    );
    expect(html.replace(/<.*?>/g, "")).toBe(text);
    const marked = (id) =>
      [...html.matchAll(/source="(.*?)">(.*?)</g)]
        .filter(([, ids]) => ids.split(" ").includes(id))
        .map((match) => match[2])
        .join("");
    expect(all.map((_, at) => marked(`s${at}`))).toEqual(all.map((span) => text.slice(...span)));
  });
  fc.assert(property, { seed: 1 });
});

it("opens on the doubts and then the masks, until each has been reviewed", async () => {
  const doubtsShipping = ({ text }) =>
    text === "It shipped." ? [{ reason: "unsupported-claim", detail: MARKUP, doubt: true }] : [];
  const { app, page, review } = await viewed([doubtsShipping]);
  const opens = async () => (await app.request("http://127.0.0.1/runs/0")).headers.get("location");
  const cards = async () => [...(await page("/review")).matchAll(/id="d(\d-\d)"/g)].map((match) => match[1]);
  expect([await opens(), await cards()]).toEqual(["/runs/0/review", ["0-4", "1-1"]]);
  expect(await page("/conversations/0")).toMatch(/doubt: unsupported-claim.*&lt;img/);
  await review(0, { message: 4, verdict: "accept" });
  await review(1, { message: 1, verdict: "accept" });
  expect([await opens(), await cards()]).toEqual(["/runs/0/list", []]);
  expect(await page("/conversations/0")).not.toContain("doubt: ");
  expect(await page("/conversations/1")).toContain("overturned: ungrounded-argument");
  expect(await page("/conversations/2")).toContain("not learned");
  expect(await page("/review")).toContain("right in 0 of 1 reviewed mask");
});

const appOf = (out) => viewerApp([new ViewedRun(out, 0)]);
const textOf = async (out, path) => (await appOf(out).request(`http://127.0.0.1/runs/0${path}`)).text();
const offered = (page) => [...page.matchAll(/<pre>(.*?)<\/pre>/g)].map(([, text]) => text.replaceAll("&quot;", '"'));

it("offers the correction that settles a mask which reviewers keep overturning", async () => {
  const out = join(scratch(), "run");
  const logs = [1, 2, 3, 4, 5].map((n) =>
    talk([user(`Note case ${"x".repeat(n)}.`), call("get_label", { order_id: `Z${n}00${n}` }, "ok"), agent("Here.")]),
  );
  await build(logs, { out, holdout: 0, depth: 2 });
  for (const position of [0, 1, 2]) {
    const body = new URLSearchParams({ message: 1, verdict: "accept" });
    await appOf(out).request(`http://127.0.0.1/runs/0/conversations/${position}`, { method: "POST", body });
  }
  const [file, command] = offered(await textOf(out, "/review"));
  expect(command).toBe(`groundgym build ${out} --depth 2 --holdout 0 --tools corrections.json --out ${out}-corrected`);
  const tools = join(scratch(), "corrections.json");
  writeFileSync(tools, file);
  expect((await build(out, { out: `${out}-corrected`, holdout: 0, tools })).decisions.masked).toBe(0);
});

it("a gap's command fills this run, and what cannot occur is no gap", async () => {
  const options = { out: join(scratch(), "run"), depth: 2 };
  const { out } = options;
  const cell = (tool, situation) => {
    const { rows, situations } = JSON.parse(readFileSync(join(out, "coverage.json"), "utf8"));
    return rows.find((row) => row.tool === tool).cells[situations.indexOf(situation)];
  };
  const before = await build("examples/shop/logs.jsonl", options);
  expect([cell("find_customer", "parallel"), cell("refund_item", "recover")]).toEqual([null, 0]);
  expect(offered(await textOf(out, "/list?motif=recover+refund_item"))).toEqual([
    `groundgym build ${out} --depth 2 --env YOUR_ENVIRONMENT --out ${out}`,
  ]);
  const after = await build(out, { ...options, env: "shop" });
  expect(cell("refund_item", "recover")).toBeGreaterThanOrEqual(2);
  expect([after.heldOut, after.read - after.synthesis.kept]).toEqual([before.heldOut, before.read]);
  await expect(build(out, { ...options, env: "clinic" })).rejects.toThrow(/holds another run/);
});
