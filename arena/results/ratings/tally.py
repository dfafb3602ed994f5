"""Games boiled down to what ratings need. A store keeps these, so that no game has to be read twice."""

import zlib
from array import array
from collections import Counter, defaultdict
from collections.abc import Iterable, Mapping, Sequence
from dataclasses import dataclass
from typing import get_args

import msgspec
import numpy as np

from arena.referee.faults import FaultKind
from arena.referee.luck import DECIMALS
from arena.results.ratings.outcomes import Block, Integers, Outcomes
from arena.results.store.records import StoredGame

_KINDS: tuple[str, ...] = ("", *get_args(FaultKind))
_STORED_AS = "<i4"
_PARTS_OF_LUCK = 10**DECIMALS
_NOT_MEASURED = -(2**31)


@dataclass(frozen=True)
class Tally:
    """Some whole tables."""

    versions: list[str]
    grids: dict[int, Integers]
    """By table size, a row for each game: its id, its table, and by player the versions, places, faults and luck."""

    def tables(self) -> set[int]:
        return {table for grid in self.grids.values() for table in np.unique(grid[:, 1]).tolist()}

    def encode(self) -> bytes:
        grids = {seats: grid.astype(_STORED_AS).tobytes() for seats, grid in self.grids.items()}
        return zlib.compress(msgspec.msgpack.encode((self.versions, grids)), 1)


def decode_tally(data: bytes) -> Tally:
    versions, grids = msgspec.msgpack.decode(zlib.decompress(data), type=tuple[list[str], dict[int, bytes]])
    return Tally(versions, {seats: _grid(np.frombuffer(flat, _STORED_AS), seats) for seats, flat in grids.items()})


def tally_of(games: Iterable[StoredGame]) -> Tally:
    index: dict[str, int] = {}
    rows: dict[int, array[int]] = defaultdict(lambda: array("q"))
    for game in games:
        players = [index.setdefault(version, len(index)) for version in game.versions]
        faults = [0] * len(players)
        for fault in game.faults:
            faults[fault.player] = _KINDS.index(fault.kind)
        luck = [round(own * _PARTS_OF_LUCK) for own in game.luck] if game.luck else [_NOT_MEASURED] * len(players)
        rows[len(players)].extend((game.id, game.table, *players, *game.places, *faults, *luck))
    return Tally(list(index), {seats: _grid(flat, seats) for seats, flat in rows.items()})


def outcomes_in(
    tallies: Sequence[Tally], names: Mapping[str, str], tables: Sequence[int] | None = None, seats: int | None = None
) -> Outcomes:
    """Of these tables, at one size or all. `names` is by version, holds all that played there, and gives the order."""
    index, labels = {version: number for number, version in enumerate(names)}, list(names.values())
    parts: dict[int, list[Integers]] = defaultdict(list)
    for tally in tallies:
        renumbered = np.array([index.get(version, -1) for version in tally.versions], dtype=np.int64)
        for size, grid in tally.grids.items():
            if seats in (None, size):
                parts[size].append(np.hstack([grid[:, :2], renumbered[grid[:, 2 : 2 + size]], grid[:, 2 + size :]]))
    blocks, unrated = [], Counter[str]()
    faults: dict[str, Counter[str]] = defaultdict(Counter)
    for size in sorted(parts):
        grid = np.concatenate(parts[size])
        if tables is not None:
            grid = grid[np.isin(grid[:, 1], tables)]
        grid = grid[np.argsort(grid[:, 0], kind="stable")]
        bots, places, kinds, luck = np.hsplit(grid[:, 2:], 4)
        for bot, kind in zip(bots[kinds > 0].tolist(), kinds[kinds > 0].tolist(), strict=True):
            faults[labels[bot]][_KINDS[kind]] += 1
        rated = ~kinds.all(axis=1)
        unrated.update(labels[bot] for players in bots[~rated].tolist() for bot in set(players))
        if rated.any():
            ids, measured = grid[rated, :2].T, luck[rated, 0] != _NOT_MEASURED
            luck = luck[rated] * measured[:, None] / _PARTS_OF_LUCK
            blocks.append(Block(ids[0], ids[1], bots[rated], places[rated], kinds[rated] > 0, luck, measured))
    return Outcomes(labels, blocks, faults, unrated)


def _grid(flat: object, seats: int) -> Integers:
    return np.asarray(flat, dtype=np.int64).reshape(-1, 2 + 4 * seats)
