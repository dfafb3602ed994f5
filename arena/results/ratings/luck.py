"""Takes luck out of results.

Luck averages 0, so any multiple of it may be subtracted without bias, as long as that multiple comes from other games.
The best one is near 1 for bots that play as the model expects, and near 0 for one that loses whatever it is dealt.
"""

from typing import Any

import numpy as np

from arena.results.ratings.outcomes import Block, Floats, Outcomes

EVIDENCE_WIDTH = 6

_TRUST = 0.5
"""The variance of luck, summed over games, at which they count as much as the first guess: a few games' worth."""
_LARGEST_MULTIPLE = 2.0


def evidence_of(results: Any, luck: Any, without_forfeit: Any) -> Floats:
    """What games say of the best multiple, in a new last axis. It adds up over games."""
    return np.stack([np.ones_like(luck), without_forfeit, luck, results, luck * luck, luck * results], axis=-1)


def best_multiple(evidence: Floats) -> Floats:
    """By least squares, from a first guess of 1 that forfeits lower."""
    games, without_forfeit, luck, results, squares, products = np.moveaxis(evidence, -1, 0)
    games = np.maximum(games, 1)
    covariance, variance = products - luck * results / games, squares - luck * luck / games
    fitted = (covariance + _TRUST * without_forfeit / games) / (variance + _TRUST)
    return np.asarray(fitted.clip(0, _LARGEST_MULTIPLE))


def results_without_luck(outcomes: Outcomes) -> list[Floats]:
    """For each block, by game and player. Each bot has its own multiple at each table size."""
    return [block.results - _luck_to_subtract(block, len(outcomes.names)) for block in outcomes.blocks]


def _luck_to_subtract(block: Block, bots: int) -> Floats:
    evidence = evidence_of(block.results, block.luck, ~block.forfeits) * block.measured[:, None, None]
    by_bot = np.stack([np.bincount(block.bots.ravel(), part.ravel(), bots) for part in np.moveaxis(evidence, -1, 0)], 1)
    in_other_games: Any = by_bot[block.bots]
    for seat in range(block.seats):
        in_other_games -= evidence[:, [seat]] * (block.bots == block.bots[:, [seat]])[..., None]
    multiples = best_multiple(in_other_games)
    # Each pair of players settles its own luck, at the lower of their multiples, so that results still add up.
    between_pairs = (
        np.minimum(multiples, multiples[:, [seat]]) * (block.luck - block.luck[:, [seat]])
        for seat in range(block.seats)
    )
    return np.asarray(sum(between_pairs) / block.seats)
