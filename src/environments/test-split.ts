import { sum, type Task } from "../conversation/index.js";
import { benchmarkOf } from "./benchmark/kind.js";
import { scriptOf } from "./script.js";

/** Notices training on the tasks that a model will be scored on. */
export class TestSplit {
  readonly #certain = new Map<string, number>();
  /** A benchmark's own results files do not name their split. */
  readonly #likely = new Map<string, number>();

  /** Counts one conversation or task that is trained on. */
  add(task: Task | undefined): void {
    const split = task?.split ?? scriptOf(task)?.split;
    const domain = task?.domain ?? "their environment";
    const counts = split === "test" ? this.#certain : !split && benchmarkOf(domain) ? this.#likely : undefined;
    counts?.set(domain, (counts.get(domain) ?? 0) + 1);
  }

  warnings(): string[] {
    const of = (counts: Map<string, number>): string =>
      `${[...counts.keys()].join(", ")} (${sum([...counts.values()])} of the training set)`;
    return [
      this.#certain.size > 0 &&
        `training on the test split of ${of(this.#certain)}: a score on it will mean nothing. Use --split train to make training data.`,
      this.#likely.size > 0 &&
        `training on tasks of ${of(this.#likely)} whose logs name no split. If they are of the test split, a score on it will mean nothing.`,
    ].filter((warning) => warning !== false);
  }
}

/** What to tell someone who is about to train an agent or a user on these tasks. */
export function testSplitWarnings(tasks: Iterable<Task | undefined>): string[] {
  const seen = new TestSplit();
  for (const task of tasks) seen.add(task);
  return seen.warnings();
}
