"""Define the result of submitting a bot to a ladder."""

from dataclasses import dataclass

from arena.workbench.check import CheckResult


@dataclass(frozen=True)
class Submission:
    version: str
    status: str
    """The status is "playing" or "rejected". It is "retired" if a teammate's upload has already replaced this one."""
    name: str
    reason: str | None
    """The reason says why the version was rejected."""
    check: CheckResult | None
    """The check is None if the ladder already had this version."""
