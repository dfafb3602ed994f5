// Gets rid of its lowest cards first, all of one value at once, and spends a joker only when it has to.
"use strict";

const JOKER = 0;
const jokers = (play) => play.cards.filter((card) => card === JOKER).length;

function choose(view, legal) {
  if (view.phase === "board") {
    return legal.sort((a, b) => view.tokens[b.with] - view.tokens[a.with])[0];
  }
  const plays = legal.filter((action) => action.type === "play");
  plays.sort((a, b) => jokers(a) - jokers(b) || a.value - b.value || b.cards.length - a.cards.length);
  return plays[0] ?? { type: "pass" };
}

require("node:readline")
  .createInterface({ input: process.stdin })
  .on("line", (line) => {
    const message = JSON.parse(line);
    if (message.type === "hello") {
      console.log(JSON.stringify({ ready: true }));
    } else if (message.type === "turn") {
      console.log(JSON.stringify({ id: message.id, action: choose(message.view, message.legal) }));
    }
  });
