"""Choose tables so that each pair of bots plays at least the number of games that it needs together."""

from collections.abc import Iterator
from math import ceil

import numpy as np
from numpy.typing import NDArray

from arena.league.schedule.tables import max_rotations

_MAX_SECONDS_PER_TABLE = 4.0
"""A table of slow bots gets fewer rotations, so that its results come soon and an interruption loses little."""


def covering_tables(
    games_needed: NDArray[np.float64],
    games_played: NDArray[np.float64],
    seats: int,
    seed: int,
    seconds_per_game: NDArray[np.float64],
) -> Iterator[tuple[list[int], int]]:
    """Yield the bots and the number of rotations of each table, by a greedy covering.

    The first two arrays are symmetric, and are indexed by a pair of bots. `seconds_per_game` is each bot's own time.
    """
    needed = np.maximum(games_needed, 0)
    played = games_played.copy()
    rng = np.random.RandomState(seed % 2**32)
    while len(pairs := np.argwhere(np.triu(needed, 1) > 0)):
        for first, second in map(np.ndarray.tolist, pairs[rng.permutation(len(pairs))]):
            if needed[first, second] <= 0:
                continue
            rotations = min(max_rotations(seats), ceil(needed[first, second] / seats))
            members = [first, second]
            while len(members) < seats:
                covered = np.minimum(needed[members], rotations * seats).sum(axis=0)
                members.append(choose_next_seat(members, covered, played, seconds_per_game, rng))
            rotations_in_time = int(_MAX_SECONDS_PER_TABLE / (seats * seconds_per_game[members].sum()))
            rotations = max(1, min(rotations, rotations_in_time))
            cells = np.ix_(members, members)
            needed[cells] = np.maximum(needed[cells] - rotations * seats, 0)
            played[cells] = played[cells] + rotations * seats
            yield sorted(members), rotations


def choose_next_seat(
    members: list[int],
    benefit: NDArray[np.float64],
    games_played: NDArray[np.float64],
    seconds_per_game: NDArray[np.float64],
    rng: np.random.RandomState,
) -> int:
    """Return the bot with the highest `benefit`, among those that would not be the slowest at the table.

    Ties go to the bot that has met the members least, and are then broken at random.
    """
    slowest = np.maximum(seconds_per_game, seconds_per_game[members].max())
    slowest[members] = np.inf
    return int(np.lexsort([rng.rand(len(benefit)), games_played[members].sum(axis=0), -benefit, slowest])[0])
