import { describe, expect, it } from "vitest";
import { agentOf, domain, play } from "../../../../test/episodes.js";
import { SCRIPTED_BEHAVIOURS } from "../../../episodes/users/scripted.js";
import { ground } from "../../../grounding/ground.js";
import { structureOf } from "../../../structure/motifs.js";
import { SITUATIONS } from "../../../structure/situations.js";
import { countTokens } from "../../../structure/tokens.js";
import { Replayer } from "../../../synthesis/replay/first-difference.js";
import { passesIdle } from "../../idle.js";
import { scriptOf } from "../../script.js";
import { isTestPair } from "../plan.js";

const WRONG_WRITE = {
  shop: ({ orders }) => ({
    name: "change_address",
    arguments: JSON.stringify({ order_id: orders[0], address: "Nowhere" }),
  }),
  clinic: ({ patient_id }) => ({ name: "update_phone", arguments: JSON.stringify({ patient_id, phone: "0" }) }),
  helpdesk: ({ account_id }) => ({ name: "add_credit", arguments: JSON.stringify({ account_id, amount: 1 }) }),
};
const seen = new Set();

describe.each(Object.keys(WRONG_WRITE))("%s", (name) => {
  const tasksOf = async (count, split = "test") => (await domain(name)).tasks({ split, count, seed: 1 });

  it("is solved by its scripted players under every behaviour, grounded and repeatably", async () => {
    const environment = await domain(name);
    for (const [at, task] of (await tasksOf(80)).entries()) {
      const behaviour = [undefined, ...SCRIPTED_BEHAVIOURS][at % 8];
      const { conversation, score } = await play(environment, task, { behaviour });
      const verdict = ground(conversation, { consent: "confirmed" });
      expect([task.goal, behaviour, score.detail]).toEqual([task.goal, behaviour, undefined]);
      expect(
        verdict.decisions.flatMap(({ findings }) => findings).filter(({ reason }) => reason !== "tool-error"),
      ).toEqual([]);
      expect(JSON.stringify(conversation.messages)).not.toMatch(/undefined|NaN/);
      expect((await new Replayer(environment).replay(conversation)).difference).toBeUndefined();
      for (const { situations } of structureOf(conversation, verdict).situations)
        for (const each of situations) seen.add(each);
    }
  });

  it("keeps customers and some compositions out of training", async () => {
    const [train, test] = await Promise.all([tasksOf(100, "train"), tasksOf(100)]).then((all) =>
      all.map((tasks) => tasks.map(scriptOf)),
    );
    const reserved = ({ wishes }) =>
      wishes.some(
        ({ workflow }, at) =>
          at > 0 && wishes[at - 1].workflow !== workflow && isTestPair(wishes[at - 1].workflow, workflow),
      );
    expect(train.filter(({ customer }) => test.some((other) => other.customer === customer))).toEqual([]);
    expect([train.some(reserved), test.some(reserved)]).toEqual([false, true]);
  });

  it("fails agents that do nothing, refuse all, or make one wrong write", async () => {
    const environment = await domain(name);
    for (const task of await tasksOf(40)) {
      const { changes, told } = scriptOf(task).expected;
      const reward = async (agent) => (await play(environment, task, { agent })).conversation.reward;
      const owed = changes.length > 0 || told.length > 0;
      expect(await reward(agentOf("Is there anything else?"))).toBe(owed ? 0 : 1);
      expect(passesIdle(task, false)).toBe(!owed);
      expect(await reward(agentOf("I can't do that."))).toBe(owed ? 0 : 1);

      const { messages } = (await play(environment, task)).conversation;
      const session = await environment.start(task);
      for (const { role, tool_calls = [] } of messages) {
        for (const call of tool_calls) await session.call(call.function, role === "user" ? "user" : "agent");
      }
      expect((await session.score(messages)).reward).toBe(1);
      const wrong = WRONG_WRITE[name](
        JSON.parse(messages.find(({ role, error }) => role === "tool" && !error).content),
      );
      if ((await session.call(wrong, "agent")).error) await session.call(wrong, "agent");
      expect(await session.score(messages)).toMatchObject({
        reward: 0,
        detail: expect.stringContaining("a wrong change"),
      });
    }
  });

  it("passes the expected writes in reverse order, where they are independent", async () => {
    const environment = await domain(name);
    const tasks = (await tasksOf(100)).filter((task) => {
      const { expected, situations, outage } = scriptOf(task);
      const apart =
        new Set(expected.writes.map((call) => call.name)).size > 1 &&
        !/appointment.*appointment/.test(expected.writes.map((call) => call.name).join());
      return apart && !outage && !situations.includes("guide") && !situations.includes("handoff");
    });
    expect(tasks.length).toBeGreaterThan(0);
    for (const task of tasks) {
      const { writes, told } = scriptOf(task).expected;
      const agent = agentOf(writes.toReversed(), `I can't do more. ${told.join(" and ")} . Anything else?`);
      expect((await play(environment, task, { agent })).score.detail).toBeUndefined();
    }
  });
});

it("between them the domains show every situation", () => {
  expect([...seen].sort()).toEqual([...SITUATIONS].sort());
});

it("shop's policy and schemas stay near 1,000 tokens", async () => {
  const { policy, tools } = await (await domain("shop")).start(undefined);
  expect(countTokens({ messages: [{ role: "system", content: policy }], tools })).toBeLessThan(1050);
});
