// Reviews on their way to the run. They are sent in the order typed, and wait through a reload or a stopped viewer.
import { alert } from "./page.js";

export type Verdict = "accept" | "reject" | "clear";

interface Unsent {
  action: string;
  fields: Record<string, string>;
}

const STORED = "unsent reviews";
const RETRY_MILLISECONDS = 2000;

const unsent: Unsent[] = JSON.parse(sessionStorage.getItem(STORED) ?? "[]");
let isSending = false;
let onSaved: () => Promise<void> = async () => {};

export const hasUnsent = (): boolean => unsent.length > 0;

/** Whether the viewer has dealt with it. One that it refuses would be refused again. */
async function deliver({ action, fields }: Unsent): Promise<boolean> {
  const request = { method: "POST", body: new URLSearchParams(fields), headers: { accept: "text/plain" } };
  const response = await fetch(action, request).catch(() => undefined);
  if (response?.ok) return true;
  const cause = response ? await response.text() : "the viewer does not answer";
  const isRefused = response !== undefined && response.status < 500;
  const note = fields.note ? ` Your note was: ${fields.note}` : "";
  alert(
    isRefused
      ? `A review was not saved: ${cause}.${note}`
      : `Not saved yet, as ${cause}. Keep this tab open, and it will try again.`,
  );
  return isRefused;
}

async function sendAll(): Promise<void> {
  if (isSending) return;
  isSending = true;
  let hasWaited = false;
  for (let next = unsent[0]; next; next = unsent[0]) {
    if (hasWaited) alert();
    hasWaited = !(await deliver(next));
    if (hasWaited) await new Promise((resume) => setTimeout(resume, RETRY_MILLISECONDS));
    else unsent.shift();
    sessionStorage.setItem(STORED, JSON.stringify(unsent));
    // What the page shows is renewed by the next save if this fails.
    if (unsent.length === 0) await onSaved().catch(() => {});
  }
  isSending = false;
}

const noteOf = (form: Element): HTMLInputElement => form.querySelector('[name="note"]') as HTMLInputElement;
const draftKey = (form: HTMLFormElement): string =>
  `note ${new URL(form.action).pathname} ${new FormData(form).get("content")} ${new FormData(form).get("message")}`;

export function save(form: HTMLFormElement, verdict: Verdict): void {
  unsent.push({ action: form.action, fields: { ...(Object.fromEntries(new FormData(form)) as object), verdict } });
  sessionStorage.setItem(STORED, JSON.stringify(unsent));
  // A note outlives a verdict that is taken back.
  if (verdict === "clear") sessionStorage.setItem(draftKey(form), noteOf(form).value);
  else sessionStorage.removeItem(draftKey(form));
  void sendAll();
}

/** Puts back the notes that were typed and have had no verdict yet. */
export function restoreNotes(forms: readonly HTMLFormElement[]): void {
  for (const form of forms) {
    const draft = sessionStorage.getItem(draftKey(form));
    if (!draft) continue;
    noteOf(form).value = draft;
    form.closest("details")?.setAttribute("open", "");
  }
}

export function focusNote(form: HTMLFormElement): void {
  form.closest("details")?.setAttribute("open", "");
  noteOf(form).focus();
}

/** `whenSaved` is called each time that nothing is left to send. */
export function openOutbox(whenSaved = onSaved): void {
  onSaved = whenSaved;
  addEventListener("input", ({ target }) => {
    const { form, name, value } = target as HTMLInputElement;
    if (form && name === "note") sessionStorage.setItem(draftKey(form), value);
  });
  void sendAll();
}
