"""How a run tells its caller what it is doing."""

from collections.abc import Callable
from dataclasses import dataclass


@dataclass(frozen=True)
class Progress:
    stage: str
    """One of "fetching", "building" or "checking", which count bots, "playing", which counts games; or a "note"."""
    done: int = 0
    total: int = 0
    message: str = ""


Listener = Callable[[Progress], object]


def ignore(progress: Progress) -> None:
    """The listener of a caller who gave none."""


def note(message: str) -> Progress:
    return Progress("note", message=message)
