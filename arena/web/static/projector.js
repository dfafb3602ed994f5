// Turns the ranking's pages, starts the top table's replay, and lets the staff reveal with a clicker. It needs follow.js.
"use strict";

const ROWS_A_PAGE = 10;
const FIRST_PAGE_MS = 16000;
const PAGE_MS = 7000;
let pageOnShow = 0;

function showPage() {
  const rows = [...document.querySelectorAll(".paged > li")];
  if (pageOnShow * ROWS_A_PAGE >= rows.length) pageOnShow = 0;
  rows.forEach((row, index) => (row.hidden = Math.floor(index / ROWS_A_PAGE) !== pageOnShow));
}

function turnPages() {
  showPage();
  setTimeout(() => (pageOnShow++, turnPages()), pageOnShow ? PAGE_MS : FIRST_PAGE_MS);
}

/** An iframe's `load` does not bubble, and the frame may come with any swap. */
document.addEventListener("load", ({ target }) => target.contentDocument?.getElementById("play")?.click(), true);

document.addEventListener("submit", async (event) => {
  event.preventDefault(); // A new page would end full screen.
  await fetch(event.target.action, { method: "POST", body: new URLSearchParams(new FormData(event.target)) });
  followPage();
});

document.addEventListener("keydown", (event) => {
  const button = { ArrowRight: ".next", PageDown: ".next", ArrowLeft: ".back", PageUp: ".back" }[event.key];
  if (button && !event.repeat) document.querySelector(button)?.click();
});

addEventListener("followed", showPage);
turnPages();
