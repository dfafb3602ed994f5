// Describe a cell of the heat map in words. The map is one tab stop, and the arrow keys move within it.
// This script needs site.js.
"use strict";

function makeKeyboardNavigable(table) {
  const readout = document.getElementById("meeting");
  const hint = "Choose a cell for its number of games: point, tap, or use the arrow keys.";
  const shownRows = () => [...table.tBodies[0].rows].filter((row) => !row.hidden);
  let tabStop;

  function describe(cell) {
    const bot = cell.parentElement.dataset.bot;
    const opponent = table.rows[0].cells[cell.cellIndex].dataset.name;
    const [row, column] = [bot, opponent].map((name) => `\u2068${name}\u2069`); // A name may run from right to left.
    if (!cell.dataset.games) return bot === opponent ? hint : `${row} has not met ${column}.`;
    const unit = table.classList.contains("banded") ? "meeting" : "game"; // A game may have several bots of a band.
    const games = `${Number(cell.dataset.games).toLocaleString("en")} ${unit}${cell.dataset.games === "1" ? "" : "s"}`;
    const verdict = cell.classList.contains("luck") ? cell.title || "That could be luck." : "That is more than luck.";
    return `${row} finished ahead of ${column} in ${cell.textContent}% of ${games}. ${verdict}`;
  }

  function moveTabStopTo(cell) {
    if (tabStop) tabStop.tabIndex = -1;
    tabStop = cell?.querySelector("a") ?? cell;
    if (tabStop) tabStop.tabIndex = 0;
  }

  function onKey(event) {
    const rows = shownRows();
    const cell = event.target.closest("td, th");
    const [row, column] = [rows.indexOf(cell.parentElement), cell.cellIndex];
    const target = {
      ArrowLeft: [row, column - 1],
      ArrowRight: [row, column + 1],
      ArrowUp: [row - 1, column],
      ArrowDown: [row + 1, column],
      PageUp: [Math.max(0, row - 10), column],
      PageDown: [Math.min(rows.length - 1, row + 10), column],
      Home: [row, 0],
      End: [row, rows[row].cells.length - 1],
    }[event.key];
    if (!target || event.altKey || event.ctrlKey || event.metaKey) return;
    event.preventDefault();
    const next = rows[target[0]]?.cells[target[1]];
    if (!next) return;
    moveTabStopTo(next);
    tabStop.focus({ preventScroll: true });
    next.scrollIntoView({ block: "nearest", inline: "nearest" });
  }

  function onCell(type, handler) {
    table.tBodies[0].addEventListener(type, ({ target }) => target.matches("td") && handler(target));
  }

  // Scrolling must not leave a cell hidden under the sticky headings.
  new ResizeObserver(() => {
    const corner = table.rows[0].cells[0];
    table.parentElement.style.scrollPadding = `${corner.offsetHeight + 4}px 4px 4px ${corner.offsetWidth + 4}px`;
  }).observe(table);
  table.setAttribute("role", "grid");
  table.setAttribute("aria-label", "Head to head");
  table.parentElement.removeAttribute("tabindex");
  for (const link of table.querySelectorAll("a")) link.tabIndex = -1;
  table.tBodies[0].addEventListener("keydown", onKey);
  for (const type of ["pointerover", "focusin"]) onCell(type, (cell) => (readout.textContent = describe(cell)));
  onCell("click", (cell) => {
    moveTabStopTo(cell);
    cell.focus();
  });
  choices.follow(() => {
    if (tabStop && !tabStop.closest("tr").hidden) return;
    moveTabStopTo(shownRows()[0]?.cells[1]);
    readout.textContent = hint;
  });
}

for (const table of document.querySelectorAll(".heat")) makeKeyboardNavigable(table);
