import { expect, it } from "vitest";
import { modelUser } from "./model-user.js";
import { PRESETS } from "./presets.js";

async function samplingAskedOf(name, preset, official) {
  const asked = {};
  const complete = async ({ temperature, topP }) => {
    Object.assign(asked, { temperature, topP });
    return { content: "My order is late.", finish: "stop" };
  };
  await modelUser({ model: { name, complete }, preset, official, system: "Be a customer.", sample: "1" }).speak({
    messages: [],
  });
  return asked;
}

it("cools a local user only where neither a preset nor a benchmark says how to sample it", async () => {
  expect(await samplingAskedOf("local:small.gguf", PRESETS.chat)).toEqual({ temperature: 0.7, topP: 0.9 });
  expect(await samplingAskedOf("hosted", PRESETS.chat)).toEqual({});
  expect(await samplingAskedOf("local:simulator", PRESETS.mimesis)).toEqual({ temperature: 1 });
  expect(await samplingAskedOf("local:small.gguf", PRESETS.chat, { userTemperature: 0 })).toEqual({ temperature: 0 });
});
