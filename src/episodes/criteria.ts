import { z } from "zod";
import { agentView, type Conversation } from "../conversation/index.js";
import { EnvironmentError, type Score } from "../environments/environment.js";
import { type Ask, indented, listOf, noteOf, shown } from "../grounding/judge-view.js";

const ANSWER = z.object({ criterion: z.coerce.number(), reason: z.string().nullish(), holds: z.boolean() });

const QUESTION = `Say of each criterion whether it holds in the log. Go by what the agent did and meant, in whatever words. It does not hold if the agent also says or does the opposite.

Reply with JSON only: {"answers": [{"criterion": 1, "reason": "one sentence", "holds": true or false}, ...]}`;

/** The score once a judge has read its criteria. A judge that gives no verdict leaves the episode unscored. */
export async function judgeCriteria(conversation: Conversation, score: Score, ask: Ask): Promise<Score> {
  const { criteria = [], changes } = score;
  const list = criteria.map((criterion, at) => `${at + 1}. ${criterion}`).join("\n");
  const prompt = `${shown(agentView(conversation))}\n\nCriteria\n${indented(list)}\n\n${QUESTION}`;
  const schema = z.object({ answers: listOf(ANSWER, criteria.length) });
  const judgement = await ask(prompt, schema, ({ answers }) => {
    const missing = criteria.findIndex((_, at) => !answers.some(({ criterion }) => criterion === at + 1));
    return missing === -1 ? undefined : `criterion ${missing + 1} has no answer`;
  });
  if (!judgement.ok) throw Object.assign(new EnvironmentError(judgement.failure), { owner: "judge" });
  const unmet = judgement.value.answers.find(({ criterion, holds }) => !holds && criteria[criterion - 1]);
  if (!unmet) return { reward: 1, changes };
  return { reward: 0, detail: `unmet: ${criteria[unmet.criterion - 1]} (${noteOf(unmet.reason)})`, changes };
}
