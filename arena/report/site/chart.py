"""Lays out the chart of how the ratings settled. Every position is a percentage, from the left or from the top."""

from collections.abc import Sequence
from dataclasses import dataclass
from math import ceil, floor, log10

from arena.results.ratings.bands import MOST_BOTS_IN_A_GRID
from arena.results.ratings.history import Snapshot

_LABEL_GAP = 7.0
_MOST_TICKS = 5
_LINES_OF_A_LARGE_LEAGUE = 16


@dataclass(frozen=True)
class Line:
    points: str
    end: float


@dataclass(frozen=True)
class Chart:
    lines: dict[str, Line]
    games: list[tuple[float, float]]
    ratings: list[tuple[float, float]]
    """Both axes' ticks, as a value and its position."""

    def backdrop(self, labelled: Sequence[str]) -> list[str]:
        """The bots drawn behind the labelled ones: in a large league, an even sample from the best to the worst."""
        others = [name for name in self.lines if name not in labelled]
        if len(self.lines) <= MOST_BOTS_IN_A_GRID:
            return others
        others.sort(key=lambda name: self.lines[name].end)
        steps = _LINES_OF_A_LARGE_LEAGUE - 1
        return [others[step * (len(others) - 1) // steps] for step in range(steps + 1)]

    def labels(self, names: Sequence[str]) -> list[tuple[str, float]]:
        """Where to write these names, best first: level with their lines' ends, as far as they fit."""
        return list(zip(names, spread_labels([self.lines[name].end for name in names]), strict=True))


def spread_labels(wanted: Sequence[float]) -> list[float]:
    """From the top down: as near these heights as leaves room for each."""
    heights: list[float] = []
    for height in wanted:
        heights.append(max(height, heights[-1] + _LABEL_GAP if heights else 0))
    return [round(min(height, 100 - _LABEL_GAP * (len(wanted) - 1 - index)), 1) for index, height in enumerate(heights)]


def settling_chart(history: Sequence[Snapshot], names: Sequence[str], shown: Sequence[str]) -> Chart | None:
    """`names` are the history's bots, and `shown` those that get a line."""
    total = history[-1].games
    if not total or not shown:
        return None
    ratings = {name: [snapshot.rating(bot) for snapshot in history] for bot, name in enumerate(names) if name in shown}
    # Every rating starts at 0 and climbs steeply. With that climb on the scale, the rest would be one flat bundle.
    settled = [rating for series in ratings.values() for rating in series[max(1, len(history) // 8) :]]
    margin = max(0.2, (max(settled) - min(settled)) / 12)
    low, high = min(settled) - margin, max(settled) + margin

    def across(games: float) -> float:
        return round(100 * games / total, 1)

    def down(rating: float) -> float:
        return round(100 * (high - rating) / (high - low), 1)

    def line(series: list[float]) -> Line:
        points = (f"{across(at.games):g},{down(rating):g}" for at, rating in zip(history, series, strict=True))
        return Line(" ".join(points), down(series[-1]))

    return Chart(
        {name: line(series) for name, series in ratings.items()},
        [(games, across(games)) for games in ticks(0, total) if games == int(games)],
        [(rating, down(rating)) for rating in ticks(low, high)],
    )


def ticks(low: float, high: float) -> list[float]:
    least = (high - low) / _MOST_TICKS
    step = next(step for factor in (1, 2, 5, 10) if (step := factor * 10.0 ** floor(log10(least))) >= least)
    return [round(index * step, 6) for index in range(ceil(low / step), floor(high / step) + 1)]
