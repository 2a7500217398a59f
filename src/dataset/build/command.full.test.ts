import { spawn, spawnSync } from "node:child_process";
import { once } from "node:events";
import { existsSync, readdirSync, readFileSync } from "node:fs";
import { join } from "node:path";
import { setTimeout } from "node:timers/promises";
import { fileURLToPath } from "node:url";
import { expect, it } from "vitest";
import { parcelLines, writeParcels } from "../../../test/parcels.js";
import { scratch } from "../../../test/scratch.js";
import { build } from "./build.js";

const BUILD = ["--import", "tsx", fileURLToPath(new URL("../../cli/main.ts", import.meta.url)), "build"];
const RESULTS = ["train.jsonl", "heldout.jsonl", "summary.json"];

it("builds from stdin, and takes in what later input adds", () => {
  const out = join(scratch(), "run");
  const pipe = (input) => spawnSync(process.execPath, [...BUILD, "-", "--out", out], { input, encoding: "utf8" });
  const log = parcelLines(40);
  const first = pipe(log);
  expect(first).toMatchObject({ status: 0, stdout: expect.stringMatching(/Selected +32/) });
  expect(pipe(log)).toMatchObject({ status: 0, stdout: first.stdout });
  expect(pipe(parcelLines(41))).toMatchObject({ status: 0, stderr: expect.stringMatching(/1 conversation added/) });
}, 120_000);

it("leaves only whole exports when killed, and then resumes to the same result", async () => {
  const dir = scratch();
  const log = writeParcels(join(dir, "log.jsonl"), 3000);
  const [out, unbroken] = [join(dir, "run"), join(dir, "unbroken")];
  await build([log], { out: unbroken });
  const isWhole = (name) => readFileSync(join(out, name)).equals(readFileSync(join(unbroken, name)));

  for (const moment of ["run.db-wal", ".train.jsonl"]) {
    const child = spawn(process.execPath, [...BUILD, log, "--out", out], { stdio: "ignore" });
    const ended = once(child, "exit");
    const reached = () => existsSync(out) && readdirSync(out).some((name) => name.startsWith(moment));
    while (!reached() && child.exitCode === null) await setTimeout(1);
    child.kill("SIGKILL");
    expect(await ended).toEqual([null, "SIGKILL"]);
    expect(RESULTS.filter((name) => existsSync(join(out, name)) && !isWhole(name))).toEqual([]);
  }
  await build([log], { out });
  expect(RESULTS.filter(isWhole)).toEqual(RESULTS);
  expect(readdirSync(out).sort()).toEqual(readdirSync(unbroken).sort());
}, 120_000);
