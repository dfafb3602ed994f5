"""Rates games with TrueSkill, and notes how the ratings moved on the way."""

from collections.abc import Sequence
from dataclasses import dataclass
from math import sqrt

import numpy as np

from arena.results.ratings.outcomes import Outcomes
from arena.results.ratings.skill import PRIOR, Skill, rate

_SNAPSHOTS = 40
_GOLDEN = 2654435761


@dataclass(frozen=True)
class Snapshot:
    games: int
    mu: list[float]
    sigma: list[float]
    """Both by bot."""

    def rating(self, bot: int) -> float:
        """What the standings are ordered by."""
        return self.mu[bot] - 3 * self.sigma[bot]


@dataclass(frozen=True)
class Ratings:
    skills: list[Skill]
    history: list[Snapshot]
    """The last is the result."""
    final: bool
    """Whether all the games were rated together, so that it does not matter when each was played."""

    def rearranged(self, sources: Sequence[int | None]) -> "Ratings":
        """For other bots: each is one of these, or new."""
        start = _snapshot(0, [PRIOR])

        def pick(values: Sequence[float], new: float) -> list[float]:
            return [new if bot is None else values[bot] for bot in sources]

        history = [Snapshot(at.games, pick(at.mu, start.mu[0]), pick(at.sigma, start.sigma[0])) for at in self.history]
        return Ratings([PRIOR if bot is None else self.skills[bot] for bot in sources], history, self.final)


def rate_all(outcomes: Outcomes) -> Ratings:
    skills = [PRIOR] * len(outcomes.names)
    history = [_snapshot(0, skills)]
    _rate_into(skills, history, outcomes, _SNAPSHOTS)
    return Ratings(skills, history, final=True)


def follow(ratings: Ratings, new: Outcomes) -> Ratings:
    """Rate new games after the old ones, which are not looked at."""
    if not new.games:
        return ratings
    skills, history = list(ratings.skills), list(ratings.history)
    _rate_into(skills, history, new, 1 + _SNAPSHOTS * new.games // (history[-1].games + new.games))
    if len(history) > 2 * _SNAPSHOTS:
        history = [*history[:-1:2], history[-1]]
    return Ratings(skills, history, final=False)


def _rate_into(skills: list[Skill], history: list[Snapshot], outcomes: Outcomes, snapshots: int) -> None:
    blocks = outcomes.blocks
    if not blocks:
        return
    ids = np.concatenate([block.ids for block in blocks])
    which = np.concatenate([np.full(len(block.ids), number) for number, block in enumerate(blocks)])
    rows = np.concatenate([np.arange(len(block.ids)) for block in blocks])
    # TrueSkill depends on order. Multiplying ids by the golden ratio spreads each table's games over the whole league.
    for part in np.array_split(np.argsort(ids * _GOLDEN % 2**32, kind="stable"), min(snapshots, len(ids))):
        for number, row in zip(which[part].tolist(), rows[part].tolist(), strict=True):
            _rate_game(skills, blocks[number].bots[row].tolist(), blocks[number].places[row].tolist())
        history.append(_snapshot(history[-1].games + len(part), skills))


def _rate_game(skills: list[Skill], bots: list[int], places: list[int]) -> None:
    before = [skills[bot] for bot in bots]
    for player, (bot, after) in enumerate(zip(bots, rate(before, places), strict=True)):
        skills[bot] = after if bots.index(bot) == player else _with_another_seat(skills[bot], before[player], after)


def _with_another_seat(so_far: Skill, before: Skill, after: Skill) -> Skill:
    """Add what one more of a bot's seats has shown to what its other seats have."""
    variance = 1 / (1 / so_far[1] + 1 / after[1] - 1 / before[1])
    return variance * (so_far[0] / so_far[1] + after[0] / after[1] - before[0] / before[1]), variance


def _snapshot(games: int, skills: Sequence[Skill]) -> Snapshot:
    return Snapshot(games, [round(mean, 4) for mean, _ in skills], [round(sqrt(variance), 4) for _, variance in skills])
