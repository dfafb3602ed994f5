"""When a run has to stop."""

import time
from dataclasses import dataclass

GRACE_SECONDS = 3.0


@dataclass(frozen=True)
class Deadline:
    at: float | None = None
    """By `time.monotonic()`."""

    @classmethod
    def after(cls, seconds: float | None) -> "Deadline":
        return cls(None if seconds is None else time.monotonic() + seconds)

    @property
    def has_passed(self) -> bool:
        return self.at is not None and time.monotonic() >= self.at

    @property
    def with_grace(self) -> float | None:
        """For a run that has stored nothing yet, so that even a very short one gets somewhere."""
        return None if self.at is None else self.at + GRACE_SECONDS
