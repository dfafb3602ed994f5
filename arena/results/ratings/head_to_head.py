"""Which head-to-head results lie further from 50% than luck explains. docs/guides/ratings.md describes the test."""

from collections.abc import Sequence
from dataclasses import dataclass, replace
from functools import cached_property

import numpy as np

from arena.results.ratings.bands import Band
from arena.results.ratings.outcomes import Block, Flags, Floats, Integers, Outcomes
from arena.results.ratings.scores import ALPHA, critical_value, fit_field
from arena.results.ratings.sequential import critical_at_any_time
from arena.results.ratings.uncertainty import likeness_within_tables

_LUCK_OF_A_TENTH = 1.755
"""The mean luck of the luckiest tenth of the bots, in standard errors."""


@dataclass(frozen=True)
class _Cells:
    """By bot and column. A game weighs as many of the column's bots as played in it."""

    games: Floats
    weight: Floats
    lead: Floats
    """The weight that it finished ahead of, less half of all."""
    error: Floats
    """The standard error of the lead."""


@dataclass(frozen=True)
class HeadToHeadTest:
    outcomes: Outcomes
    maps: int = 1
    """How many maps are shown together. Their marks all hold at once."""
    stops_early: bool = False
    """Whether the results decided when to stop playing."""

    def clear_pairs(self) -> Flags:
        """By bot and opponent."""
        cells = self._cells(np.arange(len(self.outcomes.names)))
        return np.asarray(np.abs(cells.lead) > self._noise(cells, np.count_nonzero(cells.games) // 2))

    def clear_bands(self, bands: Sequence[Band]) -> Flags:
        """By bot and band. The bands are tenths of the ranking, and hold every bot."""
        band_of = {name: number for number, band in enumerate(bands) for name in band.names}
        columns = np.array([band_of[name] for name in self.outcomes.names])
        cells, field = self._cells(columns), self._cells(np.zeros_like(columns))
        # The same games chose the bands: even among equal bots, the top one holds those that were lucky.
        errors = field.error[:, 0] / field.weight[:, 0].clip(1)
        members = np.bincount(columns, field.games[:, 0] > 0).clip(1)
        head_start = _LUCK_OF_A_TENTH * np.bincount(columns, errors) / members * cells.weight
        return np.asarray(np.abs(cells.lead) > self._noise(cells, np.count_nonzero(cells.games)) + head_start)

    def _noise(self, cells: _Cells, count: int | np.intp) -> Floats:
        claims = max(1, int(count)) * self.maps
        if not self.stops_early:
            return critical_value(claims) * cells.error
        return np.asarray(critical_at_any_time(cells.games.clip(1), ALPHA / claims) * cells.error)

    @cached_property
    def _likeness(self) -> list[float]:
        """By block."""
        alone = (replace(self.outcomes, blocks=[block]) for block in self.outcomes.blocks)
        return [
            likeness_within_tables(block, fit_field(outcomes, [block.results]).chances)
            for block, outcomes in zip(self.outcomes.blocks, alone, strict=True)
        ]

    def _cells(self, columns: Integers) -> _Cells:
        """`columns` gives each bot's, as an opponent."""
        shape = len(columns), int(columns.max(initial=0)) + 1
        totals = np.zeros((4, shape[0] * shape[1]))
        for block, likeness in zip(self.outcomes.blocks, self._likeness, strict=True):
            totals += _sums(block, columns, shape, likeness)
        games, weight, lead, variance = totals.reshape(4, *shape)
        return _Cells(games, weight, lead.round(9), np.sqrt(variance))


def _sums(block: Block, columns: Integers, shape: tuple[int, int], likeness: float) -> Floats:
    """By cell, at one table size: its games, its weight, its lead and the lead's variance."""
    size = shape[0] * shape[1]
    game, own, other = np.nonzero(block.bots[:, :, None] != block.bots[:, None, :])
    cell = block.bots[game, own] * shape[1] + columns[block.bots[game, other]]
    weights = block.shares[game, own] * block.shares[game, other]
    leads = weights * np.sign(block.places[game, other] - block.places[game, own]) / 2

    # A game is one observation, however many of the column's bots it holds.
    keys, of_game = np.unique(game * size + cell, return_inverse=True)
    weights, leads = _totals(of_game, len(keys), weights, leads)

    # Squares about 50%, not about the mean: a short streak then proves nothing.
    keys, of_table = np.unique(block.tables[keys // size] * size + keys % size, return_inverse=True)
    counts, weights, leads, squares = _totals(of_table, len(keys), None, weights, leads, leads**2)
    cell, variances = keys % size, squares * (1 + (counts - 1) * likeness)
    tables, games, weight, lead, variance = _totals(cell, size, None, counts, weights, leads, variances)

    # A cell's own tables may differ more than the league's do.
    [scatter] = _totals(cell, size, (leads - weights * lead[cell] / weight[cell]) ** 2)
    return np.array([games, weight, lead, np.maximum(variance, scatter * tables / (tables - 1).clip(1))])


def _totals(groups: Integers, size: int, *series: Floats | None) -> Floats:
    """By series and group. None counts the members."""
    return np.array([np.bincount(groups, values, size) for values in series], dtype=float)
