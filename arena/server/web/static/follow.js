// Fetches the page again now and then, and swaps in each `data-follow` part that has changed.
// It looks often while any part is `data-busy`, and not at all while the tab is hidden.
"use strict";

const BUSY_MS = 1500;
const IDLE_MS = 15000;
const PATIENCE = 20;
const CONTROLS = "a, button, summary, select";
let nextLook;
let looks = 0;
let lastNews = performance.now();

/** Its markup, without what differs although the part is the same: the form's token, and styles applied here. */
function gistOf(part) {
  const copy = part.cloneNode(true);
  for (const token of copy.querySelectorAll("[name=csrf_token]")) token.remove();
  for (const styled of copy.querySelectorAll("[style]")) styled.removeAttribute("style");
  return copy.innerHTML;
}

const gists = new Map([...document.querySelectorAll("[data-follow]")].map((part) => [part, gistOf(part)]));
const choicesMade = new Map();

const nameOf = (control) => control.name || control.getAttribute("aria-label") || control.textContent;
const hasOpenMenu = (part) => CSS.supports("selector(:open)") && part.querySelector("select:open");

/** What the reader has focused, opened or chosen stays so. */
function swap(part, next) {
  for (const key of ["busy", "pace"]) {
    if (key in next.dataset) part.dataset[key] = next.dataset[key];
    else delete part.dataset[key];
  }
  const gist = gistOf(next);
  if (gist === gists.get(part) || hasOpenMenu(part)) return;
  gists.set(part, gist);
  lastNews = performance.now();
  const focused = part.contains(document.activeElement) && nameOf(document.activeElement);
  const opened = [...part.querySelectorAll("details[open]")].map((details) => details.textContent);
  part.replaceChildren(...next.childNodes);
  for (const details of part.querySelectorAll("details")) details.open = opened.includes(details.textContent);
  // By its words, since an opponent's value changes with each of its versions.
  for (const option of part.querySelectorAll("option")) {
    if (choicesMade.get(option.parentElement.name) === option.text) option.selected = true;
  }
  [...part.querySelectorAll(CONTROLS)].find((control) => nameOf(control) === focused)?.focus({ preventScroll: true });
  dispatchEvent(new Event("followed"));
}

async function freshPage() {
  try {
    const response = await fetch(location.pathname + location.search, { signal: AbortSignal.timeout(2 * IDLE_MS) });
    return response.ok ? new DOMParser().parseFromString(await response.text(), "text/html") : null;
  } catch {
    return null;
  }
}

async function followPage() {
  clearTimeout(nextLook);
  if (document.hidden) return;
  const look = ++looks;
  const fresh = await freshPage();
  if (look !== looks) return; // A slow answer must not undo a later one.
  document.getElementById("offline").hidden = fresh !== null;
  for (const part of gists.keys()) {
    const next = fresh?.getElementById(part.id);
    if (next) swap(part, next);
  }
  lookLater();
}

/** A long wait gets slower and slower looks, or a class in a queue would slow down the server that it waits for. */
function lookLater() {
  const whileBusy = BUSY_MS + (performance.now() - lastNews) / PATIENCE;
  const usual = Number(document.querySelector("[data-pace]")?.dataset.pace ?? IDLE_MS);
  nextLook = setTimeout(followPage, document.querySelector("[data-busy]") ? Math.min(whileBusy, usual) : usual);
}

if (gists.size) {
  lookLater();
  document.addEventListener("visibilitychange", followPage);
  document.addEventListener("change", ({ target }) => {
    if (target.matches("select")) choicesMade.set(target.name, target.selectedOptions[0].text);
  });
}
