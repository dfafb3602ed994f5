// Show a game that has no viewer of its own as text. This viewer's events are the lines of the game's narration.
"use strict";

function createViewer(stage, { names, places }) {
  const story = stage.appendChild(document.createElement("div"));
  story.className = "story";
  story.tabIndex = 0; // This lets the keyboard scroll it.
  new ResizeObserver(() => (story.scrollTop = story.scrollHeight)).observe(story);

  function paragraph(text, className = "") {
    return Object.assign(document.createElement("p"), { textContent: text.replace(/^\n+/, ""), className });
  }

  const startsRound = (text) => text?.startsWith("\n") ?? false;

  function show(texts, { over }) {
    const fragment = document.createDocumentFragment();
    for (const text of texts) if (text) fragment.append(paragraph(text, startsRound(text) ? "round" : ""));
    fragment.lastChild?.classList.add("latest");
    if (over) {
      const ranking = [...names.keys()].sort((a, b) => places[a] - places[b]);
      fragment.append(paragraph(ranking.map((player) => `${places[player]}. ${names[player]}`).join("\n"), "places"));
    }
    story.replaceChildren(fragment);
    story.scrollTop = story.scrollHeight;
  }

  return { show, startsRound };
}
