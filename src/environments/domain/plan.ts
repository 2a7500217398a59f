import { hash32, type Random } from "../../conversation/index.js";
import type { Split } from "../environment.js";
import type { Abilities, Survey } from "./survey.js";

export type Twist = "withheld" | "mistaken" | "described" | "changed" | "withdrawn" | "forbidden" | "dependent";

/** The shape of a task, before it is bound to a customer. */
export interface Plan {
  wishes: { workflow: string; twists: Twist[] }[];
  /** Whether the user opens with who they are, waits to be asked, or first gets it wrong. */
  identity: "given" | "asked" | "mistaken";
  /** Every wish is stated at the start, so that values must be recalled. */
  upfront: boolean;
  /** A tool whose first call fails. */
  outage?: string;
  /** Its later calls fail too, where that costs the user no more than their last wish. */
  outageLasts?: boolean;
  /** The user also asks for something that the business has nothing to do with. */
  strays?: boolean;
}

/** The chance of each twist in ordinary traffic. */
export const USUAL_TWISTS = 0.2;
const LASTING_OUTAGES = 0.4;
/** One in so many ordered pairs of workflows is kept for test tasks. */
const TEST_PAIRS = 6;

export const isTestPair = (first: string, second: string): boolean => hash32(`${first} ${second}`) % TEST_PAIRS === 0;

function twistsOf(can: Abilities, first: boolean, upfront: boolean, rate: number, random: Random): Twist[] {
  const twists: Twist[] = [];
  const draw = (twist: Twist, possible: boolean, chance = rate): boolean => {
    const drawn = possible && random.chance(chance);
    if (drawn) twists.push(twist);
    return drawn;
  };
  const forbidden = draw("forbidden", can.refuses, can.serves ? Math.min(rate, 0.25) : 1);
  const dependent = draw("dependent", !first && !upfront && can.takesFacts, 1.5 * rate);
  const described = draw("described", can.findable && !dependent);
  if (upfront) return twists;
  draw("withheld", can.takesFacts && !dependent);
  draw("mistaken", can.takesFacts && !dependent && !described);
  const open = can.confirms && !forbidden;
  if (!draw("changed", open && can.takesFacts)) draw("withdrawn", open, rate / 2);
  return twists;
}

/** One to three workflows, with each twist that can apply drawn at `rate`. At 0, one workflow and no twist. */
export function drawPlan({ workflows, identifyTools }: Survey, split: Split, rate: number, random: Random): Plan {
  const length = rate === 0 ? 1 : 1 + Number(random.chance(2.5 * rate)) + Number(random.chance(rate));
  const upfront = length > 1 && random.chance(Math.min(rate, 0.25));
  const wishes: Plan["wishes"] = [];
  const tools = [...identifyTools];
  while (wishes.length < length) {
    const before = wishes.at(-1)?.workflow;
    const fits = [...workflows].filter(
      ([name, can]) =>
        (rate > 0 || can.serves) &&
        !(can.handsOff && wishes.length < length - 1) &&
        !wishes.some(({ workflow }) => workflow === name) &&
        !(before && split === "train" && isTestPair(before, name)),
    );
    if (fits.length === 0) break;
    const [workflow, can] = random.pick(fits);
    wishes.push({ workflow, twists: twistsOf(can, !before, upfront, rate, random) });
    tools.push(...can.tools);
  }
  if (wishes.length === 0) return drawPlan({ workflows, identifyTools }, split, rate || USUAL_TWISTS, random);
  const identity = random.chance(rate / 3) ? "mistaken" : rate > 0 && random.chance(0.5) ? "asked" : "given";
  const outage = tools.length > 0 && random.chance(rate / 2) ? random.pick(tools) : undefined;
  const [outageLasts, strays] = [random.chance(LASTING_OUTAGES), random.chance(rate / 3)];
  return { wishes, identity, upfront: upfront && wishes.length > 1, outage, outageLasts, strays };
}
