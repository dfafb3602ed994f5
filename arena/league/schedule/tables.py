"""Define tables, which are the units of a schedule, and number their games."""

from collections.abc import Iterable, Iterator, Sequence
from dataclasses import dataclass, field
from random import Random
from typing import TypeVar

Item = TypeVar("Item")

MAX_GAMES_PER_TABLE = 32
"""This many games justify the cost of starting the bots, and are few enough that an interruption loses little."""


@dataclass(frozen=True)
class Table:
    """A table is one set of bots that plays one or more rotations.

    A rotation has as many games as there are seats, so that every bot plays once from every position.
    """

    first_game: int
    """A table's games have consecutive ids. The id of the first game is also the id of the table."""
    bots: tuple[str, ...]
    """These are the bots' versions. A version may take several seats, with a separate process for each."""
    rotations: int
    paired_deals: bool = field(default=False, compare=False, kw_only=True)
    """If this is true, the games of a rotation have the same deal. Only a comparison plans such a table."""

    @property
    def games(self) -> int:
        return self.rotations * len(self.bots)

    @property
    def game_ids(self) -> range:
        return range(self.first_game, self.first_game + self.games)

    def lineups(self) -> list[tuple[int, ...]]:
        """Return, for each game, the index into `bots` of each player.

        Each rotation has its own order, so that a bot's neighbours vary.
        """
        rng = Random(self.first_game)
        seats = len(self.bots)
        orders = [tuple(shuffled(range(seats), rng)) for _ in range(self.rotations)]
        return [order[shift:] + order[:shift] for order in orders for shift in range(seats)]


def shuffled(items: Iterable[Item], rng: Random) -> list[Item]:
    """Return the items in a random order that is the same in every version of Python.

    Python promises that for `Random.random`, but not for `Random.shuffle`.
    """
    return sorted(items, key=lambda _: rng.random())


def max_rotations(seats: int) -> int:
    return max(1, MAX_GAMES_PER_TABLE // seats)


def split_rotations(rotations: int, seats: int) -> list[int]:
    """Split the rotations among as few tables as possible, and return their nearly equal lengths."""
    tables = -(-rotations // max_rotations(seats))
    return [(rotations + index) // tables for index in range(tables)]


def number_tables(groups: Sequence[tuple[tuple[str, ...], int]], first_game: int) -> Iterator[Table]:
    """Yield a table for each group and its number of rotations, with consecutive game ids.

    The tables are shuffled, so that the standings early in a run are meaningful.
    """
    for bots, rotations in shuffled(groups, Random(first_game)):
        yield Table(first_game, bots, rotations)
        first_game += rotations * len(bots)
