"""Play the board's moves for many rounds at once, with arrays.

A swap is always made with the furthest token that may be taken. With that choice, a test checks that the result equals
that of `board.Moves`.
"""

import json
from dataclasses import dataclass

import numpy as np

from arena.games.bouffon.board import square_after_effect
from arena.games.bouffon.learning.arrays import Flags, Floats, Integers
from arena.games.bouffon.rules import MAX_PLAYERS, Rules

# A player who races for a macaron is this much less likely to get each later one.
_DECAY = 0.4
_MAX_ROUNDS_TO_GO = 40


@dataclass(frozen=True)
class BoardStates:
    """These arrays describe boards between two rounds, with a row for each game and a column for each player."""

    tokens: Integers
    positions: Integers
    """These are the players' positions in the next round, counted from 0."""
    rounds: Integers
    """This many rounds have been played."""
    over: Flags
    precedence: Integers
    """If the game ended here, a player with a higher precedence would finish ahead."""


class Track:
    """A track is the board of one set of rules, as arrays that are indexed by square."""

    def __init__(self, rules: Rules) -> None:
        self.star = rules.star
        self.max_rounds = rules.max_rounds
        length = rules.star + MAX_PLAYERS + 1
        self._leads_to = np.arange(length)
        self._is_swap = np.zeros(length, bool)
        self._is_bouffon = np.zeros(length, bool)
        for number, square in rules.squares.items():
            self._leads_to[number] = square_after_effect(rules, number)
            self._is_swap[number] = square.effect == "swap"
            self._is_bouffon[number] = square.effect == "bouffon"

    def after_round(self, tokens: Integers, rounds: Integers, finished: Integers) -> BoardStates:
        """Return the boards after one round's moves.

        `finished` lists the players in macaron order, and `rounds` includes this round.
        """
        rows = np.arange(len(tokens))
        seats = tokens.shape[1]
        tokens = tokens.copy()
        order = finished.copy()
        landings = np.zeros_like(tokens)
        for macaron in range(seats):
            player = finished[:, macaron]
            landing = landings[:, macaron] = tokens[rows, player] + seats - macaron
            first_there = (landings[:, :macaron] != landing[:, None]).all(axis=1)
            tokens[rows, player] = np.where(first_there, self._leads_to[landing], landing)
            swapping = np.flatnonzero(first_there & self._is_swap[landing])
            if len(swapping):
                self._swap(tokens, swapping, player[swapping])
            demoted = np.flatnonzero(first_there & self._is_bouffon[landing])
            if len(demoted):
                position = (order[demoted] == player[demoted, None]).argmax(axis=1)
                order[demoted, position], order[demoted, -1] = order[demoted, -1], player[demoted]
        crossed = tokens > self.star
        precedence = np.minimum(tokens, self.star + 1) * seats - finished.argsort(axis=1)
        over = crossed.any(axis=1) | (rounds >= self.max_rounds)
        return BoardStates(tokens, order.argsort(axis=1), rounds, over, precedence)

    def racing_gains(self, tokens: Integers) -> Floats:
        """Return how many squares racing gains over stalling, by row, macarons taken and player. It may be negative."""
        seats = tokens.shape[1]
        landings = tokens[..., None] + np.arange(1, seats + 1)
        destinations = np.where(self._is_swap[landings], best_of_others(tokens)[..., None], self._leads_to[landings])
        weights = racing_weights(seats)[:, ::-1].T  # The last macaron moves a token by one square.
        return np.asarray((destinations @ weights).round(6).transpose(0, 2, 1))

    def _swap(self, tokens: Integers, rows: Integers, players: Integers) -> None:
        open_squares = np.where(tokens[rows] > self.star, -1, tokens[rows])
        open_squares[np.arange(len(rows)), players] = -1
        partners = np.where(open_squares.max(axis=1) >= 0, open_squares.argmax(axis=1), players)
        tokens[rows, players], tokens[rows, partners] = tokens[rows, partners], tokens[rows, players]


def racing_weights(seats: int) -> Floats:
    """Return how much more likely racing makes each macaron than stalling does, by macarons taken and macaron."""
    weights = np.zeros((seats - 1, seats))
    for taken in range(seats - 1):
        likelihoods = _DECAY ** np.arange(seats - taken)
        weights[taken, taken:] = likelihoods - likelihoods[::-1]
    return weights


def has_default_board(rules: Rules) -> bool:
    """Return whether weights for the default board suit these rules."""
    default = Rules()
    return rules.to_wire()["board"] == default.to_wire()["board"] and rules.max_rounds >= default.max_rounds


def board_key(rules: Rules) -> str:
    """Return the rules that a track depends on, as JSON. Fitted weights carry this, to say which board they are for."""
    return json.dumps({"board": rules.to_wire()["board"], "max_rounds": rules.max_rounds})


def track_from_key(key: str) -> Track:
    return Track(Rules(json.loads(key)))


def random_starts(track: Track, races: int, seats: int, rng: np.random.RandomState) -> BoardStates:
    """Return the boards of new races.

    Half of the races start part of the way along. They are then soon out of step with each other, and training sees the
    end of a race from its first steps.
    """
    pace = (seats + 1) / 2
    length = min(track.max_rounds, int(track.star / pace) + 1)
    to_go = rng.randint(1, min(length, _MAX_ROUNDS_TO_GO) + 1, races)
    rounds = np.where(rng.rand(races) < 0.5, 0, length - to_go)
    scatter = rng.normal(0, pace * np.sqrt(rounds[:, None] / 4), (races, seats))
    tokens = np.rint(rounds[:, None] * pace + scatter).clip(0, track.star).astype(np.int64)
    positions = rng.rand(races, seats).argsort(axis=1)
    return BoardStates(tokens, positions, rounds, np.zeros(races, bool), np.zeros_like(tokens))


def best_of_others(tokens: Integers) -> Integers:
    """Return, for each player, the furthest square among the other players' tokens."""
    ranked = np.sort(tokens, axis=1)
    return np.where(tokens == ranked[:, -1:], ranked[:, -2:-1], ranked[:, -1:])
