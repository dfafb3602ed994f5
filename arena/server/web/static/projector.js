// Turns the ranking's pages, starts the top table's replay, and lets the staff reveal with a clicker.
// It needs follow.js.
"use strict";

const ROWS_A_PAGE = 10;
const FIRST_PAGE_MS = 16000;
const PAGE_MS = 7000;
let pageOnShow = 0;

function showPage() {
  const rows = [...document.querySelectorAll(".paged > li")];
  const pages = Math.ceil(rows.length / ROWS_A_PAGE);
  if (pageOnShow >= pages) pageOnShow = 0;
  rows.forEach((row, index) => row.classList.toggle("away", Math.floor(index / ROWS_A_PAGE) !== pageOnShow));
  if (pages > 1) document.getElementById("page").textContent = `Page ${pageOnShow + 1} of ${pages}`;
}

function turnPages() {
  showPage();
  setTimeout(() => (pageOnShow++, turnPages()), pageOnShow ? PAGE_MS : FIRST_PAGE_MS);
}

function startReplay() {
  document.querySelector("iframe")?.contentDocument?.querySelector("#play[data-state=paused]")?.click();
}

async function step(form) {
  const body = new URLSearchParams(new FormData(form));
  // The page that follows says so if the server does not answer, and has no buttons for someone signed out.
  await fetch(form.action, { method: "POST", body }).catch(() => {});
  await followPage();
}

// An iframe's `load` does not bubble. The frame may come with any swap, or have loaded before this script.
document.addEventListener("load", ({ target }) => target.tagName === "IFRAME" && startReplay(), true);
if (document.querySelector("iframe")?.contentDocument?.readyState === "complete") startReplay();

document.addEventListener("submit", (event) => {
  event.preventDefault(); // A new page would end full screen.
  step(event.target);
});

document.addEventListener("keydown", (event) => {
  const button = { ArrowRight: ".next", PageDown: ".next", ArrowLeft: ".back", PageUp: ".back" }[event.key];
  if (button && !event.repeat && !event.altKey && !event.metaKey) document.querySelector(button)?.click();
});

addEventListener("followed", showPage);
turnPages();
