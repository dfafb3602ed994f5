// Poll the server for this page, and replace each `data-follow` part that has changed.
// The script polls often while any part is `data-busy`, and not at all while the tab is hidden.
"use strict";

const BUSY_MS = 1500;
const IDLE_MS = 15000;
const BACKOFF_DIVISOR = 20;
const CONTROLS = "a, button, summary, select";
let pollTimer;
let pollCount = 0;
let lastChangeAt = performance.now();

/** Return a part's markup without what differs in an unchanged part: form tokens, and what a script has added. */
function comparableMarkup(part) {
  const copy = part.cloneNode(true);
  for (const token of copy.querySelectorAll("[name=csrf_token], [name=form_id]")) token.remove();
  for (const time of copy.querySelectorAll("[data-own-time]")) time.replaceChildren();
  for (const styled of copy.querySelectorAll("[style]")) styled.removeAttribute("style");
  return copy.innerHTML;
}

const markupByPart = new Map();
for (const part of document.querySelectorAll("[data-follow]")) markupByPart.set(part, comparableMarkup(part));
const chosenOptions = new Map();

const nameOf = (control) => control.name || control.getAttribute("aria-label") || control.textContent;
const hasOpenMenu = (part) => CSS.supports("selector(:open)") && part.querySelector("select:open");

/** Replace a part's contents if they have changed, and keep what the reader has focused, opened or chosen. */
function replacePart(part, next) {
  for (const key of ["busy", "pace"]) {
    if (key in next.dataset) part.dataset[key] = next.dataset[key];
    else delete part.dataset[key];
  }
  const markup = comparableMarkup(next);
  if (markup === markupByPart.get(part) || hasOpenMenu(part)) return;
  markupByPart.set(part, markup);
  lastChangeAt = performance.now();
  const focused = part.contains(document.activeElement) && nameOf(document.activeElement);
  const opened = [...part.querySelectorAll("details[open]")].map((details) => details.textContent);
  part.replaceChildren(...next.childNodes);
  for (const details of part.querySelectorAll("details")) details.open = opened.includes(details.textContent);
  // Options are matched by their text, because an opponent's value changes with each of its versions.
  for (const option of part.querySelectorAll("option")) {
    if (chosenOptions.get(option.parentElement.name) === option.text) option.selected = true;
  }
  [...part.querySelectorAll(CONTROLS)].find((control) => nameOf(control) === focused)?.focus({ preventScroll: true });
  dispatchEvent(new Event("followed"));
}

async function fetchPage() {
  try {
    const response = await fetch(location.pathname + location.search, { signal: AbortSignal.timeout(2 * IDLE_MS) });
    return response.ok ? new DOMParser().parseFromString(await response.text(), "text/html") : null;
  } catch {
    return null;
  }
}

async function followPage() {
  clearTimeout(pollTimer);
  if (document.hidden) return;
  const poll = ++pollCount;
  const fresh = await fetchPage();
  if (poll !== pollCount) return; // A slow answer must not undo a later one.
  document.getElementById("offline").hidden = fresh !== null;
  for (const part of markupByPart.keys()) {
    const next = fresh?.getElementById(part.id);
    if (next) replacePart(part, next);
  }
  schedulePoll();
}

/** Poll less often as a wait grows. Otherwise a class in the queue would slow down the server that it waits for. */
function schedulePoll() {
  const busyDelay = BUSY_MS + (performance.now() - lastChangeAt) / BACKOFF_DIVISOR;
  const idleDelay = Number(document.querySelector("[data-pace]")?.dataset.pace ?? IDLE_MS);
  const delay = document.querySelector("[data-busy]") ? Math.min(busyDelay, idleDelay) : idleDelay;
  pollTimer = setTimeout(followPage, delay);
}

if (markupByPart.size) {
  schedulePoll();
  document.addEventListener("visibilitychange", followPage);
  document.addEventListener("change", ({ target }) => {
    if (target.matches("select")) chosenOptions.set(target.name, target.selectedOptions[0].text);
  });
}
