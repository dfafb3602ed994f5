"""Define the reports with which a run tells its caller what it is doing."""

from collections.abc import Callable
from dataclasses import dataclass

_TITLE_BY_STAGE = {"reading": "comparing code", "asking": "comparing play"}


@dataclass(frozen=True)
class Progress:
    stage: str
    """The stage says what `done` counts.

    It counts bots while "fetching", "building", "checking", "asking" or "reading"; steps while "fitting"; and games
    while "measuring luck", "playing", "reviewing", "tuning" or "testing". A "note" has only a message.
    """
    done: int = 0
    total: int = 0
    """The total is 0 if games are played until a time or a precision is reached, with no limit on their number."""
    message: str = ""

    @property
    def title(self) -> str:
        """The title names the stage for a person. Scripts rely on `stage`, so that cannot be reworded."""
        return _TITLE_BY_STAGE.get(self.stage, self.stage)


ProgressListener = Callable[[Progress], object]


def ignore_progress(progress: Progress) -> None:
    """Do nothing. This is the listener when the caller gave none."""


def progress_note(message: str) -> Progress:
    """Return a progress report that has only a message."""
    return Progress("note", message=message)
