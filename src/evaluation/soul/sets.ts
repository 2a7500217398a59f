// SOUL's 27 sets. Each is the file NAME_val.parquet, played by a module under the checkout's `agents/`.

export const AXES = ["CONV", "SS", "COG", "ROLE", "EVAL"] as const;

export interface SoulSet {
  name: string;
  axis: (typeof AXES)[number];
  module: string;
  needsJudge: boolean;
}

const scoredByCode = (name: string, axis: SoulSet["axis"], module = `${name}.agent`): SoulSet => ({
  name,
  axis,
  module,
  needsJudge: false,
});
const judged = (...set: Parameters<typeof scoredByCode>): SoulSet => ({ ...scoredByCode(...set), needsJudge: true });

export const SOUL_SETS: readonly SoulSet[] = [
  judged("userllm", "CONV"),
  judged("mirrorbench", "CONV"),
  judged("humanual_chat", "CONV", "humanual.agent"),
  judged("sim_doc", "CONV", "sim_arena.agent_doc"),
  judged("sotopia_hard", "SS", "sotopia.agent"),
  ...["fantom", "hitom", "paratomi", "social_r1"].map((name) => scoredByCode(name, "COG")),
  ...["lifechoices", "twinvoice", "mistakes"].map((name) => scoredByCode(name, "ROLE")),
  scoredByCode("behaviorchain", "ROLE", "behavior_chain.agent"),
  judged("coser", "ROLE", "coser.coser_agent"),
  judged("sim_math", "ROLE", "sim_arena.agent_math"),
  ...["book", "email", "news", "opinion", "politics"].map((kind) =>
    judged(`humanual_${kind}`, "ROLE", "humanual.agent"),
  ),
  ...["demo", "pair", "ugc", "arbitrary", "history16"].map((kind) =>
    scoredByCode(`alignx_${kind}`, "EVAL", "alignx.agent"),
  ),
  ...["socsci210", "humanllm"].map((name) => scoredByCode(name, "EVAL")),
];
