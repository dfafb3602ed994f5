"""Define the result of `explain`. The keys of its rows are public: see docs/reference/api.md."""

from dataclasses import dataclass, field
from typing import Any

Row = dict[str, Any]


@dataclass(frozen=True)
class Explanation:
    """An explanation says how one version plays, and what its choices cost compared with another bot's."""

    bot: str
    version: str
    games: int
    forfeits: int = 0
    results: Row | None = None
    """This row holds the bot's mean `result`, split into `play` and `luck`. It is None with fewer than two games."""
    reviewed: int = 0
    """The fields below come from a review of this many of the bot's games."""
    versus: str | None = None
    """The bot's choices are compared with those of this other bot."""
    total: Row | None = None
    by_decision: list[Row] = field(default_factory=list)
    by_position: list[Row] = field(default_factory=list)
    by_difference: list[Row] = field(default_factory=list)
    """The three `by_` lists split the total in three ways. Each list starts with the row that costs the most."""
    examples: list[Row] = field(default_factory=list)
    statistics: list[Row] = field(default_factory=list)
    findings: list[str] = field(default_factory=list)
    """The findings are sentences that say what the rows clearly show."""
    cautions: list[str] = field(default_factory=list)
