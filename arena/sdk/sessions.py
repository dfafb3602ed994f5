"""Keep a session for each game that a bot process has under way."""

from __future__ import annotations

import random

from arena.sdk.bot import Session, is_bot_instance

TYPE_CHECKING = False
if TYPE_CHECKING:
    from typing import Any

    from arena.sdk.bot import Strategy


class Sessions:
    """This holds the sessions of one process. Each game has a number, which is None if the bot plays one at a time.

    The `random` module is seeded for each game, so that a bot that calls `random.choice` also plays the same way every
    time. The module's state is therefore saved and restored when the process switches between games.
    """

    def __init__(
        self, strategy: Strategy, game: str, rules: dict[str, Any], is_parallel: bool, may_use_random_module: bool
    ) -> None:
        self._switches_random_state = is_parallel and may_use_random_module
        self._game = game
        self._rules = rules
        self._template = _copy_if_needed(strategy) if is_parallel else strategy
        """Further sessions are copied from this strategy, which never plays."""
        self._idle = [Session(strategy, game, rules)]
        self._under_way: dict[int | None, Session] = {}
        self._random_states: dict[int | None, Any] = {}
        self._current_game: int | None = None

    def start(self, game: int | None, you: int, players: int, seed: int) -> None:
        self._save_random_state()
        self._current_game = game
        if game not in self._under_way:
            self._under_way[game] = self._idle.pop() if self._idle else self._new_session()
        random.seed(seed)
        self._under_way[game].game_start(you, players, seed)

    def switch_to(self, game: int | None) -> Session:
        """Return the session of a game, and restore that game's state of the `random` module if necessary."""
        if self._switches_random_state and game != self._current_game:
            self._save_random_state()
            random.setstate(self._random_states.pop(game))
            self._current_game = game
        return self._under_way.get(game) or self._idle[-1]

    def end(self, game: int | None, places: list[int], events: list[dict[str, Any]]) -> None:
        self.switch_to(game).bot.game_end(places, events)
        if session := self._under_way.pop(game, None):
            self._idle.append(session)

    def _save_random_state(self) -> None:
        if self._switches_random_state and self._current_game in self._under_way:
            self._random_states[self._current_game] = random.getstate()

    def _new_session(self) -> Session:
        return Session(_copy_if_needed(self._template), self._game, self._rules)


def _copy_if_needed(strategy: Strategy) -> Any:
    """Copy a bot instance. A class needs no copy, because each session instantiates it, and a function has no state."""
    if not is_bot_instance(strategy):
        return strategy
    from arena.sdk.copying import copy_bot

    return copy_bot(strategy)
