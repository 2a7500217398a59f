import { expect, it } from "vitest";
import { domain, play } from "../../../test/episodes.js";
import { Random } from "../../conversation/index.js";
import { scriptOf } from "../../environments/script.js";
import { ground } from "../../grounding/ground.js";

const CORRECTS_ITSELF = /, not \S+\d|but the (?:right|correct) /i;
const CHECKS = /(?:just to make sure|before i go|to double-check), i (?:asked|wanted)/i;
const HESITATES = /before i agree|just so i understand|so that i can verify/i;
const WONDERS = /will i get|am i going to|how long does the processing/i;
const LINGERS = /general information|any other way|where I can read about your rules/i;

async function played(name, split, count) {
  const environment = await domain(name);
  const tasks = await environment.tasks({ split, count, seed: 2 });
  return Promise.all(tasks.map((task) => play(environment, task)));
}

const said = ({ conversation }, role) =>
  conversation.messages.flatMap((message) => (message.role === role && message.content) || []).join("\n");

it.each(["shop", "clinic", "helpdesk"])(
  "wordy users change no outcome in %s, and are in no test task",
  async (name) => {
    const [train, test] = await Promise.all([played(name, "train", 150), played(name, "test", 60)]);
    for (const { conversation, score } of train) {
      expect(score.detail).toBeUndefined();
      expect(ground(conversation, { consent: "confirmed" }).decisions.every(({ target }) => target)).toBe(true);
    }
    for (const habit of [CORRECTS_ITSELF, CHECKS, HESITATES, WONDERS, LINGERS]) {
      expect(train.some((episode) => habit.test(said(episode, "user")))).toBe(true);
      expect(test.some((episode) => habit.test(said(episode, "user")))).toBe(false);
    }
  },
);

it("the agent reads a fact back before it uses it", async () => {
  const moves = (await played("shop", "train", 100)).flatMap((episode) =>
    [...said(episode, "assistant").matchAll(/(?:now go|now going) to (.+?)\./g)].map(([, address]) => ({
      address,
      episode,
    })),
  );
  expect(moves.length).toBeGreaterThan(5);
  for (const { address, episode } of moves)
    expect(said(episode, "assistant")).toContain(`The new address is ${address}.`);
});

it("the agent asks for a yes or a no once a proposal has had neither, and a user may answer in its words", async () => {
  const spoken = (await played("shop", "train", 200)).map(({ conversation }) =>
    conversation.messages.flatMap(({ role, content }) => (role !== "tool" && content) || []),
  );
  const urged = spoken.flatMap((turns) =>
    turns.flatMap((turn, at) => (/yes or no\.$/.test(turn) ? turns[at - 2] : [])),
  );
  expect(urged.length).toBeGreaterThan(3);
  for (const proposal of urged) expect(proposal).toMatch(/\?$/);
  const repeats = (turn, at, turns) => {
    const action = /^.*(?:Shall|Should) I (.{20,})\?/.exec(turn)?.[1];
    return action && turns[at + 1]?.includes(action);
  };
  expect(spoken.some((turns) => turns.some(repeats))).toBe(true);
});

it("a refusal that is repeated keeps its own reason", async () => {
  const turns = (await played("clinic", "train", 300)).flatMap((episode) => said(episode, "assistant").split("\n"));
  const repeats = turns.filter((turn) => /make an exception|bend the rule|get around that/.test(turn));
  expect(repeats.some((turn) => turn.includes("no free slot"))).toBe(true);
  for (const turn of repeats) expect(turn).not.toMatch(/^You have a referral/);
});

it("a rare reason for a refusal comes up more often in training tasks than in test tasks", async () => {
  const { composer } = await domain("shop");
  const plan = { wishes: [{ workflow: "quantity", twists: ["forbidden"] }], identity: "given", upfront: false };
  const overTheLimit = async (split) => {
    const random = new Random(0);
    let times = 0;
    for (let draw = 0; draw < 150; draw++) {
      const { refusals } = scriptOf(await composer.compose(plan, split, random)).expected;
      if (refusals[0].endsWith("that quantity")) times++;
    }
    return times;
  };
  expect(await overTheLimit("train")).toBeGreaterThan(1.3 * (await overTheLimit("test")));
});
