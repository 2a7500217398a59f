import type { Conversation, Tool, Unreadable } from "../conversation/index.js";
import type { Feedback } from "../runs/run.js";
import { agentCalls, hasSchemas } from "./agent.js";
import { FileWarnings } from "./file-warnings.js";
import { Filter } from "./filter.js";
import { GivenTools } from "./given-tools.js";
import { demandFile, inputName } from "./input.js";
import type { Redactor } from "./redaction/redactor.js";
import { readRewards } from "./rewards.js";
import type { LogSettings } from "./settings.js";
import { readToolFile } from "./tool-file.js";

export function firstFew(names: readonly string[]): string {
  const quoted = names.slice(0, 3).map((name) => JSON.stringify(name));
  return quoted.join(", ") + (names.length > 3 ? ` and ${names.length - 3} more` : "");
}

/** What the settings do to conversations once they are read: outcomes, filters, tools and redaction. */
export class Preparation {
  readonly warnings: FileWarnings;
  readonly #filter: Filter;

  private constructor(
    private readonly settings: LogSettings & { ignoresTools?: boolean },
    /** By the id that the logs give. */
    readonly rewards: ReadonlyMap<string, number>,
    private readonly given: GivenTools,
    readonly redactor: Redactor | undefined,
    private readonly run: Feedback,
  ) {
    this.warnings = new FileWarnings(run.warn);
    this.#filter = new Filter(settings);
  }

  /** `ignoresTools` says that the caller has no use for tools, so that their absence is no cause for a warning. */
  static async open(
    settings: LogSettings & { ignoresTools?: boolean },
    run: Feedback,
    backendTools?: readonly Tool[],
  ): Promise<Preparation> {
    const { tools = [], redact, redactField = [] } = settings;
    const files = await Promise.all(tools.map((input) => readToolFile(demandFile(input, "--tools"))));
    const given = new GivenTools(files, backendTools);
    const rewards = new Map<string, number>();
    for (const input of settings.rewards ?? []) {
      const outcomes = await readRewards(demandFile(input, "--rewards"));
      if (outcomes.size === 0) run.warn(`${inputName(input)} holds no outcomes.`);
      for (const [id, reward] of outcomes) rewards.set(id, reward);
    }
    const redaction = redact || redactField.length > 0 ? await import("./redaction/redactor.js") : undefined;
    return new Preparation(settings, rewards, given, redaction && new redaction.Redactor(redactField), run);
  }

  /** Whether the filters keep the conversation. If so, it is given its tools. */
  admit(conversation: Conversation): boolean {
    if (!this.#filter.keeps(conversation)) return false;
    const warn = (message: string): void => this.warnings.add(conversation.origin.file, message);
    this.given.apply(conversation, warn);
    if (!this.settings.ignoresTools && !hasSchemas(conversation) && agentCalls(conversation).length > 0) {
      warn("no tool schemas, so they are inferred from the calls; give the real ones with --tools");
    }
    return true;
  }

  /** An id as it is shown and stored. */
  label(id: string): string {
    return this.redactor?.label(id) ?? id;
  }

  /** The cause may quote a value. */
  unreadable(record: Unreadable): Unreadable {
    return { ...record, id: this.label(record.id), cause: this.label(record.cause) };
  }

  /** Says what was left out or never used. Unless `mayBeEmpty`, it is a UsageError if the filters kept nothing. */
  finish(mayBeEmpty = false): void {
    const { redactor, given, run } = this;
    this.warnings.finish();
    this.#filter.finish(run.warn, mayBeEmpty);
    if (redactor?.unmet.length)
      run.warn(`--redact-field: no argument or result has the field ${firstFew(redactor.unmet)}.`);
    if (given.unmet.length > 0) run.warn(`--tools: no schema or call has the name ${firstFew(given.unmet)}.`);
  }

  /** `found` are ids that there are, to show what one looks like. */
  warnOfUnmatched(unmatched: readonly string[], found: readonly string[]): void {
    if (unmatched.length === 0 || found.length === 0) return;
    const files = this.settings.rewards?.map(inputName).join(", ");
    this.run.warn(`${files}: no conversation has the id ${firstFew(unmatched)}. The input has ${firstFew(found)}.`);
  }
}
