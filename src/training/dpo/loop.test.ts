import { readFileSync } from "node:fs";
import { join } from "node:path";
import { expect, test } from "vitest";
import { people } from "../../../test/people.js";
import { scratch } from "../../../test/scratch.js";
import { agent, talk, user } from "../../../test/talk.js";
import { episodeMeasures } from "../../evaluation/realism/conduct.js";
import { ruleJudge } from "./judges.js";
import { bestRound, onlineDpo } from "./loop.js";
import { pairsOf } from "./pairs.js";
import { drawStates } from "./states.js";

const dialogues = (count) => people(count).map(({ goal, messages, id }) => talk(messages, { id, task: { id, goal } }));
const states = drawStates(dialogues(10), { prompts: 12, heldout: 4, seed: 0 });
const marks = (human_likeness, goal_fidelity = human_likeness) => ({ human_likeness, goal_fidelity });

/** Stand-ins: a model says a number, which is its mark. The model of round 1 is better, and that of round 2 worse. */
function standIns(changes = {}) {
  const seen = { sampled: [], trained: [] };
  const judge = async (_, { text }) => ({ ok: true, value: marks(Number(text)) });
  const level = (source) => (source.includes("round-1") ? 5 : source.includes("round-2") ? 2 : 1);
  const serve = async (source) => ({
    close: async () => {},
    async complete({ sample }) {
      seen.sampled.push(`${sample.slice(0, -2)} from ${source}`);
      return { content: String(level(source) + 3 * Number(sample.at(-1))), finish: "stop" };
    },
  });
  const train = async (from, _, to) => seen.trained.push([from, to]) && [{ loss: 0.5 }];
  const loop = {
    out: scratch(),
    model: "base",
    states,
    rounds: 2,
    candidates: 2,
    maxTokens: 9,
    trainStops: false,
    judge,
    evalJudge: judge,
    serve,
    train,
  };
  return { seen, loop: { ...loop, ...changes } };
}

test("held-out states share no goal with training, and keep one persona a conversation", () => {
  const goals = new Set(states.train.map(({ goal }) => goal));
  expect(states.heldout.filter(({ goal }) => goals.has(goal))).toEqual([]);
  expect(states.train.filter(({ ends }) => !ends)).toHaveLength(8);
  expect(states.train.filter(({ ends }) => ends).map(({ logged }) => logged)).toEqual(["thanks bye", "thanks bye"]);
  expect(new Set(states.heldout.map(({ prompt }) => prompt[0].content)).size).toBe(2);
  expect(() => drawStates(dialogues(1), { prompts: 4, heldout: 1, seed: 0 })).toThrow(/two goals/);
  expect(() => drawStates([talk([user("hi")])], { prompts: 4, heldout: 1, seed: 0 })).toThrow(
    /No conversation has a goal/,
  );
});

test("round two samples from, and refers to, round one's model; and the best round need not be the last", async () => {
  const { seen, loop } = standIns();
  const rounds = await onlineDpo(loop);
  const [one, two] = [1, 2].map((round) => join(loop.out, `round-${round}`, "model"));
  expect([...new Set(seen.sampled)]).toEqual([
    "heldout from base",
    "round 1 from base",
    `heldout from ${one}`,
    `round 2 from ${one}`,
    `heldout from ${two}`,
  ]);
  expect(seen.trained).toEqual([
    ["base", one],
    [one, two],
  ]);
  expect(bestRound(rounds)).toMatchObject({ round: 1, heldout: { gain: { goal_fidelity: { mean: 4, n: 2 } } } });
  const [pair] = readFileSync(join(loop.out, "round-2/pairs.jsonl"), "utf8").split("\n");
  expect(JSON.parse(pair)).toMatchObject({
    prompt: states.train[0].prompt.map(({ role, content }) => ({ role, content })),
    chosen: [{ role: "assistant", content: "8" }],
    rejected: [{ content: "5" }],
  });
});

test("a killed loop goes on at its step", async () => {
  const killed = standIns({ train: () => Promise.reject(new Error("killed")) });
  await expect(onlineDpo(killed.loop)).rejects.toThrow("killed");
  const { seen, loop } = standIns({ out: killed.loop.out });
  const rounds = await onlineDpo(loop);
  expect(seen.sampled.filter((each) => each.endsWith("base"))).toEqual([]);
  expect(await onlineDpo({ ...loop, serve: undefined, train: undefined })).toEqual(rounds);
});

test("a round with no pairs says why, and a judge that never answers ends the run", async () => {
  const { seen, loop } = standIns({ judge: async () => ({ ok: true, value: marks(7) }) });
  expect((await onlineDpo(loop))[2]).toMatchObject({ model: "base", noPairs: expect.stringContaining("2 or more") });
  expect(seen.trained).toEqual([]);
  const mute = standIns({ judge: async () => ({ ok: false, failure: "prose" }) });
  await expect(onlineDpo(mute.loop)).rejects.toThrow(/marked no candidate: prose/);
});

test("pairs need a margin, never choose half a message, and train stops both ways", () => {
  const [middle, end] = [states.train[0], states.train.at(-1)];
  const candidates = [
    { state: middle.id, text: "cut", truncated: true, stops: false, marks: marks(10, 10) },
    { state: middle.id, text: "good", stops: false, marks: marks(6, 5) },
    { state: middle.id, text: "bad", stops: true, marks: marks(4, 3.5) },
    { state: middle.id, text: "unmarked", stops: false, failure: "prose" },
    { state: end.id, text: "and more", stops: false },
  ];
  const found = (stops) =>
    pairsOf([middle, end], candidates, stops).map(({ reason, chosen, rejected }) => [reason, chosen, rejected]);
  expect(found(false)).toEqual([["human_likeness", "good", "bad"]]);
  expect(found(true).slice(1)).toEqual([
    ["premature-stop", "bad", "bad ###STOP###"],
    ["missed-stop", "thanks bye ###STOP###", "and more"],
  ]);
  candidates.push({ state: middle.id, text: "bye", thought: "I leave.", stops: true, marks: marks(9, 5) });
  expect(found(false)).toEqual([["human_likeness", "good", "bad"]]);
});

test("a simulator that thinks has thoughts in its prompts and pairs, and the judge sees none", async () => {
  const thinking = drawStates(dialogues(10), { prompts: 12, heldout: 4, seed: 0, thinks: true });
  const judged = new Set();
  const judge = async (_, { text }) => judged.add(text) && { ok: true, value: marks(text === "bye" ? 1 : 9) };
  const complete = async ({ sample, thinking }) => ({
    reasoning: thinking && (sample.endsWith("0") ? "I leave." : "I stay."),
    content: sample.endsWith("0") ? "bye ###STOP###" : "go on",
    finish: "stop",
  });
  const serve = async () => ({ complete, close: async () => {} });
  const trained = [];
  const train = async (_, pairs) => trained.push(...pairs) && [{ loss: 0.5 }];
  const { loop } = standIns({
    states: thinking,
    thinks: true,
    trainStops: true,
    judge,
    evalJudge: judge,
    serve,
    train,
  });
  await onlineDpo(loop);

  const [state] = thinking.train;
  expect(state.prompt.find(({ role }) => role === "assistant").content).toMatch(/^<think>\n.+\n<\/think>/);
  expect(thinking.train.at(-1)).toMatchObject({ ends: true, thought: "Nothing is left to do." });
  expect([...judged].sort()).toEqual(["bye", "go on"]);
  const behind = (thought, text) => `<think>\n${thought}\n</think>\n\n${text}`;
  expect(trained[0]).toMatchObject({ chosen: behind("I stay.", "go on"), rejected: behind("I leave.", "bye") });
  expect(trained.find(({ reason }) => reason === "premature-stop")).toMatchObject({
    chosen: behind(state.thought, state.logged),
    rejected: behind("I leave.", "bye ###STOP###"),
  });
});

test("the rule judge marks down length, an assistant's manner, and facts lost or made up", async () => {
  const state = { goal: "Cancel order 7001 at 6 pm.", logged: "its 7001", talk: [], persona: { verbosity: "terse" } };
  const marked = async (text) => (await ruleJudge(state, { text })).value;
  expect(await marked("7001, for 6pm")).toEqual(marks(10));
  expect(await marked("ok")).toEqual(marks(10, 4));
  expect(await marked("order 9999")).toEqual(marks(10, 1));
  expect(
    (await marked("Certainly — the number of my order is 7001, so let me know what else you need")).human_likeness,
  ).toBeLessThan(4);
});

test("whole episodes count a user's failure against it, and leave out a provider's", () => {
  const episode = (messages, reward, rest = {}) => ({
    conversation: talk(messages, { reward, task: { id: "t", goal: "Cancel order 7001." } }),
    ending: "user-stop",
    ...rest,
  });
  const found = episodeMeasures([
    episode([user("cancel 7001"), agent("Done."), user("bye")], 1),
    episode([user("cancel 9999"), agent("What is your name?"), user("bye")], 0),
    episode([user("cancel 7001")], undefined, { failure: { owner: "user" } }),
    episode([], undefined, { failure: { owner: "provider" } }),
  ]);
  const third = { mean: 1 / 3, n: 3 };
  expect(found).toMatchObject({ played: 4, userFailures: 1, goalKept: third, stoppedRightly: third, passed: third });
});
