"""Estimate what a choice cost a player.

The round is played to its end after the choice and after the alternative, and both boards that result are valued.
"""

from collections.abc import Sequence
from itertools import islice
from random import Random
from typing import Any

import numpy as np

from arena.common.types import Json
from arena.games.bouffon.encoding import action_number
from arena.games.bouffon.expert.suitability import find_obstacle
from arena.games.bouffon.learning.arrays import Floats
from arena.games.bouffon.learning.macaron_values import value_of_a_win
from arena.games.bouffon.learning.track import BoardStates
from arena.games.bouffon.luck.board_network import BoardModel
from arena.games.bouffon.luck.coaching import kinds
from arena.games.bouffon.luck.coaching.playouts import Playout, boards_after, expert_scores, redeal, view_of
from arena.games.bouffon.rules import Rules
from arena.games.bouffon.state import BouffonState
from arena.games.interface import Coach

_PLAYOUTS_PER_BATCH = 1024
_HEURISTIC_HASTES = (0.8, -0.3, 0.6, -0.4)
"""These are about the haste habits of the heuristic bot."""


class BouffonCoach(Coach):
    def __init__(self, rules: Rules, board: BoardModel) -> None:
        self._rules = rules
        self._board = board
        self._table = board.table
        self._has_expert = not find_obstacle(rules)
        self.adviser = "expert" if self._has_expert else "heuristic"

    def costs(self, choices: Sequence[tuple[Any, Json, Json]], samples: int, seed: int, hidden: bool) -> list[float]:
        rng = Random(seed)
        playouts = (
            playout
            for state, played, other in choices
            for _ in range(samples)
            for playout in _with_the_same_cards(state, (played, other), rng, hidden)
        )
        results: list[float] = []
        while batch := list(islice(playouts, _PLAYOUTS_PER_BATCH)):
            boards = boards_after(batch, self._table if self._has_expert else None)
            players = [playout.player for playout in batch]
            results += self._expected_results(boards)[np.arange(len(batch)), players].tolist()
        after_played, after_other = np.reshape(results, (len(choices), samples, 2)).mean(axis=1).T
        return list((after_other - after_played).tolist())

    def guess_costs(self, choices: Sequence[tuple[Any, Any, Any]], seed: int) -> list[float]:
        """Use the expert's own opinion of card play. It is too high on average, since the expert chooses by it."""
        with_cards = [index for index, (state, _, _) in enumerate(choices) if self._has_expert and not state.moves]
        others = sorted(set(range(len(choices))) - set(with_cards))
        guesses = dict(zip(others, self.costs([choices[index] for index in others], 1, seed, hidden=True), strict=True))
        views = [view_of(choices[index][0]) for index in with_cards]
        scores = expert_scores(self._table, views, [choices[index][0].legal() for index in with_cards])
        for index, view, by_action in zip(with_cards, views, scores, strict=True):
            _, played, other = choices[index]
            gap = by_action[action_number(view, other)] - by_action[action_number(view, played)]
            guesses[index] = gap / value_of_a_win(len(view.order), len(view.order) - len(view.finished))
        return [guesses[index] for index in range(len(choices))]

    def position_kind(self, view: Json) -> str:
        return kinds.position_kind(self._rules, self._table, view)

    def difference_kind(self, view: Json, played: Any, other: Any) -> str:
        return kinds.difference_kind(view, played, other)

    def _expected_results(self, boards: BoardStates) -> Floats:
        """Value the boards as if the adviser played on. With other values, the costs would not add up."""
        if self._has_expert:
            return self._table.expected_results(boards)
        hastes = np.broadcast_to(_HEURISTIC_HASTES, (*boards.tokens.shape, len(_HEURISTIC_HASTES)))
        return self._board.expected_results(boards, hastes)


def _with_the_same_cards(state: BouffonState, actions: Sequence[Any], rng: Random, hidden: bool) -> list[Playout]:
    view = view_of(state)
    dealt = redeal(state, view, rng, keep_hands=hidden)
    return [Playout(dealt.copy(), view.you, view.round_events, action) for action in actions]
