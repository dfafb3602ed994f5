// Compute the state of the table after some events. A list has one item for each player, unless it lists players.
"use strict";

function tableAfter(events, rules) {
  const table = { crossed: [] };
  for (const event of events) {
    if (table.winner !== null && event.type !== "deal") clearTrick(table);
    EVENT_HANDLERS[event.type]?.(table, event, rules);
  }
  return table;
}

function clearTrick(table) {
  Object.assign(table, { plays: [], remarks: [], top: null, winner: null, onTable: 0 });
}

function moveToken(table, player, arrow, to, rules) {
  table.remarks[player] = `${table.remarks[player] ?? table.tokens[player]} ${arrow} ${to}`;
  table.tokens[player] = to;
  if (to > rules.board.star) table.crossed.push(player);
}

const EVENT_HANDLERS = {
  deal(table, { round, order, tokens, hands }, rules) {
    clearTrick(table);
    Object.assign(table, { round, order, tokens: [...tokens], hat: order.at(-1), trick: 0, finished: [] });
    Object.assign(table, { moving: false, tokensAtDeal: tokens, usedBy: new Map(), squareEvents: [] });
    table.hands = hands.map((hand) => (hand ? [...hand] : Array(rules.hand_size).fill(null)));
  },
  play(table, { player, cards, value }) {
    const hand = table.hands[player];
    for (const card of cards) hand.splice(hand.indexOf(hand.includes(card) ? card : null), 1);
    if (table.top === null) table.trick += 1;
    table.plays[player] = { cards, value };
    table.remarks[player] = null;
    table.top = player;
    table.onTable += cards.length;
  },
  draw(table, { player, card }) {
    table.hands[player] = [...table.hands[player], card].sort((a, b) => a - b);
    table.remarks[player] = "draws";
  },
  pass(table, { player }) {
    table.remarks[player] = table.remarks[player] === "draws" ? "draws, passes" : "passes";
  },
  trick_won: (table, { player }) => Object.assign(table, { winner: player, onTable: 0 }),
  out: (table, { player }) => table.finished.push(player),
  round_end(table, { finished }) {
    clearTrick(table);
    Object.assign(table, { finished, hat: finished.at(-1), moving: true });
  },
  move(table, { player, to }, rules) {
    moveToken(table, player, "→", to, rules);
    if (!table.usedBy.has(to)) return;
    table.squareEvents.push({ player, square: to });
    table.remarks[player] += " (used)";
  },
  square(table, { player, square, effect, to, next_order: nextOrder }, rules) {
    table.usedBy.set(square, player);
    table.squareEvents.push({ player, square, effect });
    if (to !== square) moveToken(table, player, "→", to, rules);
    if (nextOrder) {
      table.hatBefore = table.hat;
      table.hat = nextOrder.at(-1);
    }
  },
  swap(table, { player, with: other }, rules) {
    table.squareEvents.at(-1).partner = other;
    const playerSquare = table.tokens[player];
    const otherSquare = table.tokens[other];
    moveToken(table, player, "⇄", otherSquare, rules);
    moveToken(table, other, "⇄", playerSquare, rules);
  },
};

/** Rank `racers`, the players who have not forfeited. Tokens on one square share a rank, until they cross. */
function rankRacers(table, racers) {
  const progress = (player) =>
    table.crossed.includes(player) ? 1e6 - table.crossed.indexOf(player) : table.tokens[player];
  const rankOf = (player) => 1 + racers.filter((other) => progress(other) > progress(player)).length;
  const leaders = racers.filter((player) => rankOf(player) === 1);
  const chasing = racers.filter((player) => rankOf(player) > 1).map((player) => table.tokens[player]);
  const lead = chasing.length ? table.tokens[leaders[0]] - Math.max(...chasing) : 0;
  return { racers, rankOf, leaders, lead, isLevel: leaders.length === racers.length && racers.length > 1 };
}
