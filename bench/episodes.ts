// What the loop itself costs. The models are a scripted stand-in on loopback, and the commands are the compiled ones.
// Usage: npm run build && npx tsx bench/episodes.ts [synth] [state] [eval] [queue]
import { spawn } from "node:child_process";
import { once } from "node:events";
import { mkdtempSync, readFileSync, rmSync } from "node:fs";
import { tmpdir } from "node:os";
import { join } from "node:path";
import { z } from "zod";
import { groupBy, sum } from "../src/conversation/index.js";
import { World } from "../src/environments/domain/world.js";
import { sentencesOf } from "../src/environments/wording.js";
import { readRun } from "../src/runs/read.js";
import { modelServer } from "../test/model-server.js";
import { groundgym, startRedis } from "../test/redis.js";
import { shopStandIn } from "../test/stand-in.js";

const folder = mkdtempSync(join(tmpdir(), "groundgym-bench-"));
const USAGE = `data:text/javascript,process.on("exit",()=>console.log(JSON.stringify(process.resourceUsage())))`;
let runs = 0;

async function timed(line: string): Promise<{ out: string; seconds: number; cpu: number; megabytes: number }> {
  const out = join(folder, String(runs++));
  const began = performance.now();
  const child = spawn(process.execPath, ["--import", USAGE, "dist/cli/main.js", ...line.split(" "), "--out", out], {
    stdio: ["ignore", "pipe", "ignore"],
  });
  const [chunks, [status]] = await Promise.all([child.stdout.toArray(), once(child, "exit")]);
  if (status !== 0) throw new Error(`${line} exited with ${status}`);
  const { userCPUTime, systemCPUTime, maxRSS } = JSON.parse(chunks.join("").trim().split("\n").at(-1) ?? "");
  return {
    out,
    seconds: (performance.now() - began) / 1000,
    cpu: (userCPUTime + systemCPUTime) / 1e6,
    megabytes: maxRSS / 1024,
  };
}

/** The share of the agent's sentences that its 20 commonest make up. */
function commonestShare(run: string): number {
  const sentences = [...readRun(run)]
    .flatMap(({ messages }) => messages)
    .flatMap(({ role, content }) => (role === "assistant" && content ? sentencesOf(content) : []));
  const counts = [...groupBy(sentences, String).values()].map(({ length }) => length);
  return sum(counts.sort((a, b) => b - a).slice(0, 20)) / sentences.length;
}

const PARTS: Record<string, () => Promise<void>> = {
  async synth() {
    for (const env of ["shop", "clinic", "helpdesk"]) {
      const [small, large] = [await timed(`synth --env ${env} -n 1000`), await timed(`synth --env ${env} -n 4000`)];
      const conversations = [...readRun(small.out)];
      const shapes = new Set(
        conversations.map(({ messages }) =>
          messages
            .map((each) => ("tool_calls" in each ? each.tool_calls?.map((call) => call.function.name) : each.role))
            .join(),
        ),
      );
      const { read, decisions } = JSON.parse(readFileSync(join(small.out, "summary.json"), "utf8"));
      const replayed = await groundgym(["replay", small.out, "--env", env]).status;
      console.log(
        `${env}: 1000 kept of ${read}, ${shapes.size} sequences, masked ${JSON.stringify(decisions.reasons)}, replay exits ${replayed}`,
      );
      console.log(
        `  ${(1000 / small.seconds).toFixed(0)} a second for 1000, ${(4000 / large.seconds).toFixed(0)} for 4000, start-up and exports included`,
      );
      const unaimed = await timed(`synth --env ${env} -n 500 --draw unaimed`);
      console.log(`  the 20 commonest sentences are ${(100 * commonestShare(unaimed.out)).toFixed(0)}% of the agent's`);
    }
  },
  async state() {
    const row = (id: number): object => ({
      id,
      status: "open",
      items: Array.from({ length: 10 }, (_, at) => ({ at, note: "x".repeat(130) })),
    });
    const state = { rows: Object.fromEntries(Array.from({ length: 2000 }, (_, id) => [`R${id}`, row(id)])) };
    const run = ({ id }: Record<string, unknown>, draft: object): unknown =>
      Object.assign((draft as typeof state).rows[String(id)] ?? {}, { status: "closed" });
    const tools = { close: { description: "", access: "write" as const, input: z.object({ id: z.string() }), run } };
    const each = async (work: (at: number) => unknown): Promise<number> => {
      const began = performance.now();
      for (let at = 0; at < 200; at++) await work(at);
      return (performance.now() - began) / 200;
    };
    const ours = await each(async (at) => {
      const world = new World(tools, state, "");
      for (const id of [at, at + 500]) await world.call({ name: "close", arguments: `{"id":"R${id}"}` }, "agent");
      world.changes();
    });
    const copied = await each(() => structuredClone(state));
    console.log(
      `${(JSON.stringify(state).length / 1e6).toFixed(1)} MB of state: ${ours.toFixed(2)} ms to start, write twice and compare; ${(copied / ours).toFixed(0)} times less than one deep copy`,
    );
  },
  async eval() {
    for (const [latencyMilliseconds, count] of [
      [0, 500],
      [200, 1280],
    ] as const) {
      const standIn = shopStandIn();
      let [first, last] = [0, 0];
      const script: typeof standIn = (seen) => {
        last = performance.now();
        first ||= last - latencyMilliseconds;
        return standIn(seen);
      };
      const server = await modelServer(script, { owner: "vllm", latencyMilliseconds, record: false });
      const { cpu, megabytes } = await timed(
        `eval --env shop --agent ${server.spec} --user ${server.spec} -n ${count} --concurrency 128`,
      );
      const full = (100 * server.stats.count * latencyMilliseconds) / (128 * (last - first));
      console.log(
        `${latencyMilliseconds} ms: ${server.stats.count / count} requests and ${((1000 * cpu) / count).toFixed(1)} ms of CPU an episode, ${megabytes.toFixed(0)} MB, ${full.toFixed(0)}% of the ideal rate`,
      );
      await server.close();
    }
  },
  async queue() {
    const [redis, server] = await Promise.all([
      startRedis(),
      modelServer(shopStandIn(), { latencyMilliseconds: 100, record: false }),
    ]);
    const workers: ReturnType<typeof groundgym>[] = [];
    const seconds: number[] = [];
    while (workers.length < 2) {
      const worker = groundgym(["worker", "--queue", redis.url, "--concurrency", "8"]);
      workers.push(worker);
      await worker.said(/waiting/);
      seconds.push(
        (await timed(`eval --env shop --agent ${server.spec} --user ${server.spec} -n 320 --queue ${redis.url}`))
          .seconds,
      );
    }
    const [one = 0, two = 0] = seconds;
    console.log(
      `320 episodes, 8 at once on each worker: one worker ${one.toFixed(1)} s, two ${two.toFixed(1)} s, ratio ${(one / two).toFixed(2)}`,
    );
    for (const worker of workers) worker.kill();
    await Promise.all([redis.stop(), server.close()]);
  },
};

try {
  for (const name of process.argv.length > 2 ? process.argv.slice(2) : Object.keys(PARTS)) await PARTS[name]?.();
} finally {
  rmSync(folder, { recursive: true });
}
