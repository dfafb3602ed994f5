"""Rate games with TrueSkill, and record how the ratings changed along the way.

The classes here are saved in stores, so their fields must keep their names.
"""

from collections.abc import Sequence
from dataclasses import dataclass
from math import sqrt

import numpy as np

from arena.results.ratings.luck import luck_to_subtract
from arena.results.ratings.outcomes import Outcomes
from arena.results.ratings.skill import PRIOR, Skill, rate

_SNAPSHOT_COUNT = 40
_FIBONACCI_HASH_MULTIPLIER = 2654435761


@dataclass(frozen=True)
class RatingSnapshot:
    """A snapshot holds every bot's rating after some number of games."""

    games: int
    mu: list[float]
    sigma: list[float]
    """Both `mu` and `sigma` are indexed by bot."""

    def rating(self, bot: int) -> float:
        """Return the conservative estimate of a bot's skill, by which TrueSkill orders the standings."""
        return self.mu[bot] - 3 * self.sigma[bot]


@dataclass(frozen=True)
class Ratings:
    skills: list[Skill]
    history: list[RatingSnapshot]
    """The last snapshot holds the current ratings."""
    final: bool
    """This is true if all the games were rated together, so that it does not matter when each was played."""

    def reindexed(self, old_indexes: Sequence[int | None]) -> "Ratings":
        """Return these ratings for another list of bots, given each bot's old index, or None for a new bot."""
        initial = _take_snapshot(0, [PRIOR])

        def pick(values: Sequence[float], default: float) -> list[float]:
            return [default if bot is None else values[bot] for bot in old_indexes]

        history = [
            RatingSnapshot(snapshot.games, pick(snapshot.mu, initial.mu[0]), pick(snapshot.sigma, initial.sigma[0]))
            for snapshot in self.history
        ]
        return Ratings([PRIOR if bot is None else self.skills[bot] for bot in old_indexes], history, self.final)


def rate_all(outcomes: Outcomes) -> Ratings:
    skills = [PRIOR] * len(outcomes.names)
    history = [_take_snapshot(0, skills)]
    _rate_in_place(skills, history, outcomes, _SNAPSHOT_COUNT)
    return Ratings(skills, history, final=True)


def rate_incrementally(ratings: Ratings, new_outcomes: Outcomes) -> Ratings:
    """Return the ratings after some new games, without reading the old games again."""
    if not new_outcomes.games:
        return ratings
    skills, history = list(ratings.skills), list(ratings.history)
    _rate_in_place(
        skills,
        history,
        new_outcomes,
        1 + _SNAPSHOT_COUNT * new_outcomes.games // (history[-1].games + new_outcomes.games),
    )
    if len(history) > 2 * _SNAPSHOT_COUNT:
        history = [*history[:-1:2], history[-1]]
    return Ratings(skills, history, final=False)


def _rate_in_place(skills: list[Skill], history: list[RatingSnapshot], outcomes: Outcomes, snapshots: int) -> None:
    blocks = outcomes.blocks
    if not blocks:
        return
    ids = np.concatenate([block.ids for block in blocks])
    block_numbers = np.concatenate([np.full(len(block.ids), number) for number, block in enumerate(blocks)])
    rows = np.concatenate([np.arange(len(block.ids)) for block in blocks])
    luck = [luck_to_subtract(block, len(skills)) for block in blocks]
    # TrueSkill depends on order. Fibonacci hashing of the ids spreads each table's games over the whole league.
    order = np.argsort(ids * _FIBONACCI_HASH_MULTIPLIER % 2**32, kind="stable")
    for batch in np.array_split(order, min(snapshots, len(ids))):
        for number, row in zip(block_numbers[batch].tolist(), rows[batch].tolist(), strict=True):
            block = blocks[number]
            _rate_game(skills, block.bots[row].tolist(), block.places[row].tolist(), luck[number][row].tolist())
        history.append(_take_snapshot(history[-1].games + len(batch), skills))


def _rate_game(skills: list[Skill], bots: list[int], places: list[int], luck: list[float]) -> None:
    before = [skills[bot] for bot in bots]
    for player, (bot, after) in enumerate(zip(bots, rate(before, places, luck), strict=True)):
        skills[bot] = after if bots.index(bot) == player else _combine_seat_updates(skills[bot], before[player], after)


def _combine_seat_updates(combined: Skill, before: Skill, after: Skill) -> Skill:
    """Add the update from one more seat to `combined`, for a bot that had several seats in one game."""
    variance = 1 / (1 / combined[1] + 1 / after[1] - 1 / before[1])
    return variance * (combined[0] / combined[1] + after[0] / after[1] - before[0] / before[1]), variance


def _take_snapshot(games: int, skills: Sequence[Skill]) -> RatingSnapshot:
    return RatingSnapshot(
        games, [round(mean, 4) for mean, _ in skills], [round(sqrt(variance), 4) for _, variance in skills]
    )
