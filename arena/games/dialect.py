"""Turn a game's JSON into the Python objects that the SDK gives to a bot.

A game that has no types of its own uses the generic ones in this module.
"""

from __future__ import annotations

import os

TYPE_CHECKING = False
if TYPE_CHECKING:
    from collections.abc import Iterator
    from random import Random
    from typing import Any


class JsonRecord:
    """A record is a JSON object whose keys are also attributes. It uses the given dict itself, and not a copy."""

    def __init__(self, fields: dict[str, Any]) -> None:
        self.__dict__ = fields

    def __getitem__(self, key: str) -> Any:
        return self.__dict__[key]

    def __iter__(self) -> Iterator[str]:
        return iter(self.__dict__)

    def __repr__(self) -> str:
        fields = ", ".join(f"{key}={value!r}" for key, value in self.__dict__.items())
        return f"{type(self).__name__}({fields})"


class Turn(JsonRecord):
    """A turn is a view, together with everything else that a bot needs in order to decide."""

    __slots__ = ("bank_ms", "events", "rng", "rules", "time_ms")

    rules: Any
    events: list[dict[str, Any]]
    """The player saw these events since their last turn. Read them, but never change one."""
    rng: Random
    """This generator is seeded for each game, so a bot that uses it plays the same way when the game is repeated."""
    time_ms: int
    bank_ms: int
    """This much extra time is left in this game, for moves that take longer than `time_ms`."""


class Dialect:
    """A dialect converts the rules, views and actions of one game from JSON. This base class suits any game."""

    def rules(self, fields: dict[str, Any]) -> Any:
        return fields

    def view(self, fields: dict[str, Any]) -> Turn:
        return Turn(fields)

    def actions(self, legal: list[dict[str, Any]]) -> list[Any]:
        return legal

    def remember(self, view: Any, earlier: tuple[dict[str, Any], ...]) -> tuple[dict[str, Any], ...]:
        """Add the events of earlier turns to a view that needs them, and return those to keep for the next turn."""
        return ()


def dialect_for(game: str) -> Dialect:
    """Return the dialect of the game with this name, or the generic dialect if it declares none.

    A game that ships with arena declares its dialect as `DIALECT`, in `view.py` in the folder that has the game's name.
    A bot is told only that name, and loading the game or scanning the installed packages would slow its start.
    """
    games_folder = os.path.dirname(__file__)
    if game in os.listdir(games_folder) and os.path.isfile(os.path.join(games_folder, game, "view.py")):
        dialect: Dialect = __import__(f"arena.games.{game}.view", fromlist=["DIALECT"]).DIALECT
        return dialect
    return Dialect()
