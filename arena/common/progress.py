"""How a run tells its caller what it is doing."""

from collections.abc import Callable
from dataclasses import dataclass


@dataclass(frozen=True)
class Progress:
    stage: str
    """What `done` counts: bots while "fetching", "building", "checking", "asking" or "reading"; steps while
    "fitting"; games while "measuring luck", "playing", "reviewing", "tuning" or "testing". A "note" has only a
    message."""
    done: int = 0
    total: int = 0
    """0 while "tuning" for a time, and not for a number of games."""
    message: str = ""


Listener = Callable[[Progress], object]


def ignore(progress: Progress) -> None:
    """The listener of a caller who gave none."""


def note(message: str) -> Progress:
    return Progress("note", message=message)
