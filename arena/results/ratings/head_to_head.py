"""Test which head-to-head results are significantly different from 50%.

The results are shown as a heat map, with a row for each bot and a column for each opponent or band of opponents. See
docs/guides/ratings.md for the test.
"""

from collections.abc import Sequence
from dataclasses import dataclass, replace
from functools import cached_property

import numpy as np

from arena.results.ratings.bands import Band
from arena.results.ratings.covariance import intraclass_correlation
from arena.results.ratings.outcomes import Block, Flags, Floats, Integers, Outcomes
from arena.results.ratings.scores import ALPHA, critical_value, fit_bradley_terry
from arena.results.ratings.verdicts import anytime_critical_value

_TOP_DECILE_MEAN = 1.755
"""The luckiest tenth of the bots has this mean luck, in standard errors."""
_NOTICEABLE_ERROR_RATIO = 1.02
"""A standard error this many times that of independent games shows that the results differ from table to table."""


@dataclass(frozen=True)
class _Cells:
    """Cells hold the statistics of a heat map, indexed by bot and column.

    A game's weight is the number of the column's bots that played in it.
    """

    games: Floats
    weight: Floats
    lead: Floats
    """The lead is the weight that the bot finished ahead of, minus half of the total weight."""
    standard_error: Floats
    """This is the standard error of the lead."""


@dataclass(frozen=True)
class CellTests:
    """These are the outcomes of the test, indexed by bot and column."""

    cells: _Cells
    critical_leads: Floats

    @property
    def significant(self) -> Flags:
        return np.asarray(np.abs(self.cells.lead) > self.critical_leads)

    @property
    def luck_margins(self) -> Floats:
        """Return how far from 50% luck could put each result."""
        return np.asarray(self.critical_leads / self.cells.weight.clip(1e-9))

    @property
    def tables_differ(self) -> Flags:
        """Return whether each result is less certain than that many independent games would make it."""
        cells = self.cells
        independent_error = cells.weight / np.sqrt(cells.games.clip(1)) / 2
        return np.asarray(cells.standard_error > _NOTICEABLE_ERROR_RATIO * independent_error)


@dataclass(frozen=True)
class HeadToHeadTest:
    """This is a two-sided z-test of every cell of a heat map, with Bonferroni's correction."""

    outcomes: Outcomes
    maps: int = 1
    """This many heat maps are shown together. The correction covers the cells of all of them."""
    stops_early: bool = False
    """If the results decided when to stop playing, a confidence sequence replaces the fixed critical value."""

    def test_pairs(self) -> CellTests:
        """Test each result, indexed by bot and opponent."""
        cells = self._compute_cells(np.arange(len(self.outcomes.names)))
        return CellTests(cells, self._critical_leads(cells, np.count_nonzero(cells.games) // 2))

    def test_bands(self, bands: Sequence[Band]) -> CellTests:
        """Test each result, indexed by bot and band.

        The bands must be tenths of the ranking, and must cover every bot.
        """
        band_of = {name: number for number, band in enumerate(bands) for name in band.names}
        columns = np.array([band_of[name] for name in self.outcomes.names])
        cells = self._compute_cells(columns)
        against_all = self._compute_cells(np.zeros_like(columns))
        # The same games chose the bands. So even among equal bots, the top band holds those that were lucky.
        errors = against_all.standard_error[:, 0] / against_all.weight[:, 0].clip(1)
        members = np.bincount(columns, against_all.games[:, 0] > 0).clip(1)
        selection_bias = _TOP_DECILE_MEAN * np.bincount(columns, errors) / members * cells.weight
        return CellTests(cells, self._critical_leads(cells, np.count_nonzero(cells.games)) + selection_bias)

    def _critical_leads(self, cells: _Cells, cell_count: int | np.intp) -> Floats:
        comparisons = max(1, int(cell_count)) * self.maps
        if not self.stops_early:
            return critical_value(comparisons) * cells.standard_error
        return np.asarray(anytime_critical_value(cells.games.clip(1), ALPHA / comparisons) * cells.standard_error)

    @cached_property
    def _correlations(self) -> list[float]:
        """Return the correlation between the games of one table, for each table size."""
        single_blocks = (replace(self.outcomes, blocks=[block]) for block in self.outcomes.blocks)
        return [
            intraclass_correlation(block, fit_bradley_terry(outcomes, [block.results]).probabilities)
            for block, outcomes in zip(self.outcomes.blocks, single_blocks, strict=True)
        ]

    def _compute_cells(self, columns: Integers) -> _Cells:
        """Return the statistics of each cell. `columns` gives the column in which each bot counts as an opponent."""
        shape = len(columns), int(columns.max(initial=0)) + 1
        totals = np.zeros((4, shape[0] * shape[1]))
        for block, correlation in zip(self.outcomes.blocks, self._correlations, strict=True):
            totals += _cell_sums(block, columns, shape, correlation)
        games, weight, lead, variance = totals.reshape(4, *shape)
        return _Cells(games, weight, lead.round(9), np.sqrt(variance))


def _cell_sums(block: Block, columns: Integers, shape: tuple[int, int], correlation: float) -> Floats:
    """Return four rows with a value for each cell, at one table size: games, weight, lead, and the lead's variance."""
    size = shape[0] * shape[1]
    game, seat, other_seat = np.nonzero(block.bots[:, :, None] != block.bots[:, None, :])
    cell = block.bots[game, seat] * shape[1] + columns[block.bots[game, other_seat]]
    weights = block.seat_weights[game, seat] * block.seat_weights[game, other_seat]
    leads = weights * np.sign(block.places[game, other_seat] - block.places[game, seat]) / 2

    # A game is one observation, however many of the column's bots it holds.
    keys, game_groups = np.unique(game * size + cell, return_inverse=True)
    weights, leads = _sum_by_group(game_groups, len(keys), weights, leads)

    # The squares are taken around 50% and not around the mean, so that a short winning streak is not significant.
    keys, table_groups = np.unique(block.tables[keys // size] * size + keys % size, return_inverse=True)
    counts, weights, leads, squares = _sum_by_group(table_groups, len(keys), None, weights, leads, leads**2)
    cell = keys % size
    variances = squares * (1 + (counts - 1) * correlation)  # The factor is the design effect of a cluster.
    tables, games, weight, lead, variance = _sum_by_group(cell, size, None, counts, weights, leads, variances)

    # A cell's own tables may differ more than the league's do.
    [between_tables] = _sum_by_group(cell, size, (leads - weights * lead[cell] / weight[cell]) ** 2)
    return np.array([games, weight, lead, np.maximum(variance, between_tables * tables / (tables - 1).clip(1))])


def _sum_by_group(groups: Integers, size: int, *series: Floats | None) -> Floats:
    """Return the sums of each series, indexed by series and group. A series of None counts each group's members."""
    return np.array([np.bincount(groups, values, size) for values in series], dtype=float)
