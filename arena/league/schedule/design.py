"""Balanced groups for when there are too many combinations to play them all."""

from collections.abc import Sequence
from random import Random

import numpy as np
from numpy.typing import NDArray

Counts = NDArray[np.int64]

_UNAVAILABLE = 1 << 40
# The search is bounded by work, not by time, so that every host makes the same schedule.
_SWAP_ATTEMPTS = 3000
_PARTNERS_TRIED = 200


def balanced_groups(needs: Sequence[int], size: int, met: Counts) -> list[tuple[int, ...]]:
    """Groups of `size` in which bot i appears needs[i] times, and pairs meet as evenly as can be found.

    `met` counts the meetings so far. The needs must fill whole groups, and none may pass the number of groups.
    """
    met = met.copy()
    groups = _seat_greedily(np.array(needs, dtype=np.int64), size, met)
    if len(groups) > 1 and size > 1:
        _even_out(groups, met)
    return [tuple(sorted(group)) for group in groups.tolist()]


def _seat_greedily(needs: Counts, size: int, met: Counts) -> Counts:
    """Fill each group with whoever has met its members least, favouring those with most games left."""
    groups = np.empty((int(needs.sum()) // size, size), dtype=np.int64)
    noise = np.random.RandomState(0)  # The one generator whose stream NumPy has frozen.
    for index, group in enumerate(groups):
        cost = noise.randint(0, 256, len(needs), dtype=np.int64) - (needs << 8)
        cost[needs == 0] = _UNAVAILABLE
        cost[needs == len(groups) - index] = -_UNAVAILABLE  # They have to be in every group that is left.
        for seat in range(size):
            group[seat] = bot = cost.argmin()
            cost += met[bot] << 9
            cost[bot] = _UNAVAILABLE
        needs[group] -= 1
        _count(met, group, 1)
    return groups


def _even_out(groups: Counts, met: Counts) -> None:
    """Exchange bots between groups whenever that does not raise the sum of the squared meeting counts."""
    rng = Random(0)
    pairs = np.triu_indices(len(met), 1)
    for attempt in range(_SWAP_ATTEMPTS):
        if attempt % 100 == 0 and np.ptp(met[pairs]) <= 1:
            return
        home = _crowded_group(groups, met, rng)
        start = int(rng.random() * len(groups))
        others = groups.take(range(start, start + min(len(groups), _PARTNERS_TRIED)), axis=0, mode="wrap")
        changes = _swap_costs(home, others, met)
        best = np.flatnonzero(changes == changes.min())
        if changes.min() <= 0:
            seat, other, other_seat = np.unravel_index(best[int(rng.random() * len(best))], changes.shape)
            away = groups[(start + other) % len(groups)]
            for group in (home, away):
                _count(met, group, -1)
            home[seat], away[other_seat] = away[other_seat], home[seat]
            for group in (home, away):
                _count(met, group, 1)


def _crowded_group(groups: Counts, met: Counts, rng: Random) -> Counts:
    """Of a few groups taken at random, the one with the pair that has met most."""
    indexes = [int(rng.random() * len(groups)) for _ in range(4)]
    sample = groups[indexes]
    group: Counts = groups[indexes[met[sample[:, :, None], sample[:, None, :]].max(axis=(1, 2)).argmax()]]
    return group


def _swap_costs(home: Counts, others: Counts, met: Counts) -> Counts:
    """Half the change in the sum of squares for each exchange: by seat at home, other group, and seat there."""
    across = met[home][:, others]
    within_home = met[home[:, None], home].sum(axis=1)
    within_others = met[others[:, :, None], others[:, None, :]].sum(axis=2)
    same = home[:, None, None] == others
    shared = same.sum(axis=(0, 2))
    costs: Counts = across.sum(axis=2, keepdims=True) + across.sum(axis=0) - 2 * across
    costs += 2 * (len(home) - 1 - shared[:, None]) - within_others - within_home[:, None, None]
    costs[same.any(axis=2, keepdims=True) | same.any(axis=0)] = _UNAVAILABLE
    return costs


def _count(met: Counts, group: Counts, step: int) -> None:
    met[group[:, None], group] += step
    met[group, group] = 0
