import fc from "fast-check";
import { expect, it, vi } from "vitest";
import { z } from "zod";
import { EnvironmentError } from "../environment.js";
import { ToolError } from "./define.js";
import { World } from "./world.js";

const write = (run) => ({
  description: "",
  access: "write",
  input: z.object({ key: z.string(), value: z.int() }),
  run,
});
const TOOLS = {
  set: write(({ key, value }, state) => {
    state.table[key] = { value };
    if (value < 0) throw new ToolError("negative");
  }),
  crash: write(() => null.x),
  hang: write(() => new Promise(() => {})),
  own: { ...write(() => "seen"), user: { cue: /own/ } },
};
const call = (name, key = "a", value = 1) => ({ name, arguments: JSON.stringify({ key, value }) });
const start = () => new World(TOOLS, { table: { a: { value: 0 }, b: { value: 0 } } }, "");

it("reports the net change of accepted writes, and leaves a fork alone", async () => {
  const writes = fc.array(fc.tuple(fc.constantFrom("a", "b"), fc.integer({ min: -1, max: 2 })));
  const property = fc.asyncProperty(writes, async (steps) => {
    const world = start();
    const fork = world.fork();
    const last = { a: 0, b: 0 };
    for (const [key, value] of steps)
      if (!(await world.call(call("set", key, value), "agent")).error) last[key] = value;
    const changed = Object.entries(last).filter(([, value]) => value !== 0);
    expect(world.changes()).toEqual(changed.map(([key, value]) => ({ pointer: `/table/${key}/value`, value })));
    expect(fork.changes()).toEqual([]);
  });
  await fc.assert(property, { seed: 1 });
});

it("answers a bad call with an error, and keeps each side to its own tools", async () => {
  for (const bad of [
    call("nothing"),
    call("constructor"),
    call("own"),
    call("set", 1),
    { name: "set", arguments: "{" },
  ]) {
    expect((await start().call(bad, "agent")).error).toBe(true);
  }
  expect([await start().call(call("own"), "user"), (await start().call(call("set"), "user")).error]).toEqual([
    { content: "seen", error: false },
    true,
  ]);
});

it("makes a crash or a time-out the environment's failure", async () => {
  await expect(start().call(call("crash"), "agent")).rejects.toThrow(EnvironmentError);
  vi.useFakeTimers();
  const hung = expect(start().call(call("hang"), "agent")).rejects.toThrow(/no result in 30 seconds/);
  await vi.runAllTimersAsync();
  vi.useRealTimers();
  await hung;
});
