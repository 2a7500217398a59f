// A Python class as an environment. It runs in the user's own Python, behind the same bridge as a benchmark.

import { hash } from "node:crypto";
import { existsSync, readFileSync } from "node:fs";
import { isObject, type Tool, tryParse, UsageError } from "../../conversation/index.js";
import { ToolSchema } from "../../grounding/schema.js";
import type { Run } from "../../runs/run.js";
import { openBridge } from "../benchmark/bridge.js";
import { startBridge } from "../benchmark/link.js";
import type { Call, Environment } from "../environment.js";
import { versionOf } from "../remote.js";

interface Described {
  name: string;
  policy: string;
  tools: Tool[];
  state: unknown;
}

/** Python checks no types, so a call is held to its schema here. */
function faultOf({ name, arguments: text }: Call, tools: readonly Tool[]): string | undefined {
  const [tool, given] = [tools.find((each) => each.name === name), tryParse(text)];
  if (!tool) return `there is no tool ${name}`;
  return isObject(given) ? ToolSchema.of(tool)?.fault(given) : "the arguments are not a JSON object";
}

/** With "" for `className`, it is the class with the most tools. */
export async function pythonEnvironment(path: string, className: string, run: Run): Promise<Environment> {
  if (!existsSync(path)) throw new UsageError(`No such file: ${path}`);
  const connect = () => startBridge(["backend", path, className], run);
  const bridge = await openBridge<Described>({
    name: path,
    connect,
    onWarning: (message) => run.signal?.aborted || run.warn(message),
  });
  const { name, policy, tools, state } = bridge.described;
  return {
    name,
    version: versionOf(policy, tools),
    source: hash("sha256", readFileSync(path, "utf8").replaceAll("\r\n", "\n")),
    state: async () => state,
    tasks: bridge.tasks,
    async start() {
      const session = await bridge.start(undefined);
      return {
        ...session,
        async call(call, side) {
          const fault = faultOf(call, side === "agent" ? tools : []);
          return fault ? { content: `Error: ${fault}`, error: true } : session.call(call, side);
        },
      };
    },
    close: bridge.close,
  };
}
