// tsx bench/mining.ts ENV LOGS... [--python PATH] [--tasks N] [--sample FILE]
// Mines the logs, draws tasks, and executes the expected writes of each in a fresh session of the environment.
// FILE gets 30 of them at random as scripted players played them, and then any that failed.

import { writeFileSync } from "node:fs";
import { parseArgs } from "node:util";
import { type Audited, Random } from "../src/conversation/index.js";
import { audit } from "../src/dataset/audit/audit.js";
import { benchmarkSetup } from "../src/environments/benchmark/setup.js";
import { isComposed } from "../src/environments/domain/environment.js";
import { Customer } from "../src/environments/domain/rehearse.js";
import type { Call } from "../src/environments/environment.js";
import { type Script, scriptOf } from "../src/environments/script.js";
import { certify } from "../src/episodes/certify.js";
import { localRunner } from "../src/episodes/runner.js";
import { mine } from "../src/synthesis/mining/mine.js";
import { grouped, isId, leavesIn } from "../src/synthesis/mining/values.js";
import { environmentOf } from "../test/environments.js";
import { invalidity } from "./mining-validity.js";

const SAMPLE = 30;
const text = { type: "string" } as const;
const { values, positionals } = parseArgs({
  allowPositionals: true,
  options: { python: text, tasks: text, sample: text },
});
const [env = "shop", ...inputs] = positionals;
const logs: Audited[] = [];
for await (const audited of audit(inputs, {})) logs.push(audited);

const environment = await environmentOf({ env, python: values.python });
const mined = await mine(environment, logs);
console.log(JSON.stringify(mined.mined, null, 1));
const tasks = await mined.tasks({ split: "train", count: Number(values.tasks ?? 1000), seed: 0 });
const scripts = tasks.map((task) => scriptOf(task) as Script);

/** An expected write with plain text wherever any text with some facts will do. */
function executable({ name, arguments: args }: Call): Call {
  return {
    name,
    arguments: JSON.stringify(JSON.parse(args, (_, value) => value?.["<text with>"]?.join(" ") ?? value)),
  };
}

let failed = 0;
for (const { expected } of scripts) {
  const session = await environment.start(undefined);
  let error = false;
  for (const write of expected.writes) error ||= (await session.call(executable(write), "agent")).error;
  failed += Number(error);
  await session.close();
}
const kinds = (key: (script: Script) => unknown): number =>
  new Set(scripts.map((each) => JSON.stringify(key(each)))).size;
const writes = scripts.flatMap(({ expected }) => expected.writes);
console.log({
  tasks: tasks.length,
  failed,
  differentWishes: kinds(({ customer, wishes }) => [
    customer,
    wishes.map((wish) => [wish.workflow, wish.facts.map(({ value }) => value)]),
  ]),
  differentWrites: kinds(({ expected }) => expected.writes),
  customers: kinds(({ customer }) => customer),
  withRefusal: scripts.filter(({ expected }) => expected.refuses).length,
  writes: Object.fromEntries(grouped(writes, ({ name }) => name).map((group) => [group[0]?.name, group.length])),
});

if (isComposed(environment)) {
  const faults: string[] = [];
  for (const task of tasks) faults.push((await invalidity(task, environment.composer)) ?? "");
  console.log({ valid: faults.filter((fault) => !fault).length, faults: faults.filter(Boolean).slice(0, 10) });
} else {
  // Not how mining tells them: here a test customer is the owner of anything that a test task's reference actions read.
  const owners = new Set<string>();
  const session = await environment.start(undefined);
  for (const task of await environment.tasks({ split: "test", seed: 0 })) {
    for (const action of benchmarkSetup(task)?.actions ?? []) {
      const { content } = await session.call(action, "agent");
      for (const id of content.match(/[a-z]+_[a-z]+_\d{4}\b/g) ?? []) owners.add(id);
    }
  }
  await session.close();
  let ofTest = 0;
  for (const { id, facts } of mined.composer.playbook.customers("train")) {
    const { identified } = await Customer.meet(mined.composer.playbook, { id, facts });
    const records = [...(identified.result as Map<unknown, unknown>).values()];
    ofTest += Number(leavesIn(records).some(({ value }) => isId(value) && owners.has(String(value))));
  }
  console.log({ ownersInTestTasks: owners.size, minedCustomersAmongThem: ofTest });
}

const runner = localRunner({ environment: mined, concurrency: 1, seed: 0 });
const sample: string[] = [];
let certified = 0;
for (const task of new Random(0).shuffle(tasks)) {
  const episode = await runner.run({ id: task.id, task });
  const { usable, detail } = certify(episode, {});
  certified += Number(usable);
  if (!usable) console.log(task.id, detail);
  if (sample.length < SAMPLE || !usable) sample.push(`${JSON.stringify(episode.conversation)}\n`);
}
console.log({ certifiedWithScriptedPlayers: certified });
if (values.sample) writeFileSync(values.sample, sample.join(""));
await mined.close();
await environment.close();
