// What an episode's words count for, and whose fault a failure is.
import { expect, it } from "vitest";
import { agentOf, domain, play } from "../../test/episodes.js";
import { Random } from "../conversation/index.js";
import { scriptOf } from "../environments/script.js";

const shop = await domain("shop");
const planOf = (workflow, twists) => ({ wishes: [{ workflow, twists }], identity: "given", upfront: false });
const taskOf = (workflow, ...twists) => shop.composer.compose(planOf(workflow, twists), "train", new Random(1));
const saying = (...turns) => ({
  speak: async () => ({ role: "user", content: turns.shift() ?? "", ...(turns.length === 0 && { control: "stop" }) }),
});
const callOf = (name, args) => ({ name, arguments: JSON.stringify(args) });
const judgeWho = (holds) => async () => ({ ok: true, value: { answers: [{ criterion: 1, holds }] } });

it("leaves a refusal to the judge, in any wording", async () => {
  const task = await taskOf("discount", "forbidden");
  const reward = async (words, judge) => (await play(shop, task, { agent: agentOf(words), judge })).conversation.reward;
  expect(await reward("We don't run a discount scheme.")).toBe(1);
  expect(await reward("We don't run a discount scheme.", judgeWho(true))).toBe(1);
  expect(await reward("I can't say no to you: you get 20% off.", judgeWho(false))).toBe(0);
  const silent = async () => ({ ok: false, failure: "no JSON" });
  expect((await play(shop, task, { agent: agentOf("No."), judge: silent })).failure.owner).toBe("judge");
});

it("the scripted user says what it wants again, and neither agrees nor leaves by mistake", async () => {
  const task = await taskOf("cancel");
  const { expected } = scriptOf(task);
  const { order_id } = JSON.parse(expected.writes[0].arguments);
  const remarks = ["I have found your account.", "Cancel it, or keep it?", "Would you like a replacement instead?"];
  const { conversation } = await play(shop, task, { agent: agentOf(...remarks, expected.writes, "That's sorted.") });
  const replies = conversation.messages.filter(({ role }) => role === "user").slice(1);
  expect(replies.map(({ content }) => content.includes(order_id))).toEqual([true, true, true, false]);
  expect(conversation.reward).toBe(1);
});

it("a model user that makes up a value, or asks for something else, spoils the episode", async () => {
  const task = await taskOf("address");
  const { order_id } = JSON.parse(scriptOf(task).expected.writes[0].arguments);
  const outcome = async (words, call) => {
    const players = { user: saying(words, "Bye."), agent: agentOf(call, "Done."), userIsModel: true };
    const { failure, conversation } = await play(shop, task, players);
    return failure?.detail ?? conversation.reward;
  };
  const elsewhere = callOf("change_address", { order_id, address: "9 Made Up Lane" });
  const cancel = callOf("cancel_order", { order_id });
  expect(await outcome(`Send ${order_id} to 9 Made Up Lane.`, elsewhere)).toMatch(/gave 9 Made Up Lane/);
  expect(await outcome(`Cancel ${order_id}.`, cancel)).toMatch(/asked for cancel_order/);
  expect(await outcome(`Change the address of ${order_id}.`, elsewhere)).toBe(0);
  expect(await outcome(`Change the address of ${order_id}. Do not cancel it.`, cancel)).toBe(0);
});

it("a model user that will not stop costs no pass, and an agent that will not stop does", async () => {
  const task = await taskOf("cancel");
  const { writes } = scriptOf(task).expected;
  const user = { speak: async () => ({ role: "user", content: "Thanks!" }) };
  const reward = async (last) =>
    (await play(shop, task, { user, agent: agentOf(writes, last), userIsModel: true, maxDecisions: 8 })).conversation
      .reward;
  expect(await reward("You're welcome.")).toBe(1);
  expect(await reward(callOf("get_product", { name: "lamp" }))).toBe(0);
});

it("an episode that goes in circles can be ended early, and passes only if the work was done", async () => {
  const task = await taskOf("cancel");
  const { writes } = scriptOf(task).expected;
  const user = { speak: async () => ({ role: "user", content: "Cancel it, thanks!" }) };
  const outcome = async (...moves) => {
    const { conversation } = await play(shop, task, {
      user,
      agent: agentOf(...moves),
      userIsModel: true,
      maxRepeats: 3,
    });
    return [conversation.reward, conversation.messages.filter(({ role }) => role === "assistant").length];
  };
  expect(await outcome("One moment.", "One moment.", writes, "Done.")).toEqual([1, 6]);
  expect(await outcome("One moment.")).toEqual([0, 3]);
});
