"""Take luck out of results, by using it as a control variate.

Luck averages 0, so any multiple of it can be subtracted without bias, as long as the coefficient is fitted on other
games. The best coefficient is near 1 for a bot that plays as the luck model expects, and near 0 for one that loses
however lucky it is.
"""

from typing import Any

import numpy as np

from arena.results.ratings.outcomes import Block, Floats, Outcomes

REGRESSION_SUM_COUNT = 6

_PRIOR_WEIGHT = 0.5
"""The games count as much as the prior when their variances of luck add up to this, which takes a few games."""
_MAX_COEFFICIENT = 2.0


def regression_sums(results: Any, luck: Any, without_forfeit: Any) -> Floats:
    """Return the sufficient statistics for regressing results on luck, in a new last axis.

    They can be added up over games, and then given to `fit_luck_coefficient`.
    """
    return np.stack([np.ones_like(luck), without_forfeit, luck, results, luck * luck, luck * results], axis=-1)


def fit_luck_coefficient(sums: Floats) -> Floats:
    """Return the multiple of luck to subtract, fitted by least squares and shrunk towards a prior.

    The prior is 1, minus the share of games with a forfeit.
    """
    games, without_forfeit, luck, results, squares, products = np.moveaxis(sums, -1, 0)
    games = np.maximum(games, 1)
    covariance, variance = products - luck * results / games, squares - luck * luck / games
    fitted = (covariance + _PRIOR_WEIGHT * without_forfeit / games) / (variance + _PRIOR_WEIGHT)
    return np.asarray(fitted.clip(0, _MAX_COEFFICIENT))


def results_without_luck(outcomes: Outcomes) -> list[Floats]:
    """Return the results minus luck for each block of games, indexed by game and player."""
    return [block.results - luck_to_subtract(block, len(outcomes.names)) for block in outcomes.blocks]


def luck_to_subtract(block: Block, bot_count: int) -> Floats:
    """Return each player's luck in each game, multiplied by its bot's coefficient at this table size."""
    sums = regression_sums(block.results, block.luck, ~block.forfeits) * block.luck_measured[:, None, None]
    by_bot = np.stack(
        [np.bincount(block.bots.ravel(), column.ravel(), bot_count) for column in np.moveaxis(sums, -1, 0)], 1
    )
    in_other_games: Any = by_bot[block.bots]
    for seat in range(block.seats):
        in_other_games -= sums[:, [seat]] * (block.bots == block.bots[:, [seat]])[..., None]
    coefficients = fit_luck_coefficient(in_other_games)
    # Luck is moved between each pair of players at the lower of their coefficients, so that results still add up.
    between_pairs = (
        np.minimum(coefficients, coefficients[:, [seat]]) * (block.luck - block.luck[:, [seat]])
        for seat in range(block.seats)
    )
    return np.asarray(sum(between_pairs) / block.seats)
