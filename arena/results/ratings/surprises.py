"""Find the pairs of bots whose results against each other lie far beyond what their strengths and luck explain.

The strengths are fitted without the pair's own games. See docs/reference/questions.md for the test.
"""

from collections.abc import Sequence
from dataclasses import dataclass
from itertools import permutations
from math import log, sqrt

import numpy as np

from arena.results.ratings.outcomes import Flags, Floats, Outcomes
from arena.results.ratings.scores import critical_value, fit_strengths, information_matrix, logistic

STYLE_ALLOWANCE = 0.1
"""One honest strategy may suit another this much better than their strengths predict, as a share of their games."""

_MIN_BOTS_TO_SINGLE_OUT_A_PAIR = 4
"""Among three bots, one odd pair makes the other two pairs look just as odd."""
_MAX_CANDIDATES = 20
_MAX_VARIANCE_GAIN = 2.5
"""Luck is measured less well for some bots than for the league as a whole, so no greater gain is trusted."""
_TINY = 1e-9


@dataclass(frozen=True)
class Surprise:
    winner: int
    loser: int
    """The winner is the bot that did better than expected. Both are indexes."""
    expected: float
    """All the other games give the winner this chance of finishing ahead."""
    z: float
    """The winner's real share is this many standard errors above the expected share plus STYLE_ALLOWANCE."""


def totals_without_luck(outcomes: Outcomes) -> tuple[Floats, Floats]:
    """Return the matrices of `Outcomes.pairwise_totals`, with luck taken out.

    A game then says more than a plain win or loss does, so it counts as more than one game.
    """
    shared, ahead = outcomes.pairwise_totals()
    shares = ahead / shared.clip(1)
    columns = []
    for block in outcomes.blocks:
        for seat, other in permutations(range(block.seats), 2):
            bots, opponents = block.bots[:, seat], block.bots[:, other]
            results = (np.sign(block.places[:, other] - block.places[:, seat]) + 1) / 2
            cells = bots * len(shared) + opponents
            columns.append((cells, results - shares[bots, opponents], block.luck[:, seat] - block.luck[:, other]))
    if not columns:
        return shared, ahead
    cells, residuals, luck = map(np.concatenate, zip(*columns, strict=True))
    explained = luck * (residuals @ luck) / (luck @ luck + _TINY)
    gain = np.clip((residuals @ residuals) / (((residuals - explained) ** 2).sum() + _TINY), 1, _MAX_VARIANCE_GAIN)
    ahead = ahead - np.bincount(cells, explained, shared.size).reshape(shared.shape)
    return gain * shared, gain * ahead.clip(0, shared)


def find_surprises(shared: Floats, ahead: Floats, suspects: Sequence[int]) -> list[Surprise]:
    """Return the surprising pairs among the bots whose indexes are in `suspects`.

    `shared` and `ahead` count, by bot and opponent, the games that the two shared and those that the bot led. One odd
    pair distorts the strengths of both its bots, so its games are left out before the search goes on.
    """
    is_tested = np.zeros(shared.shape, bool)
    is_tested[np.ix_(suspects, suspects)] = True
    is_tested &= shared > 0
    if not is_tested.any():
        return []
    min_z = critical_value(int(is_tested.sum()) // 2)
    found: list[Surprise] = []
    while True:
        tests = [_test_pair(shared, ahead, *pair) for pair in _candidates(shared, ahead, is_tested, min_z)]
        surprises = [test for test in tests if test.z > min_z]
        if not surprises or shared.any(axis=1).sum() < _MIN_BOTS_TO_SINGLE_OUT_A_PAIR:
            return found + surprises
        worst = max(surprises, key=lambda surprise: surprise.z)
        found.append(worst)
        shared, ahead = (_without_pair(counts, worst.winner, worst.loser) for counts in (shared, ahead))


def _candidates(shared: Floats, ahead: Floats, is_tested: Flags, min_z: float) -> list[tuple[int, int]]:
    """Return the winner and the loser of the pairs that one fit of all the games explains worst."""
    expected, _ = _fit(shared, ahead)
    excess = ahead - shared * (expected + STYLE_ALLOWANCE / 4)
    residuals = np.where(is_tested, excess / np.sqrt(shared * expected * (1 - expected) + _TINY), 0)
    order = np.argsort(-residuals, axis=None)[:_MAX_CANDIDATES]
    # A pair pulls the fit towards its own result, so its residual understates its surprise.
    return [divmod(int(cell), len(shared)) for cell in order if residuals.flat[cell] > min_z / 4]


def _test_pair(shared: Floats, ahead: Floats, winner: int, loser: int) -> Surprise:
    games = float(shared[winner, loser])
    share = float(ahead[winner, loser]) / games
    predictions, covariance = _fit(_without_pair(shared, winner, loser), _without_pair(ahead, winner, loser))
    expected = float(predictions[winner, loser])
    allowed = expected + STYLE_ALLOWANCE
    z = 0.0
    if share > allowed:
        # This is a likelihood-ratio test, made weaker by the uncertainty of the prediction.
        deviance = 2 * games * _divergence(share, allowed)
        variance_of_gap = covariance[winner, winner] + covariance[loser, loser] - 2 * covariance[winner, loser]
        z = sqrt(deviance / (1 + games * expected * (1 - expected) * variance_of_gap))
    return Surprise(winner, loser, expected, z)


def _fit(shared: Floats, ahead: Floats) -> tuple[Floats, Floats]:
    """Return each bot's chance of finishing ahead of each other bot, and the covariance of their strengths.

    Each bot also gets one drawn game, divided among its opponents, so that no chance is ever exactly 0 or 1.
    """
    has_met = shared > 0
    meetings = shared + has_met / max(1, len(shared) - 1)
    strengths = fit_strengths(meetings, (ahead + (meetings - shared) / 2).sum(axis=1))
    chances = logistic(strengths[:, None] - strengths)
    return chances, np.asarray(np.linalg.inv(information_matrix(meetings, chances)))


def _without_pair(counts: Floats, first: int, second: int) -> Floats:
    counts = counts.copy()
    counts[first, second] = counts[second, first] = 0
    return counts


def _divergence(observed: float, expected: float) -> float:
    """Return the Kullback-Leibler divergence between two shares."""
    return sum(one * log(one / other) for one, other in ((observed, expected), (1 - observed, 1 - expected)) if one > 0)
