// What the scripts of all pages share. They run in the browser, and pages come whole from the server.

export const all = <E extends HTMLElement = HTMLElement>(selector: string, within: ParentNode = document): E[] => [
  ...within.querySelectorAll<E>(selector),
];

/** Shows one sentence at the top of the window, or with none takes it away. */
export function alert(sentence = ""): void {
  for (const box of all("#alert")) {
    box.textContent = sentence;
    box.hidden = !sentence;
  }
}

export async function fetchPage(url = location.href): Promise<Document> {
  const response = await fetch(url);
  if (!response.ok) throw new Error(`${url} answered ${response.status}`);
  return new DOMParser().parseFromString(await response.text(), "text/html");
}

/** Puts these parts of a newer copy of the page in place of the old. */
export function renew(page: Document, ...ids: string[]): void {
  for (const id of ids) {
    const fresh = page.getElementById(id);
    if (fresh) document.getElementById(id)?.replaceWith(fresh);
  }
}

/** Takes a key, and says whether it was one of its own. */
export type Keys = (key: string) => boolean;
