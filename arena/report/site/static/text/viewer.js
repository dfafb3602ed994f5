// The viewer of a game that has none of its own. Its events are the game's narration.
"use strict";

function createViewer(stage, { names, places }) {
  const story = stage.appendChild(document.createElement("div"));
  story.className = "story";
  story.tabIndex = 0; // So that the keyboard can scroll it.

  function paragraph(text, className = "") {
    return Object.assign(document.createElement("p"), { textContent: text.replace(/^\n+/, ""), className });
  }

  const startsRound = (text) => text?.startsWith("\n") ?? false;

  function show(texts, { over }) {
    const told = document.createDocumentFragment();
    for (const text of texts) if (text) told.append(paragraph(text, startsRound(text) ? "round" : ""));
    told.lastChild?.classList.add("latest");
    if (over) {
      const ranking = [...names.keys()].sort((a, b) => places[a] - places[b]);
      told.append(paragraph(ranking.map((player) => `${places[player]}. ${names[player]}`).join("\n"), "places"));
    }
    story.replaceChildren(told);
    story.scrollTop = story.scrollHeight;
  }

  return { show, startsRound };
}
