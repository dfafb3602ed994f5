"""Seats tables so that each pair of bots shares at least the games that it is owed."""

from collections.abc import Iterator
from math import ceil

import numpy as np
from numpy.typing import NDArray

from arena.league.schedule.tables import most_rotations


def covering_tables(
    owed: NDArray[np.float64], met: NDArray[np.float64], seats: int, seed: int
) -> Iterator[tuple[list[int], int]]:
    """Each table's bots and rotations. Both arrays are by pair, and symmetric.

    A seat that is left goes to whoever is owed most by those who sit, then to whoever has met them least, then by lot.
    """
    owed, met, rng = np.maximum(owed, 0), met.copy(), np.random.RandomState(seed % 2**32)
    while len(pairs := np.argwhere(np.triu(owed, 1) > 0)):
        for first, second in pairs[rng.permutation(len(pairs))].tolist():
            if owed[first, second] <= 0:
                continue
            members, rotations = [first, second], min(most_rotations(seats), ceil(owed[first, second] / seats))
            games = rotations * seats
            while len(members) < seats:
                paid = np.minimum(owed[members], games).sum(axis=0)
                paid[members] = -1
                members.append(int(np.lexsort([rng.rand(len(owed)), met[members].sum(axis=0), -paid])[0]))
            table = np.ix_(members, members)
            owed[table], met[table] = np.maximum(owed[table] - games, 0), met[table] + games
            yield sorted(members), rotations
