// Sort the tables, and keep the reader's choices in the URL, so that Back and a shared link restore them.
// The pages can be read without any script.
"use strict";

const choices = {
  values: new URLSearchParams(),
  listeners: [],

  // Call `show` now, and after every change.
  follow(show) {
    this.listeners.push(show);
    show(this.values);
  },

  // An empty value removes the choice.
  change(changes) {
    for (const [key, value] of Object.entries(changes)) {
      if (value) this.values.set(key, value);
      else this.values.delete(key);
    }
    this.notify();
    history.replaceState(null, "", this.fragment() || location.href.split("#")[0]);
  },

  read() {
    const isAnchor = location.hash && !location.hash.includes("=");
    if (isAnchor) return this.fragment() && this.change({}); // A link within the page undoes no choice.
    this.values = new URLSearchParams(location.hash.slice(1));
    this.notify();
  },

  fragment() {
    return String(this.values) && `#${this.values}`;
  },

  notify() {
    for (const show of this.listeners) show(this.values);
  },
};

function makeSortable(table) {
  const headings = [...table.querySelectorAll("thead [data-key]")];
  const rows = [...table.tBodies[0].rows];
  const collator = new Intl.Collator("en", { numeric: true });
  const reversed = { ascending: "descending", descending: "ascending" };

  function sort(heading, direction) {
    for (const other of headings) other.removeAttribute("aria-sort");
    heading.setAttribute("aria-sort", direction);
    const sign = direction === "ascending" ? 1 : -1;
    const compare = (first, second) => {
      const cells = [first, second].map((row) => row.cells[heading.cellIndex]);
      const [a, b] = cells.map((cell) => cell.dataset.value ?? "");
      if (a === "" || b === "") return (a === "") - (b === ""); // Blanks go last either way.
      return sign * (cells[0].tagName === "TH" ? collator.compare(a, b) : a - b);
    };
    table.tBodies[0].append(...[...rows].sort(compare));
  }

  for (const heading of headings) {
    const button = Object.assign(document.createElement("button"), { type: "button" });
    button.append(...heading.childNodes);
    heading.append(button);
    heading.addEventListener("click", () => {
      const order = reversed[heading.getAttribute("aria-sort")] ?? heading.dataset.first;
      choices.change({ sort: heading.dataset.key, order });
    });
  }
  headings[0].setAttribute("aria-sort", "ascending");
  choices.follow((values) => {
    const heading = headings.find((candidate) => candidate.dataset.key === values.get("sort")) ?? headings[0];
    const direction = Object.hasOwn(reversed, values.get("order")) ? values.get("order") : heading.dataset.first;
    if (heading.getAttribute("aria-sort") !== direction) sort(heading, direction);
  });
}

choices.read();
addEventListener("hashchange", () => choices.read());
for (const table of document.querySelectorAll(".sortable")) makeSortable(table);
choices.follow(() => {
  for (const link of document.querySelectorAll(".sizes a")) link.href = link.href.split("#")[0] + choices.fragment();
});
