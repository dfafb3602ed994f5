// Speaks the protocol: one JSON message a line. Your ideas go in strategy.js.
"use strict";

const readline = require("node:readline");
const { readAction, readView } = require("./game.js");
const { choose } = require("./strategy.js");

let rules;
let seed;

function send(reply) {
  process.stdout.write(JSON.stringify(reply) + "\n");
}

readline.createInterface({ input: process.stdin }).on("line", (line) => {
  const message = JSON.parse(line);
  if (message.type === "hello") {
    rules = message.rules;
    send({ ready: true });
  } else if (message.type === "game_start") {
    seed = message.seed;
  } else if (message.type === "turn") {
    const legal = message.legal.map(readAction);
    const choice = choose(readView(message, rules, seed), [...legal]);
    if (!legal.includes(choice)) throw new Error(`choose must return one of legal, not ${JSON.stringify(choice)}`);
    send({ id: message.id, action: legal.indexOf(choice) });
  }
});
