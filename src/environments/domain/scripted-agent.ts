import {
  type AgentMessage,
  type AgentView,
  type AssistantMessage,
  callsOf,
  canonicalJson,
  parseExact,
  Random,
  resultsOf,
  type ToolCall,
} from "../../conversation/index.js";
import type { Acts, AgentAct, UserAct } from "../acts.js";
import type { Call, CallResult } from "../environment.js";
import { tells } from "../tells.js";
import { isEnglish, usualVoice, type Voice } from "../voice/voice.js";
import { ALWAYS_FIRST, type Chooser, fill, say } from "../wording.js";
import { callOf, type Facts, type Playbook, Refused, type Steps } from "./playbook.js";
import { type Request, Requests } from "./requests.js";
import { leavesOfResult, wouldShow } from "./results.js";

/** The ways out of a workflow's steps: run them again with a corrected fact, or give the request up. */
const AGAIN = Symbol("again");
class Ended {
  constructor(
    readonly words: string,
    readonly isRefusal = false,
  ) {}
}

/** What followed a decision. */
interface Sequel {
  /** Another agent's decision was taken in its place. */
  overruled: boolean;
  heard: UserAct[];
  words: string;
  results: Map<string, CallResult>;
}

/** The chance of a word to the user beside a conversation's first call. */
const SPEAKS_BESIDE = 0.1;

const keyOf = (call: Call): string => call.name + canonicalJson(call.arguments);
const has = ({ heard }: Sequel, kind: UserAct["kind"]): boolean => heard.some((act) => act.kind === kind);
const isOutage = ({ content }: CallResult): boolean => /try again/i.test(content);

/**
 * An agent that follows a playbook, knowing only its view and the acts that the user spoke. It is one procedure that
 * waits at each of its decisions, so that a workflow reads from top to bottom.
 */
export class ScriptedAgent {
  #random = new Random(0);
  #decide?: { resolve: (message: AssistantMessage) => void; reject: (error: unknown) => void };
  #resume?: (sequel: Sequel) => void;
  #overruled = false;
  #calls = 0;
  /** Said before, or beside, whatever it does next. */
  #unsaid: string[] = [];
  #unheard: AgentAct[] = [];
  readonly #requests: Requests;
  /** Results that still hold, so that running the steps again repeats no call. */
  readonly #results = new Map<string, string>();
  /** The reads since the last write. */
  #reads: { call: Call; content: string }[] = [];
  /** All that the tools gave, for a voice that lifts values out of sentences. */
  readonly #seen: string[] = [];
  readonly #told = new Set<string>();
  #account?: { value: unknown };
  #handedOff = false;

  /** `overhear` finds the acts in words that came with none. */
  constructor(
    private readonly playbook: Playbook,
    private readonly acts: Acts,
    private readonly voice: Voice = usualVoice(playbook),
    private readonly overhear: (words: string) => UserAct[] = () => [],
  ) {
    this.#requests = new Requests(playbook.customers("train")[0]?.facts ?? {});
  }

  act({ messages }: AgentView): Promise<AssistantMessage> {
    const last = messages.findLastIndex(({ role }) => role === "assistant");
    const sequel = this.#take(messages.slice(Math.max(0, last)));
    return new Promise((resolve, reject) => {
      this.#decide = { resolve, reject };
      if (this.#resume) this.#resume(sequel);
      else this.#converse(sequel).catch((error) => this.#decide?.reject(error));
    });
  }

  /** Tells it that its last decision was not the one taken. It goes on from what was done in its place. */
  overrule(): void {
    this.#overruled = true;
  }

  /** Takes in the last decision, whoever made it, and what followed. */
  #take(news: readonly AgentMessage[]): Sequel {
    const last = news.at(-1);
    const words = last?.role === "user" ? last.content : "";
    const heard = last?.role === "user" ? (this.acts.hearUser() ?? this.overhear(words)) : [];
    const sequel: Sequel = { overruled: this.#overruled, heard, words, results: new Map() };
    this.#overruled = false;
    this.#requests.hear(heard);
    // What was read for an earlier request may be out of date.
    if (heard.some((act) => act.kind === "want" && !act.again)) this.#results.clear();
    if (sequel.overruled && has(sequel, "agree")) this.#requests.current.agreed = true;
    const answers = resultsOf(news);
    for (const { id, function: call } of callsOf(news[0])) {
      const { content = "", error = false } = answers.get(id) ?? {};
      sequel.results.set(keyOf(call), { content, error });
      this.#seen.push(content);
      if (error || this.#accessOf(call.name) !== "read") continue;
      this.#results.set(keyOf(call), content);
      this.#reads.push({ call, content });
    }
    return sequel;
  }

  #accessOf(name: string): string | undefined {
    return this.playbook.tools.find((tool) => tool.name === name)?.access;
  }

  /** Makes one decision: calls, or else words that end with `last`. */
  async #turn(decision: { calls: readonly Call[] } | { last: string; act: AgentAct }): Promise<Sequel> {
    const isSpeech = "act" in decision;
    const content = [...this.#unsaid, isSpeech ? decision.last : ""].filter(Boolean).join(" ") || null;
    const message: AssistantMessage = { role: "assistant", content };
    if (isSpeech) this.acts.agentMeans([...this.#unheard, decision.act]);
    else {
      const toolCall = (call: Call): ToolCall => ({ id: `call_${++this.#calls}`, type: "function", function: call });
      message.tool_calls = decision.calls.map(toolCall);
    }
    const sequel = await new Promise<Sequel>((resume) => {
      this.#resume = resume;
      this.#decide?.resolve(message);
    });
    if (!sequel.overruled) this.#unsaid = [];
    if (!sequel.overruled && isSpeech) this.#unheard = [];
    return sequel;
  }

  get #chooser(): Chooser {
    return this.voice.data.steady ? ALWAYS_FIRST : this.#random;
  }

  #phrase(key: string, values?: Facts): string {
    const wordings = this.voice.all(key);
    return wordings.length > 0 ? say(wordings, this.#chooser, values) : "";
  }

  /** The voice's own words for a sentence of a workflow, if it has any. */
  #line(sentence: string): string | undefined {
    const known = (): string[] => [
      ...this.#requests.values(),
      // A status is a word like any other, to be translated, unless the user must be told it as it stands.
      ...this.#seen
        .flatMap(leavesOfResult)
        .flatMap(({ key, value }) => (/status/i.test(key) && !this.#told.has(value) ? [] : value)),
    ];
    return this.voice.line(sentence, known, this.#chooser);
  }

  #sentence(wording: string): string {
    return this.#line(wording) ?? say(wording, this.#chooser);
  }

  #refusal(what: string): string {
    return this.#line(`I can't ${what}.`) ?? this.#phrase("agent.refuse", { what: say(what, this.#chooser) });
  }

  #labelOf(fact: string): string {
    return this.#phrase(`fact.${fact}.label`) || fact;
  }

  async #converse(opening: Sequel): Promise<never> {
    this.#random = new Random(opening.words);
    for (let sequel = opening; ; ) {
      let closing = "agent.more";
      if (has(sequel, "stray")) this.#unsaid.push(this.#phrase("agent.stray"));
      else if (has(sequel, "wonder")) this.#unsaid.push(this.#phrase("agent.unknown"));
      else if (has(sequel, "thank")) this.#unsaid.push(this.#phrase("agent.welcome"));
      if (this.#requests.areWaiting) {
        for (let next = this.#requests.next(); next; next = this.#requests.next()) await this.#answer(next);
        if (this.#handedOff) closing = "";
      } else if (has(sequel, "leave") || this.#handedOff) closing = "agent.goodbye";
      else if (this.#unsaid.length === 0) closing = "agent.puzzled";
      const last = this.#phrase(closing);
      sequel = await this.#turn({ last, act: { kind: this.#handedOff ? "handoff" : "close" } });
    }
  }

  /** Serves a request. One that was answered before gets the same answer again. */
  async #answer(request: Request): Promise<void> {
    if (request.ending) {
      const { forbiddenBy, ending } = request;
      this.#unsaid.push(forbiddenBy ? `${forbiddenBy} ${this.#phrase("agent.firm")}` : ending.words);
    } else {
      request.ending = await this.#serve(request);
      this.#unsaid.push(request.ending.words);
    }
    if (request.withdrawn) return;
    this.#unheard.push({ kind: request.ending.isRefusal ? "refuse" : "report", workflow: request.workflow });
  }

  async #serve(request: Request): Promise<Ended> {
    for (;;) {
      try {
        this.#account ??= { value: await this.playbook.identify(this.#steps) };
        const report = await this.playbook.workflows[request.workflow]?.serve(this.#steps, this.#account.value);
        return new Ended(this.#sentence(report ?? ""));
      } catch (error) {
        if (error instanceof Refused) return this.#refuse(request, error.what);
        if (error instanceof Ended) return error;
        if (error !== AGAIN) throw error;
      }
    }
  }

  /** The reason is the fact that is stated with the refusal. If there is none, the refusal holds its own. */
  #refuse(request: Request, what: string): Ended {
    const refusal = this.#refusal(what);
    const fact = request.explained.at(-1)?.words;
    request.forbiddenBy = fact && this.#unsaid.includes(fact) ? fact : refusal;
    return new Ended(refusal, true);
  }

  async #need(name: string): Promise<string> {
    const { find, readBack } = this.playbook.facts[name] ?? {};
    for (;;) {
      const clue = find && this.#requests.current.facts[find.by];
      let value = this.#requests.valueOf(name);
      if (value !== undefined && readBack) this.#explain(fill(readBack, { value }));
      if (value === undefined && clue !== undefined) value = await find?.steps(this.#steps, clue, this.#account?.value);
      if (value !== undefined) return this.#requests.settle(name, value);
      const willing = this.#resume ? "" : this.#phrase("agent.willing");
      const label = this.#labelOf(name);
      const question = this.#phrase(`fact.${name}.asks`, { label }) || this.#phrase("agent.ask", { label });
      await this.#turn({ last: `${willing} ${question}`.trim(), act: { kind: "ask", facts: [name] } });
    }
  }

  /** An error is the user's slip if the call holds something that they said. */
  async #recover(call: Call, error: string): Promise<never> {
    const said = this.#requests.facts().filter(([, value]) => tells(call.arguments, value));
    const named = said.find(([, each]) => tells(error, each));
    // Where the error does not say which value is wrong, all are checked.
    const suspects = named ? [named] : said;
    if (suspects.length === 0)
      throw new Ended(this.#phrase("agent.failed", { error: error.replace(/^Error: |\.$/g, "") }), true);
    const facts = suspects.map(([name]) => name);
    this.#requests.forget(facts);
    const label = facts.map((name) => this.#labelOf(name)).join(" and ");
    const value = suspects.map(([, each]) => each).join(", ");
    const last = `${this.#phrase("agent.notFound", { value })} ${this.#phrase("agent.again", { label })}`;
    await this.#turn({ last, act: { kind: "ask", facts } });
    throw AGAIN;
  }

  /** A write that met an outage may yet have been made. Before another try, the record is read or else the user is asked. */
  async #checkUnchanged(write: Call): Promise<void> {
    const before = this.#reads.findLast((read) => wouldShow(read, write, this.#requests.values()));
    if (!before) {
      this.#unsaid.push(this.#phrase("agent.uncertain"));
      return this.#confirm("try once more");
    }
    this.#unsaid.push(this.#phrase("agent.checking"));
    this.#results.clear();
    const [content] = await this.#execute([before.call]);
    if (content !== before.content) throw new Ended(this.#phrase("agent.unsure"), true);
    this.#unsaid.push(this.#phrase("agent.unchanged"));
  }

  /** The results of calls of one tool. Each is tried twice if it meets an outage. */
  async #execute(calls: readonly Call[]): Promise<string[]> {
    const access = this.#accessOf(calls[0]?.name ?? "");
    const results = access === "read" ? this.#results : new Map<string, string>();
    if (this.#calls === 0 && this.#random.chance(SPEAKS_BESIDE)) this.#unsaid.push(this.#phrase("agent.looking"));
    for (let wasDown = false; ; ) {
      const waiting = calls.filter((call) => !results.has(keyOf(call)));
      if (waiting.length === 0) break;
      const sequel = await this.#turn({ calls: waiting });
      let isDown = false;
      for (const call of waiting) {
        const result = sequel.results.get(keyOf(call));
        if (!result) continue;
        if (!result.error) results.set(keyOf(call), result.content);
        else if (isOutage(result)) isDown = true;
        else await this.#recover(call, result.content);
      }
      if (access !== "read" && results.size > 0) this.#reads = [];
      if (!isDown) continue;
      if (wasDown) throw new Ended(this.#phrase("agent.down"), true);
      wasDown = true;
      if (access === "write") await this.#checkUnchanged(waiting[0] as Call);
      else this.#unsaid.push(this.#phrase("agent.retrying"));
    }
    if (access !== "read") this.#results.clear();
    this.#handedOff ||= access === "handoff";
    return calls.map((call) => results.get(keyOf(call)) ?? "");
  }

  async #callEach(name: string, list: readonly object[]): Promise<unknown[]> {
    const results = list.length > 0 ? await this.#execute(list.map((args) => callOf(name, args))) : [];
    return results.map((content) => parseExact(content) ?? content);
  }

  async #confirm(action: string): Promise<void> {
    const request = this.#requests.current;
    let urging = "";
    while (!request.agreed) {
      const words = say(action, this.#chooser);
      const question = this.#line(`Shall I ${action}?`) ?? this.#phrase("agent.confirm", { action: words });
      const sequel = await this.#turn({
        last: `${question} ${urging}`.trim(),
        act: { kind: "propose", action: words },
      });
      if (has(sequel, "agree")) break;
      request.withdrawn = has(sequel, "withdraw");
      if (request.withdrawn) throw new Ended(this.#requests.areWaiting ? "" : this.#phrase("agent.dropped"));
      if (has(sequel, "give") || has(sequel, "want")) throw AGAIN;
      if (has(sequel, "hesitate")) {
        this.#unsaid.push(this.#phrase("agent.repeat"));
        urging = this.#phrase("agent.yesOrNo");
      }
    }
    request.agreed = false;
  }

  async #guide(tool: string, instruction: string): Promise<string> {
    this.#results.clear();
    for (;;) {
      const { heard, words, overruled } = await this.#turn({
        last: this.#sentence(instruction),
        act: { kind: "guide", tool },
      });
      const relayed = heard.find((act) => act.kind === "relay");
      if (relayed || !overruled) return relayed?.text ?? words;
    }
  }

  #explain(wording: string): void {
    const { explained } = this.#requests.current;
    if (explained.some((each) => each.wording === wording)) return;
    // An explanation that was never translated is better left out than said in English.
    const translates = this.voice.data.lines && !isEnglish(this.voice.data);
    const words = translates ? (this.#line(wording) ?? "") : this.#sentence(wording);
    explained.push({ wording, words });
    this.#unsaid.push(words);
  }

  readonly #steps: Steps = {
    need: (fact) => this.#need(fact),
    call: async (name, args) => (await this.#callEach(name, [args]))[0],
    callEach: (name, list) => this.#callEach(name, list),
    explain: (wording) => this.#explain(wording),
    confirm: (action) => this.#confirm(action),
    guide: (tool, instruction) => this.#guide(tool, instruction),
    refuse: (what) => {
      throw new Refused(what);
    },
    tell: (value) => {
      this.#told.add(String(value));
      return String(value);
    },
    write: (text) => text,
    remember: (fact, value) => this.#requests.remember(fact, value),
  };
}
