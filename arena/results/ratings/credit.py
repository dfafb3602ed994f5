"""Partial credit, with an interval that holds although the games stop as soon as it is narrow.

There are two, and the narrower is given. The first is the usual one. Its width depends on the games' noise and not on
the share, so stopping by its width leaves it true. But it ignores `from` and `to`, beyond which a share need not be
known well. The second uses them, so its width does depend on the share, and it is made to hold at every look at once.
The chances that they fail add up to less than 5%.
"""

from collections.abc import Sequence
from dataclasses import dataclass
from math import ceil, floor, sqrt
from statistics import NormalDist

from arena.league.grading import Benchmark
from arena.results.ratings.shares import Estimate

FEWEST_TABLES = 8
"""With fewer, a bot that plays differently from one process to the next may not have shown it."""

_Z = NormalDist().inv_cdf(1 - 0.03 / 2)
_CHANCE_AT_ANY_TIME = 0.01
_MOST_GROWTH = 3
_DECIMALS = 2

Part = tuple[Benchmark, Estimate]


@dataclass(frozen=True)
class Credit:
    points: float
    low: float
    high: float

    @property
    def reach(self) -> float:
        return round(max(self.points - self.low, self.high - self.points), _DECIMALS)


def points_for(part: Part) -> float:
    return round(part[0].points_at(part[1].mean), _DECIMALS)


def share_interval(estimate: Estimate) -> tuple[float, float]:
    """The grade's own interval is used where it is narrower."""
    radius = _Z * estimate.error
    return min(max(estimate.mean - radius, 0.0), 1.0), min(max(estimate.mean + radius, 0.0), 1.0)


def credit_for(parts: Sequence[Part], independent: bool = True) -> Credit:
    """They are not `independent` where several staff bots sat at one table."""
    exact = sum(benchmark.points_at(estimate.mean) for benchmark, estimate in parts)
    ranges = [_range_at_any_time(part, len(parts)) for part in parts]
    low, high = sum(low for low, _ in ranges), sum(high for _, high in ranges)
    errors = [_error_in_points(part) for part, (least, most) in zip(parts, ranges, strict=True) if least < most]
    radius = _Z * (sqrt(sum(error**2 for error in errors)) if independent else sum(errors))
    if radius < max(exact - low, high - exact):
        least, most = (sum(end(0.0, benchmark.points) for benchmark, _ in parts) for end in (min, max))
        low, high = max(least, exact - radius), min(most, exact + radius)
    points, scale = round(sum(map(points_for, parts)), _DECIMALS), 10**_DECIMALS
    return Credit(
        points, min(points, floor(low * scale + 1e-6) / scale), max(points, ceil(high * scale - 1e-6) / scale)
    )


def is_precise(parts: Sequence[Part], within: float) -> bool:
    return all(estimate.tables >= FEWEST_TABLES for _, estimate in parts) and credit_for(parts).reach <= within


def games_wanted(parts: Sequence[Part], within: float) -> list[int]:
    """How many more to play against each staff bot before the next look. The noisiest points get the most."""
    if credit_for(parts).reach <= within:
        return [0] * len(parts)
    is_open = [low < high for low, high in (_range_at_any_time(part, len(parts)) for part in parts)]
    noise = [_error_in_points(part) * sqrt(part[1].games) * open_ for part, open_ in zip(parts, is_open, strict=True)]
    needed = [ceil(own * sum(noise) * (_Z / (within - 10**-_DECIMALS)) ** 2) for own in noise]
    # In steps, since a share that proves to lie beyond `from` or `to` needs no more.
    more = [
        max(0, min(goal, _MOST_GROWTH * part[1].games) - part[1].games)
        for goal, part in zip(needed, parts, strict=True)
    ]
    return more if any(more) else [*map(int, is_open)]


def _error_in_points(part: Part) -> float:
    return abs(part[0].slope) * part[1].error


def _range_at_any_time(part: Part, among: int) -> tuple[float, float]:
    benchmark, estimate = part
    radius = estimate.radius_at_any_time(_CHANCE_AT_ANY_TIME / among)
    ends = benchmark.points_at(estimate.mean - radius), benchmark.points_at(estimate.mean + radius)
    return min(ends), max(ends)
