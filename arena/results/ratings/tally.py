"""Reduce games to the numbers that ratings need.

A store keeps these tallies, so that no game has to be read twice.
"""

import zlib
from array import array
from collections import Counter, defaultdict
from collections.abc import Iterable, Mapping, Sequence
from dataclasses import dataclass
from typing import get_args

import msgspec
import numpy as np

from arena.referee.faults import FaultKind
from arena.referee.luck import LUCK_DECIMALS
from arena.results.ratings.outcomes import Block, Integers, Outcomes
from arena.results.store.records import StoredGame

_FAULT_KINDS: tuple[str, ...] = ("", *get_args(FaultKind))
_STORED_DTYPE = "<i4"
_LUCK_SCALE = 10**LUCK_DECIMALS
_NOT_MEASURED = -(2**31)


@dataclass(frozen=True)
class Tally:
    """A tally holds the games of some complete tables, as arrays of integers."""

    versions: list[str]
    grids: dict[int, Integers]
    """Each table size has a grid with a row for each game.

    A row holds the game's id and its table. Then come the players' indexes into `versions`, their places, their faults
    and their luck.
    """

    def tables(self) -> set[int]:
        return {table for grid in self.grids.values() for table in np.unique(grid[:, 1]).tolist()}

    @property
    def games(self) -> int:
        return sum(len(grid) for grid in self.grids.values())

    def tables_without_luck(self) -> set[int]:
        return {table for grid in self.grids.values() for table in grid[grid[:, -1] == _NOT_MEASURED, 1].tolist()}

    def first_forfeits(self) -> list[int]:
        """Return the id of the first game in which each version had each kind of fault."""
        first: dict[tuple[int, int], int] = {}
        for seats, grid in self.grids.items():
            bots, _, kinds, _ = np.hsplit(grid[:, 2:], 4)
            games = np.repeat(grid[:, :1], seats, axis=1)
            for game, bot, kind in zip(*(values[kinds > 0].tolist() for values in (games, bots, kinds)), strict=True):
                first[bot, kind] = min(game, first.get((bot, kind), game))
        return sorted(set(first.values()))

    def encode(self) -> bytes:
        grids = {seats: grid.astype(_STORED_DTYPE).tobytes() for seats, grid in self.grids.items()}
        return zlib.compress(msgspec.msgpack.encode((self.versions, grids)), 1)


def decode_tally(data: bytes) -> Tally:
    versions, grids = msgspec.msgpack.decode(zlib.decompress(data), type=tuple[list[str], dict[int, bytes]])
    return Tally(
        versions, {seats: _to_grid(np.frombuffer(flat, _STORED_DTYPE), seats) for seats, flat in grids.items()}
    )


def tally_games(games: Iterable[StoredGame]) -> Tally:
    index: dict[str, int] = {}
    rows: dict[int, array[int]] = defaultdict(lambda: array("q"))
    for game in games:
        players = [index.setdefault(version, len(index)) for version in game.versions]
        faults = [0] * len(players)
        for fault in game.faults:
            faults[fault.player] = _FAULT_KINDS.index(fault.kind)
        luck = [round(value * _LUCK_SCALE) for value in game.luck] if game.luck else [_NOT_MEASURED] * len(players)
        rows[len(players)].extend((game.id, game.table, *players, *game.places, *faults, *luck))
    return Tally(list(index), {seats: _to_grid(flat, seats) for seats, flat in rows.items()})


def merge_tallies(tallies: Sequence[Tally], tables: Sequence[int]) -> Tally:
    """Return one tally with only the games of these tables, and only the versions that played there."""
    index: dict[str, int] = {}
    grids_by_size: dict[int, list[Integers]] = defaultdict(list)
    wanted_tables = np.array(tables, dtype=np.int64)
    for tally in tallies:
        for size, grid in tally.grids.items():
            kept = grid[np.isin(grid[:, 1], wanted_tables)]
            if not len(kept):
                continue
            players = kept[:, 2 : 2 + size]
            renumbered = np.zeros(len(tally.versions), dtype=np.int64)
            for player in np.unique(players).tolist():
                renumbered[player] = index.setdefault(tally.versions[player], len(index))
            kept[:, 2 : 2 + size] = renumbered[players]
            grids_by_size[size].append(kept)
    return Tally(list(index), {size: np.concatenate(grids) for size, grids in grids_by_size.items()})


def build_outcomes(
    tallies: Sequence[Tally], names: Mapping[str, str], tables: Sequence[int] | None = None, seats: int | None = None
) -> Outcomes:
    """Return the outcomes of these tables, or of all tables, at one table size or at all sizes.

    `names` maps each version to its name, and gives the order of the bots. It must hold every version that played
    there.
    """
    index = {version: number for number, version in enumerate(names)}
    labels = list(names.values())
    grids_by_size: dict[int, list[Integers]] = defaultdict(list)
    for tally in tallies:
        renumbered = np.array([index.get(version, -1) for version in tally.versions], dtype=np.int64)
        for size, grid in tally.grids.items():
            if seats in (None, size):
                grids_by_size[size].append(
                    np.hstack([grid[:, :2], renumbered[grid[:, 2 : 2 + size]], grid[:, 2 + size :]])
                )
    blocks = []
    unrated = Counter[str]()
    faults: dict[str, Counter[str]] = defaultdict(Counter)
    for size in sorted(grids_by_size):
        grid = np.concatenate(grids_by_size[size])
        if tables is not None:
            grid = grid[np.isin(grid[:, 1], tables)]
        grid = grid[np.argsort(grid[:, 0], kind="stable")]
        bots, places, kinds, luck = np.hsplit(grid[:, 2:], 4)
        for bot, kind in zip(bots[kinds > 0].tolist(), kinds[kinds > 0].tolist(), strict=True):
            faults[labels[bot]][_FAULT_KINDS[kind]] += 1
        rated = ~kinds.all(axis=1)
        unrated.update(labels[bot] for players in bots[~rated].tolist() for bot in set(players))
        if rated.any():
            game_ids, table_ids = grid[rated, :2].T
            measured = luck[rated, 0] != _NOT_MEASURED
            luck = luck[rated] * measured[:, None] / _LUCK_SCALE
            blocks.append(Block(game_ids, table_ids, bots[rated], places[rated], kinds[rated] > 0, luck, measured))
    return Outcomes(labels, blocks, faults, unrated)


def _to_grid(flat: object, seats: int) -> Integers:
    return np.asarray(flat, dtype=np.int64).reshape(-1, 2 + 4 * seats)
