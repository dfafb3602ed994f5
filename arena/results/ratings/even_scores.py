"""A ladder's scores, in which every opponent and every table size weighs the same, however often it was met.

A league's strengths assume that whoever beats a bot also beats those below it. Where some pairs met far more often than
others, any exception would tilt the scores. So here the strengths are only a first guess. Each bot's surprises are
fitted to who sat at its tables, and read off for the whole field. At two seats that is the mean of its head-to-heads.
"""

from dataclasses import dataclass

import numpy as np

from arena.results.ratings.luck import results_without_luck
from arena.results.ratings.outcomes import Block, Floats, Outcomes, outer_sums
from arena.results.ratings.scores import Scores, critical_value, fit_field
from arena.results.ratings.separation import Separation
from arena.results.ratings.uncertainty import Errors, doubt_of_a_streak, surprises_by_bot

LOOKS = 8
"""A ladder looks at its scores after each round, and stops when it can. Claims allow for so many independent looks."""

_SPREAD_OF_A_PAIR = 0.25
"""How far a head-to-head may lie from the first guess. It is the doubt about an opponent that was never met."""
_SPREAD_OF_A_SIZE = 0.25
"""And how far all of a bot's may, together, at a table size that it has not played."""
_NOISE = 0.03
"""The variance of a game, as far as trust in the first guess goes. It is low, so that a few games outweigh that."""


@dataclass(frozen=True)
class _Correction:
    """What the games at one table size add to the first guess."""

    shifts: Floats
    errors: Errors


def even_score(outcomes: Outcomes) -> Scores:
    size, results = len(outcomes.names), results_without_luck(outcomes)
    _, has_played, field, chances = fit_field(outcomes, results)
    values, (by_game, by_table), tables = (field * chances).sum(axis=1), np.zeros((2, size, size)), np.zeros(size)
    share = 1 / max(1, len(outcomes.blocks))
    for block, own in zip(outcomes.blocks, results, strict=True):
        correction = _correction(block, own, chances, field)
        values += share * correction.shifts
        by_game += share**2 * correction.errors.by_game
        by_table += share**2 * correction.errors.by_table
        tables += correction.errors.tables
    values = np.where(has_played, values.clip(0, 1).round(9), np.nan)
    errors = Errors(by_game, by_table, tables, np.zeros(size))
    noise = errors.margins_of_gaps(critical_for_pairs(size))
    separation = Separation(values[:, None] - values, noise, np.zeros((size, size)))
    return Scores(values, errors.margins(critical_value(2)), separation)


def critical_for_pairs(bots: int) -> float:
    return critical_value(LOOKS * max(1, bots * (bots - 1) // 2))


def _correction(block: Block, results: Floats, chances: Floats, field: Floats) -> _Correction:
    size = len(field)
    bots, surprises = surprises_by_bot(block, results, chances)
    starts = np.flatnonzero(np.diff(block.tables, prepend=-1))
    seated, games = bots[starts], np.diff(starts, append=len(bots)).astype(float)
    means = np.add.reduceat(surprises, starts) / games[:, None]
    prior = _SPREAD_OF_A_PAIR**2 * np.eye(size) + _SPREAD_OF_A_SIZE**2
    trust = _NOISE * np.linalg.inv(prior)

    weights, of_tables = np.zeros((2, *seated.shape))
    shifts, unseen, spare_tables = np.zeros((3, size))
    for bot in range(size):
        tables, seats = np.nonzero(seated == bot)
        company = np.zeros((len(tables), size))
        company[np.arange(len(tables))[:, None], seated[tables]] = 1 / (block.seats - 1)
        company[:, bot] = 0
        length, own = games[tables], means[tables, seats]
        solved = np.linalg.solve(company.T @ (length[:, None] * company) + trust, company.T)
        weights[tables, seats] = weight = field[bot] @ solved
        shifts[bot] = weight @ (length * own)
        unbalanced = field[bot] - (weight * length) @ company
        unseen[bot] = unbalanced @ prior @ unbalanced
        # A table draws the fit towards itself, and so understates its own scatter.
        leverage = length * np.einsum("to,ot->t", company, solved)
        scatter = (own - company @ (solved @ (length * own))) / np.sqrt(1 - leverage)
        of_tables[tables, seats] = weight * length * scatter
        spare_tables[bot] = len(tables) - leverage.sum()

    table_of = np.repeat(np.arange(len(starts)), games.astype(int))
    deviations = (surprises - means[table_of]) * np.sqrt(games / np.maximum(games - 1, 1))[table_of, None]

    def by_bot(values: Floats) -> Floats:
        return np.asarray(np.bincount(bots.ravel(), values.ravel(), size))

    mean_square_weight = by_bot(weights[table_of] ** 2) / by_bot(np.ones(bots.shape)).clip(1)
    doubt = np.diag(unseen + mean_square_weight * doubt_of_a_streak(by_bot(deviations**2)))
    by_game, by_table = outer_sums(bots, weights[table_of] * deviations, size), outer_sums(seated, of_tables, size)
    return _Correction(shifts, Errors(by_game + doubt, by_table + doubt, spare_tables, np.zeros(size)))
