"""Read a store, even while a run is writing to it, and check what is read for damage."""

import sqlite3
from collections import defaultdict
from collections.abc import Collection, Iterator, Mapping
from copy import copy
from pathlib import Path
from typing import Any, Self

import msgspec

from arena.common import seeds
from arena.common.errors import InputError
from arena.common.text import did_you_mean, one_line
from arena.games.registry import GameSpec, find_game
from arena.league.schedule.tables import Table
from arena.referee.logs import GameLogs
from arena.referee.process import TableSeat
from arena.referee.recording import Recording
from arena.referee.results import ProcessHistory, Redeal
from arena.referee.timing import BankHistory
from arena.results.store.checksums import (
    BANKS,
    LOGS,
    LUCK_WEIGHTS,
    PROCESSES,
    RATINGS,
    SEATINGS,
    SIMILARITY,
    SOURCES,
    TABLES,
    TALLIES,
    TIMINGS,
    WORKERS,
    verify_store,
)
from arena.results.store.contents import (
    StoreContents,
    read_all_tables,
    read_history,
    read_league,
    read_recording,
    seated_row_ids,
)
from arena.results.store.database import PLANNED, PLAYED, SET_ASIDE
from arena.results.store.errors import DamagedStoreError, decode_json, decompress, translate_store_errors
from arena.results.store.folder import RESULTS_FILE, results_folder, store_path
from arena.results.store.format2_migration import history_of_earlier_format
from arena.results.store.grade_history import HistoryEntry
from arena.results.store.logs import log_text, read_game_logs
from arena.results.store.records import FittedWeights, MoveTimes, StoredBot, StoredGame
from arena.results.store.schema import HAS_REDEAL
from arena.results.store.snapshots import LiveStore

_BANKS_DECODER = msgspec.json.Decoder(list[list[BankHistory]])
_HISTORIES_DECODER = msgspec.json.Decoder(list[ProcessHistory])
_GAMES_PER_READ = 4096


class StoreReader:
    """A store reader answers questions about the results in a folder.

    It holds no connection between calls, so it needs no closing and works from any thread. Each call sees the store as
    it is at that moment. If several answers have to agree with each other, get them from one `snapshot()`.
    """

    def __init__(self, folder: Path) -> None:
        self.folder = results_folder(folder)
        self._file = LiveStore(store_path(self.folder).absolute())
        if not self._file.path.is_file():
            raise InputError(f"There are no results in {folder}.{_results_hint(folder)}")
        with self._file.transaction() as rows:
            _, self.settings = read_league(rows)
            self.format = rows.format

    def snapshot(self) -> Self:
        """Return a reader that keeps seeing the store as it is now, whatever a run adds or sets aside later."""
        if (file := self._file.snapshot()) is self._file:
            return self
        reader = copy(self)
        reader._file, reader.settings = file, file.contents.settings
        return reader

    def change_token(self) -> object:
        """Return a value that changes whenever the settings, the bots or the tables do. This is fast."""
        return self._file.change_token()

    def verify(self) -> None:
        """Check the whole file, before anything is written into it."""
        with self._file.snapshot().transaction() as rows:
            verify_store(rows)

    def game_spec(self) -> GameSpec:
        """Return the game that was played. A game's file is code, so raise InputError if it has changed since then."""
        settings = self.settings
        if settings.game_file is None:
            return find_game(settings.game, settings.rules, openings=settings.openings)
        path = Path(settings.game_file)
        spec = GameSpec(str(path), settings.rules, path.read_bytes() if path.is_file() else b"", settings.openings)
        if spec.version != settings.game_version:
            raise InputError(f"This needs the game's file {path} as it was when the league was played. Restore it.")
        return spec

    def versions(self) -> list[StoredBot]:
        """Return every version that was ever entered, oldest first."""
        return list(self._contents.bots.values())

    def bots(self) -> list[StoredBot]:
        """Return the versions that are currently entered, sorted by name."""
        return sorted(self._contents.current.values(), key=lambda bot: bot.name)

    def playing(self) -> list[StoredBot]:
        """Return the versions that are currently entered and not excluded, sorted by name."""
        return [bot for bot in self.bots() if not bot.excluded]

    def find_bot(self, reference: str) -> StoredBot | None:
        """Return the version with this id or name, or None.

        A name means the version that has it now, or else the last version that had it.
        """
        by_reference = self._contents.by_reference
        return by_reference.get(reference) or by_reference.get(reference.removeprefix("builtin:"))

    def bot(self, reference: str) -> StoredBot:
        """Return the version with this id or name. Raise InputError if there is none."""
        if bot := self.find_bot(reference):
            return bot
        hint = (
            did_you_mean(reference, [bot.name for bot in self.bots()]) or " `arena versions` lists the names and ids."
        )
        raise InputError(f"No bot is called '{one_line(reference)}' in {self.folder}.{hint}")

    def source(self, bot: StoredBot) -> bytes:
        """Return the packed files of a version whose source was kept."""
        assert bot.program is not None
        with self._file.snapshot().transaction() as rows:
            query = "SELECT id FROM sources WHERE hash = ?"
            found = rows.database.execute(query, [bot.program.source]).fetchall()
            for row in rows.read_keys(SOURCES, [source_id for (source_id,) in found if isinstance(source_id, int)]):
                if row.hash == bot.program.source:
                    return decompress(row.data, f"the source of {bot.name}")
            raise DamagedStoreError(f"the source of {bot.name} is missing")

    def tables(self, state: str) -> list[Table]:
        """Return the tables in this state. To list those that were set aside, every table that was played is read."""
        file = self._file.snapshot()
        contents = file.contents
        if state == SET_ASIDE:
            with file.transaction() as rows:
                stored = sorted(row for row in read_all_tables(rows) if row.state == SET_ASIDE)
                return [
                    contents.table(row)
                    for row in stored
                    if contents.was_played(row.id) and row.id not in contents.played
                ]
        with translate_store_errors(file.path):
            if state == PLAYED:
                return list(contents.played_tables.values())
            return [*map(contents.table, contents.planned.values())]

    def has_played(self) -> bool:
        """Return whether any table has been played, even one that was set aside."""
        file = self._file.snapshot()
        with file.transaction() as rows:
            if rows.format < 3:
                return any(row.state != PLANNED for row in file.contents.table_rows)
            return bool(file.contents.played) or not rows.is_empty(TABLES)

    def counted_tables(self) -> list[int]:
        """Return the ids of the played tables that were not set aside."""
        return list(self._contents.played)

    def tables_of(self, version: str) -> list[Table]:
        """Return every table that the version played, including those that were set aside."""
        file = self._file.snapshot()
        contents = file.contents
        row_id = contents.row_ids.get(version, 0)
        with file.transaction() as rows:
            if rows.format < 3:
                played = (row for row in contents.table_rows if row.state != PLANNED)
                return [contents.table(row) for row in played if row_id in seated_row_ids(row)]
            seatings = sorted(rows.read_keys(SEATINGS, [row_id]))
            return [contents.table(row) for row in seatings if contents.was_played(row.table_id)]

    def table_of(self, game: StoredGame) -> Table:
        table = self.stored_table(game.table)
        assert table is not None
        return table

    def next_game(self) -> int:
        """Return the id for the next game. Neither it nor any higher id has ever been used."""
        return self._contents.league.next_game

    def games_to_play(self) -> int:
        return sum(table.games for table in self.tables(PLANNED))

    def games(self, tables: Collection[int] | None = None) -> Iterator[StoredGame]:
        """Yield the games of these played tables in schedule order. By default, yield all the games that count."""
        store = self.snapshot()
        wanted = store.tables(PLAYED) if tables is None else store._stored_tables(tables)
        ids = [game_id for table in wanted for game_id in table.game_ids]
        for start in range(0, len(ids), _GAMES_PER_READ):
            batch = ids[start : start + _GAMES_PER_READ]
            with store._file.transaction() as rows:
                games = store._contents.read_games(rows, batch)
                if len(games) != len(batch):
                    raise DamagedStoreError("its tables and its games disagree")
            yield from games

    def games_by_id(self, ids: Collection[int]) -> Iterator[StoredGame]:
        """Yield the played games with these ids, in schedule order. This is much faster than reading each one."""
        file = self._file.snapshot()
        contents = file.contents
        ordered = sorted(set(ids))
        for start in range(0, len(ordered), _GAMES_PER_READ):
            with file.transaction() as rows:
                games = contents.find_games(rows, ordered[start : start + _GAMES_PER_READ])
            yield from (game for game in games if contents.was_played(game.table))

    def games_of(self, bot: StoredBot) -> Iterator[StoredGame]:
        """Return a version's games that count. If it does not play any more, return all the games that it played."""
        store = self.snapshot()
        tables = store.tables(PLAYED) if bot in store.playing() else store.tables_of(bot.version)
        return store.games([table.first_game for table in tables if bot.version in table.bots])

    def game(self, game_id: int) -> StoredGame:
        """Return any stored game, even one that an update has set aside."""
        for game in self.games_by_id([game_id]):
            return game
        raise InputError(f"There is no game {game_id} in {self.folder}. `arena export` lists the ids.")

    def recording(self, table: int) -> Recording:
        """Return a table's events and choices. The game with id `id` is at index `id - table`."""
        with self._file.snapshot().transaction() as rows:
            return read_recording(rows, table)

    def events(self, game: StoredGame) -> list[dict[str, Any]]:
        return self.recording(game.table).events(game.id - game.table)

    def luck_weights(self) -> list[FittedWeights]:
        with self._file.transaction() as rows:
            return [FittedWeights(row.model, row.seats, row.data) for row in sorted(rows.read(LUCK_WEIGHTS))]

    def bank_history(self, game: StoredGame, player: int) -> BankHistory:
        with self._file.snapshot().transaction() as rows:
            for row in rows.read_keys(BANKS, [game.table]):
                description = f"the time banks of table {game.table}"
                banks = decode_json(_BANKS_DECODER, decompress(row.data, description), description)
                return banks[game.id - game.table][player]
        return []

    def process_history(self, place: TableSeat) -> ProcessHistory:
        """Return the history of the process with which this seat began its table."""
        histories = self._process_histories(place.table)
        return histories[place.seat] if histories else ProcessHistory()

    def redeals_at(self, table: int) -> list[Redeal]:
        return [history.redeal for history in self._process_histories(table) if history.redeal]

    def has_paired_deals(self, table: int) -> bool:
        return any(history.paired_deals for history in self._process_histories(table))

    def game_seeds(self, first_game: int) -> Mapping[int, seeds.GameSeeds]:
        """Return the seeds of each game of a played table, by game id."""
        [table] = self._stored_tables([first_game])
        paired_deals = self.has_paired_deals(first_game)
        first_seeds = seeds.table_seeds(int(self.settings.seed), table.game_ids, len(table.bots), paired_deals)
        redeals = sorted(self.redeals_at(first_game), key=lambda redeal: redeal.number)
        return first_seeds | {
            redeal.game: seeds.after_redeals(first_seeds[redeal.game], redeal.number) for redeal in redeals
        }

    def versions_with_redeal(self) -> set[str]:
        """Return the versions that have ever caused a redeal, even at a table that no longer counts."""
        store = self.snapshot()
        with store._file.transaction() as rows:
            if rows.format == 1:
                return set()
            found = rows.database.execute(f"SELECT table_id FROM processes WHERE {HAS_REDEAL}").fetchall()
        versions = set()
        for table in store._stored_tables([first_game for (first_game,) in found]):
            histories = zip(table.bots, store._process_histories(table.first_game), strict=False)
            versions |= {version for version, history in histories if history.redeal}
        return versions

    def _process_histories(self, table: int) -> list[ProcessHistory]:
        """Return a history for each seat, or none if every seat had a new process that promised nothing."""
        with self._file.snapshot().transaction() as rows:
            for row in rows.read_keys(PROCESSES, [table]):
                return decode_json(_HISTORIES_DECODER, row.seats, f"the processes of table {table}")
        return []

    def stored_table(self, first_game: int) -> Table | None:
        """Return a played table, even if it was set aside. Return None if it has not been played."""
        return next(iter(self._stored_tables([first_game])), None)

    def _stored_tables(self, ids: Collection[int]) -> list[Table]:
        """Return the played tables with these ids, in schedule order, even if they were set aside."""
        file = self._file.snapshot()
        contents = file.contents
        found = [contents.played[table] for table in set(ids) if table in contents.played]
        others = [table for table in ids if table not in contents.played and contents.was_played(table)]
        with file.transaction() as rows:
            if others:
                found += [row for row in rows.read_keys(TABLES, others) if row.state != PLANNED]
            return [*map(contents.table, sorted(found))]

    def logs(self, reference: str) -> Iterator[tuple[int, str]]:
        """Yield the id of each game in which a version printed something, with the text that it printed."""
        store = self.snapshot()
        file = store._file.snapshot()
        bot = store.bot(reference)
        with file.transaction() as rows:
            logs = sorted(rows.read_keys(LOGS, [file.contents.row_ids[bot.version]]))
        played = {game_id for table in store.tables_of(bot.version) for game_id in table.game_ids}
        logs = [log for log in logs if log.game_id in played]
        for log in logs:
            with translate_store_errors(file.path):
                text = log_text(log)
            yield log.game_id, text

    def game_logs(self, game: StoredGame, versions: Collection[str]) -> GameLogs:
        """Return what these versions printed in one game, by player."""
        file = self._file.snapshot()
        row_ids = file.contents.row_ids
        with file.transaction() as rows:
            return read_game_logs(rows, [game], {version: row_ids[version] for version in versions})[game.id]

    def move_times(self, seats: int | None = None) -> dict[str, MoveTimes]:
        """Return each version's move times and peak memory, at one table size or at all of them."""
        file = self._file.snapshot()
        contents = file.contents
        by_version = defaultdict(list)
        with file.transaction() as rows:
            tables = [
                first_game for first_game, table in contents.played_tables.items() if seats in (None, len(table.bots))
            ]
            for timing in rows.read_keys(TIMINGS, tables):
                by_version[contents.bots[timing.bot_id].version].append(timing)
        return {
            version: MoveTimes(
                sum(timing.moves for timing in timings),
                sum(timing.seconds for timing in timings),
                max(timing.slowest for timing in timings),
                max(timing.peak_memory for timing in timings),
            )
            for version, timings in by_version.items()
        }

    def workers_by_table(self) -> dict[int, str]:
        """Return the worker that played each table, for the tables that were played on a cluster."""
        with self._file.transaction() as rows:
            return dict(rows.read(WORKERS))

    def grading_history(self) -> list[HistoryEntry]:
        """Return the history, oldest first. For an earlier format, return what its migration would store."""
        file = self._file.snapshot()
        with file.transaction() as rows:
            return read_history(rows) if rows.format >= 3 else history_of_earlier_format(file.contents, self.folder)

    def similarity(self, digest: str) -> bytes | None:
        """Return the latest search for similar bots that was stored under this hash, or None if there is none."""
        with self._file.transaction() as rows:
            if rows.format < SIMILARITY.since_format:
                return None
            (row_id,) = rows.database.execute("SELECT max(id) FROM similarity WHERE hash = ?", [digest]).fetchone()
            for row in rows.read_keys(SIMILARITY, [row_id] if isinstance(row_id, int) else []):
                return decompress(row.data, "its comparison of the bots")
        return None

    def protections(self) -> list[list[str]]:
        """Return each distinct list of sandbox protections that games were played under.

        An empty list means that there was no sandbox.
        """
        with translate_store_errors(self._file.path):
            return self._contents.protections()

    def saved_ratings(self) -> tuple[list[bytes], bytes | None]:
        """Return the encoded tallies, which are compact copies of the games, and the encoded ratings.

        If either is damaged, return no tallies and None, because both can be computed again.
        """
        with self._file.transaction() as rows:
            try:
                tallies, ratings = sorted(rows.read(TALLIES)), rows.read(RATINGS)
            except (DamagedStoreError, sqlite3.DatabaseError):
                return [], None
        return [row.data for row in tallies], ratings[0].data if ratings else None

    @property
    def _contents(self) -> StoreContents:
        return self._file.snapshot().contents


def _results_hint(folder: Path) -> str:
    nearby = [*sorted(folder.glob(f"*/{RESULTS_FILE}")), store_path(Path("results", folder.stem))]
    match = next((path.parent for path in nearby if path.is_file()), None)
    return f" Did you mean {match}?" if match else " Name the folder that `arena run` printed, such as results/league."
