// List what the bots printed, and mark the entries of the move on show. Only a private replay has a log.
"use strict";

/** An entry has a `player`, a `text`, and a `move` unless it was printed between two turns. */
function createLog(entries, goTo) {
  const list = byId("log").querySelector("ol");
  const items = entries.map(({ player, move, text }) => {
    const title = move ? `Move ${move}` : "Outside its turns";
    const parts = [element("b", "", markOf(player), ` ${title}`), element("samp", "", text)];
    const entry = element(move ? "a" : "div", "entry", ...parts);
    if (move) {
      entry.href = `#move=${move}`;
      entry.addEventListener("click", (event) => {
        event.preventDefault();
        if (getSelection().isCollapsed) goTo(move); // A reader who selects some text wants to copy it.
      });
    }
    return list.appendChild(element("li", "", entry));
  });
  const emptyNote = list.appendChild(element("li", "nothing", "This log is another player's, so this view hides it."));
  list.tabIndex = 0; // This lets the keyboard scroll it.
  list.setAttribute("aria-labelledby", "log-title");

  /** Mark what was printed after the move `since`, up to `move`. A player's view shows only that player's log. */
  function update(move, since, watcher) {
    let latest = null;
    entries.forEach((entry, index) => {
      const item = items[index];
      item.hidden = watcher !== null && watcher !== entry.player;
      item.classList.toggle("current", entry.move > since && entry.move <= move);
      if (!item.hidden && entry.move && entry.move <= move) latest = item;
    });
    emptyNote.hidden = items.some((item) => !item.hidden);
    const [top, height] = [latest?.offsetTop ?? 0, latest?.offsetHeight ?? 0];
    const isInView = top >= list.scrollTop && top + height <= list.scrollTop + list.clientHeight;
    if (!isInView) list.scrollTop = top - Math.max(0, (list.clientHeight - height) / 3);
  }

  return { update };
}
