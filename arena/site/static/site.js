// Sorts the tables, and spells out a cell of the heat map. The pages can be read without it.
"use strict";

function sortBy(heading) {
  const table = heading.closest("table");
  const reversed = { ascending: "descending", descending: "ascending" };
  const direction = reversed[heading.getAttribute("aria-sort")] ?? heading.dataset.first;
  for (const other of table.tHead.rows[0].cells) other.removeAttribute("aria-sort");
  heading.setAttribute("aria-sort", direction);

  const sign = direction === "ascending" ? 1 : -1;
  const compare = (first, second) => {
    const cells = [first, second].map((row) => row.cells[heading.cellIndex]);
    const [a, b] = cells.map((cell) => cell.dataset.value);
    if (a === "" || b === "") return (a === "") - (b === ""); // Blanks go last either way.
    return sign * (cells[0].tagName === "TH" ? a.localeCompare(b, "en", { numeric: true }) : a - b);
  };
  table.tBodies[0].append(...[...table.tBodies[0].rows].sort(compare));
}

function describeMeeting({ target: cell, currentTarget: table }) {
  if (!cell.dataset.games) return;
  const bot = cell.parentElement.cells[0].dataset.name;
  const opponent = table.rows[0].cells[cell.cellIndex].dataset.name;
  const games = `${cell.dataset.games} ${cell.dataset.games === "1" ? "game" : "games"}`;
  cell.title = `${bot} finished ahead of ${opponent} in ${cell.textContent}% of ${games}.`;
  document.getElementById("meeting").textContent = cell.title;
}

for (const table of document.querySelectorAll(".sortable")) {
  const headings = [...table.tHead.rows[0].cells];
  headings[0].setAttribute("aria-sort", "ascending");
  for (const heading of headings) heading.addEventListener("click", () => sortBy(heading));
}
document.querySelector(".heat")?.addEventListener("pointerover", describeMeeting);
