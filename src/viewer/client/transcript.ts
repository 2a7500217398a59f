// A conversation. The address names the decision in hand or its evidence, and the ring and the keys follow the address.
import { focusNote, openOutbox, restoreNotes, save, type Verdict } from "./outbox.js";
import { alert, all, fetchPage, type Keys, renew } from "./page.js";

const TONES = ["good", "info", "warn", "bad", "plain"];
const VERDICTS = new Map<string, Verdict>([
  ["a", "accept"],
  ["r", "reject"],
]);

/** The message of `#m5`, and of its evidence, such as `#why-5-0-1`. */
const turnInHand = (): HTMLElement | null =>
  document.getElementById(`m${/^#(?:m|why-)(\d+)/.exec(location.hash)?.[1]}`);

function reveal(stretch: HTMLElement): void {
  stretch.closest("details")?.setAttribute("open", "");
  const box = stretch.closest<HTMLElement>(".text");
  if (box) box.scrollTop = stretch.offsetTop - box.clientHeight / 2;
}

function followAddress(): void {
  for (const each of all(".current, .open")) each.classList.remove("current", "open");
  for (const each of all(".lit")) each.classList.remove("lit", ...TONES);
  turnInHand()?.classList.add("current");
  const panel = location.hash.startsWith("#why-") ? document.getElementById(location.hash.slice(1)) : null;
  panel?.classList.add("open");
  for (const source of panel ? all(`[data-source~="${panel.id}"]`) : []) {
    source.classList.add("lit", panel?.dataset.tone ?? "plain");
    reveal(source);
  }
}

function goTo(id: string): void {
  history.replaceState(null, "", `#${id}`);
  alert();
  followAddress();
}

function move(by: 1 | -1): void {
  const turns = all(".turn");
  const at = turns.indexOf(turnInHand() as HTMLElement);
  const onward = by > 0 ? turns.slice(at + 1) : turns.slice(0, Math.max(0, at)).reverse();
  const next = onward.find((turn) => turn.hasAttribute("data-stop"));
  if (!next) return;
  goTo(next.id);
  next.focus({ preventScroll: true });
  next.scrollIntoView({ block: "center" });
}

export function openTranscript(): Keys {
  /** The ids of the turns that a review has changed since they were drawn. */
  const stale = new Set<string>();
  function review(form: HTMLFormElement, verdict: Verdict): void {
    alert();
    save(form, verdict);
    const turn = form.closest(".turn");
    for (const { id } of turn ? [turn] : all(".turn[data-stop], #whole")) stale.add(id);
  }

  async function redraw(): Promise<void> {
    const ids = [...stale];
    stale.clear();
    const page = await fetchPage();
    const typing = document.activeElement instanceof HTMLInputElement ? document.activeElement : undefined;
    const place = typing?.closest(".turn, #whole")?.id;
    renew(page, "standing", "doubts", ...ids);
    restoreNotes(all(".review form"));
    if (typing && !typing.isConnected) all<HTMLFormElement>(`#${place} form`).forEach(focusNote);
    followAddress();
  }

  addEventListener("hashchange", followAddress);
  addEventListener("focusin", ({ target }) => {
    const turn = (target as Element).closest(".turn[data-stop]");
    if (turn && turn !== turnInHand()) goTo(turn.id);
  });
  addEventListener("click", (event) => {
    const source = (event.target as Element).closest<HTMLElement>("[data-shows]");
    if (!source) return;
    // The evidence stays open, and the decision stays in hand.
    event.preventDefault();
    document.getElementById(source.dataset.shows ?? "")?.scrollIntoView({ block: "center" });
  });
  addEventListener("submit", (event) => {
    event.preventDefault();
    const form = event.target as HTMLFormElement;
    const verdict = (event.submitter as HTMLButtonElement | null)?.value;
    (document.activeElement as HTMLElement).blur();
    if (verdict) review(form, verdict as Verdict);
    else alert("A note is saved with a verdict. Accept or reject to save it.");
  });

  followAddress();
  restoreNotes(all(".review form"));
  openOutbox(redraw);
  const hits = all('[data-source~="hit"]');
  for (const hit of hits.toReversed()) reveal(hit);
  const turn = turnInHand();
  (location.hash.startsWith("#why-")
    ? turn
    : (hits.find((hit) => !turn || turn.contains(hit)) ?? turn)
  )?.scrollIntoView({
    block: "center",
  });

  return (key) => {
    const verdict = VERDICTS.get(key.toLowerCase());
    const [own] = all<HTMLFormElement>(".review form", turnInHand() ?? new DocumentFragment());
    if (key === "j" || key === "k") move(key === "j" ? 1 : -1);
    else if (key === "Escape") goTo(turnInHand()?.id ?? "");
    else if (key === "w" && own) focusNote(own);
    else if (verdict && own) review(own, verdict);
    else if (verdict)
      alert("No decision is in hand. Press j to choose one. The whole conversation has buttons of its own.");
    else return false;
    return true;
  };
}
