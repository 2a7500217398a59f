// An environment behind the routes that docs/environments.md lays down.

import { type Dispatcher, request } from "undici";
import { z } from "zod";
import { isObject, type JsonText, messageOf, type Task, tryParse, UsageError } from "../../conversation/index.js";
import { dispatcherFor } from "../../conversation/network.js";
import { type Fields, ParsedJson } from "../../logs/source.js";
import { differences } from "../changes.js";
import { type Change, type Environment, EnvironmentError, type Rules, type Session } from "../environment.js";
import { CALL_SECONDS, MAX_ANSWER_BYTES, readTools, type Server, serverAt, versionOf } from "../remote.js";

const optional = <T>(type: z.ZodType<T>): z.ZodType<T | undefined, unknown> =>
  type.nullish().transform((value) => value ?? undefined);
const label = z.union([z.string(), z.number()]).transform(String);
const changes = z.array(z.object({ pointer: z.string(), value: z.unknown().optional() }));
const text = optional(z.string());

const ANSWERS = {
  describe: z.object({
    name: z.string().min(1),
    version: optional(label),
    policy: text,
    tools: z.array(z.unknown()),
    routes: optional(z.array(z.string())),
    phrases: optional(z.record(z.string(), z.array(z.string()))),
  }),
  start: z.object({
    session: z.union([z.string(), z.int()]),
    policy: text,
    rules: optional(z.custom<Rules>(isObject)),
  }),
  call: z.object({ content: z.json(), error: optional(z.boolean()) }),
  state: z.union([z.object({ changes }), z.object({ state: z.json() })]),
  close: z.object({}),
  tasks: z.object({ tasks: z.array(z.object({ id: label, goal: text, setup: text })) }),
  score: z.object({
    reward: z.number(),
    detail: text,
    changes: optional(z.object({ expected: changes, actual: changes })),
  }),
  turn: z.object({}),
};
type Route = keyof typeof ANSWERS;
type Answer<R extends Route> = z.output<(typeof ANSWERS)[R]> & { text: JsonText };

class RouteClient {
  readonly #dispatcher: Dispatcher;

  constructor(
    private readonly server: Server,
    private readonly signal: AbortSignal | undefined,
  ) {
    this.#dispatcher = dispatcherFor(new URL(server.base), { maxResponseSize: MAX_ANSWER_BYTES });
  }

  async ask<R extends Route>(route: R, body?: object | JsonText): Promise<Answer<R>> {
    const { base, query, authorization, hide } = this.server;
    const fail = (cause: string): EnvironmentError => new EnvironmentError(hide(`${base}/${route}: ${cause}`));
    let status: number;
    let text: string;
    try {
      const response = await request(`${base}/${route}${query}`, {
        method: body === undefined ? "GET" : "POST",
        headers: { "content-type": "application/json", authorization },
        body: typeof body === "object" ? JSON.stringify(body) : body,
        dispatcher: this.#dispatcher,
        headersTimeout: CALL_SECONDS * 1000,
        bodyTimeout: CALL_SECONDS * 1000,
        signal: route === "close" ? AbortSignal.timeout(5000) : this.signal,
      });
      status = response.statusCode;
      text = await response.body.text();
    } catch (error) {
      throw fail(messageOf(error) || "no connection");
    }
    if (status >= 300) throw fail(`status ${status}: ${hide(text).replace(/\s+/g, " ").slice(0, 200)}`);
    const answer = ANSWERS[route].safeParse(text === "" ? {} : tryParse(text));
    if (answer.success) return { ...answer.data, text } as Answer<R>;
    const [{ path, message } = { path: [], message: "" }] = answer.error.issues;
    throw fail(path.length > 0 ? `its "${path.join(".")}" is wrong: ${message}` : "not the JSON of that route");
  }

  close(): Promise<void> {
    return this.#dispatcher.destroy();
  }
}

function contentAsWritten(answer: JsonText): JsonText {
  const parsed = new ParsedJson(answer);
  return parsed.exact(parsed.value as Fields, "content");
}

export async function httpEnvironment(url: string, signal: AbortSignal | undefined): Promise<Environment> {
  const routes = new RouteClient(serverAt(url), signal);
  const described = await routes.ask("describe");
  const { name, policy = "" } = described;
  const has = (route: Route): boolean => described.routes?.includes(route) === true;
  const [tools = [], userTools = []] = [readTools(described.text, "tools"), readTools(described.text, "userTools")];
  // The episode is over either way, and a server that went away has failed some other request.
  const end = async (session: string | number): Promise<void> =>
    void (await routes.ask("close", { session }).catch(() => {}));

  async function initialState(task: Task | undefined): Promise<unknown> {
    const { session } = await routes.ask("start", { task });
    const answer = await routes.ask("state", { session }).finally(() => end(session));
    return "state" in answer ? answer.state : undefined;
  }
  let plain: unknown;

  async function start(task: Task | undefined): Promise<Session> {
    const started = await routes.ask("start", { task });
    const { session } = started;
    const offer = ({ text }: { text: JsonText }): void => {
      offered = readTools(text, "tools") ?? offered;
    };
    let offered = tools;
    offer(started);
    return {
      policy: started.policy ?? policy,
      get tools() {
        return offered;
      },
      userTools: readTools(started.text, "userTools") ?? userTools,
      rules: started.rules,
      async call(call, side) {
        if (!isObject(tryParse(call.arguments)))
          return { content: "Error: the arguments are not a JSON object", error: true };
        const head = JSON.stringify({ session, side, name: call.name }).slice(0, -1);
        const { content, error = false, text } = await routes.ask("call", `${head},"arguments":${call.arguments}}`);
        return { content: typeof content === "string" ? content : contentAsWritten(text), error };
      },
      turn: has("turn") ? async (index) => offer(await routes.ask("turn", { session, index })) : undefined,
      async changes(): Promise<Change[]> {
        const now = await routes.ask("state", { session });
        if ("changes" in now) return now.changes;
        if (task) return differences(await initialState(task), now.state);
        plain ??= await initialState(undefined);
        return differences(plain, now.state);
      },
      async score(messages, ending) {
        if (!has("score")) throw new EnvironmentError(`${name} has no score route. Give tasks with --tasks.`);
        const { text: _, ...score } = await routes.ask("score", { session, messages, ending });
        return score;
      },
      close: () => end(session),
    };
  }

  return {
    name,
    version: versionOf(described.version, policy, tools, userTools),
    phrases: described.phrases,
    async tasks(options) {
      if (!has("tasks")) throw new UsageError(`${name} has no tasks of its own. Give --tasks a file of them.`);
      const { tasks } = await routes.ask("tasks", options);
      return tasks.slice(0, options.count).map((task) => ({ ...task, domain: name }));
    },
    start,
    state: () => initialState(undefined),
    close: () => routes.close(),
  };
}
