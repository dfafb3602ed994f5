"""Read what a store says about its league at one moment: the settings, the bots and the schedule.

The games, recording, logs and timings of a played table never change. So they can be read later, and still belong to
this moment if the table had been played by then. Only luck may be added later, and it never changes afterwards.
"""

import zlib
from collections.abc import Collection
from dataclasses import dataclass
from functools import cached_property, lru_cache

import msgspec

from arena.league.schedule.tables import Table
from arena.referee.faults import Fault
from arena.referee.recording import Recording
from arena.results.store.checksums import (
    BOTS,
    GAMES,
    GRADING_HISTORY,
    ID_LIMIT,
    LEAGUE,
    LUCK,
    RECORDINGS,
    SCHEDULE,
    SET_ASIDE_TABLES,
    TABLES,
    CheckedRows,
    convert_rows,
)
from arena.results.store.database import PLANNED, PLAYED, SET_ASIDE
from arena.results.store.errors import DamagedStoreError, decode_json
from arena.results.store.format1_bots import decode_format1_bot
from arena.results.store.grade_history import ENTRY_DECODER, HistoryEntry
from arena.results.store.records import LeagueSettings, StoredBot, StoredGame
from arena.results.store.schema import BotRow, GameRow, LeagueRow, SeatingRow, TableRow

INT_LIST_DECODER = msgspec.json.Decoder(list[int])
_LUCK_DECODER = msgspec.json.Decoder(list[float])
_STRING_LIST_DECODER = msgspec.json.Decoder(list[str])
_FAULTS_DECODER = msgspec.json.Decoder(list[Fault])
_SETTINGS_DECODER = msgspec.json.Decoder(LeagueSettings)
_BOT_DECODER = msgspec.json.Decoder(StoredBot)
_DECODED_BOTS_KEPT = 16_384


@dataclass(frozen=True)
class BotCatalogue:
    """A bot catalogue holds a store's versions, and decodes the rows that refer to them."""

    bot_rows: list[BotRow]
    bots: dict[int, StoredBot]
    """This holds every version that was ever entered. The key is its row's id, by which other rows refer to it."""

    @cached_property
    def current(self) -> dict[int, StoredBot]:
        return {row.id: self.bots[row.id] for row in self.bot_rows if row.current}

    @cached_property
    def playing(self) -> set[int]:
        """Return the row ids of the versions that are entered and not excluded."""
        return {row_id for row_id, bot in self.current.items() if not bot.excluded}

    @cached_property
    def row_ids(self) -> dict[str, int]:
        """Return the id of each version's row."""
        return {bot.version: row_id for row_id, bot in self.bots.items()}

    @cached_property
    def by_reference(self) -> dict[str, StoredBot]:
        """Return the versions by id and by name. A name means the version that has it now, or else had it last."""
        by_name = {bot.name: bot for bot in (*self.bots.values(), *self.current.values())}
        return by_name | {bot.version: bot for bot in self.bots.values()}

    def table(self, row: TableRow | SeatingRow) -> Table:
        first_game = row.id if isinstance(row, TableRow) else row.table_id
        return Table(first_game, tuple(bot.version for bot in self._bots_by_row_id(seated_row_ids(row))), row.rotations)

    def read_games(self, rows: CheckedRows, ids: Collection[int]) -> list[StoredGame]:
        """Return the stored games that have these ids, in schedule order."""
        luck = {row.game_id: row.players for row in rows.read_keys(LUCK, ids)}
        return [self.game(row, luck.get(row.id)) for row in sorted(rows.read_keys(GAMES, ids))]

    def find_games(self, rows: CheckedRows, ids: Collection[int]) -> list[StoredGame]:
        """Return the games with these ids. An id is left out only if no played table has such a game."""
        games = self.read_games(rows, ids)
        query = "SELECT * FROM tables WHERE id <= ? ORDER BY id DESC LIMIT 1"
        for game_id in set(ids) - {game.id for game in games}:
            nearest = rows.database.execute(query, [game_id]).fetchall() if 0 < game_id < ID_LIMIT else []
            if any(
                row.state != PLANNED and game_id in self.table(row).game_ids for row in convert_rows(TABLES, nearest)
            ):
                raise DamagedStoreError(f"game {game_id} is missing")
        return games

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

    def _bots_by_row_id(self, row_ids: list[int]) -> list[StoredBot]:
        try:
            return [*map(self.bots.__getitem__, row_ids)]
        except KeyError as missing:
            raise DamagedStoreError(f"bot {missing} is missing") from None


@dataclass(frozen=True)
class StoreContents(BotCatalogue):
    league: LeagueRow
    settings: LeagueSettings
    table_rows: list[TableRow]
    """These are the tables that count or are planned, in schedule order.

    Formats 1 and 2 have no schedule of their own, so for them this also holds the tables that were set aside.
    """

    @cached_property
    def played(self) -> dict[int, TableRow]:
        """Return the tables that count, by id. They have been played, and were not set aside."""
        return {row.id: row for row in self.table_rows if row.state == PLAYED}

    @cached_property
    def planned(self) -> dict[int, TableRow]:
        return {row.id: row for row in self.table_rows if row.state == PLANNED}

    @cached_property
    def played_tables(self) -> dict[int, Table]:
        return {row.id: self.table(row) for row in self.played.values()}

    def was_played(self, table: int) -> bool:
        """Return whether a table that is in the store now had been played at this moment.

        A table that was under way when a ladder dropped its plan is taken as played.
        """
        return table < self.league.next_game and table not in self.planned

    def protections(self) -> list[list[str]]:
        distinct = {row.protections or "" for row in self.played.values()}
        return [decode_json(_STRING_LIST_DECODER, text, "a table's protections") for text in sorted(distinct)]


def seated_row_ids(row: TableRow | SeatingRow) -> list[int]:
    return decode_json(INT_LIST_DECODER, row.bots, "a table's bots")


def read_league(rows: CheckedRows) -> tuple[LeagueRow, LeagueSettings]:
    leagues = rows.read(LEAGUE)
    if len(leagues) != 1:
        raise DamagedStoreError(f"it holds {len(leagues)} leagues")
    return leagues[0], decode_json(_SETTINGS_DECODER, leagues[0].settings, "its settings")


@lru_cache(maxsize=_DECODED_BOTS_KEPT)
def _decode_bot(details: str) -> StoredBot:
    """Decode a version. The result is kept, because a change to a ladder leaves nearly all its versions as they are."""
    return decode_json(_BOT_DECODER, details, "a bot's details")


def read_catalogue(rows: CheckedRows) -> BotCatalogue:
    bot_rows = rows.read(BOTS)
    if rows.format == 1:
        _, settings = read_league(rows)
        return BotCatalogue(bot_rows, {row.id: decode_format1_bot(row, settings) for row in bot_rows})
    return BotCatalogue(bot_rows, {row.id: _decode_bot(row.details) for row in bot_rows})


def read_contents(rows: CheckedRows) -> StoreContents:
    league, settings = read_league(rows)
    catalogue = read_catalogue(rows)
    tables = rows.read(SCHEDULE) if rows.format >= 3 else read_all_tables(rows)
    return StoreContents(catalogue.bot_rows, catalogue.bots, league, settings, sorted(tables, key=lambda row: row.id))


def read_all_tables(rows: CheckedRows) -> list[TableRow]:
    """Return every row of `tables` with its present state. This takes long in a store with a long history."""
    set_aside = {row.table_id for row in rows.read(SET_ASIDE_TABLES)}
    return [row._replace(state=SET_ASIDE) if row.id in set_aside else row for row in rows.read(TABLES)]


def read_history(rows: CheckedRows) -> list[HistoryEntry]:
    return [decode_json(ENTRY_DECODER, row.entry, "its grading history") for row in sorted(rows.read(GRADING_HISTORY))]


def read_recording(rows: CheckedRows, table: int) -> Recording:
    if not (recordings := rows.read_keys(RECORDINGS, [table])):
        raise DamagedStoreError(f"the recording of table {table} is missing")
    try:
        return Recording(recordings[0].data)
    except zlib.error:
        raise DamagedStoreError(f"the recording of table {table} cannot be unpacked") from None
