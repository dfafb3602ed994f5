"""Change which versions are on a ladder, within one transaction.

A run and any number of submissions may do this at the same time.
"""

import msgspec

from arena.results.store import checksums as parts
from arena.results.store.checksums import CheckedRows
from arena.results.store.contents import read_catalogue, read_league, seated_row_ids
from arena.results.store.database import PLAYED
from arena.results.store.indexes import drop_planned_tables, set_tables_aside
from arena.results.store.records import LeagueSettings, StoredBot


class Amendment:
    """An amendment collects changes to a ladder's versions and settings, and then writes them together."""

    def __init__(self, rows: CheckedRows) -> None:
        self._rows = rows
        self._before = read_catalogue(rows)
        _, self._settings_before = read_league(rows)
        self.settings: LeagueSettings = self._settings_before
        self.versions = {bot.version: bot for bot in self._before.bots.values()}
        """This holds every version that was ever entered, oldest first."""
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
        """Take a version off the ladder. It stays in the store, with its source."""
        self.versions[bot.version] = bot
        self._current.discard(bot.version)

    def write(self) -> dict[str, int]:
        """Write the changes, and return the id of each version's row.

        A played table is set aside if one of its bots does not play any more, or if its size is not in the settings.
        """
        before = self._before
        rows = self._rows
        database = rows.database
        row_ids = dict(before.row_ids)
        for bot in self.versions.values():
            row_id = row_ids.setdefault(bot.version, len(row_ids) + 1)
            current = bot.version in self._current
            if (bot, current) != (before.bots.get(row_id), row_id in before.current):
                details = msgspec.json.encode(bot).decode()
                database.execute("REPLACE INTO bots VALUES (?, ?, ?, ?)", [row_id, bot.name, current, details])
        database.execute("UPDATE league SET settings = ?", [msgspec.json.encode(self.settings).decode()])
        playing = {row_ids[bot.version] for bot in self.playing}
        if playing != before.playing or _planning_settings(self.settings) != _planning_settings(self._settings_before):
            drop_planned_tables(rows)
            seated = {row.id: seated_row_ids(row) for row in rows.read(parts.SCHEDULE) if row.state == PLAYED}
            sizes = self.settings.seats
            dropped = [
                table for table, bots in seated.items() if len(bots) not in sizes or not playing.issuperset(bots)
            ]
            set_tables_aside(rows, dropped)
        rows.recompute_checksums(parts.BOTS)
        rows.recompute_checksums(parts.LEAGUE)
        return row_ids


def _planning_settings(settings: LeagueSettings) -> object:
    """Return the settings that the planned tables depend on."""
    return settings.seats, settings.games_per_bot, settings.margin
