import { basename } from "node:path";
import { type Conversation, memoize, type Tool } from "../conversation/index.js";
import { agentCalls, agentKey, hasSchemas } from "./agent.js";
import type { ToolFile } from "./tool-file.js";
import { rulesOf, type ToolRules } from "./tools.js";

interface List {
  path: string;
  tools: readonly Tool[];
  names: Set<string>;
}

/** How many of an agent's calls there have been, and how many of them each list holds. */
interface SchemaMatches {
  calls: number;
  held: number[];
}

/** Applies the `--tools` files to conversations. */
export class GivenTools {
  readonly #lists: List[];
  readonly #rules = new Map<string, ToolRules>();
  readonly #overlay = new Map<string, ToolRules>();
  /** For logs with no schemas: tools that carry only the overlay's rules. */
  readonly #bare: readonly Tool[];
  readonly #tallies = new Map<string, SchemaMatches>();
  readonly #met = new Set<string>();
  readonly #backend: List;
  /** The agents that were last seen to call the backend's tools alone. */
  readonly #usingBackend = new Set<string>();

  /** `backend` are the tools of an environment, for logs that get no schemas otherwise. */
  constructor(files: readonly ToolFile[], backend: readonly Tool[] = []) {
    for (const tool of files.flatMap((file) => file.tools))
      this.#rules.set(tool.name, { ...this.#rules.get(tool.name), ...rulesOf(tool) });
    for (const [name, rules] of files.flatMap((file) => [...file.overlay])) {
      this.#overlay.set(name, { ...this.#overlay.get(name), ...rules });
      this.#rules.set(name, { ...this.#rules.get(name), ...rules });
    }
    this.#bare = [...this.#overlay].map(([name, rules]) => ({ name, ...rules, inferred: true }));
    const listOf = ({ path, tools }: Omit<List, "names">): List => ({
      path,
      tools: tools.map((tool) => ({ ...tool, ...this.#overlay.get(tool.name) })),
      names: new Set(tools.map(({ name }) => name)),
    });
    this.#lists = files.filter(({ tools }) => tools.length > 0).map(listOf);
    this.#backend = listOf({ path: "--env", tools: backend });
  }

  /** Sets the conversation's tools. Its own schemas win, and only take rules by name. */
  apply(conversation: Conversation, warn: (message: string) => void): void {
    if (this.#rules.size === 0 && this.#backend.names.size === 0) return;
    const called = agentCalls(conversation).map((call) => call.function.name);
    for (const name of called) if (this.#overlay.has(name)) this.#met.add(name);
    const list = hasSchemas(conversation) ? undefined : this.#choose(conversation, called, warn);
    if (list) conversation.tools = list.tools;
    else if (conversation.tools?.length) conversation.tools = this.#correct(conversation.tools);
    else if (this.#bare.length > 0) conversation.tools = this.#bare;
  }

  /** Names in an overlay that no list, log or call has had, which are likely misspelt. */
  get unmet(): string[] {
    const listed = (name: string): boolean => this.#lists.some(({ names }) => names.has(name));
    return [...this.#overlay.keys()].filter((name) => !this.#met.has(name) && !listed(name));
  }

  readonly #correct = memoize((tools: readonly Tool[]): readonly Tool[] => {
    for (const { name } of tools) if (this.#overlay.has(name)) this.#met.add(name);
    const corrected = tools.map((tool) => ({ ...tool, ...this.#rules.get(tool.name) }));
    // A list with no schemas holds only the tools that an earlier overlay named.
    const added = tools.every(({ inferred }) => inferred) ? this.#bare : [];
    return [...corrected, ...added.filter(({ name }) => !tools.some((tool) => tool.name === name))];
  });

  /** A conversation with no call goes by its agent's last one. */
  #backendFor(agent: string, called: readonly string[]): List | undefined {
    if (called.some((name) => !this.#backend.names.has(name))) this.#usingBackend.delete(agent);
    else if (called.length > 0) this.#usingBackend.add(agent);
    return this.#usingBackend.has(agent) ? this.#backend : undefined;
  }

  #choose(conversation: Conversation, called: string[], warn: (message: string) => void): List | undefined {
    const key = agentKey(conversation);
    if (this.#lists.length === 0) return this.#backendFor(key, called);
    const tally = this.#tallies.get(key) ?? { calls: 0, held: [] };
    this.#tallies.set(key, tally);
    tally.calls += called.length;
    const domain = conversation.task?.domain?.split(":").at(-1);
    const ranked = this.#lists.map((list, at) => {
      const now = called.filter((name) => list.names.has(name)).length;
      const ever = (tally.held[at] ?? 0) + now;
      tally.held[at] = ever;
      return { list, now, ever, named: Number(!!domain && basename(list.path).includes(domain)) };
    });
    // A conversation with few calls fits several lists. The agent's earlier calls decide, then the file's name.
    const [best] = ranked.sort((a, b) => b.now - a.now || b.ever - a.ever || b.named - a.named);
    if (!best) return undefined;
    const fits = best.ever * 2 > tally.calls || best.now * 2 > called.length;
    if (this.#lists.length === 1) {
      if (!fits && called.length > 0)
        warn(`${best.list.path} lacks many of the tools called here, so those calls count as invalid`);
      return best.list;
    }
    if (fits || (tally.calls === 0 && best.named)) return best.list;
    if (called.length > 0) warn("no --tools list fits some of its conversations, so none is applied to them");
    return undefined;
  }
}
