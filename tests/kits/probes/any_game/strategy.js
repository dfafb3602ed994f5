"use strict";

function choose(turn) {
  const { text, share, debt } = turn.view;
  console.error([text, share, debt, turn.rules.size, turn.time_ms].join("|"));
  return 2;
}

module.exports = { choose };
