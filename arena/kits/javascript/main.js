// This file talks to the referee, with one JSON message on each line. Your ideas go in strategy.js.
"use strict";

const readline = require("node:readline");
const { readAction, readView } = require("./game.js");
const { choose } = require("./strategy.js");

// "reusable" tells arena that earlier games do not change how this bot plays, so one process can play many tables.
// If the bot also remembers nothing between turns, add parallel: 32: `arena compare` is then faster.
const READY = { ready: true, reusable: true };

let rules;
const seeds = new Map(); // Each game number has its own seed.

function send(reply) {
  process.stdout.write(JSON.stringify(reply) + "\n");
}

readline.createInterface({ input: process.stdin }).on("line", (line) => {
  const message = JSON.parse(line);
  if (message.type === "hello") {
    rules = message.rules;
    send(READY);
  } else if (message.type === "game_start") {
    seeds.set(message.game, message.seed);
  } else if (message.type === "game_end") {
    seeds.delete(message.game);
  } else if (message.type === "turn") {
    const legal = message.legal.map(readAction);
    const choice = choose(readView(message, rules, seeds.get(message.game)), [...legal]);
    if (!legal.includes(choice)) throw new Error(`choose must return one of legal, not ${JSON.stringify(choice)}`);
    send({ id: message.id, action: legal.indexOf(choice) });
  }
});
