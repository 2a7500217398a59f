import { execFileSync } from "node:child_process";
import { mkdirSync, writeFileSync } from "node:fs";
import { join } from "node:path";
import { expect, it } from "vitest";
import { scratch } from "../../../test/scratch.js";
import { PLAIN_TEMPLATE, tinyModel } from "../../../test/tiny-model.js";
import { SOUL_SETS } from "./sets.js";
import { soul } from "./soul.js";

// A stand-in for the checkout, with the same entry points. bench/soul.ts runs the real one.
const UTILITIES = `
from types import SimpleNamespace as TaskContext
class Agent:
    def __init__(self, chat, tokenizer): self.chat, self.tokenizer, self.enable_think = chat, tokenizer, False
    async def step(self):
        reply = await self.llm_client.create_completion([], max_len=50, messages=self.chat)
        return reply["choices"][0]["message"]["content"]
`;
const taskCode = (needsJudge) => `
from types import SimpleNamespace
from pydantic import BaseModel
from agents.utils import Agent, call_openai_parse
class Mark(BaseModel):
    mark: float
async def agent_loop(row, context):
    said = await Agent([{"role": "user", "content": row["extra_info"]["word"]}], context.tokenizer).step()
    try:
        score = (await call_openai_parse(said, Mark))["mark"] if ${Number(needsJudge)} else float(said == "yes")
    except Exception:
        score = 0.5
    return SimpleNamespace(extra_fields={"reward_extra_info": {"all/score": score}})
`;

function standIn() {
  const checkout = scratch();
  for (const { module, needsJudge } of SOUL_SETS) {
    mkdirSync(join(checkout, "agents", module.split(".")[0]), { recursive: true });
    writeFileSync(join(checkout, "agents", `${module.replace(".", "/")}.py`), taskCode(needsJudge));
  }
  writeFileSync(join(checkout, "agents", "utils.py"), UTILITIES);
  const write = `import sys, pyarrow, pyarrow.parquet as parquet
for name in sys.argv[1:]:
    words = ["yes", "no"] + ["no"] * 6 * (name == "hitom")
    parquet.write_table(pyarrow.Table.from_pylist([{"extra_info": {"word": each}} for each in words]), name + "_val.parquet")`;
  execFileSync(process.env.GROUNDGYM_PYTHON, ["-c", write, ...SOUL_SETS.map(({ name }) => name)], { cwd: checkout });
  const user = ({ messages }) => `<think>Say it back.</think>${messages[0].content}`;
  return { checkout, data: checkout, tokenizer: tinyModel(PLAIN_TEMPLATE), user };
}

it("gives the mean over rows only for all 27 sets, and never scores a failed judgement", async () => {
  const options = standIn();
  const run = (more) => soul({ ...options, out: join(scratch(), "run"), ...more });

  const unjudged = await run({});
  expect(Object.keys(unjudged.sets)).toHaveLength(15);
  expect(unjudged).toMatchObject({ axes: { COG: (3 * 0.5 + 1 / 8) / 4, EVAL: 0.5 }, index: undefined });

  const whole = await run({ judge: () => 'Well then: {"mark": 1}' });
  expect(whole.index.mean).toBeCloseTo((15 + 24) / (54 + 6));

  const failing = await run({ judge: ({ messages }) => (messages[0].content === "no" ? "{}" : '{"mark": 1}') });
  expect(failing.index).toBeUndefined();
  expect(failing.sets.coser).toMatchObject({ played: 2, score: { mean: 1, n: 1 } });
  expect(failing.incomplete).toMatch(/^12 of 60 rows.*judge/);

  await expect(run({ sets: "coser" })).rejects.toThrow(/needs a --judge/);
  await expect(run({ checkout: scratch() })).rejects.toThrow(/not a checkout/);
});
