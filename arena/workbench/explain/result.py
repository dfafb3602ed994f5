"""What `explain` found. The keys of its rows are public: see docs/guides/explain.md."""

from dataclasses import dataclass, field
from typing import Any

Row = dict[str, Any]


@dataclass(frozen=True)
class Explanation:
    bot: str
    version: str
    games: int
    forfeits: int = 0
    results: Row | None = None
    """Its mean `result`, split into `play` and `luck`. None with fewer than two games."""
    reviewed: int = 0
    """How many of its games the rest comes from."""
    versus: str | None = None
    """The bot whose choices it is held against."""
    total: Row | None = None
    by_decision: list[Row] = field(default_factory=list)
    by_position: list[Row] = field(default_factory=list)
    by_difference: list[Row] = field(default_factory=list)
    """Three ways to split the total, each with the costliest row first."""
    examples: list[Row] = field(default_factory=list)
    statistics: list[Row] = field(default_factory=list)
    findings: list[str] = field(default_factory=list)
    """What the rows show beyond doubt, as sentences."""
    cautions: list[str] = field(default_factory=list)
