"""Lays out a ladder's scores from version to version. Every position is a percentage, from the left or from the top."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass
from math import ceil
from typing import Any

from arena.report.site.chart import spread_labels, ticks

_MOST_NAMES = 12
_MOST_BENCHMARKS = 8


@dataclass(frozen=True)
class Step:
    name: str
    left: float
    top: float
    reach: tuple[float, float]
    """The top and the bottom of its interval."""
    is_named: bool


@dataclass(frozen=True)
class Benchmark:
    name: str
    top: float
    label_top: float


@dataclass(frozen=True)
class ProgressChart:
    steps: list[Step]
    benchmarks: list[Benchmark]
    scores: list[tuple[float, float]]
    """The axis's ticks, as a value and its position."""


def progress_chart(rows: Mapping[str, Mapping[str, Any]], in_order: Sequence[str]) -> ProgressChart | None:
    """`rows` is by name, best first. `in_order` has the submitted versions, oldest first."""
    scored = {name: row for name, row in rows.items() if row["score"] is not None}
    if not (versions := [name for name in in_order if name in scored]):
        return None
    others = [name for name in scored if name not in versions][:_MOST_BENCHMARKS]
    ends = {
        name: [min(1, max(0, scored[name]["score"] + side * scored[name]["margin"])) for side in (1, -1)]
        for name in versions
    }
    drawn = [*(end for name in versions for end in ends[name]), *(scored[name]["score"] for name in others)]
    room = max(0.005, (max(drawn) - min(drawn)) / 15)
    low, high = min(drawn) - room, max(drawn) + room

    def down(score: float) -> float:
        return round(100 * (high - score) / (high - low), 1)

    every = ceil(len(versions) / _MOST_NAMES)
    steps = [
        Step(
            name,
            left=round(100 * (number + 0.5) / len(versions), 2),
            top=down(scored[name]["score"]),
            reach=(down(ends[name][0]), down(ends[name][1])),
            is_named=(len(versions) - 1 - number) % every == 0,
        )
        for number, name in enumerate(versions)
    ]
    tops = [down(scored[name]["score"]) for name in others]
    benchmarks = [*map(Benchmark, others, tops, spread_labels(tops))]
    return ProgressChart(steps, benchmarks, [(score, down(score)) for score in ticks(max(0, low), min(1, high))])
