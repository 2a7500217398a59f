// What a turn does: whether the agent asks for a go-ahead, and what the user answers.
import { memoize, sum } from "../../conversation/index.js";
import { classify, type Label } from "./model.js";
import { type Excerpt, sentencesOf } from "./turns.js";

/** Below this probability the model does not know. */
const SURE = 0.6;
const LONGEST_PLAIN_NO = 40;
const CONDITION = /^(?:but )?(?:only|if|as long|so long|provided|assuming|unless|not unless)\b/;

/** A question in unknown words may be an offer. It counts as one if it names the call. */
const unread = ({ text }: Excerpt): Record<Label<"agent">, number> => ({
  confirm: 0,
  offer: Number(/[?？؟]/.test(text)),
  ask: 0,
  tell: 0,
});

/** A `confirm` asks whether to do what was stated, and an `offer` names its own deed. An `ask` is for information. */
export const moveOf = memoize((turn: Excerpt): { label: Label<"agent">; sentence: Excerpt } => {
  // What stands between the first sentence and the last two is mostly a list of details.
  const read = sentencesOf(turn)
    .filter(({ text }, at, all) => at === 0 || at >= all.length - 2 || /[?？؟]|confirm/.test(text))
    .map((sentence) => ({ sentence, ...(classify("agent", sentence.text) ?? unread(sentence)) }));
  const goAhead = read.findLast(({ confirm, offer }) => confirm + offer >= 0.5);
  const question = read.findLast(({ ask }) => ask >= 0.5);
  // "I can cancel it. What is its id?" waits for the id.
  const isPreamble =
    goAhead &&
    question &&
    goAhead.offer > goAhead.confirm &&
    !/[?？؟]/.test(goAhead.sentence.text) &&
    read.indexOf(goAhead) < read.indexOf(question);
  if (goAhead && !isPreamble)
    return { label: goAhead.offer > goAhead.confirm ? "offer" : "confirm", sentence: goAhead.sentence };
  return { label: question ? "ask" : "tell", sentence: question?.sentence ?? turn };
});

type UserLabel = Label<"user">;

export interface Remark extends Excerpt {
  label: UserLabel;
}

/** Labels that lead to the same verdict are weighed together. */
const KINDRED: UserLabel[][] = [
  ["no", "stop", "limit"],
  ["no", "change"],
  ["wish", "change"],
];

function labelOf(text: string): UserLabel {
  const chances = classify("user", text);
  if (!chances) return "unsure";
  const best = (Object.keys(chances) as UserLabel[]).reduce((a, b) => (chances[b] > chances[a] ? b : a));
  const groups = [[best], ...KINDRED.filter((labels) => labels.includes(best))];
  const label = groups.some((labels) => sum(labels.map((each) => chances[each])) >= SURE) ? best : "unsure";
  // In "Yes, send it to my new address at …" the details outweigh the yes.
  const opening = /^([^,]{1,12}), .{20}/.exec(text)?.[1];
  const isOutweighed =
    label === "wish" || label === "other" || (label === "unsure" && !/\b(?:if|unless|long as|provided)\b/.test(text));
  return isOutweighed && opening && (classify("user", opening)?.yes ?? 0) >= 0.9 ? "yes" : label;
}

export const is =
  (...labels: UserLabel[]) =>
  ({ label }: Remark): boolean =>
    labels.includes(label);

export interface Answer {
  says: "yes" | "no" | "change" | "unclear";
  /** The sentence that says so. */
  by: Excerpt;
  remarks: Remark[];
}

/** The last plain word decides: "Yes. Actually no, don't." is a no. A question after a yes leaves it a yes. */
export function answerFrom(remarks: Remark[], turn: Excerpt): Answer {
  // Later in a turn, a long no is about something else: "No extra bags are needed."
  const word = remarks.findLast(
    (each, at) =>
      each.label === "yes" || (is("no", "stop")(each) && (at === 0 || each.text.length <= LONGEST_PLAIN_NO)),
  );
  if (word?.label === "yes") {
    const isConditional = remarks.some(({ label, text }) => label === "unsure" && CONDITION.test(text));
    return { says: isConditional ? "unclear" : "yes", by: word, remarks };
  }
  const by = word ?? remarks.findLast(is("change", "limit"));
  return { says: word ? "no" : by ? "change" : "unclear", by: by ?? turn, remarks };
}

export const answerOf = memoize((turn: Excerpt): Answer => {
  const remarks = sentencesOf(turn).map((sentence): Remark => ({ ...sentence, label: labelOf(sentence.text) }));
  return answerFrom(remarks, turn);
});
