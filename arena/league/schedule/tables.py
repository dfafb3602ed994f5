"""A table: one set of bots playing every seat rotation, once or more."""

from collections.abc import Iterable, Iterator, Sequence
from dataclasses import dataclass
from random import Random
from typing import TypeVar

Item = TypeVar("Item")

GAMES_A_TABLE = 32
"""Enough to pay for starting the bots, and few enough to lose little to an interruption."""


@dataclass(frozen=True)
class Table:
    first_game: int
    """Its games have consecutive ids, and this one is also the table's."""
    bots: tuple[str, ...]
    """Their versions. One may take several seats, each with a process of its own."""
    rotations: int

    @property
    def games(self) -> int:
        return self.rotations * len(self.bots)

    @property
    def game_ids(self) -> range:
        return range(self.first_game, self.first_game + self.games)

    def lineups(self) -> list[tuple[int, ...]]:
        """For each game, indexes into `bots` by player. Each rotation has its own order, so that neighbours vary."""
        rng = Random(self.first_game)
        seats = len(self.bots)
        orders = [tuple(shuffled(range(seats), rng)) for _ in range(self.rotations)]
        return [order[shift:] + order[:shift] for order in orders for shift in range(seats)]


def shuffled(items: Iterable[Item], rng: Random) -> list[Item]:
    """Unlike `Random.shuffle`, `Random.random` is promised to stay the same in every Python."""
    return sorted(items, key=lambda _: rng.random())


def most_rotations(seats: int) -> int:
    return max(1, GAMES_A_TABLE // seats)


def split_rotations(rotations: int, seats: int) -> list[int]:
    """As few tables as hold that many rotations, of nearly equal length."""
    tables = -(-rotations // most_rotations(seats))
    return [(rotations + index) // tables for index in range(tables)]


def number_tables(groups: Sequence[tuple[tuple[str, ...], int]], first_game: int) -> Iterator[Table]:
    """Mix the tables, so that a run's early standings mean something, and give their games ids."""
    for bots, rotations in shuffled(groups, Random(first_game)):
        yield Table(first_game, bots, rotations)
        first_game += rotations * len(bots)
