"""Read what a store says about its league at one moment: the settings, the bots and the tables.

The games, recording, logs and timings of a played table never change. So they can be read later, and still belong to
this moment if the table had been played by then. Only luck may be added later, and it never changes afterwards.
"""

import zlib
from bisect import bisect_right
from dataclasses import dataclass
from functools import cached_property

import msgspec

from arena.league.schedule.tables import Table
from arena.referee.faults import Fault
from arena.referee.recording import Recording
from arena.results.store.checksums import (
    BOTS,
    GRADING_HISTORY,
    LEAGUE,
    RECORDINGS,
    SET_ASIDE_TABLES,
    TABLES,
    CheckedRows,
)
from arena.results.store.database import PLANNED, PLAYED, SET_ASIDE
from arena.results.store.errors import DamagedStoreError, decode_json
from arena.results.store.format1_bots import decode_format1_bot
from arena.results.store.grade_history import ENTRY_DECODER, HistoryEntry
from arena.results.store.records import LeagueSettings, StoredBot, StoredGame
from arena.results.store.schema import BotRow, GameRow, LeagueRow, TableRow

INT_LIST_DECODER = msgspec.json.Decoder(list[int])
_LUCK_DECODER = msgspec.json.Decoder(list[float])
_STRING_LIST_DECODER = msgspec.json.Decoder(list[str])
_FAULTS_DECODER = msgspec.json.Decoder(list[Fault])
_SETTINGS_DECODER = msgspec.json.Decoder(LeagueSettings)
_BOT_DECODER = msgspec.json.Decoder(StoredBot)


@dataclass(frozen=True)
class StoreContents:
    league: LeagueRow
    settings: LeagueSettings
    bot_rows: list[BotRow]
    bots: dict[int, StoredBot]
    """This holds every version that was ever entered. The key is its row's id, by which other rows refer to it."""
    table_rows: list[TableRow]
    """The tables are in schedule order."""

    @cached_property
    def current(self) -> dict[int, StoredBot]:
        return {row.id: self.bots[row.id] for row in self.bot_rows if row.current}

    @cached_property
    def playing(self) -> set[int]:
        """Return the row ids of the versions that are entered and not excluded."""
        return {row_id for row_id, bot in self.current.items() if not bot.excluded}

    @cached_property
    def played(self) -> dict[int, TableRow]:
        """Return the tables that count, by id. They have been played, and were not set aside."""
        return {row.id: row for row in self.table_rows if row.state == PLAYED}

    @cached_property
    def row_ids(self) -> dict[str, int]:
        """Return the id of each version's row."""
        return {bot.version: row_id for row_id, bot in self.bots.items()}

    def tables_of(self, version: str) -> list[Table]:
        """Return every table that the version played, including those that were set aside."""
        row_id = self.row_ids.get(version, 0)
        digits = str(row_id)  # Searching the JSON for these digits first avoids decoding most rows.
        candidates = (row for row in self.table_rows if digits in row.bots and row.state != PLANNED)
        return [self.table(row) for row in candidates if row_id in self.seated_row_ids(row)]

    def seated_row_ids(self, row: TableRow) -> list[int]:
        return decode_json(INT_LIST_DECODER, row.bots, "a table's bots")

    def table(self, row: TableRow) -> Table:
        return Table(
            row.id, tuple(bot.version for bot in self._bots_by_row_id(self.seated_row_ids(row))), row.rotations
        )

    def table_of(self, game_id: int) -> Table | None:
        """Return the table of a played game, even if it was set aside. Return None if the game has not been played."""
        position = bisect_right(self.table_rows, game_id, key=lambda row: row.id)
        if position == 0 or self.table_rows[position - 1].state == PLANNED:
            return None
        table = self.table(self.table_rows[position - 1])
        return table if game_id in table.game_ids else None

    def game(self, row: GameRow, luck: str | None = None) -> StoredGame:
        game_id, table_id, players, places, faults = row
        bots = self._bots_by_row_id(decode_json(INT_LIST_DECODER, players, "a game's bots"))
        return StoredGame(
            game_id,
            table_id,
            [bot.version for bot in bots],
            [bot.name for bot in bots],
            decode_json(INT_LIST_DECODER, places, "a game's places"),
            [] if faults == "[]" else decode_json(_FAULTS_DECODER, faults, "a game's faults"),
            None if luck is None else decode_json(_LUCK_DECODER, luck, "a game's luck"),
        )

    def protections(self) -> list[list[str]]:
        distinct = {row.protections or "" for row in self.played.values()}
        return [decode_json(_STRING_LIST_DECODER, text, "a table's protections") for text in sorted(distinct)]

    def _bots_by_row_id(self, row_ids: list[int]) -> list[StoredBot]:
        try:
            return [*map(self.bots.__getitem__, row_ids)]
        except KeyError as missing:
            raise DamagedStoreError(f"bot {missing} is missing") from None


def read_league(rows: CheckedRows) -> tuple[LeagueRow, LeagueSettings]:
    leagues = rows.read(LEAGUE)
    if len(leagues) != 1:
        raise DamagedStoreError(f"it holds {len(leagues)} leagues")
    return leagues[0], decode_json(_SETTINGS_DECODER, leagues[0].settings, "its settings")


def decode_bot(row: BotRow) -> StoredBot:
    return decode_json(_BOT_DECODER, row.details, "a bot's details")


def read_contents(rows: CheckedRows) -> StoreContents:
    league, settings = read_league(rows)
    bot_rows = rows.read(BOTS)
    bots = {row.id: decode_format1_bot(row, settings) if rows.format == 1 else decode_bot(row) for row in bot_rows}
    set_aside = {row.table_id for row in rows.read(SET_ASIDE_TABLES)}
    tables = [row._replace(state=SET_ASIDE) if row.id in set_aside else row for row in rows.read(TABLES)]
    return StoreContents(league, settings, bot_rows, bots, sorted(tables, key=lambda row: row.id))


def read_history(rows: CheckedRows) -> list[HistoryEntry]:
    return [decode_json(ENTRY_DECODER, row.entry, "its grading history") for row in sorted(rows.read(GRADING_HISTORY))]


def read_recording(rows: CheckedRows, table: int) -> Recording:
    if not (recordings := rows.read(RECORDINGS, table)):
        raise DamagedStoreError(f"the recording of table {table} is missing")
    try:
        return Recording(recordings[0].data)
    except zlib.error:
        raise DamagedStoreError(f"the recording of table {table} cannot be unpacked") from None
