// Every page: the keys, the theme, the filters, and following a run that is still going.
import { openOutbox } from "./outbox.js";
import { all, fetchPage, type Keys, renew } from "./page.js";
import { openQueue } from "./queue.js";
import { openTranscript } from "./transcript.js";

const FOLLOW_MILLISECONDS = 1000;

function openList(): Keys {
  openOutbox();
  document.getElementById(location.hash.slice(1))?.focus();
  return (key) => {
    if (key !== "j" && key !== "k") return false;
    const stops = all("[data-stop]");
    const at = stops.findIndex((stop) => stop.contains(document.activeElement));
    const next = stops[Math.max(0, Math.min(stops.length - 1, at + (key === "j" ? 1 : -1)))];
    next?.focus({ preventScroll: true });
    next?.scrollIntoView({ block: "center" });
    return true;
  };
}

const pageKeys = all("#queue")[0] ? openQueue() : all("#standing")[0] ? openTranscript() : openList();

function press(key: string): boolean {
  if (pageKeys(key)) return true;
  const control = all("[data-key]").find((each) => each.dataset.key === key);
  control?.focus();
  control?.click();
  return control !== undefined;
}

addEventListener("keydown", (event) => {
  const field = (event.target as Element).closest<HTMLElement>("input, select, textarea");
  if (field && event.key === "Escape") field.blur();
  // A key that is held down must not review a run of decisions unseen.
  const isHeld = event.repeat && event.key !== "j" && event.key !== "k";
  if (!field && !isHeld && !event.ctrlKey && !event.metaKey && !event.altKey && press(event.key))
    event.preventDefault();
});

for (const filters of all<HTMLFormElement>("#filters")) {
  filters.addEventListener("change", ({ target }) => target instanceof HTMLSelectElement && filters.requestSubmit());
  filters.addEventListener("formdata", ({ formData }) => {
    for (const { name, value } of all<HTMLInputElement>("[name]", filters)) if (!value.trim()) formData.delete(name);
  });
  // After Back, a browser would show the choice that led away from this page.
  addEventListener("pageshow", () => filters.reset());
}

function setTheme(theme: string | null): void {
  if (theme) document.documentElement.dataset.theme = theme;
}
setTheme(localStorage.getItem("theme"));
document.getElementById("theme")?.addEventListener("click", () => {
  const { theme = matchMedia("(prefers-color-scheme: dark)").matches ? "dark" : "light" } =
    document.documentElement.dataset;
  localStorage.setItem("theme", theme === "dark" ? "light" : "dark");
  setTheme(localStorage.getItem("theme"));
});

async function follow(main: HTMLElement): Promise<void> {
  const stamp = await (await fetch(main.dataset.follow ?? "")).text();
  if (stamp === main.dataset.stamp) return;
  const page = await fetchPage();
  const focused = document.activeElement?.id ?? "";
  renew(page, "live", "tabs");
  main.dataset.stamp = stamp;
  document.getElementById(focused)?.focus({ preventScroll: true });
}
for (const main of all("main[data-follow]")) {
  const again = (): unknown => setTimeout(() => follow(main).then(again, again), FOLLOW_MILLISECONDS);
  again();
}

// Among many runs, the open one may lie past the edge of their row.
const [runs, openRun] = all("#runs, #runs [aria-current]");
if (runs && openRun) runs.scrollLeft = openRun.offsetLeft - runs.offsetLeft;
