import { join } from "node:path";
import fc from "fast-check";
import { expect, it } from "vitest";
import { agentOf, domain, play } from "../../../test/episodes.js";
import { scratch } from "../../../test/scratch.js";
import { Random } from "../../conversation/index.js";
import { scriptOf } from "../../environments/script.js";
import { evaluate } from "../../evaluation/evaluate.js";
import { readJsonLines } from "../../runs/files.js";
import { certify } from "../certify.js";
import { localRunner } from "../runner.js";

const shop = await domain("shop");
const callOf = (name, args) => ({ name, arguments: JSON.stringify(args) });
const plainTask = (workflow, ...twists) =>
  shop.composer.compose({ wishes: [{ workflow, twists }], identity: "given", upfront: false }, "test", new Random(1));

/** A model that makes these decisions in order. */
function studentOf(decisions) {
  const complete = async ({ messages }) => {
    const { content, tool_calls } = decisions[messages.filter(({ role }) => role === "assistant").length] ?? {};
    return {
      content: content ?? (tool_calls ? null : "Goodbye."),
      tool_calls,
      usage: { promptTokens: 0, completionTokens: 0, cost: 0 },
    };
  };
  return { model: { name: "student", complete, close: async () => {} } };
}
const run = (environment, job, agent) => localRunner({ environment, agent, concurrency: 1, seed: 0 }).run(job);
const decisionsOf = ({ conversation }) => conversation.messages.filter(({ role }) => role === "assistant");

async function failureOf(task, ...moves) {
  const { conversation } = await play(shop, task, { agent: agentOf(...moves) });
  const job = { id: task.id, task };
  const { messages } = (await run(shop, job, studentOf(decisionsOf({ conversation })))).conversation;
  return { job, messages, ...(await run(shop, { ...job, retake: { messages } })) };
}

it.each(["shop", "clinic", "helpdesk"])(
  "finds the one decision that was spoiled in %s, and passes from there",
  async (name) => {
    const environment = await domain(name);
    const tasks = await environment.tasks({ split: "train", count: 40, seed: 3 });
    const property = fc.asyncProperty(fc.constantFrom(...tasks), fc.nat(), async (task, draw) => {
      const job = { id: task.id, task };
      const right = await run(environment, job);
      const decisions = decisionsOf(right);
      const calls = decisions.filter(({ content, tool_calls }) => tool_calls && !content);
      fc.pre(calls.length > 0);
      const spoiled = calls[draw % calls.length];
      const student = studentOf(
        decisions.map((each) => (each === spoiled ? { content: "Sorry, I cannot do that." } : each)),
      );
      const { messages } = (await run(environment, job, student)).conversation;
      const { wrong } = await run(environment, { ...job, retake: { messages } });
      expect(wrong).toMatchObject({ message: right.conversation.messages.indexOf(spoiled), gravity: "error" });

      const corrected = await run(environment, { ...job, retake: { messages, takeOverAt: wrong.message } });
      const verdict = certify(corrected, {});
      expect(verdict).toMatchObject({ usable: true, outcome: "passed" });
      expect(verdict.decisions.find(({ target }) => target).message).toBe(wrong.message);
    });
    await fc.assert(property, { seed: 1, numRuns: 25 });
  },
);

it("blames the error and not the detour before it, which stays as masked context", async () => {
  const task = await plainTask("cancel", "forbidden");
  const { identity, wishes } = scriptOf(task);
  const order_id = wishes[0].facts.find(({ name }) => name === "order").exact;
  const moves = [
    callOf("get_product", { name: "lamp" }),
    callOf("find_customer", { email: identity.facts[0].exact }),
    callOf("get_order", { order_id }),
    callOf("cancel_order", { order_id }),
    "Done.",
  ];
  const { job, messages, wrong } = await failureOf(task, ...moves);
  expect(wrong).toMatchObject({ what: "calls cancel_order where the teacher refuses", gravity: "error" });
  const { conversation } = await run(shop, { ...job, retake: { messages, takeOverAt: wrong.message } });
  expect(conversation.reward).toBe(1);
  expect(
    decisionsOf({ conversation })
      .map(({ weight }) => weight)
      .slice(0, 4),
  ).toEqual([0, 0, 0, undefined]);
});

it("mends a lapse after the user's reminder", async () => {
  const task = await plainTask("cancel");
  const { job, messages, wrong } = await failureOf(task, "Is there anything else?");
  expect(wrong).toMatchObject({ message: 2, gravity: "lapse" });
  const { conversation } = await run(shop, { ...job, retake: { messages, takeOverAt: 3 } });
  expect(conversation.messages[2]).toMatchObject({ content: "Is there anything else?", weight: 0 });
  expect(conversation.reward).toBe(1);
});

it("eval names the first wrong decision of each failure, by the scripted teacher or by a model", async () => {
  const options = { env: "shop", agent: () => "I can't do that.", count: 8 };
  const out = join(scratch(), "run");
  const { causes } = await evaluate({ ...options, out });
  const failed = readJsonLines(join(out, "results.jsonl")).filter(({ pass }) => !pass);
  expect(failed.length).toBeGreaterThan(3);
  for (const { wrong } of failed)
    expect(wrong).toMatchObject({ gravity: "error", what: expect.stringMatching(/^refuses where/) });
  expect(causes[0].cause).toMatch(/^refuses where the teacher/);

  const byModel = await evaluate({ ...options, teacher: () => "What is your email?", out: join(scratch(), "run") });
  expect(byModel.causes).toMatchObject([{ cause: "refuses where the teacher asks the user", episodes: failed.length }]);
});
