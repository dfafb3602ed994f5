"""The TrueSkill update for one free-for-all game.

This is the `trueskill` package's model and constants with tau 0, and is tested equal to it. It is written out
because the package's general factor graph is slow, fails on a big upset, and favours tied players by list position.
"""

from collections.abc import Sequence
from itertools import groupby
from math import erfc, exp, fsum, lcm, pi, sqrt

import trueskill

Skill = tuple[float, float]
"""Mean and variance."""

PRIOR: Skill = (trueskill.MU, trueskill.SIGMA**2)

_BETA_SQUARED: float = trueskill.BETA**2
_DRAW_MARGIN: float = trueskill.calc_draw_margin(trueskill.DRAW_PROBABILITY, 2, trueskill.TrueSkill())
_SETTLED = 1e-4
_MOST_SWEEPS = 10
_FAR_TAIL = -25.0
_ROOT_HALF = sqrt(0.5)
_DENSITY = 1 / sqrt(2 * pi)


def rate(skills: Sequence[Skill], places: Sequence[int]) -> list[Skill]:
    """Each player's skill after the game."""
    ranking = sorted(range(len(places)), key=lambda player: (places[player], skills[player]))
    if len(set(places)) == len(places):
        return _update(skills, places, ranking)
    # Every tied player takes each position of its tie in turn, and the outcomes are averaged.
    ties = [list(tie) for _, tie in groupby(ranking, key=places.__getitem__)]
    turns = lcm(*map(len, ties))
    outcomes = [
        _update(skills, places, [tie[(index + turn) % len(tie)] for tie in ties for index in range(len(tie))])
        for turn in range(turns)
    ]
    return [
        (fsum(mean for mean, _ in own) / turns, fsum(variance for _, variance in own) / turns)
        for own in zip(*outcomes, strict=True)
    ]


def _update(skills: Sequence[Skill], places: Sequence[int], ranking: list[int]) -> list[Skill]:
    """Expectation propagation along the chain of neighbours in the ranking, in precisions and precision-means."""
    size = len(ranking)
    precision = [1 / (skills[player][1] + _BETA_SQUARED) for player in ranking]
    weighted = [skills[player][0] * own for player, own in zip(ranking, precision, strict=True)]
    # What each performance has learnt from the neighbour that it beat, and from the one that beat it.
    below_precision, below_weighted = [0.0] * size, [0.0] * size
    above_precision, above_weighted = [0.0] * size, [0.0] * size
    sweep = [*range(size - 1), *range(size - 3, 0, -1)]
    for _ in range(_MOST_SWEEPS if size > 2 else 1):
        change = 0.0
        for upper in sweep:
            lower = upper + 1
            upper_variance = 1 / (precision[upper] + above_precision[upper])
            lower_variance = 1 / (precision[lower] + below_precision[lower])
            upper_mean = (weighted[upper] + above_weighted[upper]) * upper_variance
            lower_mean = (weighted[lower] + below_weighted[lower]) * lower_variance
            variance = upper_variance + lower_variance
            spread = sqrt(variance)
            correct = _tie if places[ranking[upper]] == places[ranking[lower]] else _win
            shift, shrink = correct((upper_mean - lower_mean) / spread, _DRAW_MARGIN / spread)
            scale = 1 / (variance - shrink * upper_variance)
            learnt = (shrink * upper_mean + spread * shift) * scale
            change += abs(learnt - below_weighted[upper])
            below_precision[upper], below_weighted[upper] = shrink * scale, learnt
            scale = 1 / (variance - shrink * lower_variance)
            above_precision[lower], above_weighted[lower] = (
                shrink * scale,
                (shrink * lower_mean - spread * shift) * scale,
            )
        if change < _SETTLED:
            break
    updated = list(skills)
    for index, player in enumerate(ranking):
        mean, variance = skills[player]
        evidence = below_precision[index] + above_precision[index]
        damping = 1 / (1 + _BETA_SQUARED * evidence)
        after = 1 / (1 / variance + damping * evidence)
        updated[player] = (mean / variance + damping * (below_weighted[index] + above_weighted[index])) * after, after
    return updated


def _win(lead: float, margin: float) -> tuple[float, float]:
    """How far a win moves the mean of the difference, and what share of its variance it removes."""
    x = lead - margin
    if x < _FAR_TAIL:  # The exact ratio underflows; these are its asymptotes.
        return -x - 1 / x, 1 - 1 / (x * x)
    shift = _DENSITY * exp(-x * x / 2) / (erfc(-x * _ROOT_HALF) / 2)
    return shift, shift * (shift + x)


def _tie(lead: float, margin: float) -> tuple[float, float]:
    near, far = margin - abs(lead), -margin - abs(lead)
    if near < _FAR_TAIL:
        shift, shrink = near, 1.0
    else:
        chance = (erfc(-near * _ROOT_HALF) - erfc(-far * _ROOT_HALF)) / 2
        at_near, at_far = _DENSITY * exp(-near * near / 2), _DENSITY * exp(-far * far / 2)
        shift = (at_far - at_near) / chance
        shrink = shift * shift + (near * at_near - far * at_far) / chance
    return (-shift if lead < 0 else shift), shrink
