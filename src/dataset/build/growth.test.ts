import { appendFileSync, mkdirSync, readFileSync, renameSync, rmSync, writeFileSync } from "node:fs";
import { dirname, join } from "node:path";
import fc from "fast-check";
import { expect, it, vi } from "vitest";
import { claudeCodeLines } from "../../../test/agent-dialects.js";
import { parcel } from "../../../test/parcels.js";
import { scratch } from "../../../test/scratch.js";
import { agent, call, user } from "../../../test/talk.js";
import { toRecordLine } from "../../logs/writers/record.js";
import { readRun, reviewsOf } from "../../runs/read.js";
import { WHOLE } from "../../runs/reviews.js";
import { Store } from "../../runs/store.js";
import { build } from "./build.js";
import { RULES } from "./ground-logs.js";

const numberIn = (text) => Number(/PK7(\d{4})/.exec(text)[1]);
const continued = (conversation) => ({
  ...conversation,
  messages: [...conversation.messages, user("Thank you."), agent("You are welcome.")],
});
/** As an application logs it: no origin, and only the fields that are named. */
const logged = (conversation, ...fields) => {
  const record = JSON.parse(toRecordLine(conversation));
  return JSON.stringify(Object.fromEntries(["messages", ...fields].map((field) => [field, record[field]])));
};

function project(options = {}) {
  const dir = scratch();
  const [logs, out] = [join(dir, "logs"), join(dir, "run")];
  const rows = (name, run = out) => readFileSync(join(run, name), "utf8").split("\n").filter(Boolean);
  const notes = [];
  return {
    dir,
    logs,
    out,
    notes,
    rows,
    write(name, lines) {
      mkdirSync(dirname(join(logs, name)), { recursive: true });
      writeFileSync(join(logs, name), lines.map((line) => `${line}\n`).join(""));
      return join(logs, name);
    },
    grow: (more = {}) =>
      build([logs], {
        out,
        onEvent: ({ type, message }) => type === "note" && notes.push(message),
        ...options,
        ...more,
      }),
    review(number, message, accepted, note = "") {
      const found = [...readRun(out)].find(({ messages }) => numberIn(messages[1].content) === number);
      const store = new Store(out, "read");
      if (found) store.reviews.set({ id: found.id, message, accepted, note });
      store.close();
      return found !== undefined;
    },
    weightsOf(number, run = out) {
      const row = rows("train.jsonl", run).find((each) => numberIn(each) === number);
      return row && JSON.parse(row).messages.flatMap(({ weight }) => weight ?? []);
    },
  };
}

it("however logs are added, overlapped, reordered and reviewed, sides hold and a review moves only its own row", async () => {
  const number = fc.nat(23);
  const file = fc.record({
    name: fc.constantFrom("a/chat.jsonl", "b/chat.jsonl", "c.jsonl"),
    parcels: fc.array(fc.tuple(number, fc.boolean()), { minLength: 1, maxLength: 12 }),
  });
  const review = fc.record({ number, message: fc.constantFrom(WHOLE, 2), accepted: fc.boolean() });
  const days = fc.array(fc.tuple(file, fc.array(review, { maxLength: 2 })), { minLength: 2, maxLength: 4 });
  const property = fc.asyncProperty(days, fc.boolean(), async (steps, withIds) => {
    const { write, grow, rows, review } = project({ holdout: 0.3 });
    const sideOfTask = new Map();
    const wholeReviews = new Map();
    const rebuild = async () => {
      await grow();
      const sets = { train: rows("train.jsonl"), heldout: rows("heldout.jsonl") };
      for (const [side, set] of Object.entries(sets)) {
        for (const n of set.map(numberIn)) {
          expect(sideOfTask.get(n >> 1) ?? side).toBe(side);
          sideOfTask.set(n >> 1, side);
          expect(wholeReviews.get(n) ?? parcel(n).reward === 1).toBe(true);
        }
      }
      const all = [...sets.train, ...sets.heldout].map(numberIn);
      expect(new Set(all).size).toBe(all.length);
      return sets;
    };
    for (const [{ name, parcels }, reviews] of steps) {
      const lines = parcels.map(([n, longer]) =>
        withIds
          ? logged(longer ? continued(parcel(n)) : parcel(n), "id", "task", "reward")
          : logged(parcel(n), "task", "reward"),
      );
      write(name, lines);
      let before = await rebuild();
      for (const { number: n, message, accepted } of reviews) {
        if (!review(n, message, accepted)) continue;
        if (message === WHOLE) wholeReviews.set(n, accepted);
        const after = await rebuild();
        const others = (set) => set.filter((row) => numberIn(row) !== n);
        expect([others(after.train), others(after.heldout)]).toEqual([others(before.train), others(before.heldout)]);
        before = after;
      }
    }
  });
  await fc.assert(property, { seed: 1, numRuns: Number(process.env.RUNS ?? 12) });
});

it("takes in new files, longer files and new outcomes, and says so", async () => {
  const { dir, write, grow, notes, weightsOf } = project({ holdout: 0 });
  const line = (conversation) => logged(conversation, "id");
  const first = write("1.jsonl", [1, 2, 3].map(parcel).map(line));
  await grow();
  appendFileSync(first, `${line(parcel(4))}\n`);
  write("2.jsonl", [parcel(1), continued(parcel(2)), parcel(6)].map(line));
  const rewards = join(dir, "outcomes.csv");
  writeFileSync(rewards, "id,reward\nc3,0\n");
  expect(await grow({ rewards })).toMatchObject({ selected: 4, unusable: { failed: 1 } });
  expect(notes.at(-1)).toMatch(/2 conversations added, 1 continued, 1 with a new outcome; 1 read that the run had/);
  expect([weightsOf(2), weightsOf(3)]).toEqual([[1, 1, 1], undefined]);

  renameSync(first, first.replace("1.jsonl", "old.jsonl"));
  expect(await grow()).toMatchObject({ selected: 4, unusable: { failed: 1 } });
  expect(notes.at(-1)).toMatch(/nothing is new/);
});

it("a review stays with its conversation when another day's file has the same name", async () => {
  const { dir, logs, out, write, grow, review, weightsOf } = project({ holdout: 0 });
  write("d1/chat.jsonl", [logged(parcel(0))]);
  await grow();
  review(0, 2, true);
  rmSync(join(logs, "d1"), { recursive: true });
  write("d2/chat.jsonl", [logged(parcel(5))]);
  const merged = join(dir, "merged");
  await build([join(logs, "d2"), out], { out: merged, holdout: 0 });
  await grow();
  for (const run of [merged, out]) {
    expect(weightsOf(0, run)).toEqual([1, 1, 1]);
    expect(weightsOf(5, run)).toEqual([0, 1, 1]);
  }
});

it("a failed conversation in two overlapping exports stays failed", async () => {
  const { dir, write, grow, rows } = project({ holdout: 0 });
  write("1.jsonl", [logged(parcel(1), "id"), logged(parcel(2), "id")]);
  write("2.jsonl", [logged(parcel(1), "id"), logged(continued(parcel(1)), "id")]);
  const rewards = join(dir, "outcomes.csv");
  writeFileSync(rewards, "id,reward\nc1,0\n");
  await grow({ rewards });
  expect(rows("train.jsonl").map(numberIn)).toEqual([2]);
});

it("redaction keeps a run's reviews, redacts their notes, and refuses another key", async () => {
  const { dir, out, write, grow, review, weightsOf } = project({ holdout: 0 });
  write("1.jsonl", [logged({ ...parcel(0), id: "ana@mail.example" }, "id")]);
  await grow();
  review(0, 2, true, "Checked with bo.lind@mail.example");
  const shared = join(dir, "shared");
  await build([out], { out: shared, holdout: 0, redact: true });
  expect(weightsOf(0, shared)).toEqual([1, 1, 1]);
  expect(reviewsOf(shared)).toMatchObject([{ note: expect.stringContaining("Checked with") }]);
  expect(readFileSync(join(shared, "run.db"), "latin1")).not.toContain("@mail.example");

  vi.stubEnv("GROUNDGYM_REDACT_KEY", "another");
  await expect(build([out], { out: shared, holdout: 0, redact: true })).rejects.toThrow(/GROUNDGYM_REDACT_KEY/);
  vi.unstubAllEnvs();
});

it("other rules judge a run again, and keep its reviews and its split", async () => {
  const { out, write, grow, review, rows, notes } = project({ holdout: 0.3 });
  write(
    "1.jsonl",
    Array.from({ length: 20 }, (_, n) => logged(parcel(n), "task")),
  );
  await grow();
  review(0, 2, true);
  await grow();
  const before = [rows("train.jsonl"), rows("heldout.jsonl")];
  const store = new Store(out, "write");
  store.notes.set(RULES, 0);
  store.close();
  await grow();
  expect(notes).toContainEqual(expect.stringContaining("judged again"));
  expect([rows("train.jsonl"), rows("heldout.jsonl")]).toEqual(before);
});

it("an environment that fails is forgotten, and one that works need not be named again", async () => {
  const { write, grow } = project({ depth: 1 });
  write("1.jsonl", readFileSync("examples/shop/logs.jsonl", "utf8").split("\n").slice(0, 10));
  await grow();
  await expect(grow({ env: "clinic", mine: true })).rejects.toThrow(/certified/);
  const filled = await grow({ env: "shop" });
  expect(filled.synthesis.kept).toBeGreaterThan(0);
  expect(await grow()).toMatchObject({ selected: filled.selected, synthesis: { kept: filled.synthesis.kept } });
});

it.each([
  ["clinic", true],
  ["shop", false],
])("the shop's logs, filled in %s, are warned of other tools: %s", async (env, isWarned) => {
  const warnings = [];
  const { write, grow } = project({ depth: 1, env, onWarning: (warning) => warnings.push(warning) });
  write("1.jsonl", readFileSync("examples/shop/logs.jsonl", "utf8").split("\n").slice(0, 10));
  await grow();
  expect(warnings.join().includes("few tools in common")).toBe(isWarned);
});

it("synthesised conversations stay, and a rejection removes one row alone", async () => {
  const { logs, out, write, grow, rows } = project({ env: "shop", depth: 1 });
  const lines = readFileSync("examples/shop/logs.jsonl", "utf8").trim().split("\n");
  write("1.jsonl", lines.slice(0, 20));
  await grow();
  const before = rows("train.jsonl");
  const played = () => [...readRun(out)].filter(({ origin }) => origin.synthesised);
  const first = played();
  const store = new Store(out, "read");
  store.reviews.set({ id: store.get(store.placed("train")[0]).verdict.id, message: WHOLE, accepted: false, note: "" });
  store.close();
  await grow();
  expect(rows("train.jsonl")).toEqual(before.slice(1));

  appendFileSync(join(logs, "1.jsonl"), lines.slice(20, 30).join("\n"));
  await grow();
  expect(first.length).toBeGreaterThan(0);
  expect(
    played()
      .slice(0, first.length)
      .map(({ id }) => id),
  ).toEqual(first.map(({ id }) => id));
});

it.each([1, 2])("keeps a conversation on the side of one that it begins with, in %i builds", async (builds) => {
  const { write, grow, rows } = project({ holdout: 0.3 });
  const long = (n) => {
    const more = [user(`And now ${"abcdefghijklmnopqrst".slice(n).split("").join(" x")}, please?`), agent("No.")];
    return { ...parcel(n), messages: [...parcel(n).messages, ...more, ...parcel(50 + n).messages.slice(1)] };
  };
  const numbers = Array.from({ length: 12 }, (_, n) => n);
  write(
    "1.jsonl",
    numbers.map((n) => logged(parcel(n))),
  );
  if (builds === 2) await grow();
  write(
    "2.jsonl",
    numbers.map((n) => logged(long(n))),
  );
  await grow();
  const [held, trained] = ["heldout.jsonl", "train.jsonl"].map((file) => rows(file).map(numberIn));
  expect([held.length > 0, held.length + trained.length]).toEqual([true, 24]);
  expect(held.filter((n) => trained.includes(n))).toEqual([]);
});

it("finishes a reply that was still being logged, and gives a session's later parts its outcome", async () => {
  const { dir, write, grow, out } = project({ holdout: 0 });
  const [look, result] = call("Bash", { command: "ls" }, "a.txt");
  const lines = claudeCodeLines([user("List."), { ...look, content: "Let me look." }, result, agent("One file.")]);
  const firstCall = lines.findIndex((line) => JSON.stringify(line).includes('"type":"tool_use"'));
  write(
    "s.jsonl",
    lines.slice(0, firstCall).map((line) => JSON.stringify(line)),
  );
  const { sessionId } = lines.find((line) => line.sessionId);
  writeFileSync(join(dir, "rewards.csv"), `id,reward\n${sessionId},0\n`);
  await grow({ rewards: [join(dir, "rewards.csv")] });
  const cleared = claudeCodeLines([user("Hello again."), agent("Hello.")]).map((line) => ({
    ...line,
    uuid: `${line.uuid}-2`,
    parentUuid: line.parentUuid && `${line.parentUuid}-2`,
  }));
  write(
    "s.jsonl",
    [...lines, ...cleared].map((line) => JSON.stringify(line)),
  );
  await grow();
  expect([...readRun(out)].map(({ messages, reward }) => [messages.length, reward])).toEqual([
    [4, 0],
    [2, 0],
  ]);
});

it("writes the rows afresh if someone has edited the file", async () => {
  const { write, grow, rows, out } = project({ holdout: 0 });
  write(
    "1.jsonl",
    [0, 1, 2].map((n) => logged(parcel(n), "id")),
  );
  await grow();
  const before = rows("train.jsonl");
  writeFileSync(join(out, "train.jsonl"), before.toReversed().join("\n"));
  write("2.jsonl", [logged(parcel(3), "id")]);
  await grow();
  expect(
    rows("train.jsonl")
      .filter((row) => numberIn(row) !== 3)
      .sort(),
  ).toEqual(before.sort());
});
