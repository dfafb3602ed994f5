// Apply inline styles and local times on every page of a server, and keep a public page up to date with the ladder.
"use strict";

const POLL_MS = 10000;
const IDLE_BEFORE_RELOAD_MS = 30000;

/** Copy each `data-style` to its element's style. The content security policy forbids a `style` attribute. */
function applyStyles() {
  for (const element of document.querySelectorAll("[data-style]")) element.style.cssText = element.dataset.style;
}

/** Add each `data-own-time` in the reader's zone, unless the clocks there show the same as in the deadline's zone. */
function showOwnTimes() {
  for (const element of document.querySelectorAll("[data-own-time]")) {
    const time = new Date(element.dataset.ownTime);
    const clock = new Date(time - time.getTimezoneOffset() * 60000).toISOString().slice(0, 16);
    const isSame = clock === element.dataset.ownTime.slice(0, 16);
    element.textContent = isSame ? "" : `, or ${clock.replace("T", " ")} where you are`;
  }
}

function followLadder(statusLine) {
  let edition;
  let lastActivityAt = performance.now();
  for (const type of ["pointerdown", "pointermove", "keydown", "scroll", "focusin"]) {
    addEventListener(type, () => (lastActivityAt = performance.now()), { passive: true });
  }
  const createElement = (tag, textContent, properties) =>
    Object.assign(document.createElement(tag), { textContent, ...properties });
  const isPaused = () => sessionStorage.getItem("paused") !== null;

  function show(isNotice, ...parts) {
    const next = createElement("p", "");
    next.append(...parts);
    if (next.textContent === statusLine.textContent) return;
    statusLine.classList.toggle("notice", isNotice);
    const hadFocus = statusLine.contains(document.activeElement);
    statusLine.replaceChildren(...next.childNodes);
    if (hadFocus) statusLine.querySelector("button, a")?.focus({ preventScroll: true });
  }

  /** Return whether the page was already old at the first poll. After Back, it comes from the browser's cache. */
  async function isPageStale() {
    const { headers } = await fetch(location.pathname, { method: "HEAD", cache: "no-store" });
    return Date.parse(headers.get("Last-Modified")) > Date.parse(document.lastModified);
  }

  function togglePause() {
    if (isPaused()) sessionStorage.removeItem("paused");
    else sessionStorage.setItem("paused", "");
    poll();
  }

  async function poll() {
    let status;
    try {
      const response = await fetch("/api/status");
      if (!response.ok) throw new Error();
      status = await response.json();
      edition ??= (await isPageStale()) ? "earlier" : status.edition;
    } catch {
      return show(true, "The server does not answer, so this page may be out of date.");
    }
    const isOld = status.edition !== edition;
    if (isOld && !isPaused() && performance.now() - lastActivityAt > IDLE_BEFORE_RELOAD_MS) return location.reload();
    const reload = () => location.reload();
    const reloadButton = isOld ? [" ", createElement("button", "Show newer results", { onclick: reload })] : [];
    if (status.revealed) {
      show(true, "This was the ladder. ", createElement("a", "See the final results", { href: "/final/" }));
    } else if (status.stage !== "open") {
      show(true, "The competition is closed. The final results are still to come.");
    } else if (status.frozen) {
      show(true, "These pages are frozen. Uploads and games continue.", ...reloadButton);
    } else {
      const pause = createElement("button", isPaused() ? "Follow again" : "Pause", { onclick: togglePause });
      show(false, isPaused() ? "Paused." : "Live: this page updates itself.", pause, ...reloadButton);
    }
  }

  poll();
  setInterval(() => document.hidden || poll(), POLL_MS);
}

for (const update of [applyStyles, showOwnTimes]) {
  update();
  addEventListener("followed", update);
}
for (const field of document.querySelectorAll("[data-own-zone]")) {
  field.value ||= Intl.DateTimeFormat().resolvedOptions().timeZone;
}
const liveLine = document.getElementById("live");
if (liveLine && location.pathname.startsWith("/final/")) {
  liveLine.className = "notice";
  liveLine.textContent =
    "These are the final results of all bots, including the staff's. The projector and the grades rank only " +
    "students, and give identical programs the same place.";
} else if (liveLine) followLadder(liveLine);
