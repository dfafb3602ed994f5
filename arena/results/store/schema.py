"""Define the store's SQL tables, and their rows exactly as they are stored."""

import sqlite3
from typing import NamedTuple

from arena.results.store.errors import DamagedStoreError

FORMAT_1 = (
    "CREATE TABLE league (settings TEXT NOT NULL, next_game INTEGER NOT NULL)",
    "CREATE TABLE bots (id INTEGER PRIMARY KEY, name TEXT NOT NULL, current INTEGER NOT NULL, details TEXT NOT NULL)",
    """CREATE TABLE tables (id INTEGER PRIMARY KEY, bots TEXT NOT NULL, rotations INTEGER NOT NULL, state TEXT NOT NULL,
                     finished TEXT, arena TEXT, protections TEXT)""",
    """CREATE TABLE games (id INTEGER PRIMARY KEY, table_id INTEGER NOT NULL, bots TEXT NOT NULL, places TEXT NOT NULL,
                    faults TEXT NOT NULL)""",
    "CREATE TABLE recordings (table_id INTEGER PRIMARY KEY, data BLOB NOT NULL)",
    "CREATE TABLE logs (bot_id INTEGER NOT NULL, game_id INTEGER NOT NULL, text BLOB NOT NULL, "
    "UNIQUE (bot_id, game_id))",
    """CREATE TABLE timings (table_id INTEGER NOT NULL, bot_id INTEGER NOT NULL, moves INTEGER NOT NULL,
                      seconds REAL NOT NULL, slowest REAL NOT NULL, peak_memory INTEGER NOT NULL)""",
)

ADDED_IN_FORMAT_2 = (
    "CREATE TABLE set_aside (table_id INTEGER PRIMARY KEY, date TEXT NOT NULL)",
    "CREATE TABLE banks (table_id INTEGER PRIMARY KEY, data BLOB NOT NULL)",
    "CREATE TABLE processes (table_id INTEGER PRIMARY KEY, seats TEXT NOT NULL)",
    "CREATE TABLE sources (id INTEGER PRIMARY KEY, hash TEXT NOT NULL, data BLOB NOT NULL)",
    "CREATE TABLE luck (game_id INTEGER PRIMARY KEY, model INTEGER NOT NULL, players TEXT NOT NULL)",
    """CREATE TABLE luck_weights (id INTEGER PRIMARY KEY, model INTEGER NOT NULL, seats INTEGER NOT NULL,
                           data BLOB NOT NULL)""",
    """CREATE TABLE checksums (part TEXT NOT NULL, section INTEGER NOT NULL, total INTEGER NOT NULL,
                        PRIMARY KEY (part, section)) WITHOUT ROWID""",
)

HAS_REDEAL = "instr(seats, '{')"
"""This condition finds the rows of `processes` that have a redeal, which is the only JSON object in them."""

ADDED_IN_FORMAT_3 = (
    "CREATE TABLE grading_history (id INTEGER PRIMARY KEY, entry TEXT NOT NULL)",
    "CREATE TABLE workers (table_id INTEGER PRIMARY KEY, worker TEXT NOT NULL)",
    """CREATE TABLE schedule (id INTEGER PRIMARY KEY, bots TEXT NOT NULL, rotations INTEGER NOT NULL,
                       state TEXT NOT NULL, finished TEXT, arena TEXT, protections TEXT)""",
    """CREATE TABLE seatings (bot_id INTEGER NOT NULL, table_id INTEGER NOT NULL, bots TEXT NOT NULL,
                       rotations INTEGER NOT NULL, PRIMARY KEY (bot_id, table_id)) WITHOUT ROWID""",
    """CREATE TABLE forfeits (bot_id INTEGER NOT NULL, game_id INTEGER NOT NULL,
                       PRIMARY KEY (bot_id, game_id)) WITHOUT ROWID""",
    """CREATE TABLE meetings (bot_id INTEGER NOT NULL, opponent_id INTEGER NOT NULL, games INTEGER NOT NULL,
                       PRIMARY KEY (bot_id, opponent_id)) WITHOUT ROWID""",
    "CREATE TABLE similarity (id INTEGER PRIMARY KEY, hash TEXT NOT NULL, data BLOB NOT NULL)",
    """CREATE TABLE log_moves (bot_id INTEGER NOT NULL, game_id INTEGER NOT NULL, spans BLOB NOT NULL,
                       PRIMARY KEY (bot_id, game_id)) WITHOUT ROWID""",
    "CREATE INDEX timings_by_table ON timings (table_id)",
    "CREATE INDEX sources_by_hash ON sources (hash)",
    f"CREATE INDEX processes_with_redeal ON processes (table_id) WHERE {HAS_REDEAL}",
)

TABLES_BY_FORMAT = {
    1: FORMAT_1,
    2: FORMAT_1 + ADDED_IN_FORMAT_2,
    3: FORMAT_1 + ADDED_IN_FORMAT_2 + ADDED_IN_FORMAT_3,
}

DERIVED = {
    "tallies": "CREATE TABLE tallies (id INTEGER PRIMARY KEY, data BLOB NOT NULL)",
    "ratings": "CREATE TABLE ratings (id INTEGER PRIMARY KEY, data BLOB NOT NULL)",
}
"""These tables can be computed again, so they may be missing or damaged without harm."""


class LeagueRow(NamedTuple):
    """The one row of `league` has the settings as JSON, and the next unused game id."""

    settings: str
    next_game: int


class BotRow(NamedTuple):
    """A row of `bots` is one version. `details` is JSON, with its author, its program and any exclusion."""

    id: int
    name: str
    current: int
    details: str


class TableRow(NamedTuple):
    """A row of `tables` is a played table, whose id is that of its first game.

    `schedule` has the same rows for the tables that count or are planned. Formats 1 and 2 keep planned tables in
    `tables`, and format 1 marks there the tables that no longer count.
    """

    id: int
    bots: str
    rotations: int
    state: str
    finished: str | None
    arena: str | None
    protections: str | None


class GameRow(NamedTuple):
    """A row of `games` has the bots by player, the places and the faults, each as JSON."""

    id: int
    table_id: int
    bots: str
    places: str
    faults: str


class RecordingRow(NamedTuple):
    """A row of `recordings` has one table's games, as `referee/recording.py` encodes them."""

    table_id: int
    data: bytes


class LogRow(NamedTuple):
    """A row of `logs` is what one bot printed in one game, compressed with zlib."""

    bot_id: int
    game_id: int
    text: bytes


class LogMovesRow(NamedTuple):
    """A row of `log_moves` ties a log to the game's moves.

    It is a JSON list of spans, compressed with zlib. A span has the player, the move or 0, its start and its end.
    """

    bot_id: int
    game_id: int
    spans: bytes


class TimingRow(NamedTuple):
    """A row of `timings` has the time and the memory that one bot used at one table."""

    table_id: int
    bot_id: int
    moves: int
    seconds: float
    slowest: float
    peak_memory: int


class SetAsideRow(NamedTuple):
    """A row of `set_aside` is a table that no longer counts."""

    table_id: int
    date: str


class BankRow(NamedTuple):
    """A row of `banks` says what each bot had left after each turn that used its time bank."""

    table_id: int
    data: bytes


class ProcessRow(NamedTuple):
    """A row of `processes` is a table with a reused or parallel process, or with paired deals.

    For each seat, its JSON says where the process came from, how many games it had played, whether they were in flight,
    and which game was dealt again for its fault. The last item says whether the deals were paired.
    """

    table_id: int
    seats: str


class SourceRow(NamedTuple):
    """A row of `sources` is a bot's files, as a MessagePack map that is compressed with zlib. The hash is SHA-256."""

    id: int
    hash: str
    data: bytes


class LuckRow(NamedTuple):
    """A row of `luck` has the version of the luck model, and each player's luck in one game as JSON."""

    game_id: int
    model: int
    players: str


class LuckWeightsRow(NamedTuple):
    """A row of `luck_weights` has the weights that were fitted to the league's rules, for one table size."""

    id: int
    model: int
    seats: int
    data: bytes


class HistoryRow(NamedTuple):
    """A row of `grading_history` is one entry of `grade_history.py`, as JSON."""

    id: int
    entry: str


class WorkerRow(NamedTuple):
    """A row of `workers` names the host and the process of the cluster's worker that played a table."""

    table_id: int
    worker: str


class SimilarityRow(NamedTuple):
    """A row of `similarity` has the pairs that one search for copies flagged, as JSON that is compressed with zlib."""

    id: int
    hash: str
    """This is a hash of what was compared."""
    data: bytes


class SeatingRow(NamedTuple):
    """A row of `seatings` is one table that a bot has played."""

    bot_id: int
    table_id: int
    bots: str
    rotations: int


class ForfeitRow(NamedTuple):
    """A row of `forfeits` is one game that a bot has forfeited."""

    bot_id: int
    game_id: int


class MeetingRow(NamedTuple):
    """A row of `meetings` counts the games between two bots, including those that were set aside."""

    bot_id: int
    opponent_id: int
    """If this is the bot itself, the row counts all its games."""
    games: int


class DerivedRow(NamedTuple):
    """A row of `tallies` has a batch of games as arrays. The row of `ratings` has the ratings so far."""

    id: int
    data: bytes


def check_layout(database: sqlite3.Connection, format_version: int) -> None:
    """Raise DamagedStoreError unless every SQL table of this format exists with its exact definition."""
    statements = {tuple(str(sql).split()) for (sql,) in database.execute("SELECT sql FROM sqlite_master")}
    for statement in TABLES_BY_FORMAT[format_version]:
        if (words := tuple(statement.split())) not in statements:
            raise DamagedStoreError(f"`{words[2]}` is missing, or its layout has changed")
    if format_version < 3 and tuple(ADDED_IN_FORMAT_3[0].split()) in statements:
        raise DamagedStoreError(f"it has a grading history, which format {format_version} never had")
