// This file turns the referee's JSON into a turn, and calls your strategy.
"use strict";

const { choose } = require("./strategy.js");

/**
 * A turn holds all that you can see. The README shows a real one.
 * @typedef {object} Turn
 * @property {object} view What you can see now.
 * @property {object[]} legal Your actions.
 * @property {object[]} events What you saw happen since your last turn.
 * @property {object} rules
 * @property {number} time_ms The time allowed for this move.
 * @property {number} bank_ms The extra time left in this game, for moves that take longer.
 * @property {() => number} random It is like Math.random, but seeded for each game, so that a game can be repeated.
 */

/** Each game has its own adapter. */
class Adapter {
  constructor(rules, seed) {
    this.rules = rules;
    let state = BigInt(seed);
    this.random = () => {
      // This is a linear congruential generator.
      state = BigInt.asUintN(64, state * 6364136223846793005n + 1442695040888963407n);
      return Number(state >> 32n) / 2 ** 32;
    };
  }

  decide({ view, legal, events, time_ms, bank_ms }) {
    return choose({ view, legal, events, time_ms, bank_ms, rules: this.rules, random: this.random }) ?? null;
  }
}

module.exports = { Adapter };
