// Define helpers for the other files of the player. They are all joined into one script, whose names no viewer can see.
"use strict";

const byId = (id) => document.getElementById(id);
const clamp = (value, min, max) => Math.min(max, Math.max(min, value));

function element(tag, className, ...children) {
  const node = Object.assign(document.createElement(tag), { className });
  node.append(...children);
  return node;
}

const markOf = (player) => element("span", `player-mark player-${player % 8}`, String.fromCharCode(65 + player));
