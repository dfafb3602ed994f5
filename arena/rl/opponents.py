"""Turn the `opponents` of `vector_env` into players that choose for many games at once."""

from collections.abc import Callable, Sequence
from pkgutil import resolve_name
from random import Random
from typing import Any, Protocol

import numpy as np
from numpy.typing import NDArray

from arena.common.errors import InputError
from arena.games.bouffon import encoding
from arena.games.bouffon.expert import bot as expert
from arena.games.bouffon.expert import weights
from arena.games.bouffon.expert.card_play import Choices
from arena.games.bouffon.game import Bouffon
from arena.games.bouffon.learning.arrays import Integers
from arena.games.bouffon.rules import Rules
from arena.rl.batch import StepOutput, observe_games
from arena.rl.compiled_bots import COMPILED_BOTS
from arena.rl.macaron_cache import MacaronCache
from arena.rl.records import Records, rules_record
from arena.rl.views import turn_of

Policy = Callable[[NDArray[np.float32], NDArray[np.int8]], Any]
"""A policy takes a batch of observations and their action masks, and returns an action for each."""

_PREFIX = "builtin:"


class Opponent(Protocol):
    name: str

    def choose(self, rows: Integers, output: StepOutput) -> Any:
        """Return an action for each of these games."""


def list_opponents(opponents: Any, game: Bouffon, players: int) -> list[str | Policy]:
    """Return an opponent for each seat after the learner's. A built-in bot is given by its bare name."""
    listed = list(opponents) if isinstance(opponents, Sequence) and not isinstance(opponents, str) else [opponents]
    if not 0 < len(listed) < players:
        raise InputError(
            f"opponents lists {len(listed)}, and a table of {players} has {players - 1} besides the learner. "
            "List one for each seat, or fewer to repeat them. For self-play, pass None."
        )
    names = ["random", *Bouffon.bots]
    by_reference = {_PREFIX + name: name for name in names}
    for opponent in listed:
        if not callable(opponent) and str(opponent).lower() not in by_reference:
            raise InputError(
                f"{opponent!r} cannot be an opponent. Pass a function from a batch of observations and masks to "
                f"actions, or one of: {', '.join(by_reference)}."
            )
    listed = [opponent if callable(opponent) else by_reference[opponent.lower()] for opponent in listed]
    for name in names:
        if name in listed and (obstacle := game.bot_obstacle(name)):
            raise InputError(f"{_PREFIX}{name} does not suit these rules: {obstacle}. Choose another opponent.")
    return [listed[seat % len(listed)] for seat in range(players - 1)]


def make_opponent(opponent: str | Policy, games: Records, rules: Rules, rng: np.random.Generator) -> Opponent:
    """Return the player for a policy, or for a built-in bot that is not one of COMPILED_BOTS."""
    assert opponent not in COMPILED_BOTS
    if callable(opponent):
        return PolicyOpponent(opponent)
    if opponent == "expert":
        return ExpertOpponent(games, rules)
    return ViewOpponent(opponent, games, rules, Random(rng.bytes(16)))


class PolicyOpponent:
    def __init__(self, policy: Policy) -> None:
        self.name = f"The opponent {getattr(policy, '__name__', type(policy).__name__)}"
        self._policy = policy

    def choose(self, rows: Integers, output: StepOutput) -> Any:
        return self._policy(output.observations[rows], output.masks[rows])


class ViewOpponent:
    """This opponent asks a built-in bot's own Python code, for one game at a time."""

    def __init__(self, name: str, games: Records, rules: Rules, rng: Random) -> None:
        self.name = _PREFIX + name
        self._choose = resolve_name(Bouffon.bots[name])
        self._games = games
        self._rules = rules
        self._rng = rng

    def choose(self, rows: Integers, output: StepOutput) -> Integers:
        actions = []
        for row in rows:
            view, legal = turn_of(self._games[row], self._rules)
            view.rng = self._rng
            actions.append(encoding.action_number(view, self._choose(view, legal)))
        return np.array(actions, np.int64)


class ExpertOpponent:
    """This opponent makes the moves of `builtin:expert`."""

    name = _PREFIX + "expert"

    def __init__(self, games: Records, rules: Rules) -> None:
        self._games = games
        self._rules = rules
        self._rules_record = rules_record(rules)
        self._table = weights.board_table(rules, int(games["players"][0]))
        self._cache = MacaronCache(self._table, games)

    def choose(self, rows: Integers, output: StepOutput) -> Integers:
        actions = np.empty(len(rows), np.int64)
        is_swap = self._games["is_moving"][rows]
        for index in np.flatnonzero(is_swap):
            view, legal = turn_of(self._games[rows[index]], self._rules)
            actions[index] = encoding.action_number(view, expert.best_swap(self._table, view, legal))
        with_cards = np.flatnonzero(~is_swap)
        for group, values in self._cache.by_holders(rows[with_cards]):
            group_rows = rows[with_cards[group]]
            # The expert needs the memory, which the learner's observations may not have.
            observations = np.empty((len(group), encoding.observation_size(self._rules, memory=True)), np.float32)
            observe_games(self._games, self._rules_record, group_rows, observations)
            choices = Choices(self._rules, observations, output.masks[group_rows], values)
            predictions = choices.predictions(weights.CARD_NETWORKS[values.shape[1]])
            actions[with_cards[group]] = choices.actions[choices.best(predictions)]
        return actions
