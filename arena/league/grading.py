"""A league's `grading`, as checked values. They are stored, so a field may be added but not changed."""

from collections.abc import Mapping
from dataclasses import dataclass, field, replace
from datetime import datetime

DEFAULT_MAX_GAMES = 20_000


@dataclass(frozen=True)
class Benchmark:
    """Points for finishing ahead of one staff bot: all of them at `share`, and none below that or below `start`."""

    points: float
    share: float
    start: float | None = None
    """With it, they rise evenly from there to `share`, and luck is taken out."""

    @property
    def slope(self) -> float:
        assert self.start is not None
        return self.points / (self.share - self.start)

    def points_at(self, share: float) -> float:
        if self.start is None:
            return self.points if share >= self.share - 1e-9 else 0.0
        return self.slope * (min(max(share, self.start), self.share) - self.start)


@dataclass(frozen=True)
class Penalty:
    amount: float = 0.0
    is_a_share: bool = False
    """Of the grade. Otherwise it is in points."""

    def of(self, grade: float) -> float:
        return self.amount * grade if self.is_a_share else self.amount


@dataclass(frozen=True)
class Deadline:
    time: datetime
    """Like every time here, it is in `zone` unless it has its own."""
    zone: str
    once: Penalty = Penalty()
    per_day: Penalty = Penalty()
    at_most: Penalty | None = None
    grace_seconds: float = 0.0


@dataclass(frozen=True)
class Extension:
    until: datetime
    reason: str = ""


@dataclass(frozen=True)
class Override:
    reason: str
    grade: float | None = None
    add: float = 0.0
    submitted: datetime | None = None


@dataclass(frozen=True)
class Grading:
    base: float = 0.0
    """Points for any bot that finishes a game."""
    beat: Mapping[str, Benchmark] = field(default_factory=dict)
    rank_bonus: tuple[tuple[int, int, float], ...] = ()
    """First rank, last rank and points."""
    within: float | None = None
    max_games: int = DEFAULT_MAX_GAMES
    """For each program, against the bots in `beat`."""
    deadline: Deadline | None = None
    extensions: Mapping[str, Extension] = field(default_factory=dict)
    overrides: Mapping[str, Override] = field(default_factory=dict)
    """Both by student or team, as the league calls them."""

    @property
    def top(self) -> float:
        """The highest grade that play can give."""
        parts = [benchmark.points for benchmark in self.beat.values()]
        parts.append(max((points for _, _, points in self.rank_bonus), default=0.0))
        return self.base + sum(max(0.0, points) for points in parts)


@dataclass(frozen=True)
class Served:
    """What a live competition adds to its league's file."""

    deadline: Deadline | None = None
    """As the staff set it on the server. Its time outranks the file's, whose penalties still hold."""

    def deadline_under(self, grading: Grading | None) -> Deadline | None:
        stated = grading.deadline if grading else None
        if stated and self.deadline:
            return replace(stated, time=self.deadline.time, zone=self.deadline.zone)
        return stated or self.deadline

    def applied_to(self, grading: Grading | None) -> Grading | None:
        return grading and replace(grading, deadline=self.deadline_under(grading))
