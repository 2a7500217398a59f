import fc from "fast-check";
import { describe, expect, it } from "vitest";
import { agentOf, domain, play } from "../../test/episodes.js";
import { scriptOf } from "../environments/script.js";
import { ModelError } from "../models/model.js";
import { localRunner } from "./runner.js";
import { PRESETS } from "./users/presets.js";
import { isOffPlan } from "./users/thinking.js";

const environment = await domain("helpdesk");
const tasks = await environment.tasks({ split: "test", count: 30, seed: 0 });
const task = tasks.find((each) => scriptOf(each).expected.writes.length === 1 && !scriptOf(each).outage);
const [write] = scriptOf(task).expected.writes;

/** A scripted stand-in for a model, which repeats its last reply. */
function model(...replies) {
  const requests = [];
  async function complete(request) {
    const reply = replies[Math.min(requests.push(structuredClone(request)) - 1, replies.length - 1)];
    if (reply instanceof Error) throw reply;
    const usage = { promptTokens: 1, completionTokens: 1, cost: 0 };
    return {
      content: null,
      finish: "stop",
      usage,
      ...(typeof reply === "string" ? { content: reply } : structuredClone(reply)),
    };
  }
  return { name: "stand-in", requests, complete, close: async () => {} };
}
const calling = (call) => ({ tool_calls: [{ id: "c", type: "function", function: call }] });
const run = (agent, user, preset = "mimesis", within = environment) =>
  localRunner({
    environment: within,
    agent: { model: agent },
    users: [{ model: user, preset: PRESETS[preset] }],
    concurrency: 1,
    seed: 0,
  }).run({ id: "e", task });

describe("a model user", () => {
  it("is heard when it stops with a yes, unless a benchmark's rules end the episode at once", async () => {
    const players = () => [model(calling(write), "Done."), model("Yes, go ahead. ###STOP###")];
    const episode = await run(...players());
    expect(episode).toMatchObject({ earlyStop: true, ending: "user-stop" });
    expect(episode.conversation.messages.slice(1).map(({ content }) => content)).toEqual([
      "Yes, go ahead.",
      null,
      expect.any(String),
      "Done.",
    ]);
    const strict = {
      ...environment,
      start: async (each) => ({ ...(await environment.start(each)), rules: { stopAtOnce: true } }),
    };
    expect((await run(...players(), "mimesis", strict)).conversation.messages).toHaveLength(2);
  });

  it("gets its thoughts back, and a stop inside one is no stop", async () => {
    const user = model("maybe ###STOP### later</think>Hello there", "###TRANSFER###");
    const { conversation } = await run(model("Hi."), user);
    expect(conversation.messages.slice(1)).toMatchObject([
      { content: "Hello there", thought: "maybe ###STOP### later" },
      { content: "Hi." },
      { control: "transfer" },
    ]);
    expect(user.requests[1].messages.map(({ role }) => role)).toEqual(["system", "user", "assistant", "user"]);
    expect(user.requests[1].messages[2].content).toBe("<think>\nmaybe ###STOP### later\n</think>\n\nHello there");
    expect(user.requests[0].messages[0].content).toContain(`Your goal:\n${task.goal}`);
  });

  it.each([
    ["cut-off", { content: "I wonder whether", finish: "length" }, [4096, 8192, 16384]],
    ["role-flip", "Hello! How can I help you today?", [4096, 4096, 4096]],
    ["recital", "Play a real person who is chatting with a support agent.", [4096, 4096, 4096]],
    ["empty", "", [4096, 4096, 4096]],
  ])("is sampled again on a %s, and then fails unscored", async (fault, reply, room) => {
    const [agent, user] = [model("Hi."), model(reply)];
    const episode = await run(agent, user);
    expect(episode).toMatchObject({ failure: { owner: "user" }, userReplies: { all: 3, [fault]: 3 } });
    expect([episode.conversation.reward, agent.requests.length]).toEqual([undefined, 0]);
    expect(user.requests.map(({ maxTokens }) => maxTokens)).toEqual(room);
    expect(new Set(user.requests.map(({ sample }) => sample)).size).toBe(3);
    expect((await run(model("Bye."), model(reply, "Fine. ###STOP###"))).failure).toBeUndefined();
  });

  it("samples again a turn that strays from its own plan, and sends the third whatever it is", async () => {
    const opening = async (...replies) => {
      const { conversation, userReplies } = await run(model("Bye."), model(...replies, "Fine. ###STOP###"));
      return [conversation.messages.find(({ role }) => role === "user").content, userReplies["off-plan"]];
    };
    const madeUp = "<think>I give Z99999.</think>It is Z99999.";
    expect(await opening(madeUp, "<think>I give up.</think>Hello.")).toEqual(["Hello.", 1]);
    expect(await opening(madeUp, madeUp, madeUp)).toEqual(["It is Z99999.", 3]);
    const goal = "Give R123 and five, for tomorrow.";
    expect(isOffPlan("I give R123, 5. I give 2030-01-02.", "R123, five, tomorrow", goal)).toBe(false);
    expect(isOffPlan("I give R123, 5.", "Five, please.", goal)).toBe(true);
    expect(isOffPlan("I give my order R123 now.", "It is R123.", goal)).toBe(false);
    expect(isOffPlan("Should I give R123? Not yet.", "Hello.", goal)).toBe(false);
  });

  it("never lets a thought, a goal or its own calls reach the agent", async () => {
    const forms = [
      (said) => `<think>SECRET</think>${said}`,
      (said) => `SECRET\n</think>\n\n${said}`,
      (said) => `${said}<think>SECRET`,
      (said) => `<THINK>SECRET</THINK>${said}<thinking>SECRET</thinking>`,
      (said) => ({ content: said, reasoning: "SECRET" }),
      () => ({ content: "<think>SECRET", finish: "length" }),
      () => ({ content: "SECRET</think>", ...calling({ name: "check_lights", arguments: '{"SECRET":1}' }) }),
    ];
    const turns = fc.array(fc.tuple(fc.constantFrom(...forms), fc.lorem()), { maxLength: 6 });
    const property = fc.asyncProperty(turns, fc.constantFrom(...Object.keys(PRESETS)), async (some, preset) => {
      const agent = model("Go on.");
      await run(agent, model("Hello", ...some.map(([form, said]) => form(said)), "###STOP###"), preset);
      expect(agent.requests.length).toBeGreaterThan(0);
      expect(JSON.stringify(agent.requests)).not.toMatch(
        /SECRET|check_lights|line light|You are a customer|"expected"/,
      );
    });
    await fc.assert(property, { seed: 1 });
  });
});

describe("a failure has an owner", () => {
  it("shows the agent its broken or empty reply, and counts the episode", async () => {
    const agent = model(calling({ name: write.name, arguments: '{"a":' }), "", "Sorry.");
    const { conversation } = await run(agent, model("Help", "###STOP###"));
    expect(
      agent.requests[2].messages.filter(({ content }) => content?.startsWith("Error:")).map(({ role }) => role),
    ).toEqual(["tool", "user"]);
    expect(conversation.reward).toBe(0);
  });

  it.each([
    ["context", "agent", 0],
    ["request", "provider", undefined],
  ])("a %s error at the agent is the %s's", async (kind, owner, reward) => {
    const { failure, conversation } = await run(model(calling(write), new ModelError(kind, "no")), model("Help"));
    expect([failure.owner, conversation.reward, conversation.messages.length]).toEqual([owner, reward, 4]);
  });

  it("fails an agent that runs out of steps, though the state is right", async () => {
    const played = await play(environment, task, {
      agent: agentOf(write, { name: "get_account", arguments: "{}" }),
      maxDecisions: 5,
    });
    expect(played).toMatchObject({ ending: "max-steps", failure: { owner: "agent" }, conversation: { reward: 0 } });
    const ids = played.conversation.messages.flatMap(({ tool_call_id }) => tool_call_id ?? []);
    expect(new Set(ids).size).toBe(5);
  });
});
