"""Compute the TrueSkill update for one free-for-all game, with luck taken out.

This uses the model and the constants of the `trueskill` package, with tau 0, and a test checks that the two agree. It
is written out because the package's general factor graph is slow, fails on a very unexpected result, and favours tied
players by their position in the list.
"""

from collections.abc import Sequence
from itertools import groupby
from math import erfc, exp, fsum, lcm, pi, sqrt
from operator import mul

import trueskill

Skill = tuple[float, float]
"""A skill is a mean and a variance."""

PRIOR: Skill = (trueskill.MU, trueskill.SIGMA**2)

SKILL_PER_LUCK = 18.0
"""A luck of 1 is worth this much skill at a very large table. `python -m bench.ranking multiples` compares values."""

_BETA_SQUARED: float = trueskill.BETA**2
_DRAW_MARGIN: float = trueskill.calc_draw_margin(trueskill.DRAW_PROBABILITY, 2, trueskill.TrueSkill())
_TOLERANCE = 1e-4
_MAX_SWEEPS = 10
_FAR_TAIL = -25.0
_ROOT_HALF = sqrt(0.5)
_PEAK_NORMAL_DENSITY = 1 / sqrt(2 * pi)


def rate(skills: Sequence[Skill], places: Sequence[int], luck: Sequence[float] = ()) -> list[Skill]:
    """Return each player's skill after the game.

    A player's luck is a teammate of known skill, and what that teammate adds to the team is not credited to the player.
    """
    after = _rate_places(skills, places)
    if not any(luck):
        return after
    shifts = _shifts_for_teammates(skills, teammate_skills(luck))
    return [(mean + shift, variance) for (mean, variance), shift in zip(after, shifts, strict=True)]


def teammate_skills(luck: Sequence[float]) -> list[float]:
    """Return the skill that each player's luck is worth.

    Luck is a share of the opponents beaten. At a small table, the same share stands for a smaller gap in performance.
    """
    seats = len(luck)
    return [SKILL_PER_LUCK * (seats - 1) / (seats + 1) * value for value in luck]


def _shifts_for_teammates(skills: Sequence[Skill], teammates: Sequence[float]) -> list[float]:
    """Return how far teammates of these known skills move each player's mean, if all the teams perform equally.

    This is linear in luck and does not depend on the places, so it averages 0 for every bot. The teammates' effect on
    the update for the real places does not: it favours the bots whose results follow their luck most closely.
    """
    precisions = [1 / (variance + _BETA_SQUARED) for _, variance in skills]
    average = fsum(map(mul, precisions, teammates)) / fsum(precisions)
    return [
        variance * precision * (average - teammate)
        for (_, variance), precision, teammate in zip(skills, precisions, teammates, strict=True)
    ]


def _rate_places(skills: Sequence[Skill], places: Sequence[int]) -> list[Skill]:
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
        (fsum(mean for mean, _ in player_skills) / turns, fsum(variance for _, variance in player_skills) / turns)
        for player_skills in zip(*outcomes, strict=True)
    ]


def _update(skills: Sequence[Skill], places: Sequence[int], ranking: list[int]) -> list[Skill]:
    """Return the new skills, by expectation propagation along the chain of neighbours in the ranking.

    Each Gaussian is held as its precision and its precision-weighted mean.
    """
    size = len(ranking)
    precision = [1 / (skills[player][1] + _BETA_SQUARED) for player in ranking]
    weighted = [
        skills[player][0] * player_precision for player, player_precision in zip(ranking, precision, strict=True)
    ]
    # These are the messages to each performance from the neighbour that it beat, and from the one that beat it.
    below_precision, below_weighted = [0.0] * size, [0.0] * size
    above_precision, above_weighted = [0.0] * size, [0.0] * size
    sweep = [*range(size - 1), *range(size - 3, 0, -1)]
    for _ in range(_MAX_SWEEPS if size > 2 else 1):
        change = 0.0
        for upper in sweep:
            lower = upper + 1
            upper_variance = 1 / (precision[upper] + above_precision[upper])
            lower_variance = 1 / (precision[lower] + below_precision[lower])
            upper_mean = (weighted[upper] + above_weighted[upper]) * upper_variance
            lower_mean = (weighted[lower] + below_weighted[lower]) * lower_variance
            variance = upper_variance + lower_variance
            deviation = sqrt(variance)
            correction = _tie_correction if places[ranking[upper]] == places[ranking[lower]] else _win_correction
            shift, shrink = correction((upper_mean - lower_mean) / deviation, _DRAW_MARGIN / deviation)
            scale = 1 / (variance - shrink * upper_variance)
            message = (shrink * upper_mean + deviation * shift) * scale
            change += abs(message - below_weighted[upper])
            below_precision[upper], below_weighted[upper] = shrink * scale, message
            scale = 1 / (variance - shrink * lower_variance)
            above_precision[lower], above_weighted[lower] = (
                shrink * scale,
                (shrink * lower_mean - deviation * shift) * scale,
            )
        if change < _TOLERANCE:
            break
    updated = list(skills)
    for index, player in enumerate(ranking):
        mean, variance = skills[player]
        evidence = below_precision[index] + above_precision[index]
        damping = 1 / (1 + _BETA_SQUARED * evidence)
        new_variance = 1 / (1 / variance + damping * evidence)
        updated[player] = (
            (mean / variance + damping * (below_weighted[index] + above_weighted[index])) * new_variance,
            new_variance,
        )
    return updated


def _win_correction(lead: float, margin: float) -> tuple[float, float]:
    """Return TrueSkill's v and w for a win.

    The first is how far the mean of the difference moves. The second is the share of its variance that is removed.
    """
    x = lead - margin
    if x < _FAR_TAIL:  # The exact ratio underflows; these are its asymptotes.
        return -x - 1 / x, 1 - 1 / (x * x)
    shift = _PEAK_NORMAL_DENSITY * exp(-x * x / 2) / (erfc(-x * _ROOT_HALF) / 2)
    return shift, shift * (shift + x)


def _tie_correction(lead: float, margin: float) -> tuple[float, float]:
    """Return TrueSkill's v and w for a tie."""
    near, far = margin - abs(lead), -margin - abs(lead)
    if near < _FAR_TAIL:
        shift, shrink = near, 1.0
    else:
        probability = (erfc(-near * _ROOT_HALF) - erfc(-far * _ROOT_HALF)) / 2
        at_near, at_far = _PEAK_NORMAL_DENSITY * exp(-near * near / 2), _PEAK_NORMAL_DENSITY * exp(-far * far / 2)
        shift = (at_far - at_near) / probability
        shrink = shift * shift + (near * at_near - far * at_far) / probability
    return (-shift if lead < 0 else shift), shrink
