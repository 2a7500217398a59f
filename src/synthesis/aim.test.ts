import { expect, test } from "vitest";
import { Random } from "../conversation/index.js";
import { Coverage } from "../structure/coverage.js";
import { pairMotif } from "../structure/motifs.js";
import { Aim } from "./aim.js";

const TOOLS = ["a", "b", "c", "d", "e", "f", "g", "h", "i", "j", "k", "l"];
const DRAWS = 60;

/** Each workflow has one tool, and its name. */
const survey = {
  identifyTools: [],
  workflows: new Map(TOOLS.map((tool) => [tool, { serves: true, confirms: true, tools: new Set([tool]) }])),
};

/** Every tool has been revised and recovered with, except that those named have not been recovered with. */
function coverageLacking(...tools) {
  const coverage = new Coverage(1);
  const motifs = TOOLS.filter((tool) => !tools.includes(tool)).map((tool) => pairMotif(tool, "recover"));
  coverage.add({ tools: [], motifs: [...motifs, ...TOOLS.map((tool) => pairMotif(tool, "revise"))] });
  return coverage;
}

const uses = (plan, workflow) => plan.wishes.some((wish) => wish.workflow === workflow);
const planOf = (workflow) => ({ wishes: [{ workflow, twists: [] }], identity: "given", upfront: false });

/** The share of plans with workflow `a`, where each such plan gives the motif and no other plan gives any. */
function shareOfA(aim, motif) {
  const random = new Random(0);
  aim.learn(planOf("a"), [motif]);
  let count = 0;
  for (let draw = 0; draw < 4 * DRAWS; draw++) {
    const plan = aim.draw("train", random);
    aim.learn(plan, uses(plan, "a") ? [motif] : []);
    // The first draws try out what is new.
    if (draw >= 3 * DRAWS && uses(plan, "a")) count++;
  }
  return count / DRAWS;
}

test("it draws the workflow that gives a lacking motif, and stops once the motif has its support", () => {
  const motif = pairMotif("a", "choose");
  const coverage = coverageLacking();
  const aim = new Aim(survey, coverage, new Set());
  expect(shareOfA(aim, motif)).toBeGreaterThan(0.9);
  coverage.add({ tools: [], motifs: [motif] });
  expect(shareOfA(aim, motif)).toBeLessThan(0.35);
});

test("it gives up on a plan that gave a motif once and never again", () => {
  const aim = new Aim(survey, coverageLacking(), new Set());
  const random = new Random(0);
  aim.learn(planOf("a"), [pairMotif("a", "choose")]);
  const plans = Array.from({ length: 4 * DRAWS }, () => {
    const plan = aim.draw("train", random);
    aim.learn(plan, []);
    return plan;
  });
  expect(uses(plans[0], "a")).toBe(true);
  expect(plans.slice(-DRAWS).filter((plan) => uses(plan, "a")).length / DRAWS).toBeLessThan(0.35);
});

test("it tries a tool that was never revised straight after a withdrawn wish", () => {
  const revisesA = ({ wishes }) =>
    wishes.some(({ workflow }, at) => workflow === "a" && wishes[at - 1]?.twists.includes("withdrawn"));
  const tries = (revised) => {
    const coverage = new Coverage(1);
    const motifs = [
      ...TOOLS.map((tool) => pairMotif(tool, "recover")),
      ...revised.map((tool) => pairMotif(tool, "revise")),
    ];
    coverage.add({ tools: [], motifs });
    const [aim, random] = [new Aim(survey, coverage, new Set()), new Random(0)];
    return Array.from({ length: 5 * DRAWS }, () => {
      const plan = aim.draw("train", random);
      aim.learn(plan, []);
      return plan;
    }).filter(revisesA).length;
  };
  expect(tries(TOOLS.slice(1))).toBeGreaterThan(2 * tries(TOOLS));
});

test("it aims only at the paths that it was given", () => {
  const paths = [">read:plain>write:confirm", ">read:chain>write:confirm", ">read:choose>write:confirm"];
  const drawsA = (wanted) => {
    const aim = new Aim(survey, coverageLacking(), new Set(wanted));
    for (const tool of TOOLS) {
      for (let times = 0; times < 20; times++) aim.learn(planOf(tool), tool === "a" ? paths : []);
    }
    const random = new Random(0);
    const plans = Array.from({ length: 10 * DRAWS }, () => {
      const plan = aim.draw("train", random);
      aim.learn(plan, uses(plan, "a") ? paths : []);
      return plan;
    });
    return plans.filter((plan) => uses(plan, "a")).length / plans.length;
  };
  expect(drawsA(paths)).toBeGreaterThan(0.9);
  expect(drawsA([])).toBeLessThan(0.35);
});

test("it stages outages of the tools that were never recovered with, in turn", () => {
  const aim = new Aim(survey, coverageLacking("b", "c"), new Set());
  const random = new Random(0);
  const outages = Array.from({ length: 2 }, () => {
    const plan = aim.draw("train", random);
    aim.learn(plan, []);
    expect(uses(plan, plan.outage)).toBe(true);
    return plan.outage;
  });
  expect(outages.sort()).toEqual(["b", "c"]);
});
