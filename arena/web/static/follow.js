// Fetches the page again now and then, and swaps in each `data-follow` part whose words have changed.
// It looks often while any part is `data-busy`, and not at all while the tab is hidden.
"use strict";

const BUSY_MS = 1500;
const IDLE_MS = 15000;
let nextLook;

function isInUse(part) {
  const isChosenFrom = part.contains(document.activeElement) && document.activeElement.matches("select, input");
  const isEdited = [...part.querySelectorAll("select")].some((menu) => menu.dataset.touched);
  return isChosenFrom || isEdited;
}

function swap(part, next) {
  part.toggleAttribute("data-busy", next.hasAttribute("data-busy"));
  if (part.textContent === next.textContent || isInUse(part)) return;
  const focused = part.contains(document.activeElement) && document.activeElement.textContent;
  const opened = [...part.querySelectorAll("details[open]")].map((details) => details.textContent);
  part.replaceChildren(...next.childNodes);
  for (const details of part.querySelectorAll("details")) details.open = opened.includes(details.textContent);
  const controls = [...part.querySelectorAll("a, button, summary")];
  controls.find((control) => control.textContent === focused)?.focus({ preventScroll: true });
  dispatchEvent(new Event("followed"));
}

async function followPage() {
  clearTimeout(nextLook);
  if (!document.hidden) {
    try {
      const response = await fetch(location.pathname + location.search);
      if (!response.ok) throw new Error();
      const fresh = new DOMParser().parseFromString(await response.text(), "text/html");
      for (const part of document.querySelectorAll("[data-follow]")) {
        const next = fresh.getElementById(part.id);
        if (next) swap(part, next);
      }
      document.getElementById("offline").hidden = true;
    } catch {
      document.getElementById("offline").hidden = false;
    }
  }
  lookLater();
}

function lookLater() {
  clearTimeout(nextLook);
  nextLook = setTimeout(followPage, document.querySelector("[data-busy]") ? BUSY_MS : IDLE_MS);
}

if (document.querySelector("[data-follow]")) {
  lookLater();
  document.addEventListener("visibilitychange", followPage);
  document.addEventListener("change", ({ target }) => (target.dataset.touched = "yes"));
}
