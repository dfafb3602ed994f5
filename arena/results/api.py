"""Give scripts access to stored results."""

import os
from collections.abc import Iterable, Iterator
from pathlib import Path
from typing import Any

from arena.common.errors import InputError
from arena.results.game_filter import GameFilter
from arena.results.ratings.standings import Standings
from arena.results.store.reader import StoreReader
from arena.results.store.records import StoredGame
from arena.results.versions import version_rows, write_source

Row = dict[str, Any]


class Results:
    """This object reads a results folder.

    Every call reads the folder again, so the object needs no closing and can follow a run that is in progress.
    """

    def __init__(self, folder: str | os.PathLike[str]) -> None:
        store = StoreReader(Path(folder))
        self.folder: Path = store.folder.absolute()
        self.name: str = store.settings.name

    def __repr__(self) -> str:
        return f"Results({str(self.folder)!r})"

    def __fspath__(self) -> str:
        """Return the folder's path, so that this object can be passed wherever a results folder is expected."""
        return str(self.folder)

    def standings(self, seats: int | None = None, *, times: bool = False, by: str | None = None) -> list[Row]:
        """Return the rows of `arena standings --format json`, best first. `by` is "trueskill" or "score"."""
        return Standings(StoreReader(self.folder), seats, by=by).rows(times)

    def head_to_head(self, seats: int | None = None) -> list[Row]:
        """Return a row for each bot and opponent, with their shared games and how often the bot finished ahead."""
        return Standings(StoreReader(self.folder), seats).head_to_head()

    def versions(self) -> list[Row]:
        """Return the rows of `arena versions --format json`."""
        return version_rows(StoreReader(self.folder))

    def write_source(self, version: str, destination: str | os.PathLike[str]) -> list[str]:
        """Write a version's files into a new folder.

        Links that lead outside the bot are not written. Return their paths.
        """
        if not isinstance(version, str):
            raise InputError(f"A version is its id or a bot's name, as text, not {type(version).__name__}.")
        return write_source(StoreReader(self.folder).snapshot(), version, Path(destination))

    def games(self, *, events: bool = False, luck: bool = False) -> Iterator[Row]:
        """Yield the rows of `arena export` in schedule order. They are read only as they are needed."""
        store = StoreReader(self.folder).snapshot()
        yield from _export_rows(store, store.games(), events, luck)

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
        """Return the same rows as `games`, for the games of one version that pass every given filter."""
        store = StoreReader(self.folder).snapshot()
        return _export_rows(
            store, GameFilter(seats, against, lost_to, beat, won).games(store, store.bot(bot)), events, luck
        )


def _export_rows(store: StoreReader, games: Iterable[StoredGame], events: bool, luck: bool) -> Iterator[Row]:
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
