import { readFileSync, writeFileSync } from "node:fs";
import { join } from "node:path";
import fc from "fast-check";
import { expect, it } from "vitest";
import { domain, play } from "../../../test/episodes.js";
import { scratch } from "../../../test/scratch.js";
import { Random } from "../../conversation/index.js";
import { synth } from "../../dataset/synth/synth.js";
import { builtInVoice, withSlots, wordingsFor } from "../../environments/voice/voice.js";
import { say } from "../../environments/wording.js";
import { ground } from "../../grounding/ground.js";
import { readRun } from "../../runs/read.js";
import { loggedPhrases } from "./logged.js";

const shop = await domain("shop");
const folder = () => join(scratch(), "run");
const speech = (out, role) =>
  [...readRun(out)].flatMap(({ messages }) => messages.filter((each) => each.role === role && each.content));

/** A scripted stand-in for a model. It marks the example, and also offers a phrase that has lost its values. */
function marker({ messages }) {
  const example = /^Example: (.*)$/m.exec(messages[0].content)[1];
  return JSON.stringify({ phrases: [`${example} ¤`, "Call 555 now."] });
}

it("a value that is lifted out of a sentence goes back in as it was", () => {
  const property = fc.property(fc.stringMatching(/^[\w@#(.)$+]{1,12}$/), fc.nat(), (value, seed) => {
    const sentence = `Ещё (раз): ${value} — да`;
    expect(say(withSlots(sentence, { value }), new Random(seed), { value })).toBe(sentence);
  });
  fc.assert(property, { seed: 1 });
});

it("test tasks state a wish in none of the wordings that training has", () => {
  const lists = Object.entries(builtInVoice(shop.composer.playbook).phrases).filter(([key]) => key.startsWith("wish."));
  expect(lists.length).toBeGreaterThan(10);
  for (const [key, all] of lists) {
    const held = wordingsFor("test", all, true);
    expect(held.filter((each) => wordingsFor("train", all).includes(each))).toEqual([]);
    // Otherwise a user who withholds every fact would fall back on a wording of training.
    if (key.endsWith(".wants"))
      expect(
        held.some((each) => !each.includes("{")),
        key,
      ).toBe(true);
  }
});

it("a model writes a whole voice once, in a file that gives the same conversations again", async () => {
  const [first, second] = [folder(), folder()];
  await synth({ env: "shop", count: 30, voice: marker, language: "Markish", out: first });
  for (const role of ["user", "assistant"]) {
    const turns = speech(first, role);
    expect(turns.filter(({ content }) => !content.includes("¤") || content.includes("555 now"))).toEqual([]);
  }
  const lines = Object.keys(JSON.parse(readFileSync(join(first, "voice.json"), "utf8")).lines);
  expect(lines).toContain("I have cancelled {1}.");
  const file = join(scratch(), "Voice.JSON");
  writeFileSync(file, `\uFEFF${readFileSync(join(first, "voice.json"), "utf8").replaceAll("\n", "\r\n")}`);
  await synth({ env: "shop", count: 30, voice: file, out: second });
  expect(speech(second, "user")).toEqual(speech(first, "user"));
  await expect(synth({ env: "shop", count: 1, voice: file, agent: () => "", out: folder() })).rejects.toThrow(
    /only in English/,
  );
});

it.each([() => "…", (example) => example, (example) => `- **${example}**`])(
  "refuses a model that writes no voice: %s",
  async (phrase) => {
    const voice = ({ messages }) =>
      JSON.stringify({ phrases: [phrase(/^Example: (.*)$/m.exec(messages[0].content)[1])] });
    await expect(synth({ env: "clinic", count: 1, voice, language: "German", out: folder() })).rejects.toThrow(
      /no usable German/,
    );
  },
);

it("a steady agent says each thing in one way, to users who are as varied as ever", async () => {
  const [varied, steady] = [folder(), folder()];
  await synth({ env: "shop", count: 25, draw: "unaimed", out: varied });
  await synth({ env: "shop", count: 25, draw: "unaimed", steadyAgent: true, out: steady });
  const offers = (out) =>
    new Set(
      speech(out, "assistant").flatMap(({ content }) => content.match(/[A-Z][^.!?]*thing (?:else|more).*/) ?? []),
    );
  expect(offers(varied).size).toBeGreaterThan(5);
  expect(offers(steady).size).toBe(1);
  expect(speech(steady, "user")).toEqual(speech(varied, "user"));
});

it.each([
  [{ phrases: { "fact.order.says": ["It is this one."] } }, /fact.order.says: "It is this one." lacks \{value\}/],
  [{ phrases: { "wish.cancel.says": ["Stop {parcel}."] } }, /has \{parcel\}, which nothing fills/],
  [{ phrases: { "user.yes": [] } }, /user.yes: it has no phrase/],
  [{ phrases: { "user.yes": [" "] } }, /user.yes: it has no phrase/],
  [{ phrases: { "user.done": ["((Bye|Ciao)|Later)."] } }, /has a stray \|/],
  [{ lines: { "Order {1} is gone.": ["{first name}, {1} is gone."] } }, /has a stray \{/],
  [{ phrases: { "user.yes": "Aye." } }, /is not a voice/],
])("names what an edit has broken: %j", async (voice, message) => {
  const file = join(scratch(), "voice.json");
  writeFileSync(file, JSON.stringify(voice));
  await expect(synth({ env: "shop", count: 1, voice: file, out: folder() })).rejects.toThrow(message);
});

it("takes users' sentences from logs with the values lifted out, and none that still has a particular", async () => {
  const plan = { wishes: [{ workflow: "cancel", twists: [] }], identity: "given", upfront: false };
  const task = await shop.composer.compose(plan, "train", new Random(1));
  const { conversation } = await play(shop, task);
  const [email, order] = conversation.messages.flatMap(({ tool_calls = [] }) =>
    tool_calls.flatMap((call) => Object.values(JSON.parse(call.function.arguments))),
  );
  const logOf = (words) => {
    const log = {
      ...conversation,
      messages: conversation.messages.with(1, { role: "user", content: `${words} I am ${email}.` }),
    };
    return { conversation: log, verdict: ground(log) };
  };
  const logs = [
    `pls cancel ${order} asap!!`,
    `Cancel ${order} for my wife Mirela.`,
    `Cancel ${order} by the 14th.`,
  ].map(logOf);
  expect((await loggedPhrases(shop, logs))["wish.cancel.says"]).toEqual(["pls cancel {order} asap!!"]);

  const out = folder();
  await synth({ env: "shop", count: 60, fill: [logs[0].conversation], out });
  expect(speech(out, "user").some(({ content }) => /cancel R\d+ asap!/.test(content))).toBe(true);
});
