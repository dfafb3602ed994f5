"""Choose tables so that each pair of bots plays at least the number of games that it needs together."""

from collections.abc import Iterator
from math import ceil

import numpy as np
from numpy.typing import NDArray

from arena.league.schedule.tables import max_rotations


def covering_tables(
    games_needed: NDArray[np.float64], games_played: NDArray[np.float64], seats: int, seed: int
) -> Iterator[tuple[list[int], int]]:
    """Yield the bots and the number of rotations of each table, by a greedy covering.

    Both arrays are symmetric, and are indexed by a pair of bots. A free seat goes to the bot that needs the most games
    with those already seated. Ties go to the bot that has met them least, and are then broken at random.
    """
    needed = np.maximum(games_needed, 0)
    played = games_played.copy()
    rng = np.random.RandomState(seed % 2**32)
    while len(pairs := np.argwhere(np.triu(needed, 1) > 0)):
        for first, second in pairs[rng.permutation(len(pairs))].tolist():
            if needed[first, second] <= 0:
                continue
            members = [first, second]
            rotations = min(max_rotations(seats), ceil(needed[first, second] / seats))
            games = rotations * seats
            while len(members) < seats:
                covered = np.minimum(needed[members], games).sum(axis=0)
                covered[members] = -1
                best_first = np.lexsort([rng.rand(len(needed)), played[members].sum(axis=0), -covered])
                members.append(int(best_first[0]))
            cells = np.ix_(members, members)
            needed[cells] = np.maximum(needed[cells] - games, 0)
            played[cells] = played[cells] + games
            yield sorted(members), rotations
