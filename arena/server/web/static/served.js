// For every page of a server: applies its styles, and keeps a public page up with the ladder.
"use strict";

const LOOK_MS = 10000;
const UNDISTURBED_MS = 30000;

/** The content security policy forbids a `style` attribute, but not this. */
function applyStyles() {
  for (const element of document.querySelectorAll("[data-style]")) element.style.cssText = element.dataset.style;
}

function followLadder(line) {
  let edition;
  let lastTouched = performance.now();
  for (const type of ["pointerdown", "pointermove", "keydown", "scroll", "focusin"]) {
    addEventListener(type, () => (lastTouched = performance.now()), { passive: true });
  }
  const made = (tag, textContent, more) => Object.assign(document.createElement(tag), { textContent, ...more });
  const isPaused = () => sessionStorage.getItem("paused") !== null;

  function show(isNotice, ...parts) {
    const next = made("p", "");
    next.append(...parts);
    if (next.textContent === line.textContent) return;
    line.classList.toggle("notice", isNotice);
    const hadFocus = line.contains(document.activeElement);
    line.replaceChildren(...next.childNodes);
    if (hadFocus) line.querySelector("button, a")?.focus({ preventScroll: true });
  }

  /** The page may be older than the first look, above all after Back, which takes it from the browser's cache. */
  async function cameOld() {
    const { headers } = await fetch(location.pathname, { method: "HEAD", cache: "no-store" });
    return Date.parse(headers.get("Last-Modified")) > Date.parse(document.lastModified);
  }

  function togglePause() {
    if (isPaused()) sessionStorage.removeItem("paused");
    else sessionStorage.setItem("paused", "");
    look();
  }

  async function look() {
    let status;
    try {
      const response = await fetch("/api/status");
      if (!response.ok) throw new Error();
      status = await response.json();
      edition ??= (await cameOld()) ? "earlier" : status.edition;
    } catch {
      return show(true, "The server does not answer, so this page may be out of date.");
    }
    const isOld = status.edition !== edition;
    if (isOld && !isPaused() && performance.now() - lastTouched > UNDISTURBED_MS) return location.reload();
    const renew = isOld ? [" ", made("button", "Show newer results", { onclick: () => location.reload() })] : [];
    if (status.revealed) show(true, "This was the ladder. ", made("a", "See the final results", { href: "/final/" }));
    else if (status.stage !== "open") show(true, "The competition is closed. The final results are still to come.");
    else if (status.frozen) show(true, "These pages are frozen. Uploads and games go on.", ...renew);
    else {
      const pause = made("button", isPaused() ? "Follow again" : "Pause", { onclick: togglePause });
      show(false, isPaused() ? "Paused." : "Live: this page renews itself.", pause, ...renew);
    }
  }

  look();
  setInterval(() => document.hidden || look(), LOOK_MS);
}

applyStyles();
addEventListener("followed", applyStyles);
for (const field of document.querySelectorAll("[data-own-zone]")) {
  field.value ||= Intl.DateTimeFormat().resolvedOptions().timeZone;
}
const liveLine = document.getElementById("live");
if (liveLine && location.pathname.startsWith("/final/")) {
  liveLine.className = "notice";
  liveLine.textContent =
    "These are the final results. The reveal and the grades rank only students, and tie equal programs.";
} else if (liveLine) followLadder(liveLine);
