// What a tool's result shows.
import { type Leaf, leavesOf, parseExact } from "../../conversation/index.js";
import { nameWords } from "../../grounding/access.js";
import type { Call } from "../environment.js";

/** None if the result is not JSON. */
export const leavesOfResult = (content: string): Leaf[] => (parseExact(content) ? leavesOf(content) : []);

/**
 * Whether a read tells of the thing that a write is named for, as `get_account` with its `plan` does of `change_plan`. A read
 * that asked for anything beyond the write and the `facts` of its request is of some other record.
 */
export function wouldShow({ call, content }: { call: Call; content: string }, write: Call, facts: string[]): boolean {
  const valuesOf = ({ arguments: text }: Call): string[] => leavesOf(text).map(({ value }) => value);
  const [asked, written] = [valuesOf(call), valuesOf(write)];
  if (asked.some((value) => !written.includes(value) && !facts.includes(value))) return false;
  const fields = leavesOfResult(content).filter(({ value }) => !asked.includes(value));
  const subjects = [call.name, ...fields.map(({ pointer }) => pointer)].join(" ").toLowerCase();
  const isOfRecord = [...asked, ...fields.map(({ value }) => value)].some((value) => written.includes(value));
  return isOfRecord && nameWords(write.name).some((word) => word.length > 2 && subjects.includes(word.slice(0, 5)));
}
