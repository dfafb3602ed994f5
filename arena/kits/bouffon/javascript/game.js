// These types describe what a player can see. Players are numbered from 0, and cards are sorted.
"use strict";

const JOKER = 0;

/**
 * @typedef {object} Rules
 * @property {{values: number, copies: number, jokers: number}} deck
 * @property {number} hand_size
 * @property {number} joker_max
 * @property {boolean} must_beat
 * @property {"one_lap" | "until_all_pass"} trick
 * @property {"shuffled" | "bottom"} returned_cards
 * @property {"first_position" | "last_position"} orphan_lead
 * @property {{star: number, squares: {square: number, effect: string, to?: number}[]}} board
 * @property {number} max_tricks
 * @property {number} max_rounds
 */

/**
 * @typedef {object} Trick
 * @property {number} number
 * @property {number} leader
 * @property {number[]} cards The cards played in this trick so far.
 * @property {number[]} to_act The players who act after you, if all of them pass.
 * @property {number[]} [sequence] The cards in the order played, under `returned_cards: bottom`.
 */

/**
 * @typedef {object} View
 * @property {number} you
 * @property {"cards" | "board"} phase It is "board" when you must choose a swap.
 * @property {number} round
 * @property {number[]} hand
 * @property {number[]} hand_sizes The number of cards in each player's hand.
 * @property {number} pile
 * @property {boolean} drawn Whether you have just drawn.
 * @property {?{player: number, size: number, value: number}} top The play to beat. Null if you lead.
 * @property {?Trick} trick Null at a swap.
 * @property {number[]} order The players by position. The last is the Bouffon.
 * @property {number[]} finished The players who have a macaron, in the order of their macarons.
 * @property {number[]} tokens Each player's square.
 * @property {?{to_move: number[], triggered: number[], crossed: number[], next_order: number[]}} moves At a swap.
 * @property {Rules} rules
 * @property {object[]} events What you saw happen since your last turn.
 * @property {number} time_ms The time allowed for this move.
 * @property {number} bank_ms The extra time left in this game, for moves that take longer.
 * @property {number} seed A seed for your own random numbers. It stays the same all game.
 */

/**
 * @typedef {object} Action
 * @property {"play" | "pass" | "draw" | "swap"} type
 * @property {number[]} cards Empty unless it is a play.
 * @property {number} value The value that the cards count as.
 * @property {number} jokers How many of the cards are jokers.
 * @property {number} target The other player in a swap, or -1.
 */

/** @returns {View} */
function readView(turn, rules, seed) {
  return { ...turn.view, rules, seed, events: turn.events, time_ms: turn.time_ms, bank_ms: turn.bank_ms ?? 0 };
}

/** @returns {Action} */
function readAction({ type, cards = [], value = 0, with: target = -1 }) {
  return { type, cards, value, jokers: cards.filter((card) => card === JOKER).length, target };
}

module.exports = { JOKER, readAction, readView };
