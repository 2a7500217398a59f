import { expect, test } from "vitest";
import { agent, call, system, talk, user } from "../../../test/talk.js";
import { localRunner } from "../../episodes/runner.js";
import { loggedPhrases } from "../../episodes/voices/logged.js";
import { ground } from "../../grounding/ground.js";
import { mine } from "./mine.js";

const RIDERS = Array.from({ length: 12 }, (_, rider) => `r${rider}@bikes.test`);
const NOTES = ["ring the bell twice", "leave it by the gate"];
const tools = ["find_rider", "set_alerts", "add_note", "request_hire", "puncture"].map((name) => ({ name }));

function bikes() {
  const made = [];
  return {
    policy: "",
    tools,
    userTools: [],
    async call({ name, arguments: args }) {
      const rider = RIDERS.indexOf(JSON.parse(args).mail);
      if (name === "find_rider") return { content: `{"rider_id":"RD${100 + rider}"}`, error: rider === -1 };
      made.push(name + args);
      return { content: '{"ok":true}', error: false };
    },
    changes: async () => made.map((after, at) => ({ pointer: `/made/${at}`, after })),
    close: async () => {},
  };
}
const environment = { name: "bikes", version: "1", tasks: async () => [], start: async () => bikes() };

/** `requestOf` gives a rider's words, and the arguments that they lead to. */
const logsOf = (tool, requestOf) =>
  RIDERS.map((mail, rider) => {
    const [words, args] = requestOf(rider);
    const rider_id = `RD${100 + rider}`;
    const messages = [
      system("Help riders."),
      user(`I am ${mail}. ${words}`),
      call("find_rider", { mail }, { rider_id }),
      agent("Shall I do that?"),
      user("Yes."),
      call(tool, { rider_id, ...args }, { ok: true }),
    ];
    const conversation = talk(messages, { tools });
    return { conversation, verdict: ground(conversation) };
  });

async function spokenIn(mined) {
  const runner = localRunner({ environment: mined, concurrency: 1, seed: 0 });
  const tasks = await mined.tasks({ split: "train", count: 20, seed: 0 });
  const episodes = await Promise.all(tasks.map((task) => runner.run({ id: task.id, task })));
  return episodes
    .flatMap(({ conversation }) => conversation.messages)
    .flatMap(({ role, content }) => (role === "tool" ? [] : (content ?? [])))
    .join("\n");
}

test("a flag is spoken of as on or off, and no logged sentence that settles it is used again", async () => {
  const logs = logsOf("set_alerts", (rider) => [
    `Set my alerts ${rider % 2 ? "on" : "off"}.`,
    { enabled: rider % 2 > 0 },
  ]);
  const mined = await mine(environment, logs);
  const spoken = await spokenIn(mined);
  expect(spoken).toContain("(alerts: off)");
  expect(spoken).not.toMatch(/true|false|enabled|RD\d/);
  expect(await loggedPhrases(mined, logs)).not.toHaveProperty(["wish.set_alerts.says"]);
});

test("a note that users dictate is asked for, and not made up", async () => {
  const logs = logsOf("add_note", (rider) => [`Add a note: ${NOTES[rider % 2]}.`, { note: NOTES[rider % 2] }]);
  const mined = await mine(environment, logs);
  expect(mined.mined.workflows.add_note.arguments.note).toBe("the user");
  expect(await spokenIn(mined)).toContain('(note: "ring the bell twice")');
});

test("a request is a write, and a number of things is asked for as one", async () => {
  const logs = logsOf("request_hire", (rider) => [
    `Request a hire for ${30 + rider} minutes.`,
    { minutes: 30 + rider },
  ]);
  expect(await spokenIn(await mine(environment, logs))).toContain("How many minutes");
});

test("a write that is taken for a read is named", async () => {
  const logs = logsOf("puncture", () => ["I have a puncture.", {}]);
  await expect(mine(environment, logs)).rejects.toThrow("puncture is taken for a read, but changed /made/0");
});
