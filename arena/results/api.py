"""Stored results, for scripts."""

import os
from collections.abc import Iterable, Iterator
from pathlib import Path
from typing import Any

from arena.common.errors import InputError
from arena.results.ratings.standings import Standings
from arena.results.selection import Selection
from arena.results.store.reader import StoreReader
from arena.results.store.records import StoredGame
from arena.results.versions import version_rows, write_source

Row = dict[str, Any]


class Results:
    """A results folder. Every call reads it afresh, so this needs no closing and can follow a run that is going."""

    def __init__(self, folder: str | os.PathLike[str]) -> None:
        store = StoreReader(Path(folder))
        self.folder: Path = store.folder.absolute()
        self.name: str = store.settings.name

    def __repr__(self) -> str:
        return f"Results({str(self.folder)!r})"

    def __fspath__(self) -> str:
        """So that it can be given wherever a results folder is."""
        return str(self.folder)

    def standings(self, seats: int | None = None, *, times: bool = False, by: str | None = None) -> list[Row]:
        """The rows of `arena standings --format json`, best first. `by` is "trueskill" or "score"."""
        return Standings(StoreReader(self.folder), seats, by=by).rows(times)

    def head_to_head(self, seats: int | None = None) -> list[Row]:
        """For each bot and opponent: the games that they shared, and the share that the bot finished ahead."""
        return Standings(StoreReader(self.folder), seats).head_to_head()

    def versions(self) -> list[Row]:
        """The rows of `arena versions --format json`."""
        return version_rows(StoreReader(self.folder))

    def write_source(self, version: str, destination: str | os.PathLike[str]) -> list[str]:
        """Write a version's files into a new folder. Returns the links that led out of the bot, which are left out."""
        if not isinstance(version, str):
            raise InputError(f"A version is its id or a bot's name, as text, not {type(version).__name__}.")
        return write_source(StoreReader(self.folder).snapshot(), version, Path(destination))

    def games(self, *, events: bool = False, luck: bool = False) -> Iterator[Row]:
        """The rows of `arena export`, in schedule order, read as they are asked for."""
        store = StoreReader(self.folder).snapshot()
        yield from _rows(store, store.games(), events, luck)

    def games_of(
        self,
        bot: str,
        *,
        seats: int | None = None,
        against: str | None = None,
        lost_to: str | None = None,
        beat: str | None = None,
        won: bool | None = None,
        events: bool = False,
        luck: bool = False,
    ) -> Iterator[Row]:
        """The same rows, for those of one version's games that meet every filter given."""
        store = StoreReader(self.folder).snapshot()
        return _rows(store, Selection(seats, against, lost_to, beat, won).games(store, store.bot(bot)), events, luck)


def _rows(store: StoreReader, games: Iterable[StoredGame], events: bool, luck: bool) -> Iterator[Row]:
    table = None
    for game in games:
        row = export_row(game)
        if luck:
            row["luck"] = game.luck
        if events:
            if game.table != table:
                table, recording = game.table, store.recording(game.table)
            row["events"] = recording.events(game.id - game.table)
        yield row


def load(folder: str | os.PathLike[str]) -> Results:
    """Open the results that `run` stored."""
    return Results(folder)


def export_row(game: StoredGame) -> Row:
    faults = [{"player": fault.player, "kind": fault.kind, "detail": fault.detail} for fault in game.faults]
    return {"id": game.id, "bots": game.bots, "places": game.places, "faults": faults}
