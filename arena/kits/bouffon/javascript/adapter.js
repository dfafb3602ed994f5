// This file turns the referee's JSON into the types of game.js, and calls your strategy.
"use strict";

const { readAction, readView } = require("./game.js");
const { choose } = require("./strategy.js");

/** Each game has its own adapter. */
class Adapter {
  constructor(rules, seed) {
    this.rules = rules;
    this.seed = seed;
  }

  decide(message) {
    const legal = message.legal.map(readAction);
    const choice = choose(readView(message, this.rules, this.seed), [...legal]);
    if (!legal.includes(choice)) throw new Error(`choose must return one of legal, not ${JSON.stringify(choice)}`);
    return legal.indexOf(choice);
  }
}

module.exports = { Adapter };
