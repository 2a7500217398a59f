// How people say dates and counts.
import type { Random } from "../../conversation/index.js";
import { say } from "../wording.js";
import type { Fact } from "./playbook.js";

const NUMBERS = "zero one two three four five six seven eight nine ten".split(" ");
const MONTHS = "January February March April May June July August September October November December".split(" ");
const DAY = 86_400_000;

export const addDays = (date: string, days: number): string =>
  new Date(Date.parse(date) + days * DAY).toISOString().slice(0, 10);

export const onOrOff = (value: string): string => (value === "true" ? "on" : "off");

export function spoken(fact: Fact, value: string, today: string | undefined, random: Random): string {
  const { kind } = fact;
  if (kind === "count") return random.chance(0.7) ? (NUMBERS[Number(value)] ?? value) : value;
  if (kind === "term") return value.replaceAll("_", " ");
  if (kind === "switch") return onOrOff(value);
  if (kind !== "date") return value;
  const [date = "", time] = value.split("T");
  if (time) return `${spoken(fact, date, today, random)} at ${time.slice(0, 5)}`;
  if (today && value === addDays(today, 1) && random.chance(0.7)) return "tomorrow";
  const [year = "", month, day] = value.split("-");
  const parts = { year, month: MONTHS[Number(month) - 1] ?? "", day: String(Number(day)) };
  const forms = today?.startsWith(year) ? ["{month} {day}", "{day} {month}"] : [];
  return say([...forms, "{month} {day}, {year}", "{day} {month} {year}", value], random, parts);
}

/** The value with one slip of the finger in it, if it has a digit or is an address. */
export function mistyped(value: string, random: Random): string | undefined {
  const digits = [...value.matchAll(/\d/g)];
  if (digits.length > 0) {
    const { index } = random.pick(digits.slice(-3));
    return value.slice(0, index) + ((Number(value[index]) + random.int(1, 8)) % 10) + value.slice(index + 1);
  }
  const at = value.indexOf("@");
  return at > 1 ? value.slice(0, at - 1) + value.slice(at) : undefined;
}
