"""Lay out the chart of how the ratings settled. Every position is a percentage, from the left or from the top."""

from collections.abc import Sequence
from dataclasses import dataclass
from math import ceil, floor, log10

from arena.results.ratings.bands import MAX_BOTS_IN_GRID
from arena.results.ratings.history import RatingSnapshot

_LABEL_GAP = 7.0
_MAX_TICKS = 5
_MAX_BACKGROUND_LINES = 16


@dataclass(frozen=True)
class Line:
    points: str
    end: float
    """This is the vertical position of the line's last point."""


@dataclass(frozen=True)
class Chart:
    lines: dict[str, Line]
    games: list[tuple[float, float]]
    ratings: list[tuple[float, float]]
    """`games` and `ratings` are the ticks of the two axes. Each tick is a value and its position."""

    def background_lines(self, labelled: Sequence[str]) -> list[str]:
        """Return the bots that are drawn behind the labelled ones.

        A large league gets an even sample, from the best bot to the worst.
        """
        others = [name for name in self.lines if name not in labelled]
        if len(self.lines) <= MAX_BOTS_IN_GRID:
            return others
        others.sort(key=lambda name: self.lines[name].end)
        steps = _MAX_BACKGROUND_LINES - 1
        return [others[step * (len(others) - 1) // steps] for step in range(steps + 1)]

    def labels(self, names: Sequence[str]) -> list[tuple[str, float]]:
        """Return each name with its label's position, as near to its line's end as fits. Give the best bot first."""
        return list(zip(names, spread_labels([self.lines[name].end for name in names]), strict=True))


def spread_labels(wanted: Sequence[float]) -> list[float]:
    """Return positions as near to the wanted ones as possible without overlapping labels. Give the top one first."""
    tops: list[float] = []
    for top in wanted:
        first_free = tops[-1] + _LABEL_GAP if tops else 0
        tops.append(max(top, first_free))
    positions = []
    for index, top in enumerate(tops):
        labels_below = len(wanted) - 1 - index
        positions.append(round(min(top, 100 - _LABEL_GAP * labels_below), 1))
    return positions


def settling_chart(history: Sequence[RatingSnapshot], names: Sequence[str], shown: Sequence[str]) -> Chart | None:
    """Return the chart of the ratings over time, or None if there is nothing to draw.

    `names` are all the bots of the history, and `shown` are those that get a line.
    """
    total = history[-1].games
    if not total or not shown:
        return None
    ratings = {name: [snapshot.rating(bot) for snapshot in history] for bot, name in enumerate(names) if name in shown}
    # Every rating starts at 0 and climbs steeply. With that climb on the scale, the rest would be one flat bundle.
    settled = [rating for series in ratings.values() for rating in series[max(1, len(history) // 8) :]]
    margin = max(0.2, (max(settled) - min(settled)) / 12)
    low, high = min(settled) - margin, max(settled) + margin

    def x_position(games: float) -> float:
        return round(100 * games / total, 1)

    def y_position(rating: float) -> float:
        return round(100 * (high - rating) / (high - low), 1)

    def line(series: list[float]) -> Line:
        points = (
            f"{x_position(snapshot.games):g},{y_position(rating):g}"
            for snapshot, rating in zip(history, series, strict=True)
        )
        return Line(" ".join(points), y_position(series[-1]))

    return Chart(
        {name: line(series) for name, series in ratings.items()},
        [(games, x_position(games)) for games in ticks(0, total) if games == int(games)],
        [(rating, y_position(rating)) for rating in ticks(low, high)],
    )


def ticks(low: float, high: float) -> list[float]:
    """Return a few evenly spaced round numbers between `low` and `high`."""
    min_step = (high - low) / _MAX_TICKS
    magnitude = 10.0 ** floor(log10(min_step))
    step = next(factor * magnitude for factor in (1, 2, 5, 10) if factor * magnitude >= min_step)
    return [round(index * step, 6) for index in range(ceil(low / step), floor(high / step) + 1)]
