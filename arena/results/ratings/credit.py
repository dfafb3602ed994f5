"""Compute partial credit, with a confidence interval that stays valid although play stops as soon as it is narrow.

A bot earns points for the share of games in which it finishes ahead of each benchmark, which is a staff bot. Two
intervals are computed for those points, and the narrower one is used.

The first is the usual normal interval. Its width depends on the variance of the games and not on the share, so stopping
by its width keeps it valid. But it ignores the benchmark's `from` and `to`, beyond which a share need not be known
well. The second interval uses them, so its width does depend on the share. It is therefore built from confidence
sequences, which hold at every look at once. The two error probabilities add up to less than 5%.
"""

from collections.abc import Sequence
from dataclasses import dataclass
from math import ceil, floor, sqrt
from statistics import NormalDist

from arena.league.grading import Benchmark
from arena.results.ratings.head_to_head_records import Estimate
from arena.results.ratings.scores import clamp_score

MIN_TABLES = 8
"""With fewer tables, a bot that plays differently from one process to the next may not have shown that yet."""

_Z = NormalDist().inv_cdf(1 - 0.03 / 2)
_ANYTIME_ALPHA = 0.01
_MAX_GROWTH_FACTOR = 3
_DECIMALS = 2

BenchmarkEstimate = tuple[Benchmark, Estimate]


@dataclass(frozen=True)
class Credit:
    """Credit is a number of points with its confidence interval."""

    points: float
    low: float
    high: float

    @property
    def margin(self) -> float:
        """Return the length of the longer side of the interval."""
        return round(max(self.points - self.low, self.high - self.points), _DECIMALS)


def benchmark_points(result: BenchmarkEstimate) -> float:
    benchmark, estimate = result
    return points_at_share(benchmark, estimate.mean)


def points_at_share(benchmark: Benchmark, share: float) -> float:
    return round(benchmark.points_at(share), _DECIMALS)


def share_interval(estimate: Estimate) -> tuple[float, float]:
    """Return the normal confidence interval of a share. The interval of the points may be narrower."""
    radius = _Z * estimate.error
    return clamp_score(estimate.mean - radius), clamp_score(estimate.mean + radius)


def estimate_credit(results: Sequence[BenchmarkEstimate], independent: bool = True) -> Credit:
    """Return the total points for these benchmarks, with their confidence interval.

    The results are not `independent` if several staff bots sat at one table.
    """
    exact_points = sum(benchmark.points_at(estimate.mean) for benchmark, estimate in results)
    intervals = [_anytime_interval(result, len(results)) for result in results]
    low = sum(lower for lower, _ in intervals)
    high = sum(upper for _, upper in intervals)
    errors = []
    for result, (lower, upper) in zip(results, intervals, strict=True):
        if lower < upper:
            errors.append(_standard_error_in_points(result))
    radius = _Z * (sqrt(sum(error**2 for error in errors)) if independent else sum(errors))
    if radius < max(exact_points - low, high - exact_points):
        min_points = sum(min(0.0, benchmark.points) for benchmark, _ in results)
        max_points = sum(max(0.0, benchmark.points) for benchmark, _ in results)
        low, high = max(min_points, exact_points - radius), min(max_points, exact_points + radius)
    points = round(sum(map(benchmark_points, results)), _DECIMALS)
    scale = 10**_DECIMALS
    rounded_low = floor(low * scale + 1e-6) / scale
    rounded_high = ceil(high * scale - 1e-6) / scale
    return Credit(points, min(points, rounded_low), max(points, rounded_high))


def is_precise(results: Sequence[BenchmarkEstimate], within: float) -> bool:
    """Return whether enough tables were played, and the total points are known to within `within` points."""
    return all(estimate.tables >= MIN_TABLES for _, estimate in results) and estimate_credit(results).margin <= within


def extra_games_needed(results: Sequence[BenchmarkEstimate], within: float) -> list[int]:
    """Return how many more games to play against each staff bot before the next look.

    This is Neyman allocation: the benchmarks whose points vary the most get the most games.
    """
    if estimate_credit(results).margin <= within:
        return [0] * len(results)
    intervals = [_anytime_interval(result, len(results)) for result in results]
    is_uncertain = [lower < upper for lower, upper in intervals]
    games_played = [estimate.games for _, estimate in results]
    deviations = [
        _standard_error_in_points(result) * sqrt(games) if uncertain else 0.0
        for result, games, uncertain in zip(results, games_played, is_uncertain, strict=True)
    ]
    targets = [ceil(deviation * sum(deviations) * (_Z / (within - 10**-_DECIMALS)) ** 2) for deviation in deviations]
    # Games are added in steps, because a share that turns out to lie beyond `from` or `to` needs no more of them.
    extra_games = [
        max(0, min(target, _MAX_GROWTH_FACTOR * games) - games)
        for target, games in zip(targets, games_played, strict=True)
    ]
    return extra_games if any(extra_games) else [int(uncertain) for uncertain in is_uncertain]


def _standard_error_in_points(result: BenchmarkEstimate) -> float:
    benchmark, estimate = result
    return abs(benchmark.slope) * estimate.error


def _anytime_interval(result: BenchmarkEstimate, benchmark_count: int) -> tuple[float, float]:
    """Return the confidence sequence's bounds on the points, with Bonferroni's correction for all the benchmarks."""
    benchmark, estimate = result
    radius = estimate.anytime_radius(_ANYTIME_ALPHA / benchmark_count)
    ends = benchmark.points_at(estimate.mean - radius), benchmark.points_at(estimate.mean + radius)
    return min(ends), max(ends)
