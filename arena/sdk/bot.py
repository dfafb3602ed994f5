"""Define the base class of Python bots, and the session that passes turns to one.

Play over pipes and in-process play both use the session, so they give the same games.
"""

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
    """A bot that keeps state between turns subclasses this.

    A bot without state can be a plain function `choose(view, legal)`.
    """

    def game_start(self, you: int, players: int) -> None:
        """Prepare for a new game. The same instance plays one game after another."""

    def choose(self, view: Any, legal: list[Any]) -> Any:
        """Return one of `legal`, or its index."""
        raise NotImplementedError(f"{type(self).__name__} needs a method choose(self, view, legal).")

    def game_end(self, places: list[int], events: list[dict[str, Any]]) -> None:
        """Receive the result of a game. `events` are those since the bot's last turn."""


def is_bot_instance(strategy: Any) -> bool:
    """Return whether the strategy is an object with a `choose` method, and not a function, a class or a module."""
    return hasattr(strategy, "choose") and not isinstance(strategy, type | ModuleType)


class Session:
    """A session passes the turns of one game after another to one bot."""

    def __init__(self, strategy: Strategy, game: str, rules: dict[str, Any]) -> None:
        instance: Any = strategy() if isinstance(strategy, type) else strategy
        self.bot = instance if isinstance(instance, Bot) else Bot()
        self._choose: Callable[[Any, list[Any]], Any] = getattr(instance, "choose", instance)
        self.dialect = dialect_for(game)
        self._rules = self.dialect.rules(rules)
        self._rng = Random(0)
        self._earlier_events: tuple[dict[str, Any], ...] = ()

    def game_start(self, you: int, players: int, seed: int) -> None:
        self._rng.seed(seed)
        self._earlier_events = ()
        self.bot.game_start(you, players)

    def turn(
        self, fields: dict[str, Any], events: list[dict[str, Any]], legal: list[Any], time_ms: int, bank_ms: int = 0
    ) -> Any:
        """Ask the bot, and return the index of its choice.

        If the bot returns neither an index nor a legal action, return that value for the referee to judge.
        """
        view = self.dialect.view(fields)
        view.rules = self._rules
        view.events = events
        view.rng = self._rng
        view.time_ms = time_ms
        view.bank_ms = bank_ms
        self._earlier_events = self.dialect.remember(view, self._earlier_events)
        choice = self._choose(view, legal[:])  # The bot gets a copy, which it may sort or filter.
        if isinstance(choice, dict):
            try:
                return legal.index(choice)
            except ValueError:
                return choice
        if type(choice) is not bool and hasattr(choice, "__index__"):  # This accepts NumPy's integers too.
            return choice.__index__()
        return choice
