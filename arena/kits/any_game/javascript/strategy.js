// Your bot's decisions.
"use strict";

/**
 * Return one of `turn.legal`, or its index. `turn.view` is what you can see.
 * @param {import("./adapter.js").Turn} turn
 */
function choose(turn) {
  return Math.floor(turn.random() * turn.legal.length);
}

module.exports = { choose };
