import { type ChildProcess, type StdioOptions, spawn } from "node:child_process";
import { createHash } from "node:crypto";
import { once } from "node:events";
import { existsSync, readFileSync } from "node:fs";
import { delimiter, join } from "node:path";
import { fileURLToPath } from "node:url";
import { messageOf, UsageError } from "../conversation/index.js";
import { cacheFolder } from "../rendering/model-files.js";
import { installOnce } from "./install-once.js";

/** The folder that holds the `groundgym` Python package. */
export const PYTHON_ROOT = fileURLToPath(new URL("../../python", import.meta.url));

export interface PythonOptions {
  /** An interpreter that has the dependencies. Otherwise GROUNDGYM_PYTHON, otherwise an environment of our own. */
  python?: string;
  onWarning?: (message: string) => void;
  signal?: AbortSignal;
}

export interface ModuleOptions extends PythonOptions {
  /** By default stdin and stdout are pipes, and stderr is ours. */
  stdio?: StdioOptions;
  env?: NodeJS.ProcessEnv;
  /** In a process group of its own, which neither Ctrl-C nor the signal reaches. The caller ends it. */
  apart?: boolean;
}

const ADVICE = "Name a Python 3.10 or newer with --python or GROUNDGYM_PYTHON.";

function requirements(): string[] {
  const list = /^dependencies = \[([^\]]*)\]/m.exec(readFileSync(join(PYTHON_ROOT, "pyproject.toml"), "utf8"));
  return list?.[1]?.match(/(?<=")[^"\n]+(?=")/g) ?? [];
}

/** Named by its requirements, so that a release which changes them gets another. */
function environmentFolder(): string {
  const name = createHash("sha256").update(requirements().join("\n")).digest("hex").slice(0, 12);
  return cacheFolder(`python-${name}`);
}

function interpreterIn(folder: string): string {
  return process.platform === "win32" ? join(folder, "Scripts", "python.exe") : join(folder, "bin", "python");
}

async function started(child: ChildProcess): Promise<ChildProcess> {
  try {
    await once(child, "spawn");
    return child;
  } catch (error) {
    throw new UsageError(`Cannot run ${child.spawnfile}: ${messageOf(error)}. ${ADVICE}`);
  }
}

async function succeeded(child: ChildProcess, what: string): Promise<void> {
  const [code, signal] = await once(child, "close");
  if (code !== 0) throw new Error(`${what} ${signal ? `was stopped by ${signal}` : `failed with exit code ${code}`}.`);
}

async function setUp(folder: string, draft: string, { onWarning, signal }: PythonOptions): Promise<void> {
  onWarning?.(`Installing PyTorch and transformers in ${folder}. This happens once, and takes several gigabytes.`);
  const step = async (command: string, ...args: string[]): Promise<void> =>
    succeeded(await started(spawn(command, args, { stdio: ["ignore", 2, 2], signal })), `python -m ${args[1]}`);
  await step(process.platform === "win32" ? "python" : "python3", "-m", "venv", draft);
  await step(interpreterIn(draft), "-m", "pip", "install", "--quiet", ...requirements());
}

/** The interpreter that would be used, or undefined if an environment has yet to be set up. */
export function existingPython(options: PythonOptions = {}): string | undefined {
  const named = options.python || process.env.GROUNDGYM_PYTHON;
  if (named) return existsSync(interpreterIn(named)) ? interpreterIn(named) : named;
  return existsSync(environmentFolder()) ? interpreterIn(environmentFolder()) : undefined;
}

/** Fails at once if the Python that was named does not start. It installs nothing. */
export async function checkPython(options: PythonOptions): Promise<void> {
  const python = existingPython(options);
  if (python) await started(spawn(python, ["--version"], { stdio: "ignore" }));
}

export async function findPython(options: PythonOptions = {}): Promise<string> {
  const existing = existingPython(options);
  if (existing) return existing;
  const folder = environmentFolder();
  await installOnce(folder, (draft) => setUp(folder, draft, options));
  return interpreterIn(folder);
}

/** The environment in which `groundgym` is importable, for launchers such as `torch.distributed.run` too. */
export function pythonEnvironment(): NodeJS.ProcessEnv {
  const PYTHONPATH = [PYTHON_ROOT, process.env.PYTHONPATH].filter(Boolean).join(delimiter);
  // PyTorch's idle threads spin for long by default, which makes two models that share a CPU some ten times slower.
  return { GOMP_SPINCOUNT: "1000", ...process.env, PYTHONPATH, PYTHONUNBUFFERED: "1", PYTHONUTF8: "1" };
}

/** Starts `python -m groundgym.MODULE`. The signal ends it. */
export async function startPython(
  module: string,
  args: readonly string[],
  options: ModuleOptions = {},
): Promise<ChildProcess> {
  const python = await findPython(options);
  options.signal?.throwIfAborted();
  const env = { ...pythonEnvironment(), ...options.env };
  const stdio = options.stdio ?? ["pipe", "pipe", "inherit"];
  const how = { env, stdio, detached: options.apart, windowsHide: true };
  const child = await started(spawn(python, ["-m", `groundgym.${module}`, ...args], how));
  if (options.apart) return child;
  const stop = (): boolean => child.kill();
  options.signal?.addEventListener("abort", stop, { once: true });
  child.once("exit", () => options.signal?.removeEventListener("abort", stop));
  return child;
}
