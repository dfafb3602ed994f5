"""Invent many kinds of players, so that the luck model does not fit only one bot."""

from collections.abc import Mapping

import numpy as np

from arena.games.bouffon.expert.card_play import Choices
from arena.games.bouffon.learning.arrays import Floats, Inputs, Integers
from arena.games.bouffon.learning.board_table import BoardTable
from arena.games.bouffon.learning.network import Network
from arena.games.bouffon.rules import Rules
from arena.rl.compiled_bots import GREEDY, HEURISTIC
from arena.rl.macaron_cache import MacaronCache
from arena.rl.records import Records

WEIGHTED = -1
"""A player with these tactics scores each play with its own random weights."""
STRONG = -2
"""A player with these tactics asks the expert's card networks."""

_WEIGHTS = {
    "size_weight": (3, 0.8, 0.02),
    "whole_set_weight": (4, 0.55, 0),
    "joker_weight": (-5, 0.6, 0.03),
    "value_weight": (-1, 0.8, 0.2),
    "endgame_value_weight": (5, 0.4, 0),
    "going_out_weight": (100, 0.8, 0),
}
"""Each weight has a typical value, the chance of that sign, and the chance of the other sign. Otherwise it is 0.

The weights differ greatly in size, so a player acts like a list of rules in order, as many bots do.
"""

_PLAYER = np.dtype(
    [
        ("tactics", "i8"),
        ("random_move_rate", "f8"),
        ("may_stall", "?"),
        ("misjudge_rate", "f8"),  # In this share of the rounds, it races where it should stall, or the reverse.
        ("misjudges_round", "?"),
        ("draws_below", "i8"),  # It draws when it cannot play and holds fewer cards than this.
        ("noise", "f8"),  # A strong player's predictions are wrong by about this much.
        *((name, "f8") for name in _WEIGHTS),
    ],
    align=True,
)


def invent_players(strong_shares: Floats, seats: int, rng: np.random.Generator) -> Records:
    """Return a player for each game and seat. `strong_shares` has each game's chance that a player is strong."""
    shape = len(strong_shares), seats

    def pick(options: list[float], chances: list[float]) -> Floats:
        return np.asarray(rng.choice(options, shape, p=chances))

    players = np.zeros(shape, _PLAYER)
    is_strong = rng.random(shape) < strong_shares[:, None]
    players["tactics"] = np.where(is_strong, STRONG, pick([GREEDY, HEURISTIC, WEIGHTED], [0.22, 0.3, 0.48]))
    slip_rates = pick([0, 0.3], [0.89, 0.11]) * rng.random(shape)
    players["random_move_rate"] = np.where(is_strong, slip_rates / 3, np.maximum(slip_rates, rng.random(shape) < 0.06))
    chances_to_stall = np.select([is_strong, players["tactics"] == HEURISTIC], [0.95, 0.8], 0.2)
    players["may_stall"] = rng.random(shape) < chances_to_stall
    players["misjudge_rate"] = pick([0, 0.15], [0.75, 0.25])
    players["draws_below"] = pick([0, 4, 7, 100], [0.45, 0.05, 0.1, 0.4])
    players["noise"] = pick([0, 0.01, 0.03], [0.4, 0.4, 0.2])
    for name, (typical, usual_sign, other_sign) in _WEIGHTS.items():
        signs = pick([1, -1, 0], [usual_sign, other_sign, round(1 - usual_sign - other_sign, 6)])
        players[name] = signs * typical * rng.lognormal(0, 1, shape)
    return players


class StrongPlayers:
    """These play as the expert does, but with noise, since other strong bots differ from it in close decisions."""

    def __init__(self, rules: Rules, networks: Mapping[int, Network], table: BoardTable, games: Records) -> None:
        self._rules = rules
        self._networks = networks
        self._cache = MacaronCache(table, games)

    def choose(
        self, rows: Integers, players: Records, observations: Floats, masks: Inputs, rng: np.random.Generator
    ) -> Integers:
        """Return an action for each of these games. `players` has the one who decides in each of them."""
        actions = np.empty(len(rows), np.int64)
        for group, values in self._cache.by_holders(rows):
            holders = values.shape[1]
            first_is_best = -1000 * np.arange(holders)[:, None] * np.eye(holders)[:, None]
            values[~players["may_stall"][group]] = first_is_best
            choices = Choices(self._rules, observations[rows[group]], masks[rows[group]], values)
            predictions = choices.predictions(self._networks[holders])
            noise = players["noise"][group][choices.decisions, None]
            predictions[:, :holders] += noise * rng.standard_normal((len(predictions), holders))
            actions[group] = choices.actions[choices.best(predictions)]
        return actions
