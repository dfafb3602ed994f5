"""Reads a store, also while a run is writing to it."""

import sqlite3
import zlib
from collections.abc import Iterator
from contextlib import closing, contextmanager
from pathlib import Path
from typing import Any

import msgspec

from arena.bots.tree import RESULTS_FILE
from arena.errors import InputError
from arena.games.registry import GameSpec, find_game
from arena.referee.faults import Fault
from arena.referee.recording import Recording
from arena.schedule.tables import Table
from arena.store.database import PLANNED, PLAYED, connect, explaining_failures, store_path
from arena.store.records import MoveTimes, Settings, StoredBot, StoredGame
from arena.text import one_line, suggestion

_PAGE = 5000
_GAMES = "SELECT games.id, table_id, games.bots, places, faults FROM games JOIN tables ON tables.id = table_id"

_numbers = msgspec.json.Decoder(list[int]).decode
_faults = msgspec.json.Decoder(list[Fault]).decode


class StoreReader:
    """It holds no connection between calls, so it needs no closing and works from any thread."""

    def __init__(self, folder: Path) -> None:
        self.folder = folder.parent if folder.name == RESULTS_FILE else folder
        self._path = store_path(self.folder).absolute()
        if not self._path.is_file():
            raise InputError(f"There are no results in {folder}.{_results_hint(folder)}")
        with self._reading() as database:
            self.settings = msgspec.json.decode(
                database.execute("SELECT settings FROM league").fetchall()[0][0], type=Settings
            )

    def verify(self) -> None:
        """Read the whole file's structure, before anything is written into it."""
        with self._reading() as database:
            if (verdict := database.execute("PRAGMA quick_check(1)").fetchone()[0]) != "ok":
                raise sqlite3.DatabaseError(one_line(verdict.splitlines()[-1]))

    def game_spec(self) -> GameSpec:
        """The game that was played. A game's file is code, so it is loaded only if it is still the same."""
        settings = self.settings
        if settings.game_file is None:
            return find_game(settings.game, settings.rules)
        path = Path(settings.game_file)
        spec = GameSpec(str(path), settings.rules, path.read_bytes() if path.is_file() else b"")
        if spec.version != settings.game_version:
            raise InputError(f"This needs the game's file {path} as it was when the league was played. Restore it.")
        return spec

    def bots(self) -> list[StoredBot]:
        with self._reading() as database:
            rows = database.execute("SELECT details FROM bots WHERE current ORDER BY name")
            return [msgspec.json.decode(details, type=StoredBot) for (details,) in rows]

    def bot(self, name: str) -> StoredBot:
        bots = {bot.name: bot for bot in self.bots()}
        name = name if name in bots else name.removeprefix("builtin:")
        if name not in bots:
            hint = suggestion(name, bots) or " `arena standings` lists the names."
            raise InputError(f"No bot is called '{one_line(name)}' in {self.folder}.{hint}")
        return bots[name]

    def tables(self, state: str) -> list[Table]:
        with self._reading() as database:
            names = _names(database)
            rows = database.execute("SELECT id, bots, rotations FROM tables WHERE state = ? ORDER BY id", [state])
            return [Table(first, tuple(names[bot] for bot in _numbers(bots)), turns) for first, bots, turns in rows]

    def next_game(self) -> int:
        """The lowest id that was never given out."""
        with self._reading() as database:
            return int(database.execute("SELECT next_game FROM league").fetchone()[0])

    def games_to_play(self) -> int:
        return sum(table.games for table in self.tables(PLANNED))

    def games(self) -> Iterator[StoredGame]:
        """The games that count, in schedule order."""
        last = 0
        while page := self._games("state = ? AND games.id > ? ORDER BY games.id LIMIT ?", PLAYED, last, _PAGE):
            yield from page
            last = page[-1].id

    def game(self, game_id: int) -> StoredGame:
        """Any stored game, even one that an update has set aside."""
        if abs(game_id) < 2**63 and (found := self._games("games.id = ?", game_id)):
            return found[0]
        raise InputError(f"There is no game {game_id} in {self.folder}. `arena export` lists the ids.")

    def recording(self, table: int) -> Recording:
        """A table's events and choices. Game `id` is at index `id - table`."""
        with self._reading() as database:
            return Recording(
                database.execute("SELECT data FROM recordings WHERE table_id = ?", [table]).fetchall()[0][0]
            )

    def events(self, game: StoredGame) -> list[dict[str, Any]]:
        return self.recording(game.table).events(game.id - game.table)

    def logs(self, name: str) -> Iterator[tuple[int, str]]:
        """What a bot's current version printed, by game id."""
        with self._reading() as database:
            query = """SELECT game_id, text FROM logs
                       WHERE bot_id = (SELECT id FROM bots WHERE current AND name = ?) ORDER BY game_id"""
            for game_id, text in database.execute(query, [name]):
                yield game_id, zlib.decompress(text).decode()

    def move_times(self, seats: int | None = None) -> dict[str, MoveTimes]:
        with self._reading() as database:
            rows = database.execute(
                """SELECT name, sum(moves), sum(seconds), max(slowest), max(peak_memory)
                   FROM timings JOIN bots ON bots.id = bot_id JOIN tables ON tables.id = table_id
                   WHERE state = :state AND (:seats IS NULL OR json_array_length(tables.bots) = :seats)
                   GROUP BY name""",
                {"state": PLAYED, "seats": seats},
            )
            return {name: MoveTimes(*figures) for name, *figures in rows}

    def protections(self) -> list[list[str]]:
        """Each set of protections under which games were played. An empty one is no sandbox."""
        with self._reading() as database:
            rows = database.execute("SELECT DISTINCT protections FROM tables WHERE state = ? ORDER BY 1", [PLAYED])
            return [msgspec.json.decode(protections, type=list[str]) for (protections,) in rows]

    def cached(self, key: str) -> str | None:
        with self._reading() as database:
            row = database.execute("SELECT value FROM cache WHERE key = ?", [key]).fetchone()
            return row and str(row[0])

    def _games(self, condition: str, *parameters: object) -> list[StoredGame]:
        with self._reading() as database:
            name = _names(database).__getitem__
            return [
                StoredGame(game_id, table, [*map(name, _numbers(bots))], _numbers(places), _faults(faults))
                for game_id, table, bots, places, faults in database.execute(f"{_GAMES} WHERE {condition}", parameters)
            ]

    @contextmanager
    def _reading(self) -> Iterator[sqlite3.Connection]:
        with explaining_failures(self._path), closing(connect(self._path)) as database:
            database.execute("BEGIN")
            yield database


def _names(database: sqlite3.Connection) -> dict[int, str]:
    return dict(database.execute("SELECT id, name FROM bots"))


def _results_hint(folder: Path) -> str:
    nearby = [*sorted(folder.glob(f"*/{RESULTS_FILE}")), store_path(Path("results", folder.stem))]
    found = next((path.parent for path in nearby if path.is_file()), None)
    return f" Did you mean {found}?" if found else " Name the folder that `arena run` printed, such as results/league."
