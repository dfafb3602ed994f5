// Turn the ranking's pages, start the top table's replay, and let the staff reveal places with a presentation remote.
// This script needs follow.js.
"use strict";

const ROWS_PER_PAGE = 10;
const FIRST_PAGE_MS = 16000;
const PAGE_MS = 7000;
let currentPage = 0;

function showPage() {
  const rows = [...document.querySelectorAll(".paged > li")];
  const pages = Math.ceil(rows.length / ROWS_PER_PAGE);
  if (currentPage >= pages) currentPage = 0;
  rows.forEach((row, index) => row.classList.toggle("away", Math.floor(index / ROWS_PER_PAGE) !== currentPage));
  if (pages > 1) document.getElementById("page").textContent = `Page ${currentPage + 1} of ${pages}`;
}

function turnPages() {
  showPage();
  const delayMs = currentPage ? PAGE_MS : FIRST_PAGE_MS;
  setTimeout(() => {
    currentPage++;
    turnPages();
  }, delayMs);
}

function startReplay() {
  document.querySelector("iframe")?.contentDocument?.querySelector("#play[data-state=paused]")?.click();
}

async function submitRevealStep(form) {
  const body = new URLSearchParams(new FormData(form));
  // Errors are ignored here. The refresh below reports a server that is down, and removes the buttons after a sign-out.
  await fetch(form.action, { method: "POST", body }).catch(() => {});
  await followPage();
}

// An iframe's `load` does not bubble. The frame may arrive with any refresh, or may have loaded before this script.
document.addEventListener("load", ({ target }) => target.tagName === "IFRAME" && startReplay(), true);
if (document.querySelector("iframe")?.contentDocument?.readyState === "complete") startReplay();

document.addEventListener("submit", (event) => {
  event.preventDefault(); // A new page would end full screen.
  submitRevealStep(event.target);
});

document.addEventListener("keydown", (event) => {
  const button = { ArrowRight: ".next", PageDown: ".next", ArrowLeft: ".back", PageUp: ".back" }[event.key];
  if (button && !event.repeat && !event.altKey && !event.metaKey) document.querySelector(button)?.click();
});

addEventListener("followed", showPage);
turnPages();
