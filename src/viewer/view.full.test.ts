import { join } from "node:path";
import { expect, it, onTestFinished } from "vitest";
// The compiled viewer, which has the browser's script beside it.
import { view } from "../../dist/viewer/view.js";
import { openBrowser } from "../../test/browser.js";
import { modelServer } from "../../test/model-server.js";
import { scratch } from "../../test/scratch.js";
import { agent, call, talk, user } from "../../test/talk.js";
import { build } from "../dataset/build/build.js";
import { evaluate } from "../evaluation/evaluate.js";
import { reviewsOf } from "../runs/read.js";

async function opened(runs) {
  const [{ url, close }, browser] = await Promise.all([view(runs, { port: 0 }), openBrowser()]);
  const page = await browser.newPage();
  const strays = [];
  page.on(
    "request",
    (request) => request.url().startsWith(url) || request.url() === "about:blank" || strays.push(request.url()),
  );
  page.on("pageerror", (error) => strays.push(error.message));
  onTestFinished(async () => {
    await Promise.all([browser.close(), close()]);
    expect(strays).toEqual([]);
  });
  await page.goto(url);
  const navigate = (act) => Promise.all([page.waitForEvent("load"), act()]);
  return {
    page,
    navigate,
    press: (key) => page.keyboard.press(key),
    texts: (selector) => page.locator(selector).allInnerTexts(),
  };
}

const reviewed = (out) => reviewsOf(out).map(({ id, message, accepted, note }) => [id, message, accepted, note]);

it("filters, lights up sources, and keeps the decision in hand through evidence, a note and a reload", async () => {
  const out = join(scratch(), "run");
  await build(["examples/shop/logs.jsonl"], { out, holdout: 0 });
  const { page, navigate, press, texts } = await opened([out]);
  await navigate(() => page.click("#tabs >> text=Conversations"));
  await navigate(() => page.selectOption('[name="reason"]', "ungrounded-argument"));
  expect([new URL(page.url()).search, await page.locator(".row").count()]).toEqual(["?reason=ungrounded-argument", 2]);
  await page.goBack();
  await expect.poll(() => page.inputValue('[name="reason"]')).toBe("");
  await page.goForward();
  await press("j");
  await navigate(() => press("Enter"));

  await page.click(".argument.bad");
  await expect.poll(async () => (await texts(".panel:visible")).join()).toMatch(/^ungrounded \/order_id = R1\d+ \w+/);
  const inHand = Number((await page.getAttribute(".current", "id")).slice(1));
  const verdicts = () => reviewed(out).map(([, ...rest]) => rest);
  await press("a");
  await expect.poll(verdicts).toEqual([[inHand, true, ""]]);
  await page.waitForSelector(".current >> text=overturned: ungrounded-argument");

  await press("Escape");
  await press("w");
  await page.keyboard.type("rare, a guess");
  await press("Escape");
  await page.reload();
  await press("r");
  await expect.poll(verdicts).toEqual([[inHand, false, "rare, a guess"]]);

  const argument = page.locator(".argument.good").first();
  await argument.click();
  await page.waitForSelector(".user .lit");
  expect(await texts(".lit")).toEqual([JSON.parse(await argument.innerText())]);
  await page.locator(".consent").last().click();
  await page.setViewportSize({ width: 900, height: 400 });
  const shared = page.url();
  await page.goto("about:blank");
  await page.goto(shared);
  expect((await texts(".panel:visible")).join()).toMatch(/confirmed.*proposal.*answer/s);
  expect(await page.locator(".current").evaluate((turn) => turn.getBoundingClientRect().top)).toBeLessThan(400);

  await page.goto(shared.replace(/\?.*/, ""));
  await press("a");
  expect(await texts("#alert")).toEqual([expect.stringMatching(/^No decision is in hand/)]);
  await page.goto(shared.replace(/conversations.*/, "conversations/57"));
  await navigate(() => press("u"));
  expect([new URL(page.url()).search, await page.evaluate(() => document.activeElement.id)]).toEqual([
    "?from=50",
    "c57",
  ]);
  expect(reviewed(out)).toHaveLength(1);

  await press("/");
  await page.keyboard.type(" CANCELLED  order ");
  await navigate(() => press("Enter"));
  await navigate(() => page.click(".row"));
  expect(await page.locator('.current [data-source~="hit"]').count()).toBeGreaterThan(0);
});

it("returns from a conversation to the decision that was showing, with its skips and its undo", async () => {
  const out = join(scratch(), "run");
  const logs = [1, 2, 3, 4, 5].map((n) =>
    talk([user(`Where is ${"my ".repeat(n)}lamp?`), call("get_order", { id: `B7${n}77` }, "none")], { id: `c${n}` }),
  );
  await build(logs, { out, holdout: 0 });
  const { page, navigate, press } = await opened([out]);
  const showing = () => page.getAttribute(".decision:visible", "id");
  await page.keyboard.type("nkept\nrss");
  await expect.poll(() => reviewed(out)).toEqual([["c1", 1, false, "kept"]]);
  const left = await showing();
  await navigate(() => press("o"));
  await page.goBack();
  await expect.poll(showing).toBe(left);
  await page.keyboard.type("zzz");
  await expect.poll(() => reviewed(out)).toEqual([]);
  await page.reload();
  await expect.poll(() => page.inputValue('.decision:visible [name="note"]')).toBe("kept");
});

it("50 reviews typed at 100 ms a key land on the decisions that were showing, through slow and failed saves", async () => {
  const out = join(scratch(), "run");
  const logs = Array.from({ length: 130 }, (_, n) =>
    talk([user(`Where is ${"my ".repeat(n)}lamp?`), call("get_order", { id: `B7${n}77` }, "none"), agent("Which?")], {
      id: `c${n}`,
    }),
  );
  await build(logs, { out, holdout: 0 });
  const { page, press, texts } = await opened([out]);
  let posts = 0;
  await page.route("**/conversations/*", async (route) => {
    await new Promise((go) => setTimeout(go, 150));
    await (++posts === 7 ? route.abort() : route.continue());
  });
  await page.evaluate(() => {
    window.shown = [];
    addEventListener("keydown", () => window.shown.push(document.querySelector(".decision:not([hidden])").id), true);
  });
  const keys = Array.from({ length: 50 }, (_, at) => (at % 3 === 0 ? "r" : "a"));
  await page.keyboard.type(keys.join(""), { delay: 100 });
  const shown = await page.evaluate(() => window.shown);
  expect(new Set(shown).size).toBe(50);
  const intended = shown.map((id, at) => [`c${id.slice(1, -2)}`, 1, keys[at] === "a", ""]);

  await page.keyboard.type("sazn", { delay: 100 });
  const noted = await page.getAttribute(".decision:visible", "id");
  await page.keyboard.type("a note");
  await press("Enter");
  await press("r");
  await page.reload();
  const all = [...intended, [`c${noted.slice(1, -2)}`, 1, false, "a note"]].sort();
  await expect.poll(() => reviewed(out).sort(), { timeout: 30_000 }).toEqual(all);
  await expect.poll(async () => (await texts("#progress")).join()).toMatch(/51 of 130 reviewed.*right in 18 of 51/s);
  expect(await page.locator(".decision:visible").count()).toBe(1);
});

it("says that an interrupted evaluation has stopped", async () => {
  const out = join(scratch(), "run");
  const stop = new AbortController();
  const begun = {};
  begun.promise = new Promise((go) => Object.assign(begun, { resolve: go }));
  const waits = ({ signal }) =>
    new Promise((_, fail) => {
      begun.resolve();
      signal.addEventListener("abort", () => fail(signal.reason));
    });
  let replies = 0;
  const student = (request) => (++replies > 6 ? waits(request) : "I can't do that.");
  const running = evaluate({ env: "shop", agent: student, count: 24, concurrency: 1, out, signal: stop.signal });
  await begun.promise;
  const { texts } = await opened([out]);
  expect((await texts("#score")).join()).toMatch(/^Running. pass\^1 [\d.]+% so far. \d of 24 episodes/);
  stop.abort();
  await expect(running).rejects.toThrow();
  await expect
    .poll(async () => (await texts("#score")).join(), { timeout: 10_000 })
    .toMatch(/^Stopped.*Repeat its command/);
});

it("follows a run that is still going, and sets two runs side by side at their first difference", async () => {
  const [good, bad] = ["good", "bad"].map((name) => join(scratch(), name));
  let release = () => {};
  const held = new Promise((go) => {
    release = go;
  });
  let reached = () => {};
  const begun = new Promise((go) => {
    reached = go;
  });
  const server = await modelServer(
    async () => {
      reached();
      await held;
      return "I can't do that.";
    },
    { owner: "llamacpp" },
  );
  onTestFinished(() => server.close());
  await evaluate({ env: "helpdesk", agent: "scripted", count: 3, out: good });
  const running = evaluate({ env: "helpdesk", agent: server.spec, count: 3, out: bad });
  await begun;
  const { page, navigate, texts } = await opened([bad, good]);
  expect((await texts("#score")).join()).toMatch(/^Running. No score yet. 0 of 3 episodes/);
  release();
  const { pass } = await running;
  await page.waitForSelector(`#score >> text=Finished. pass^1 ${(100 * pass[1]).toFixed(1)}%. 3 of 3 episodes`);

  await navigate(() => page.click("#tabs >> text=Failures"));
  expect((await texts(".cause")).join()).toMatch(/refuses where the teacher.*I can't do that.*Teacher/s);
  await navigate(() => page.click(".cause a"));
  expect(await texts(".changes .bad td:last-child")).toContain("unchanged");
  await navigate(() => page.click('[aria-label="Compare"] a'));
  expect(await texts("#difference")).toEqual(["They part after 2 messages"]);
  expect((await texts(".pair .turns > :first-child")).map((text) => text.includes("I can't do that."))).toEqual([
    true,
    false,
  ]);
});
