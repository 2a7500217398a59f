import { readFileSync } from "node:fs";
import { join } from "node:path";
import { expect, onTestFinished, test } from "vitest";
import { modelServer } from "../../../test/model-server.js";
import { logOf, people } from "../../../test/people.js";
import { scratch } from "../../../test/scratch.js";
import { DATA, hasData } from "../../../test/shared.js";
import { Random, UsageError } from "../../conversation/index.js";
import { Run } from "../../runs/run.js";
import { dialogueOf } from "./dialogue.js";
import { readDialogues } from "./read-dialogues.js";
import { realism } from "./realism.js";
import { styleIndex } from "./style-index.js";
import { holdOut } from "./user-turns.js";

const STIFF = "Certainly — please proceed with <script>it</script>.";

async function serve(script) {
  const server = await modelServer(script);
  onTestFinished(server.close);
  return server;
}

test("a simulator continues each real context, and the run resumes from stored replies", async () => {
  const server = await serve([STIFF]);
  const options = { user: server.spec, human: [logOf(people(2))], out: join(scratch(), "run") };
  const found = await realism([], options);
  expect(found.replies).toEqual({ all: 8 });
  expect(found.features.longDash).toMatchObject({ value: 1, human: 0 });
  const third = server.requests
    .map(({ body }) => body.messages)
    .find((messages) => messages.at(-1).content === "Which order?");
  expect(third[0].content).toMatch(/Your goal:\nCancel order 700\d/);
  expect(third.filter(({ role }) => role === "assistant").map(({ content }) => content)).toEqual([
    "hi",
    "cancel my order",
  ]);

  expect(await realism([], options)).toEqual(found);
  expect(server.requests).toHaveLength(8);
  const page = readFileSync(join(options.out, "report.html"), "utf8");
  expect(page).toContain("&lt;script>");
  expect(page).not.toContain("<script>");
});

test.each([
  ["can always tell", (text) => (text.indexOf("Certainly") > text.indexOf("B: [") ? "A" : "b"), 50],
  ["always says A", () => "A", 0],
])("a judge that %s", async (_, pick, distance) => {
  const same = { persona: true, style: false, expertise: true, information: false, pacing: false };
  const judge = await serve(({ body: { messages } }) =>
    JSON.stringify(messages[0].content.includes("same person") ? same : { human: pick(messages[0].content) }),
  );
  const simulated = people(3).map((each) => ({ ...each, messages: [{ role: "user", content: STIFF }] }));
  const { judged } = await realism([logOf(simulated)], { human: [logOf(people(3))], judge: judge.spec });
  expect(judged).toMatchObject({ sameTask: 3, failures: 0, turingDistance: { mean: distance, n: 3 } });
  expect(judged.fidelity.mean).toBeCloseTo(40);
  expect(judge.requests.some(({ text }) => text.includes("Which order"))).toBe(false);
});

test("a judge's failures are in no score, and overlap and small samples are named", async () => {
  const log = logOf(people(2));
  const { judged, cautions } = await realism([log], { human: [log], judge: (await serve(["{}"])).spec });
  expect(judged).toMatchObject({ failures: 6, fidelity: undefined, turingDistance: undefined });
  expect(cautions.join()).toMatch(/mostly noise.*among the human ones.*no verdict/);
});

test("wrong usage is refused", async () => {
  const [one, two] = [logOf(people(1)), logOf(people(2))];
  await expect(realism([], { human: [two] })).rejects.toThrow(UsageError);
  await expect(realism([two], { human: [two], user: "m" })).rejects.toThrow(UsageError);
  await expect(realism([two], { human: [one] })).rejects.toThrow(/two human dialogues/);
  await expect(
    realism([logOf([{ messages: [{ role: "assistant", content: "Hi" }] }])], { human: [two] }),
  ).rejects.toThrow(/No user speaks/);
});

test.skipIf(!hasData)("other people score about the baseline at 50 dialogues, and a model user far below", async () => {
  const star = await readDialogues([join(DATA, "human/star.jsonl")], {}, new Run());
  expect(new Set(star.map(({ person }) => person)).size).toBe(83);
  const { train, heldout } = holdOut(star, 0.5, 0);
  const [some, others] = [train, heldout].map((side) => new Random(0).shuffle(side).slice(0, 50).map(dialogueOf));
  const halves = styleIndex(some, others);
  expect(Math.abs(halves.index - halves.humanBaseline)).toBeLessThan(7);
  const tau = await readDialogues([join(DATA, "logs/tau2-bench/gpt-4.1-retail.json")], {}, new Run());
  const model = styleIndex(tau.map(dialogueOf), train.map(dialogueOf));
  expect(model.interval[1]).toBeLessThan(model.humanRange[0]);
});

test("in whole episodes, the scripted user keeps its goal, and a wayward one is caught", async () => {
  const options = { human: [logOf(people(4))], env: "shop", count: 30, maxSteps: 60 };
  const rates = async (user, more) => {
    const { episodes } = await realism([], { ...options, user, ...more });
    return Object.fromEntries(Object.entries(episodes).map(([name, rate]) => [name, rate.mean ?? rate]));
  };
  expect(await rates("scripted")).toMatchObject({ played: 30, faithful: 1, madeUpFacts: 0, passed: 1 });
  expect(await rates(() => "It is order Z99999. ###STOP###")).toMatchObject({
    goalKept: 0,
    madeUpFacts: 1,
    earlyStops: 1,
  });
  const heedless = ({ messages }) => (messages.some(({ content }) => content === "hm") ? "Bye. ###STOP###" : "hm");
  expect(await rates(heedless)).toMatchObject({ goalKept: 0, earlyStops: 1 });
  expect(await rates(() => "hm", { maxSteps: 3, count: 4 })).toMatchObject({ faithful: 0, missedStops: 1 });
  await expect(realism([], { human: options.human, user: "scripted", agent: "x" })).rejects.toThrow(/--env/);
});

test("leaked thinking is counted, and moves no feature", async () => {
  const human = [logOf(people(4))];
  const leaking = people(4).map((each) => ({
    ...each,
    messages: each.messages.map((message) =>
      message.role === "user"
        ? { ...message, content: `<think>Well — perhaps so.</think>\n${message.content}` }
        : message,
    ),
  }));
  const [clean, leaked] = [await realism(human, { human }), await realism([logOf(leaking)], { human })];
  expect([clean.leaks, leaked.leaks]).toEqual([0, 4]);
  expect(leaked.features).toEqual(clean.features);
});
