// The routes that `--env URL` speaks, and the simulated user's turn.
import { z } from "zod";
import {
  type Message,
  type Task,
  type Tool,
  type ToolCall,
  type UserMessage,
  userView,
} from "../conversation/index.js";
import type { Side } from "../environments/environment.js";
import { type Cast, type Job, userOf, voiceOf } from "../episodes/cast.js";
import { MAX_USER_CALLS } from "../episodes/episode.js";
import { type Fields, ParsedJson } from "../logs/source.js";
import { recordTools, withMember } from "../logs/writers/tool-list.js";
import { refuse } from "./listen.js";
import type { OpenEpisode, OpenEpisodes } from "./open-episodes.js";
import type { Routes } from "./route.js";

const MOST_TASKS = 10_000;

const session = z.string();
const TASK = z.object({
  id: z.string(),
  domain: z.string().optional(),
  goal: z.string().optional(),
  setup: z.string().optional(),
});
const TOOLS = z.array(z.looseObject({})).describe("In OpenAI's form");
const CHANGES = z.array(z.object({ pointer: z.string(), value: z.unknown().optional() }));
const OFFER = { policy: z.string(), tools: TOOLS, userTools: TOOLS };
const MESSAGES = z.array(
  z.looseObject({ role: z.enum(["system", "user", "assistant", "tool"]), content: z.string().nullish() }),
);

const withTools = (
  rest: object,
  { tools, userTools }: { tools: readonly Tool[]; userTools: readonly Tool[] },
): string =>
  withMember(withMember(JSON.stringify(rest), "tools", recordTools(tools)), "userTools", recordTools(userTools));

async function execute(
  { session, messages }: OpenEpisode,
  call: ToolCall,
  side: Side,
): Promise<{ content: string; error: boolean }> {
  const result = await session.call(call.function, side);
  messages.push({ role: "tool", tool_call_id: call.id, ...result, ...(side === "user" && { requestor: side }) });
  return result;
}

export async function addEnvironmentRoutes(
  routes: Routes,
  episodes: OpenEpisodes,
  cast: Cast,
  jobOf: (task: Task, id: string) => Job,
): Promise<void> {
  const { environment } = cast;
  const plain = await environment.start(undefined);
  const { name, version } = environment;
  const { phrases } = voiceOf(cast).data;
  const description = withTools(
    { name, version, phrases, policy: plain.policy, routes: ["tasks", "score", "turn", "user"] },
    plain,
  );
  await plain.close();

  routes.add(
    "/describe",
    {
      summary: "The environment's policy and tools",
      answer: z.object({
        name: z.string(),
        version: z.string(),
        routes: z.array(z.string()),
        phrases: z.record(z.string(), z.array(z.string())),
        ...OFFER,
      }),
    },
    async () => description,
  );
  routes.add(
    "/tasks",
    {
      summary: "Tasks to start. Show the agent neither their goal nor their setup",
      request: z.object({
        split: z.enum(["train", "test"]).default("train"),
        seed: z.int().default(0),
        count: z.int().min(1).max(MOST_TASKS).nullish(),
      }),
      answer: z.object({ tasks: z.array(TASK) }),
    },
    async ({ count, ...options }) => ({ tasks: await environment.tasks({ ...options, count: count ?? undefined }) }),
  );
  routes.add(
    "/start",
    {
      summary: "Open an isolated episode",
      request: z.object({ task: TASK.nullish() }),
      answer: z.object({ session, rules: z.looseObject({}).optional(), ...OFFER }),
    },
    async ({ task }) => {
      const { id, session } = await episodes.start(task ?? undefined);
      return withTools({ session: id, policy: session.policy, rules: session.rules }, session);
    },
  );
  routes.add(
    "/call",
    {
      summary: "Execute a call. Its arguments are an object, or the text that the model wrote",
      request: z.object({
        session,
        name: z.string(),
        arguments: z.union([z.looseObject({}), z.string()]),
        side: z.enum(["agent", "user"]).default("agent"),
      }),
      answer: z.object({ content: z.string(), error: z.boolean() }),
    },
    (body, text) =>
      episodes.use(body.session, text, (episode) => {
        const source = new ParsedJson(text);
        const given =
          typeof body.arguments === "string" ? body.arguments : source.exact(source.value as Fields, "arguments");
        const call: ToolCall = {
          id: `call_${episode.messages.length}`,
          type: "function",
          function: { name: body.name, arguments: given },
        };
        episode.messages.push(
          body.side === "user"
            ? { role: "user", content: "", tool_calls: [call] }
            : { role: "assistant", content: null, tool_calls: [call] },
        );
        return execute(episode, call, body.side);
      }),
  );
  routes.add(
    "/user",
    {
      summary: "The simulated user's next message, after the agent's. Leave `message` out for their opening",
      request: z.object({ session, message: z.string().nullish() }),
      answer: z.object({ content: z.string(), control: z.enum(["stop", "transfer", "out-of-scope"]).nullable() }),
    },
    (body, text) =>
      episodes.use(body.session, text, async (episode) => {
        const { id, session, messages, task = refuse(400, "this session was started with no task") } = episode;
        if (body.message) messages.push({ role: "assistant", content: body.message });
        const turn = messages.filter((each) => each.role === "user" && !each.tool_calls).length;
        const fixed = session.rules?.userTurns;
        for (let calls = 0; calls <= MAX_USER_CALLS; calls++) {
          episode.user ??= userOf(cast, jobOf(task, id), session);
          const said: UserMessage = fixed
            ? { role: "user", content: fixed[turn] ?? "", ...(turn >= fixed.length && { control: "stop" }) }
            : await episode.user.speak(userView({ messages, task }));
          messages.push(said);
          for (const call of said.tool_calls ?? []) await execute(episode, call, "user");
          if (said.tool_calls?.length) continue;
          if (said.content) await session.turn?.(turn);
          return { content: said.content, control: said.control ?? null };
        }
        refuse(502, "the user keeps calling tools without speaking");
      }),
  );
  routes.add(
    "/turn",
    {
      summary: "For callers with a user of their own: the agent is about to hear this turn",
      request: z.object({ session, index: z.int().min(0) }),
      answer: z.object({ tools: TOOLS }),
    },
    (body, text) =>
      episodes.use(body.session, text, async ({ session }) => {
        await session.turn?.(body.index);
        return withTools({}, session);
      }),
  );
  routes.add(
    "/state",
    {
      summary: "How the state differs from the start",
      request: z.object({ session }),
      answer: z.object({ changes: CHANGES }),
    },
    (body, text) =>
      episodes.use(body.session, text, async ({ session }) => ({
        changes: (await session.changes?.()) ?? refuse(501, `${name} does not show its state`),
      })),
  );
  routes.add(
    "/score",
    {
      summary:
        "Score the end state. Without `messages`, those that went through these routes count, and then `message`",
      request: z.object({
        session,
        messages: MESSAGES.optional(),
        message: z.string().nullish(),
        ending: z.enum(["user-stop", "agent-stop", "max-steps", "max-errors", "context"]).default("user-stop"),
      }),
      answer: z.object({
        reward: z.number(),
        detail: z.string().optional(),
        changes: z.object({ expected: CHANGES, actual: CHANGES }).optional(),
      }),
    },
    (body, text) =>
      episodes.use(body.session, text, ({ session, messages }) => {
        const last: Message[] = body.message ? [{ role: "assistant", content: body.message }] : [];
        return session.score((body.messages as Message[] | undefined) ?? [...messages, ...last], body.ending);
      }),
  );
  routes.add(
    "/close",
    { summary: "End an episode", request: z.object({ session }), answer: z.object({}) },
    async (body) => {
      await episodes.end(body.session);
      return {};
    },
  );
}
