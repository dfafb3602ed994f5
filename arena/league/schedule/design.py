"""Choose balanced groups of bots, when there are too many combinations to play them all.

The groups approximate a balanced incomplete block design. They are filled greedily, and then improved by swaps.
"""

from collections.abc import Sequence
from random import Random

import numpy as np
from numpy.typing import NDArray

Counts = NDArray[np.int64]

_UNAVAILABLE = 1 << 40
# The search is bounded by work, not by time, so that every host makes the same schedule.
_SWAP_ATTEMPTS = 3000
_MAX_GROUPS_PER_ATTEMPT = 200


def balanced_groups(appearances: Sequence[int], size: int, meetings: Counts) -> list[tuple[int, ...]]:
    """Return groups of `size` bots, in which bot i appears `appearances[i]` times and pairs meet about equally often.

    `meetings` counts how often each pair has met so far. The appearances must fill whole groups, and no bot may need
    more appearances than there are groups.
    """
    meetings = meetings.copy()
    groups = _seat_greedily(np.array(appearances, dtype=np.int64), size, meetings)
    if len(groups) > 1 and size > 1:
        _balance_by_swaps(groups, meetings)
    return [tuple(sorted(group)) for group in groups.tolist()]


def _seat_greedily(appearances: Counts, size: int, meetings: Counts) -> Counts:
    """Fill each group with the bots that have met its members least, and prefer those with the most games left."""
    groups = np.empty((int(appearances.sum()) // size, size), dtype=np.int64)
    noise = np.random.RandomState(0)  # This is the only generator whose output NumPy promises not to change.
    for index, group in enumerate(groups):
        cost = noise.randint(0, 256, len(appearances), dtype=np.int64) - (appearances << 8)
        cost[appearances == 0] = _UNAVAILABLE
        cost[appearances == len(groups) - index] = -_UNAVAILABLE  # They have to be in every group that is left.
        for seat in range(size):
            group[seat] = bot = cost.argmin()
            cost += meetings[bot] << 9
            cost[bot] = _UNAVAILABLE
        appearances[group] -= 1
        _add_meetings(meetings, group, 1)
    return groups


def _balance_by_swaps(groups: Counts, meetings: Counts) -> None:
    """Swap bots between groups whenever that does not raise the sum of the squared meeting counts."""
    rng = Random(0)
    pairs = np.triu_indices(len(meetings), 1)
    for attempt in range(_SWAP_ATTEMPTS):
        if attempt % 100 == 0 and np.ptp(meetings[pairs]) <= 1:
            return
        group_to_fix = _pick_crowded_group(groups, meetings, rng)
        start = int(rng.random() * len(groups))
        others = groups.take(range(start, start + min(len(groups), _MAX_GROUPS_PER_ATTEMPT)), axis=0, mode="wrap")
        changes = _swap_costs(group_to_fix, others, meetings)
        best = np.flatnonzero(changes == changes.min())
        if changes.min() <= 0:
            seat, other, other_seat = np.unravel_index(best[int(rng.random() * len(best))], changes.shape)
            other_group = groups[(start + other) % len(groups)]
            for group in (group_to_fix, other_group):
                _add_meetings(meetings, group, -1)
            group_to_fix[seat], other_group[other_seat] = other_group[other_seat], group_to_fix[seat]
            for group in (group_to_fix, other_group):
                _add_meetings(meetings, group, 1)


def _pick_crowded_group(groups: Counts, meetings: Counts, rng: Random) -> Counts:
    """Sample a few groups at random, and return the one that holds the pair that has met most often."""
    indexes = [int(rng.random() * len(groups)) for _ in range(4)]
    sample = groups[indexes]
    group: Counts = groups[indexes[meetings[sample[:, :, None], sample[:, None, :]].max(axis=(1, 2)).argmax()]]
    return group


def _swap_costs(group: Counts, others: Counts, meetings: Counts) -> Counts:
    """Return half the change in the sum of squared meeting counts, for each swap between `group` and one of `others`.

    The result is indexed by the seat in `group`, the other group, and the seat in that group.
    """
    across = meetings[group][:, others]
    within_group = meetings[group[:, None], group].sum(axis=1)
    within_others = meetings[others[:, :, None], others[:, None, :]].sum(axis=2)
    same = group[:, None, None] == others
    shared = same.sum(axis=(0, 2))
    costs: Counts = across.sum(axis=2, keepdims=True) + across.sum(axis=0) - 2 * across
    costs += 2 * (len(group) - 1 - shared[:, None]) - within_others - within_group[:, None, None]
    costs[same.any(axis=2, keepdims=True) | same.any(axis=0)] = _UNAVAILABLE
    return costs


def _add_meetings(meetings: Counts, group: Counts, step: int) -> None:
    meetings[group[:, None], group] += step
    meetings[group, group] = 0
