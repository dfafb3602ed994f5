"""Follows who is on a ladder without reading its tables, which change all the time and take long to check."""

from dataclasses import dataclass
from pathlib import Path

from arena.results.store.checksums import BOTS
from arena.results.store.contents import decoded_bot
from arena.results.store.folder import store_path
from arena.results.store.records import StoredBot
from arena.results.store.snapshots import LiveStore


@dataclass(frozen=True)
class Lineup:
    mark: int
    versions: dict[str, StoredBot]
    entered: dict[str, StoredBot]


class LineupReader:
    def __init__(self, folder: Path) -> None:
        self._file = LiveStore(store_path(folder).absolute())
        self._last: Lineup | None = None

    def read(self) -> Lineup:
        with self._file.transaction() as rows:
            mark, lineup = rows.fingerprint(BOTS), self._last
            if lineup is None or lineup.mark != mark:
                bots = [(decoded_bot(row), row.current) for row in rows.read(BOTS)]
                entered = {bot.version: bot for bot, is_current in bots if is_current}
                self._last = lineup = Lineup(mark, {bot.version: bot for bot, _ in bots}, entered)
        return lineup
