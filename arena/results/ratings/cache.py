"""Keep ratings up to date with a store, without reading all its games again.

A store holds saved ratings, and tallies, which are compact copies of batches of games. Only the games that are in no
tally have to be read.
"""

import hashlib
import time
from collections.abc import Mapping
from dataclasses import dataclass
from functools import cached_property

import msgspec

from arena.results.ratings.history import Ratings, rate_all, rate_incrementally
from arena.results.ratings.outcomes import Outcomes
from arena.results.ratings.tally import Tally, build_outcomes, decode_tally, merge_tallies, tally_games
from arena.results.store.reader import StoreReader
from arena.results.store.writer import StoreWriter

MAX_GAMES_TO_RERATE = 2000
"""Up to this many games are always rated together from the start, because that is quick."""

_METHOD_VERSION = 3
"""Increase this with any change to the computed numbers, or to how tallies and ratings are encoded."""
_MAX_SHARE_OF_RUN_TIME = 0.05
_MAX_TALLIES = 32
_MAX_TALLIED_GAMES_PER_COUNTED_GAME = 1.5
"""Beyond either of these limits, the tallies are replaced by one that holds only the games that count."""


class _SavedHeader(msgspec.Struct):
    method: int


@dataclass(frozen=True)
class _SavedRatings:
    """Saved ratings cover the games that counted in all the tallies. The names of the fields are stored."""

    method: int
    games_hash: str
    versions: list[str]
    ratings: Ratings


class RatingCache:
    """A rating cache gives the outcomes and ratings of a store at one moment, and reuses what was saved."""

    def __init__(self, store: StoreReader) -> None:
        self._store = store = store.snapshot()
        self._counted_tables = store.counted_tables()
        tallies, saved = store.saved_ratings()
        self._saved = None
        if saved and msgspec.msgpack.decode(saved, type=_SavedHeader).method == _METHOD_VERSION:
            self._saved = msgspec.msgpack.decode(saved, type=_SavedRatings)
        self._saved_tallies = [*map(decode_tally, tallies)] if self._saved else []
        new_tables = set(self._counted_tables)
        for tally in self._saved_tallies:
            new_tables -= tally.tables()
        self._new_tally = tally_games(store.games(new_tables))

    @cached_property
    def tally(self) -> Tally:
        """Return a tally of all the games that count."""
        return merge_tallies([*self._saved_tallies, self._new_tally], self._counted_tables)

    def outcomes(self, names: Mapping[str, str], seats: int | None = None) -> Outcomes:
        """Return the games that count, at one table size or at all of them. `names` maps each version to its name."""
        return build_outcomes([self.tally], names, seats=seats)

    def as_rated(self, outcomes: Outcomes) -> Outcomes:
        """Return the outcomes to compute ratings and scores from. Their luck is 0 if the league leaves luck in."""
        return outcomes.with_luck_left_in() if self._store.settings.luck_left_in else outcomes

    def ratings(self, names: Mapping[str, str], seats: int | None = None) -> Ratings:
        """Return the TrueSkill ratings of the versions in `names`.

        A large league that is still being played continues from its saved ratings. A finished league has all its games
        rated together.
        """
        old = self.as_rated(build_outcomes(self._saved_tallies, names, self._counted_tables, seats))
        new = self.as_rated(build_outcomes([self._new_tally], names, self._counted_tables, seats))
        if self._saved and self._saved.games_hash == _hash_games(old):
            index = {version: number for number, version in enumerate(self._saved.versions)}
            saved = self._saved.ratings.reindexed([index.get(version) for version in names])
            if saved.final and not new.games:
                return saved
            if old.games > MAX_GAMES_TO_RERATE and self._store.games_to_play():
                return rate_incrementally(saved, new)
        return rate_all(self.as_rated(self.outcomes(names, seats)))

    def save(self, writer: StoreWriter) -> None:
        names = {bot.version: bot.name for bot in self._store.playing()}
        games_hash = _hash_games(self.as_rated(self.outcomes(names)))
        saved = _SavedRatings(_METHOD_VERSION, games_hash, list(names), self.ratings(names))
        tallies = [*self._saved_tallies, self._new_tally]
        tallied_games = sum(tally.games for tally in tallies)
        if len(tallies) > _MAX_TALLIES or tallied_games > _MAX_TALLIED_GAMES_PER_COUNTED_GAME * self.tally.games:
            writer.save_ratings(msgspec.msgpack.encode(saved), self.tally.encode(), clear_tallies=True)
        elif saved != self._saved or self._new_tally.grids:
            new_tally = self._new_tally.encode() if self._new_tally.grids else None
            writer.save_ratings(msgspec.msgpack.encode(saved), new_tally, clear_tallies=self._saved is None)


class RatingSaver:
    """A rating saver saves a run's ratings from time to time, so that a reader has only the latest games to rate."""

    def __init__(self, writer: StoreWriter, games_so_far: int) -> None:
        self._writer = writer
        self._unsaved_games = games_so_far
        self._next_save_time = 0.0

    def count_games(self, games: int) -> None:
        """Count newly stored games, and save the ratings if enough games and enough time have passed."""
        self._unsaved_games += games
        if self._unsaved_games > MAX_GAMES_TO_RERATE and time.monotonic() >= self._next_save_time:
            self.save()

    def save(self) -> None:
        started = time.monotonic()
        RatingCache(StoreReader(self._writer.folder)).save(self._writer)
        self._unsaved_games = 0
        self._next_save_time = started + (time.monotonic() - started) / _MAX_SHARE_OF_RUN_TIME


def _hash_games(outcomes: Outcomes) -> str:
    """Return a hash of these games' ids, which are never used twice, and of their luck, which a league can turn off."""
    digest = hashlib.sha256()
    for block in outcomes.blocks:
        digest.update(block.ids.tobytes())
        digest.update(block.luck.tobytes())
    return digest.hexdigest()
