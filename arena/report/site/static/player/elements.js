// Define helpers for the other files of the player. They are all joined into one script, whose names no viewer can see.
"use strict";

const byId = (id) => document.getElementById(id);
const clamp = (value, min, max) => Math.min(max, Math.max(min, value));

function element(tag, className, ...children) {
  const node = Object.assign(document.createElement(tag), { className });
  node.append(...children);
  return node;
}

const letterOf = (player) => String.fromCharCode(65 + player);
const markOf = (player) => element("span", `player-mark player-${player % 8}`, letterOf(player));

/** Return the note that a caption gets about these forfeits, in a list that is empty if there are none. */
function forfeitNotes(forfeits, { shortNames }) {
  if (!forfeits.length) return [];
  const notes = forfeits.flatMap(({ player, kind }) => [
    markOf(player),
    "\u00a0",
    element("bdi", "", shortNames[player][0]),
    ` forfeits (${kind}). `,
  ]);
  const ending = `The referee now plays for ${forfeits.length > 1 ? "them" : "it"} at random.`;
  return [element("small", "forfeit-note", ...notes, ending)];
}
