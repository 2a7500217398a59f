// The review queue. A key acts at once on the card that is showing; saving follows.
import { focusNote, hasUnsent, openOutbox, restoreNotes, save, type Verdict } from "./outbox.js";
import { all, fetchPage, type Keys, renew } from "./page.js";

/** So many cards are kept ready beyond those that were skipped. */
const AHEAD = 60;
const DONE = { accept: "Accepted", reject: "Rejected", skip: "Skipped" };

export function openQueue(): Keys {
  const cards = (): HTMLFormElement[] => all<HTMLFormElement>("#cards > form");
  const passed: { card: HTMLFormElement; how: keyof typeof DONE }[] = [];

  function show(words?: string): void {
    const [first, ...rest] = cards();
    for (const card of rest) card.hidden = true;
    if (first) first.hidden = false;
    for (const end of all("#end")) end.hidden = first !== undefined;
    if (words !== undefined) for (const last of all("#last")) last.textContent = words;
  }

  /** The card that is showing stays. Those behind it are replaced, as reviews change the order. */
  async function refill(): Promise<void> {
    const skipped = passed.filter(({ how }) => how === "skip").length;
    const page = await fetchPage(`${location.pathname}?cards=${skipped + AHEAD}`);
    renew(page, "progress", "findings");
    const [showing, ...behind] = cards();
    const known = new Set([showing, ...passed.map(({ card }) => card)].map((card) => card?.id));
    const fresh = all<HTMLFormElement>("#cards > form", page).filter(({ id }) => !known.has(id));
    // A card that an undo has brought back may not be in the server's answer yet.
    if (!hasUnsent()) for (const card of behind) card.remove();
    const added = fresh.filter(({ id }) => !document.getElementById(id));
    document.getElementById("cards")?.append(...added);
    restoreNotes(added);
    show();
  }

  function pass(how: keyof typeof DONE): void {
    const [card] = cards();
    if (!card) return;
    if (how !== "skip") save(card, how satisfies Verdict);
    passed.push({ card, how });
    card.remove();
    show(`${DONE[how]} the last one.`);
    if (how === "skip" && cards().length < AHEAD / 2) refill().catch(() => {});
  }

  function undo(): void {
    const { card, how } = passed.pop() ?? {};
    if (!card) return;
    document.getElementById("cards")?.prepend(card);
    if (how !== "skip") save(card, "clear");
    show("Taken back.");
  }

  const actions = new Map<string, () => void>([
    ["a", () => pass("accept")],
    ["r", () => pass("reject")],
    ["s", () => pass("skip")],
    ["z", undo],
    ["n", () => cards().slice(0, 1).forEach(focusNote)],
    ["o", () => all("[data-key]", cards()[0] ?? new DocumentFragment())[0]?.click()],
  ]);
  for (const button of all("[data-press]")) button.onclick = () => actions.get(button.dataset.press ?? "")?.();
  // Enter in a note only leaves it.
  addEventListener("submit", (event) => {
    event.preventDefault();
    (document.activeElement as HTMLElement).blur();
  });
  // The page may have been made before reviews that are still on their way.
  if (hasUnsent()) for (const card of cards()) card.remove();
  else show();
  restoreNotes(cards());
  openOutbox(refill);
  return (key) => {
    actions.get(key)?.();
    return actions.has(key);
  };
}
