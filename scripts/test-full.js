// Runs the tests that need more than Node, in the Python named by GROUNDGYM_PYTHON, or else in .venv, which it sets up.
// The τ-bench and τ²-bench tests run only where GROUNDGYM_TAU_PYTHON names a Python that has both.
// With TEST_RESULTS naming a folder, each runner leaves a JUnit file there.
import { spawnSync } from "node:child_process";
import { existsSync, statSync, writeFileSync } from "node:fs";
import { join, resolve } from "node:path";

const passes = (command, args, options) => spawnSync(command, args, { stdio: "inherit", ...options }).status === 0;
const modified = (path) => statSync(path, { throwIfNoEntry: false })?.mtimeMs ?? 0;

function setUpPython() {
  const windows = process.platform === "win32";
  const python = resolve(".venv", windows ? "Scripts/python.exe" : "bin/python");
  if (modified(".venv/installed") > modified("python/pyproject.toml")) return python;
  const ready =
    (existsSync(python) || passes(windows ? "python" : "python3", ["-m", "venv", ".venv"])) &&
    // uv installs PyTorch several times as fast as pip.
    passes(python, ["-m", "pip", "install", "--quiet", "uv"]) &&
    passes(python, [
      "-m",
      "uv",
      "pip",
      "install",
      "--quiet",
      "--compile-bytecode",
      "-r",
      "python/pyproject.toml",
      "--extra",
      "dev",
    ]);
  if (!ready) {
    console.error("Cannot set up .venv. Install Python 3.10 or newer, or name one with GROUNDGYM_PYTHON.");
    process.exit(1);
  }
  writeFileSync(".venv/installed", "");
  return python;
}

/** BFCL has an environment of its own, because it is installed without most of its dependencies. */
function setUpBfcl(base) {
  const python = resolve(".venv/bfcl", process.platform === "win32" ? "Scripts/python.exe" : "bin/python");
  const list = "python/tests/bfcl-requirements.txt";
  if (modified(".venv/bfcl/installed") > modified(list)) return python;
  if (
    !passes(base, ["-m", "venv", ".venv/bfcl"]) ||
    !passes(python, ["-m", "pip", "install", "--quiet", "--no-deps", "-r", list])
  ) {
    console.error("Cannot set up .venv/bfcl. Name a Python that has bfcl-eval with GROUNDGYM_BFCL_PYTHON.");
    process.exit(1);
  }
  writeFileSync(".venv/bfcl/installed", "");
  return python;
}

const named = process.env.GROUNDGYM_PYTHON;
const python = named ? (existsSync(named) ? resolve(named) : named) : setUpPython();
const bfcl = process.env.GROUNDGYM_BFCL_PYTHON || setUpBfcl(python);
const env = { ...process.env, GROUNDGYM_BFCL_PYTHON: bfcl, GROUNDGYM_PYTHON: python };
const results = (name) => resolve(join(process.env.TEST_RESULTS, name));
const report = process.env.TEST_RESULTS
  ? {
      pytest: [`--junitxml=${results("pytest.xml")}`],
      vitest: ["--reporter=default", "--reporter=junit", `--outputFile.junit=${results("full.xml")}`],
    }
  : { pytest: [], vitest: [] };

const outcomes = [
  passes(python, ["-m", "pytest", "--quiet", ...report.pytest], { cwd: "python", env }),
  passes(process.execPath, ["node_modules/vitest/vitest.mjs", "run", "--project", "full", ...report.vitest], { env }),
];
process.exit(outcomes.every(Boolean) ? 0 : 1);
