// How the scripted agent understands a model user: it gets the parts of the script that the words bear out, and no more.
import { changesMind } from "../conversation/index.js";
import type { Facts, UserAct } from "../environments/acts.js";
import type { Script, ScriptFact } from "../environments/script.js";
import { tells } from "../environments/tells.js";
import { sentencesOf, stemsOf } from "../environments/wording.js";
import { classify } from "../grounding/consent/model.js";

const SURE = 0.5;

function factsIn(words: string, facts: readonly ScriptFact[]): Facts {
  const told = facts.flatMap(({ name, value, exact, unknown, mistake }): [string, string][] => {
    if (!unknown && (tells(words, value) || tells(words, exact))) return [[name, exact]];
    return mistake && tells(words, mistake.value) ? [[name, mistake.value]] : [];
  });
  return Object.fromEntries(told);
}

/** A listener for one conversation. */
export function overhearing({ wishes, identity }: Script): (words: string) => UserAct[] {
  let stated = 0;
  return (words) => {
    const acts: UserAct[] = [{ kind: "give", facts: factsIn(words, identity.facts) }];
    const inHand = wishes.slice(0, stated);
    const { yes = 0, no = 0 } = classify("user", (sentencesOf(words)[0] ?? "").toLowerCase()) ?? {};
    const takesBack = no > SURE || changesMind(words);
    if (takesBack) acts.push({ kind: "withdraw" });
    else if (yes > SURE) acts.push({ kind: "agree" });

    const stems = stemsOf(words);
    for (const { workflow, facts, same, stems: own = [] } of wishes.slice(stated)) {
      // A second wish of one workflow takes the place of the first.
      const replaces = wishes[stated - 1]?.workflow === workflow;
      if (replaces ? !takesBack : !own.some((stem) => stems.includes(stem))) break;
      const { facts: before = [] } = (replaces && wishes[stated - 1]) || {};
      const kept = facts.filter((fact) => before.some(({ name, exact }) => name === fact.name && exact === fact.exact));
      const known = Object.fromEntries(kept.flatMap(({ name, exact, unknown }) => (unknown ? [] : [[name, exact]])));
      acts.push({ kind: "want", workflow, facts: { ...known, ...factsIn(words, facts) }, same });
      stated++;
    }
    for (const { workflow, facts, dropped } of inHand)
      if (!dropped || !takesBack) acts.push({ kind: "give", facts: factsIn(words, facts), workflow });
    if (stated === wishes.length && stated === inHand.length) acts.push({ kind: "leave" });
    return acts;
  };
}
