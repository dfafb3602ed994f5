"""What a store says of its league at one moment: the settings, the bots and the tables.

A played table's games, recording, logs and timings never change. So whatever is read later belongs to this moment if
its table had been played by then. Only luck may come later, and never changes once it has.
"""

import zlib
from bisect import bisect_right
from dataclasses import dataclass
from functools import cached_property

import msgspec

from arena.league.schedule.tables import Table
from arena.referee.faults import Fault
from arena.referee.recording import Recording
from arena.results.store.checksums import BOTS, LEAGUE, RECORDINGS, SET_ASIDE_TABLES, TABLES, CheckedRows
from arena.results.store.database import PLANNED, PLAYED, SET_ASIDE
from arena.results.store.failures import Damage, decoded
from arena.results.store.format1_bots import version_in
from arena.results.store.records import Settings, StoredBot, StoredGame
from arena.results.store.schema import BotRow, GameRow, LeagueRow, TableRow

NUMBERS = msgspec.json.Decoder(list[int])
_LUCK = msgspec.json.Decoder(list[float])
_WORDS = msgspec.json.Decoder(list[str])
_FAULTS = msgspec.json.Decoder(list[Fault])
_SETTINGS = msgspec.json.Decoder(Settings)
_BOT = msgspec.json.Decoder(StoredBot)


@dataclass(frozen=True)
class Contents:
    league: LeagueRow
    settings: Settings
    bot_rows: list[BotRow]
    bots: dict[int, StoredBot]
    """Every version that was ever entered, by its row's id, which is how the other rows name it."""
    table_rows: list[TableRow]
    """In schedule order."""

    @cached_property
    def current(self) -> dict[int, StoredBot]:
        return {row.id: self.bots[row.id] for row in self.bot_rows if row.current}

    @cached_property
    def playing(self) -> set[int]:
        """The rows of the versions that are entered, and not left out."""
        return {row_id for row_id, bot in self.current.items() if not bot.excluded}

    @cached_property
    def played(self) -> dict[int, TableRow]:
        """The tables that count."""
        return {row.id: row for row in self.table_rows if row.state == PLAYED}

    @cached_property
    def row_ids(self) -> dict[str, int]:
        """By version."""
        return {bot.version: row_id for row_id, bot in self.bots.items()}

    def tables_of(self, version: str) -> list[Table]:
        """All that it played, even if they no longer count."""
        row_id = self.row_ids.get(version, 0)
        digits = str(row_id)  # Looking for them first saves decoding most rows.
        likely = (row for row in self.table_rows if digits in row.bots and row.state != PLANNED)
        return [self.table(row) for row in likely if row_id in self.seated(row)]

    def seated(self, row: TableRow) -> list[int]:
        return decoded(NUMBERS, row.bots, "a table's bots")

    def table(self, row: TableRow) -> Table:
        return Table(row.id, tuple(bot.version for bot in self._look_up(self.seated(row))), row.rotations)

    def table_of(self, game_id: int) -> Table | None:
        """If the game had been played, even if it no longer counts."""
        position = bisect_right(self.table_rows, game_id, key=lambda row: row.id)
        if position == 0 or self.table_rows[position - 1].state == PLANNED:
            return None
        table = self.table(self.table_rows[position - 1])
        return table if game_id in table.game_ids else None

    def game(self, row: GameRow, luck: str | None = None) -> StoredGame:
        game_id, table_id, players, places, faults = row
        bots = self._look_up(decoded(NUMBERS, players, "a game's bots"))
        return StoredGame(
            game_id,
            table_id,
            [bot.version for bot in bots],
            [bot.name for bot in bots],
            decoded(NUMBERS, places, "a game's places"),
            [] if faults == "[]" else decoded(_FAULTS, faults, "a game's faults"),
            None if luck is None else decoded(_LUCK, luck, "a game's luck"),
        )

    def protections(self) -> list[list[str]]:
        distinct = {row.protections or "" for row in self.played.values()}
        return [decoded(_WORDS, text, "a table's protections") for text in sorted(distinct)]

    def _look_up(self, row_ids: list[int]) -> list[StoredBot]:
        try:
            return [*map(self.bots.__getitem__, row_ids)]
        except KeyError as missing:
            raise Damage(f"bot {missing} is missing") from None


def read_league(rows: CheckedRows) -> tuple[LeagueRow, Settings]:
    found = rows.read(LEAGUE)
    if len(found) != 1:
        raise Damage(f"it holds {len(found)} leagues")
    return found[0], decoded(_SETTINGS, found[0].settings, "its settings")


def decoded_bot(row: BotRow) -> StoredBot:
    return decoded(_BOT, row.details, "a bot's details")


def read_contents(rows: CheckedRows) -> Contents:
    league, settings = read_league(rows)
    bot_rows = rows.read(BOTS)
    bots = {row.id: version_in(row, settings) if rows.format == 1 else decoded_bot(row) for row in bot_rows}
    set_aside = {row.table_id for row in rows.read(SET_ASIDE_TABLES)}
    tables = [row._replace(state=SET_ASIDE) if row.id in set_aside else row for row in rows.read(TABLES)]
    return Contents(league, settings, bot_rows, bots, sorted(tables, key=lambda row: row.id))


def read_recording(rows: CheckedRows, table: int) -> Recording:
    if not (found := rows.read(RECORDINGS, table)):
        raise Damage(f"the recording of table {table} is missing")
    try:
        return Recording(found[0].data)
    except zlib.error:
        raise Damage(f"the recording of table {table} cannot be unpacked") from None
