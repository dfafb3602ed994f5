"""What became of a bot that was submitted."""

from dataclasses import dataclass

from arena.workbench.check import CheckResult


@dataclass(frozen=True)
class Submission:
    version: str
    status: str
    """It is "playing" or "rejected"; or "retired", if a teammate's upload has already taken its place."""
    name: str
    reason: str | None
    """Why it was rejected."""
    check: CheckResult | None
    """None if the ladder already had this version."""
