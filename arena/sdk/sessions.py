"""A session for each game that a process has under way."""

from __future__ import annotations

import random

from arena.sdk.bot import Session, is_instance

TYPE_CHECKING = False
if TYPE_CHECKING:
    from typing import Any

    from arena.sdk.bot import Strategy


class Sessions:
    """A game is known by its number, or by None for a bot that has one at a time.

    The `random` module is seeded for each game, so that a bot that calls `random.choice` repeats too. Its state
    therefore goes with the game.
    """

    def __init__(
        self, strategy: Strategy, game: str, rules: dict[str, Any], several: bool, may_use_random_module: bool
    ) -> None:
        self._moves_random_state = several and may_use_random_module
        self._game, self._rules = game, rules
        self._unplayed = _copy_if_needed(strategy) if several else strategy
        self._free = [Session(strategy, game, rules)]
        self._under_way: dict[int | None, Session] = {}
        self._random_states: dict[int | None, Any] = {}
        self._latest: int | None = None

    def start(self, game: int | None, you: int, players: int, seed: int) -> None:
        self._put_away_random_state()
        self._latest = game
        if game not in self._under_way:
            self._under_way[game] = self._free.pop() if self._free else self._new_session()
        random.seed(seed)
        self._under_way[game].game_start(you, players, seed)

    def of(self, game: int | None) -> Session:
        if self._moves_random_state and game != self._latest:
            self._put_away_random_state()
            random.setstate(self._random_states.pop(game))
            self._latest = game
        return self._under_way.get(game) or self._free[-1]

    def end(self, game: int | None, places: list[int], events: list[dict[str, Any]]) -> None:
        self.of(game).bot.game_end(places, events)
        if session := self._under_way.pop(game, None):
            self._free.append(session)

    def _put_away_random_state(self) -> None:
        if self._moves_random_state and self._latest in self._under_way:
            self._random_states[self._latest] = random.getstate()

    def _new_session(self) -> Session:
        return Session(_copy_if_needed(self._unplayed), self._game, self._rules)


def _copy_if_needed(strategy: Strategy) -> Any:
    """A class makes an instance for each session, and a function has nothing to remember in."""
    if not is_instance(strategy):
        return strategy
    from arena.sdk.copying import copy_of

    return copy_of(strategy)
