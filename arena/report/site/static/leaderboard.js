// Find bots by name, and show how every row compares with the one that is picked. This script needs site.js.
"use strict";

// Unicode does not split these letters into a plain letter and an accent.
const PLAIN_LETTERS = { ß: "ss", æ: "ae", œ: "oe", ø: "o", ł: "l", đ: "d", ð: "d", þ: "th", ı: "i", ς: "σ" };

const VERDICT_ENDINGS = { a: " of it", b: " it", c: "", e: " to it" };

function searchable(text) {
  const bare = text.normalize("NFKD").toLowerCase().replace(/[\p{M}\p{Cf}\s_-]/gu, "");
  return bare.replace(/./gu, (letter) => PLAIN_LETTERS[letter] ?? letter);
}

function bdiElement(text) {
  return Object.assign(document.createElement("bdi"), { textContent: text });
}

function makeSearchable(box) {
  const entries = [...document.querySelectorAll("[data-bot]")].map((entry) => [entry, searchable(entry.dataset.bot)]);
  const total = document.querySelectorAll("#leaderboard [data-bot]").length;
  const [status, narrowed] = ["found", "narrowed"].map((id) => document.getElementById(id));
  box.hidden = false;
  box.addEventListener("input", () => choices.change({ find: box.value }));
  choices.follow((values) => {
    const text = values.get("find") ?? "";
    const wanted = searchable(text);
    if (box.value !== text) box.value = text;
    for (const [entry, name] of entries) entry.hidden = !name.includes(wanted);
    for (const list of document.querySelectorAll(".others")) list.hidden = !list.querySelector("li:not([hidden])");
    const matchCount = document.querySelectorAll("#leaderboard [data-bot]:not([hidden])").length;
    const verb = matchCount === 1 ? "matches" : "match";
    const words = matchCount ? `${matchCount} of ${total} bots ${verb}` : "No bot matches";
    status.textContent = wanted && `${words} “${text}”.`;
    if (narrowed) Object.assign(narrowed, { hidden: !wanted, textContent: status.textContent });
  });
}

function makePickable(table) {
  const words = JSON.parse(table.dataset.words);
  // The rows are sorted by rank, because the letters of each row's verdicts are in that order.
  const rows = [...table.tBodies[0].rows].sort((a, b) => a.cells[0].dataset.value - b.cells[0].dataset.value);
  const cells = rows.map((row) => row.querySelector(".verdict"));
  const initialVerdicts = cells.map((cell) => ({ verdict: cell.dataset.verdict, title: cell.title }));
  const [heading, bar] = ["against", "pick"].map((id) => document.getElementById(id));
  const [summary, clear] = bar.children;
  const [defaultHeading, hint] = [heading.textContent, summary.textContent];
  let picked;

  // Radio buttons are one tab stop, however many there are.
  const radios = rows.map((row) => {
    const radio = Object.assign(document.createElement("input"), { type: "radio", name: "pick", autocomplete: "off" });
    radio.setAttribute("aria-label", `Pick ${row.dataset.bot}`);
    radio.addEventListener("change", () => choices.change({ pick: row.dataset.bot }));
    row.cells[0].prepend(radio);
    row.addEventListener("click", ({ target }) => {
      if (!target.closest("a, input")) choices.change({ pick: row === picked ? "" : row.dataset.bot });
    });
    return radio;
  });

  function verdictCounts() {
    const counts = [..."aceb"].map((verdict) => [verdict, picked.dataset.verdicts.split(verdict).length - 1]);
    if (counts.every(([, count]) => !count)) return [" It has no score to compare."];
    return counts.filter(([verdict, count]) => count || verdict !== "e").flatMap(([verdict, count]) => {
      const textContent = `${count} ${count === 1 ? "is" : "are"} ${words[verdict]}${VERDICT_ENDINGS[verdict]}`;
      const part = Object.assign(document.createElement("span"), { textContent });
      part.dataset.verdict = verdict;
      return [" ", part];
    });
  }

  function show() {
    rows.forEach((row, index) => {
      const verdict = picked ? picked.dataset.verdicts[index] : initialVerdicts[index].verdict;
      cells[index].dataset.verdict = verdict;
      cells[index].textContent = row === picked ? "picked" : words[verdict];
      cells[index].title = picked ? "" : initialVerdicts[index].title;
      row.classList.toggle("picked", row === picked);
    });
    table.classList.toggle("picking", Boolean(picked));
    heading.textContent = picked ? "Against the pick" : defaultHeading;
    clear.hidden = !picked;
    if (!picked) return summary.replaceChildren(hint);
    const rank = picked.cells[0].dataset.value;
    summary.replaceChildren(bdiElement(picked.dataset.bot), ` has rank ${rank}.`, ...verdictCounts());
  }

  /** Scroll to the picked row if it is out of view, or under the headings or the bar. */
  function revealPick() {
    if (!picked || picked.hidden) return;
    const { top, bottom } = picked.getBoundingClientRect();
    const isInView = top >= table.tHead.offsetHeight && bottom <= innerHeight - bar.offsetHeight;
    if (!isInView) picked.scrollIntoView({ block: "center" });
  }

  bar.hidden = false;
  clear.addEventListener("click", () => {
    const nextFocus = radios.find((radio) => radio.checked) ?? document.getElementById("search");
    nextFocus.focus({ preventScroll: true }); // The button is about to be hidden.
    choices.change({ pick: "" });
  });
  choices.follow((values) => {
    const wanted = rows.find((row) => row.dataset.bot === values.get("pick"));
    // Tab reaches only the checked button of a group, so a row that a search hides must not hold it.
    rows.forEach((row, index) => (radios[index].checked = row === wanted && !row.hidden));
    if (wanted === picked) return;
    picked = wanted;
    show();
    revealPick();
  });
}

if (document.getElementById("search")) {
  makeSearchable(document.getElementById("search"));
  makePickable(document.querySelector(".board table"));
}
