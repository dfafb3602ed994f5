"""Represent the time at which a run has to stop."""

import time
from dataclasses import dataclass

GRACE_SECONDS = 3.0


@dataclass(frozen=True)
class RunDeadline:
    at: float | None = None
    """This is a value of `time.monotonic()`, or None if the run has no time limit."""

    @classmethod
    def after(cls, seconds: float | None) -> "RunDeadline":
        return cls(None if seconds is None else time.monotonic() + seconds)

    @property
    def has_passed(self) -> bool:
        return self.at is not None and time.monotonic() >= self.at

    @property
    def with_grace(self) -> float | None:
        """Return a slightly later time for a run that has stored nothing yet, so that even a short run progresses."""
        return None if self.at is None else self.at + GRACE_SECONDS
