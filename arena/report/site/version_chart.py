"""Lay out the chart of a ladder's scores from version to version.

Every position is a percentage, from the left or from the top.
"""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass
from math import ceil
from typing import Any

from arena.report.site.chart import spread_labels, ticks

_MAX_NAMED_VERSIONS = 12
_MAX_BENCHMARKS = 8


@dataclass(frozen=True)
class VersionPoint:
    """A version point marks one submitted version's score on the chart."""

    name: str
    left: float
    top: float
    interval: tuple[float, float]
    """These are the positions of the top and the bottom of the score's interval."""
    is_named: bool


@dataclass(frozen=True)
class BenchmarkLine:
    """A benchmark line marks the score of a bot that is not one of the submitted versions."""

    name: str
    top: float
    label_top: float


@dataclass(frozen=True)
class ProgressChart:
    steps: list[VersionPoint]
    benchmarks: list[BenchmarkLine]
    scores: list[tuple[float, float]]
    """These are the ticks of the score axis. Each is a value and its position."""


def progress_chart(rows: Mapping[str, Mapping[str, Any]], submitted: Sequence[str]) -> ProgressChart | None:
    """Return the chart, or None if no submitted version has a score.

    `rows` is keyed by name, best first. `submitted` has the names of the submitted versions, oldest first.
    """
    scored = {name: row for name, row in rows.items() if row["score"] is not None}
    versions = [name for name in submitted if name in scored]
    if not versions:
        return None
    benchmark_names = [name for name in scored if name not in versions][:_MAX_BENCHMARKS]
    interval_ends = {}
    for name in versions:
        score, margin = scored[name]["score"], scored[name]["margin"]
        interval_ends[name] = [min(1, max(0, end)) for end in (score + margin, score - margin)]
    drawn = [end for name in versions for end in interval_ends[name]]
    drawn += [scored[name]["score"] for name in benchmark_names]
    padding = max(0.005, (max(drawn) - min(drawn)) / 15)
    low, high = min(drawn) - padding, max(drawn) + padding

    def y_position(score: float) -> float:
        return round(100 * (high - score) / (high - low), 1)

    versions_per_label = ceil(len(versions) / _MAX_NAMED_VERSIONS)
    steps = [
        VersionPoint(
            name,
            left=round(100 * (number + 0.5) / len(versions), 2),
            top=y_position(scored[name]["score"]),
            interval=(y_position(interval_ends[name][0]), y_position(interval_ends[name][1])),
            is_named=(len(versions) - 1 - number) % versions_per_label == 0,
        )
        for number, name in enumerate(versions)
    ]
    tops = [y_position(scored[name]["score"]) for name in benchmark_names]
    benchmarks = list(map(BenchmarkLine, benchmark_names, tops, spread_labels(tops)))
    return ProgressChart(steps, benchmarks, [(score, y_position(score)) for score in ticks(max(0, low), min(1, high))])
