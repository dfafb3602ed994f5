"""Ratings that follow a store: its tallies and saved ratings, and the games that have come since."""

import hashlib
import time
from collections.abc import Mapping
from dataclasses import dataclass

import msgspec

from arena.results.ratings.history import Ratings, follow, rate_all
from arena.results.ratings.outcomes import Outcomes
from arena.results.ratings.tally import decode_tally, outcomes_in, tally_of
from arena.results.store.reader import StoreReader
from arena.results.store.writer import StoreWriter

QUICK_TO_RATE = 2000
"""So few games are always rated together."""

_METHOD = 3
"""Raise it with any change to the numbers, or to how tallies and ratings are encoded."""
_MOST_OF_A_RUNS_TIME = 0.05


class _Header(msgspec.Struct):
    method: int


@dataclass(frozen=True)
class _Saved:
    """The ratings of the games that counted in all the tallies."""

    method: int
    games_hash: str
    versions: list[str]
    ratings: Ratings


class Ledger:
    def __init__(self, store: StoreReader) -> None:
        self._store = store = store.snapshot()
        self._counted = store.counted_tables()
        tallies, saved = store.derived()
        self._saved = None
        if saved and msgspec.msgpack.decode(saved, type=_Header).method == _METHOD:
            self._saved = msgspec.msgpack.decode(saved, type=_Saved)
        self._old = [*map(decode_tally, tallies)] if self._saved else []
        self._new = tally_of(store.games(set(self._counted).difference(*(tally.tables() for tally in self._old))))

    def outcomes(self, names: Mapping[str, str], seats: int | None = None) -> Outcomes:
        """`names` is by version."""
        return outcomes_in([*self._old, self._new], names, self._counted, seats)

    def ratings(self, names: Mapping[str, str], seats: int | None = None) -> Ratings:
        """A league that is being played goes on from its saved ratings. A finished one has them final."""
        old, new = (outcomes_in(part, names, self._counted, seats) for part in (self._old, [self._new]))
        if self._saved and self._saved.games_hash == _hash_of(old):
            index = {version: number for number, version in enumerate(self._saved.versions)}
            saved = self._saved.ratings.rearranged([index.get(version) for version in names])
            if saved.final and not new.games:
                return saved
            if old.games > QUICK_TO_RATE and self._store.games_to_play():
                return follow(saved, new)
        return rate_all(self.outcomes(names, seats))

    def save(self, writer: StoreWriter) -> None:
        names = {bot.version: bot.name for bot in self._store.playing()}
        saved = _Saved(_METHOD, _hash_of(self.outcomes(names)), list(names), self.ratings(names))
        if saved != self._saved or self._new.grids:
            new_tally = self._new.encode() if self._new.grids else None
            writer.save_ratings(msgspec.msgpack.encode(saved), new_tally, start_afresh=self._saved is None)


class Scorekeeper:
    """Saves a run's ratings now and then, so that a reader has only the latest games to read and rate."""

    def __init__(self, writer: StoreWriter, games_so_far: int) -> None:
        self._writer = writer
        self._unsaved_games = games_so_far
        self._not_before = 0.0

    def note_games(self, games: int) -> None:
        self._unsaved_games += games
        if self._unsaved_games > QUICK_TO_RATE and time.monotonic() >= self._not_before:
            self.save()

    def save(self) -> None:
        started = time.monotonic()
        Ledger(StoreReader(self._writer.folder)).save(self._writer)
        self._unsaved_games = 0
        self._not_before = started + (time.monotonic() - started) / _MOST_OF_A_RUNS_TIME


def _hash_of(outcomes: Outcomes) -> str:
    """Ids are never used twice, so the same ids are the same games."""
    return hashlib.sha256(b"".join(block.ids.tobytes() for block in outcomes.blocks)).hexdigest()
