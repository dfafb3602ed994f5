"""Hold a league's `grading` as checked values.

The values are stored with the results, so a field may be added, but not changed.
"""

from collections.abc import Mapping, Set
from dataclasses import dataclass, field, replace
from datetime import datetime
from math import floor

from arena.league.bots.receipt import Sender

DEFAULT_MAX_GAMES = 20_000
SIMILAR_ALL, SIMILAR_CLASSMATES, SIMILAR_OFF = "all", "classmates", "off"


@dataclass(frozen=True)
class Benchmark:
    """A benchmark gives points for finishing ahead of one staff bot in a share of the games.

    All the points are given at `share`. None are given below `start` or, if there is no `start`, below `share`.
    """

    points: float
    share: float
    start: float | None = None
    """If this is set, the points rise linearly from `start` to `share`, and luck is taken out of the results."""

    @property
    def slope(self) -> float:
        """Return the points per unit of share, between `start` and `share`."""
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
    """If this is true, the amount is a share of the grade. Otherwise it is in points."""

    def deduction_from(self, grade: float) -> float:
        """Return the points that this penalty takes off the grade."""
        return self.amount * grade if self.is_a_share else self.amount


@dataclass(frozen=True)
class Deadline:
    time: datetime
    """This time, like every time in the grading, is in `zone` unless it has a zone of its own."""
    zone: str
    once: Penalty = Penalty()
    per_day: Penalty = Penalty()
    at_most: Penalty | None = None
    grace_seconds: float = 0.0

    @property
    def has_penalty(self) -> bool:
        return bool(self.once.amount or self.per_day.amount)


@dataclass(frozen=True)
class Extension:
    until: datetime
    reason: str = ""


@dataclass(frozen=True)
class Override:
    """An override is the teacher's correction to one student's or team's grade, or to their time of submission."""

    reason: str
    grade: float | None = None
    add: float = 0.0
    submitted: datetime | None = None


@dataclass(frozen=True)
class Grading:
    base: float = 0.0
    """Any bot that finishes a game gets these points."""
    beat: Mapping[str, Benchmark] = field(default_factory=dict)
    rank_bonus: tuple[tuple[int, int, float], ...] = ()
    """Each item holds a first rank, a last rank and the points for those ranks."""
    within: float | None = None
    """Games are added until each grade is known to within this many points."""
    max_games: int = DEFAULT_MAX_GAMES
    """Each program plays at most this many games against the bots in `beat`."""
    deadline: Deadline | None = None
    extensions: Mapping[str, Extension] = field(default_factory=dict)
    overrides: Mapping[str, Override] = field(default_factory=dict)
    """Overrides and extensions are keyed by student or team, as the league file names them."""
    rounding_step: float | None = None
    similar: str = SIMILAR_ALL
    """This says which likeness holds a grade as a question."""
    earlier_results: tuple[str, ...] = ()
    """The bots in these results folders count as classmates' bots. The paths are absolute."""

    @property
    def max_points(self) -> float:
        """Return the highest grade that a bot can earn by playing."""
        parts = [benchmark.points for benchmark in self.beat.values()]
        parts.append(max((points for _, _, points in self.rank_bonus), default=0.0))
        return self.base + sum(max(0.0, points) for points in parts)

    def rounded(self, points: float) -> float:
        """Return the nearest multiple of the rounding step. A half goes up, but never past the highest grade."""
        step = self.rounding_step
        if step is None:
            return round(points, 4)
        steps = floor(points / step + 0.5 + 1e-9)
        if points <= self.max_points < steps * step - 1e-9:
            steps -= 1
        return round(steps * step, 4)


@dataclass(frozen=True)
class ServerOverrides:
    """Server overrides are the settings that a live competition adds to its league file."""

    deadline: Deadline | None = None
    """The staff set this deadline on the server. Its time replaces the file's, but the file's penalties still apply."""
    uploaders: tuple[Sender, ...] = ()
    """These students uploaded something or were in a team that did, even if they have no bot now."""

    def effective_deadline(self, grading: Grading | None) -> Deadline | None:
        file_deadline = grading.deadline if grading else None
        if file_deadline and self.deadline:
            return replace(file_deadline, time=self.deadline.time, zone=self.deadline.zone)
        return file_deadline or self.deadline

    def apply_to(self, grading: Grading | None) -> Grading | None:
        if grading is None:
            return None
        return replace(grading, deadline=self.effective_deadline(grading))


def staff_without_points(grading: Grading | None, staff: Set[str]) -> Set[str]:
    """Return the staff bots whose games decide no grade.

    The set is empty if no staff bot gives points, or if there is a rank bonus, which depends on all the games.
    """
    if grading is None or grading.rank_bonus or staff.isdisjoint(grading.beat):
        return frozenset()
    return staff - grading.beat.keys()
