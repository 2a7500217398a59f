import { Acts } from "../src/environments/acts.js";
import { ScriptedAgent } from "../src/environments/domain/scripted-agent.js";
import { scriptOf } from "../src/environments/script.js";
import { usualVoice } from "../src/environments/voice/voice.js";
import { playEpisode } from "../src/episodes/episode.js";
import { overhearing } from "../src/episodes/overhear.js";
import { ScriptedUser } from "../src/episodes/users/scripted.js";
import { environmentOf } from "./environments.js";

const opened = new Map();

/** A built-in domain, opened once for each test file. */
export function domain(env) {
  if (!opened.has(env)) opened.set(env, environmentOf({ env }));
  return opened.get(env);
}

/** Plays a task with scripted players, or with those given. `byWords` names a side whose acts the other does not get. */
export function play(environment, task, { agent, user, behaviour, byWords, ...options } = {}) {
  const { playbook } = environment.composer;
  const [acts, script, voice] = [new Acts(), scriptOf(task), usualVoice(playbook)];
  if (byWords === "agent") acts.hearAgent = () => undefined;
  if (byWords === "user") acts.hearUser = () => undefined;
  const players = ({ changes }) => ({
    agent: agent ?? new ScriptedAgent(playbook, acts, voice, overhearing(script)),
    user: user ?? new ScriptedUser(script, { seed: task.id, voice, acts, behaviour, changes }),
  });
  return playEpisode({ id: task.id, environment, task, players, ...options });
}

/** An agent that makes the given moves in order, and repeats the last. A move is words, or calls. */
export function agentOf(...moves) {
  let at = 0;
  return {
    async act() {
      const move = moves[Math.min(at++, moves.length - 1)];
      if (typeof move === "string") return { role: "assistant", content: move };
      return {
        role: "assistant",
        content: null,
        tool_calls: [move].flat().map((call) => ({ id: "c", type: "function", function: call })),
      };
    },
  };
}
