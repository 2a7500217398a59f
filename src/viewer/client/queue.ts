// The review queue. A key acts at once on the card that is showing; saving follows.
import { focusNote, hasUnsent, openOutbox, restoreNotes, save, type Verdict } from "./outbox.js";
import { all, fetchPage, type Keys, renew } from "./page.js";

/** So many cards are kept ready beyond those that were skipped. */
const AHEAD = 60;
const DONE = { accept: "Accepted", reject: "Rejected", skip: "Skipped" };

/** So many of the latest verdicts and skips are remembered when the page is left. */
const REMEMBERED = 200;

interface Passed {
  card: HTMLFormElement;
  how: keyof typeof DONE;
}

const storedAs = (): string => `passed ${location.pathname}`;

function remember(passed: readonly Passed[]): void {
  const latest = passed.slice(-REMEMBERED);
  for (const { card } of latest)
    for (const input of all<HTMLInputElement>("input", card)) input.defaultValue = input.value;
  sessionStorage.setItem(storedAs(), JSON.stringify(latest.map(({ card, how }) => [card.outerHTML, how])));
}

/** After Back the queue stands as it was left. After a reload, verdicts can still be undone, and skipped cards return. */
function recall(): Passed[] {
  const [{ type = "navigate" } = {}] = performance.getEntriesByType("navigation") as PerformanceNavigationTiming[];
  const stored: [string, Passed["how"]][] = JSON.parse(sessionStorage.getItem(storedAs()) ?? "[]");
  return stored
    .filter(([, how]) => type === "back_forward" || (type === "reload" && how !== "skip"))
    .map(([html, how]) => ({
      card: new DOMParser().parseFromString(html, "text/html").forms[0] as HTMLFormElement,
      how,
    }));
}

export function openQueue(): Keys {
  const cards = (): HTMLFormElement[] => all<HTMLFormElement>("#cards > form");
  const passed = recall();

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
    if (!card) {
      show("There is nothing to take back.");
      return;
    }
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
    ["w", () => cards().slice(0, 1).forEach(focusNote)],
    ["o", () => all("[data-key]", cards()[0] ?? new DocumentFragment())[0]?.click()],
  ]);
  for (const button of all("[data-press]")) {
    button.onclick = () => actions.get(button.dataset.press ?? "")?.();
    // A click leaves no focus behind, where Space would press the button again.
    button.onmousedown = (event) => event.preventDefault();
  }
  // Enter in a note only leaves it.
  addEventListener("submit", (event) => {
    event.preventDefault();
    (document.activeElement as HTMLElement).blur();
  });
  addEventListener("pagehide", () => remember(passed));
  const skipped = passed.filter(({ how }) => how === "skip");
  for (const { card } of skipped) document.getElementById(card.id)?.remove();
  if (skipped.length > 0) refill().catch(() => {});
  // The page may have been made before reviews that are still on their way.
  if (hasUnsent()) for (const card of cards()) card.remove();
  else show();
  restoreNotes(cards());
  openOutbox(refill);
  return (key) => {
    const action = actions.get(key.toLowerCase());
    action?.();
    return action !== undefined;
  };
}
