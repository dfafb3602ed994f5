// This file talks to the referee, with one JSON message on each line. Your ideas go in strategy.js.
"use strict";

const readline = require("node:readline");
const { Adapter } = require("./adapter.js");

const GAME_NAME = "$game";

// "reusable" tells arena that earlier games do not change how this bot plays, so one process can play many tables.
// If the bot also remembers nothing between turns, add parallel: 32: `arena compare` is then faster.
const READY = { ready: true, reusable: true };

let rules;
const games = new Map(); // Without "parallel" there is only one game, which has no number.

function send(reply) {
  process.stdout.write(JSON.stringify(reply) + "\n");
}

readline.createInterface({ input: process.stdin }).on("line", (line) => {
  const message = JSON.parse(line);
  if (message.type === "hello") {
    if (message.game !== GAME_NAME) {
      console.error(`This bot plays ${GAME_NAME}, but it was asked to play ${message.game}.`);
      process.exit(1);
    }
    rules = message.rules;
    send(READY);
  } else if (message.type === "game_start") {
    games.set(message.game, new Adapter(rules, message.seed));
  } else if (message.type === "game_end") {
    games.delete(message.game);
  } else if (message.type === "turn") {
    send({ id: message.id, action: games.get(message.game).decide(message) });
  }
});
