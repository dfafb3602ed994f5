"""Offer OpenSpiel's Monte Carlo tree search as built-in bots, for games in which nothing is hidden."""

import time
from typing import Any

import pyspiel

_EXPLORATION = 2.0
_MAX_TREE_MB = 100
_MIN_SIMULATIONS = 2
_PROBE_DIVISOR = 20
_FIRST_GUESS_SECONDS = 0.005
_SHARE_OF_MOVE_TIME = 0.3


class Search:
    """This bot follows the game from its events, and searches with one random playout for each simulation."""

    simulations = 1000

    def __init__(self) -> None:
        self._seconds_per_simulation = _FIRST_GUESS_SECONDS

    def choose(self, view: Any, legal: list[dict[str, Any]]) -> int:
        for event in view.events:
            if event["type"] == "start":
                self._game = pyspiel.load_game(event["game"])
                self._state = self._game.new_initial_state()
            elif event["type"] in ("move", "chance"):
                self._state.apply_action(event["id"])
        seed = view.rng.getrandbits(31)
        seconds = _SHARE_OF_MOVE_TIME * view.time_ms / 1000
        # In a slow game it searches less, because a staff bot that runs out of time would give points away. A short
        # search measures the speed first, because that changes from one position to the next.
        self._search(self._affordable(self.simulations // _PROBE_DIVISOR, seconds / 3), seed)
        action = self._search(self._affordable(self.simulations, seconds), seed)
        return [candidate["id"] for candidate in legal].index(action)

    def _affordable(self, simulations: int, seconds: float) -> int:
        return max(_MIN_SIMULATIONS, min(simulations, int(seconds / self._seconds_per_simulation)))

    def _search(self, simulations: int, seed: int) -> int:
        evaluator = pyspiel.RandomRolloutEvaluator(1, seed)
        bot = pyspiel.MCTSBot(self._game, evaluator, _EXPLORATION, simulations, _MAX_TREE_MB, True, seed, False)
        start = time.thread_time()
        root = bot.mcts_search(self._state)
        self._seconds_per_simulation = max(1e-9, time.thread_time() - start) / root.explore_count
        return int(root.best_child().action)


class QuickSearch(Search):
    simulations = 30
