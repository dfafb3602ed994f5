"""Changes who is on a ladder, within one transaction. A run and any number of submissions may do so at once."""

import msgspec

from arena.results.store import checksums as parts
from arena.results.store import schema
from arena.results.store.checksums import CheckedRows
from arena.results.store.contents import read_contents
from arena.results.store.database import PLANNED
from arena.results.store.records import Settings, StoredBot, timestamp


class Amendment:
    def __init__(self, rows: CheckedRows) -> None:
        self._rows, self._before = rows, read_contents(rows)
        self.settings: Settings = self._before.settings
        self.versions = {bot.version: bot for bot in self._before.bots.values()}
        """All that were ever entered, oldest first."""
        self._current = {bot.version for bot in self._before.current.values()}

    @property
    def entered(self) -> list[StoredBot]:
        return [bot for version, bot in self.versions.items() if version in self._current]

    @property
    def playing(self) -> list[StoredBot]:
        return [bot for bot in self.entered if not bot.excluded]

    def enter(self, bot: StoredBot) -> None:
        self.versions[bot.version] = bot
        self._current.add(bot.version)

    def withdraw(self, bot: StoredBot) -> None:
        """It stays stored, with its source."""
        self.versions[bot.version] = bot
        self._current.discard(bot.version)

    def write(self) -> dict[str, int]:
        """Returns each version's row. A table counts only while all its bots play, and at a size that is played."""
        before, rows, database = self._before, self._rows, self._rows.database
        row_ids = dict(before.row_ids)
        for bot in self.versions.values():
            row_id, current = row_ids.setdefault(bot.version, len(row_ids) + 1), bot.version in self._current
            if (bot, current) != (before.bots.get(row_id), row_id in before.current):
                details = msgspec.json.encode(bot).decode()
                database.execute("REPLACE INTO bots VALUES (?, ?, ?, ?)", [row_id, bot.name, current, details])
        database.execute("UPDATE league SET settings = ?", [msgspec.json.encode(self.settings).decode()])
        playing = {row_ids[bot.version] for bot in self.playing}
        if playing != before.playing or _terms(self.settings) != _terms(before.settings):
            database.execute(f"DELETE FROM tables WHERE state = '{PLANNED}'")
            seated = {table: before.seated(row) for table, row in before.played.items()}
            sizes = self.settings.seats
            dropped = [table for table, bots in seated.items() if len(bots) not in sizes or not playing >= {*bots}]
            rows.insert(parts.SET_ASIDE_TABLES, [schema.SetAsideRow(table, timestamp()) for table in dropped])
            rows.vouch_for(parts.TABLES)
        rows.vouch_for(parts.BOTS)
        rows.vouch_for(parts.LEAGUE)
        return row_ids


def _terms(settings: Settings) -> object:
    """All that a plan depends on, beyond the bots and their games."""
    return settings.seats, settings.games_per_bot, settings.margin
