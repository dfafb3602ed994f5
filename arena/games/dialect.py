"""How the SDK turns a game's JSON into Python objects. A game without types of its own gets these."""

from __future__ import annotations

import os

TYPE_CHECKING = False
if TYPE_CHECKING:
    from collections.abc import Iterator
    from random import Random
    from typing import Any


class Record:
    """A JSON object whose keys are attributes. It takes over the dict that it is given."""

    def __init__(self, fields: dict[str, Any]) -> None:
        self.__dict__ = fields

    def __getitem__(self, key: str) -> Any:
        return self.__dict__[key]

    def __iter__(self) -> Iterator[str]:
        return iter(self.__dict__)

    def __repr__(self) -> str:
        fields = ", ".join(f"{key}={value!r}" for key, value in self.__dict__.items())
        return f"{type(self).__name__}({fields})"


class Turn(Record):
    """A view, with what else a bot needs in order to decide."""

    __slots__ = ("bank_ms", "events", "rng", "rules", "time_ms")

    rules: Any
    events: list[dict[str, Any]]
    """What this player saw happen since their last turn. Read them, but never change one."""
    rng: Random
    """Seeded for each game, so that a bot that draws on it plays the same way in a repeat."""
    time_ms: int
    bank_ms: int
    """What is left in this game for moves that take longer than `time_ms`."""


class Dialect:
    def rules(self, fields: dict[str, Any]) -> Any:
        return fields

    def view(self, fields: dict[str, Any]) -> Turn:
        return Turn(fields)

    def actions(self, legal: list[dict[str, Any]]) -> list[Any]:
        return legal


def dialect_for(game: str) -> Dialect:
    """One of arena's own games declares a dialect as `DIALECT`, in `view.py` in the folder that has its name.

    A bot is told only that name, and to load the game or to scan the installed packages would slow its start.
    """
    games = os.path.dirname(__file__)
    if game in os.listdir(games) and os.path.isfile(os.path.join(games, game, "view.py")):
        declared: Dialect = __import__(f"arena.games.{game}.view", fromlist=["DIALECT"]).DIALECT
        return declared
    return Dialect()
