// What the parts of the player share. They are joined into one script, whose names no viewer can see.
"use strict";

const byId = (id) => document.getElementById(id);
const clamp = (value, least, most) => Math.min(most, Math.max(least, value));

function element(tag, className, ...children) {
  const made = Object.assign(document.createElement(tag), { className });
  made.append(...children);
  return made;
}

const markOf = (player) => element("span", `player-mark player-${player % 8}`, String.fromCharCode(65 + player));
