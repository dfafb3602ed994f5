"""A bot, and the session that feeds it. Pipes and in-process play share this, so both give the same games."""

from __future__ import annotations

from random import Random
from types import ModuleType

from arena.games.dialect import dialect_for

TYPE_CHECKING = False
if TYPE_CHECKING:
    from collections.abc import Callable
    from typing import Any, TypeAlias

    Strategy: TypeAlias = "Callable[[Any, list[Any]], Any] | Bot | type[Bot]"


class Bot:
    """A bot that remembers. One that does not can be a plain function `choose(view, legal)`."""

    def game_start(self, you: int, players: int) -> None:
        """A game begins. One instance plays one game after another."""

    def choose(self, view: Any, legal: list[Any]) -> Any:
        """Return one of `legal`, or its index."""
        raise NotImplementedError(f"{type(self).__name__} needs a method choose(self, view, legal).")

    def game_end(self, places: list[int], events: list[dict[str, Any]]) -> None:
        """The game is over. `events` are those since the last turn."""


def is_instance(strategy: Any) -> bool:
    """And not a function, a class or a module."""
    return hasattr(strategy, "choose") and not isinstance(strategy, type | ModuleType)


class Session:
    """One bot, in one game after another."""

    def __init__(self, strategy: Strategy, game: str, rules: dict[str, Any]) -> None:
        instance: Any = strategy() if isinstance(strategy, type) else strategy
        self.bot = instance if isinstance(instance, Bot) else Bot()
        self._choose: Callable[[Any, list[Any]], Any] = getattr(instance, "choose", instance)
        self.dialect = dialect_for(game)
        self._rules = self.dialect.rules(rules)
        self._rng = Random(0)

    def game_start(self, you: int, players: int, seed: int) -> None:
        self._rng.seed(seed)
        self.bot.game_start(you, players)

    def turn(
        self, fields: dict[str, Any], events: list[dict[str, Any]], legal: list[Any], time_ms: int, bank_ms: int = 0
    ) -> Any:
        """The index of the bot's choice. Whatever else it returned is handed on, for the referee to judge."""
        view = self.dialect.view(fields)
        view.rules, view.events, view.rng = self._rules, events, self._rng
        view.time_ms, view.bank_ms = time_ms, bank_ms
        choice = self._choose(view, legal[:])  # A copy, which the bot may sort or filter.
        if isinstance(choice, dict):
            try:
                return legal.index(choice)
            except ValueError:
                return choice
        if type(choice) is not bool and hasattr(choice, "__index__"):  # NumPy's integers, too.
            return choice.__index__()
        return choice
