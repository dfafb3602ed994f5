// Your bot's decisions.
"use strict";

/**
 * Return one of `legal`. Plays come first, lowest value first; then pass; then draw.
 * @param {import("./game.js").View} view
 * @param {import("./game.js").Action[]} legal
 */
function choose(view, legal) {
  // Swap with whoever is furthest ahead, and shed as many cards as possible.
  const appeal = (action) => (action.type === "swap" ? view.tokens[action.target] : action.cards.length);
  return legal.reduce((best, action) => (appeal(action) > appeal(best) ? action : best));
}

module.exports = { choose };
