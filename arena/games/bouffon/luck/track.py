"""The board's moves for many rounds at once. It is tested equal to `board.Moves`, where all swap with the leader."""

from dataclasses import dataclass

import numpy as np

from arena.games.bouffon.bots.heuristic import after_effect
from arena.games.bouffon.luck.arrays import Flags, Floats, Integers
from arena.games.bouffon.rules import MAX_PLAYERS, Rules

# A player who races for a macaron is this much less likely to get each later one.
_FADE = 0.4


@dataclass(frozen=True)
class Standing:
    """Between two rounds: a row for each game, and a column for each player."""

    tokens: Integers
    positions: Integers
    """From 0, in the next round."""
    rounds: Integers
    """How many have been played."""
    over: Flags
    precedence: Integers
    """Were the game to end here, the higher would finish ahead."""


class Track:
    def __init__(self, rules: Rules) -> None:
        self.star, self.max_rounds = rules.star, rules.max_rounds
        length = rules.star + MAX_PLAYERS + 1
        self._leads_to = np.arange(length)
        self._swaps, self._demotes = np.zeros((2, length), bool)
        for number, square in rules.squares.items():
            self._leads_to[number] = after_effect(rules, number)
            self._swaps[number], self._demotes[number] = square.effect == "swap", square.effect == "bouffon"

    def after_round(self, tokens: Integers, rounds: Integers, finished: Integers) -> Standing:
        """`finished` lists the players in macaron order, and `rounds` counts this one too."""
        rows, seats = np.arange(len(tokens)), tokens.shape[1]
        tokens, order, landings = tokens.copy(), finished.copy(), np.zeros_like(tokens)
        for macaron in range(seats):
            player = finished[:, macaron]
            landing = landings[:, macaron] = tokens[rows, player] + seats - macaron
            first_there = (landings[:, :macaron] != landing[:, None]).all(axis=1)
            tokens[rows, player] = np.where(first_there, self._leads_to[landing], landing)
            if len(swapping := np.flatnonzero(first_there & self._swaps[landing])):
                self._swap(tokens, swapping, player[swapping])
            if len(demoted := np.flatnonzero(first_there & self._demotes[landing])):
                position = (order[demoted] == player[demoted, None]).argmax(axis=1)
                order[demoted, position], order[demoted, -1] = order[demoted, -1], player[demoted]
        crossed = tokens > self.star
        precedence = np.minimum(tokens, self.star + 1) * seats - finished.argsort(axis=1)
        return Standing(
            tokens, order.argsort(axis=1), rounds, crossed.any(axis=1) | (rounds >= self.max_rounds), precedence
        )

    def urges(self, tokens: Integers) -> Floats:
        """By row, macarons taken and player: the squares that racing gains over stalling. It may be negative."""
        seats = tokens.shape[1]
        landings = tokens[..., None] + np.arange(1, seats + 1)
        ends = np.where(self._swaps[landings], best_of_others(tokens)[..., None], self._leads_to[landings])
        weights = np.zeros((seats, seats - 1))
        for taken in range(seats - 1):
            fading = _FADE ** np.arange(seats - taken)
            weights[: seats - taken, taken] = fading[::-1] - fading
        return np.asarray((ends @ weights).round(6).transpose(0, 2, 1))

    def _swap(self, tokens: Integers, rows: Integers, players: Integers) -> None:
        open_squares = np.where(tokens[rows] > self.star, -1, tokens[rows])
        open_squares[np.arange(len(rows)), players] = -1
        partners = np.where(open_squares.max(axis=1) >= 0, open_squares.argmax(axis=1), players)
        tokens[rows, players], tokens[rows, partners] = tokens[rows, partners], tokens[rows, players]


def best_of_others(tokens: Integers) -> Integers:
    ranked = np.sort(tokens, axis=1)
    return np.where(tokens == ranked[:, -1:], ranked[:, -2:-1], ranked[:, -1:])
