"""Read and write a store's rows together with their checksums.

Each SQL table is called a part, and the large parts are divided into sections. A section's checksum is the sum of its
rows' hashes. A sum detects a changed, missing or extra row, and a new row can be added to it without reading the
others.
"""

import sqlite3
from collections import defaultdict
from collections.abc import Iterable, Sequence
from dataclasses import dataclass
from hashlib import blake2b
from typing import Any, Generic, TypeVar

import msgspec

from arena.results.store import schema
from arena.results.store.database import check_structure, read_format_version
from arena.results.store.errors import DamagedStoreError

Row = TypeVar("Row", bound=tuple[Any, ...])

_MODULUS = 2**63  # A checksum must fit in an SQLite integer.
_pack = msgspec.msgpack.Encoder().encode


@dataclass(frozen=True)
class StorePart(Generic[Row]):
    """A part is one SQL table of a store, with the type of its rows and the way it is divided into sections."""

    name: str
    list_type: type[list[Row]]
    key: str | None = None
    """If the part has sections, this names its first column, whose value decides a row's section."""
    keys_per_section: int = 1
    since_format: int = 1

    def section_of(self, key: int) -> int:
        return key // self.keys_per_section if self.key else 0


LEAGUE = StorePart("league", list[schema.LeagueRow])
BOTS = StorePart("bots", list[schema.BotRow])
TABLES = StorePart("tables", list[schema.TableRow])
GAMES = StorePart("games", list[schema.GameRow], "id", 1024)
RECORDINGS = StorePart("recordings", list[schema.RecordingRow], "table_id")
LOGS = StorePart("logs", list[schema.LogRow], "bot_id")
TIMINGS = StorePart("timings", list[schema.TimingRow])
SET_ASIDE_TABLES = StorePart("set_aside", list[schema.SetAsideRow], since_format=2)
BANKS = StorePart("banks", list[schema.BankRow], "table_id", since_format=2)
PROCESSES = StorePart("processes", list[schema.ProcessRow], "table_id", GAMES.keys_per_section, since_format=2)
SOURCES = StorePart("sources", list[schema.SourceRow], "id", since_format=2)
LUCK = StorePart("luck", list[schema.LuckRow], "game_id", GAMES.keys_per_section, since_format=2)
LUCK_WEIGHTS = StorePart("luck_weights", list[schema.LuckWeightsRow], since_format=2)
TALLIES = StorePart("tallies", list[schema.DerivedRow], since_format=2)
RATINGS = StorePart("ratings", list[schema.DerivedRow], since_format=2)
GRADING_HISTORY = StorePart("grading_history", list[schema.HistoryRow], since_format=3)
WORKERS = StorePart("workers", list[schema.WorkerRow], since_format=3)

_PRIMARY_PARTS: tuple[StorePart[Any], ...] = (
    LEAGUE, BOTS, TABLES, GAMES, RECORDINGS, LOGS, TIMINGS, SET_ASIDE_TABLES, BANKS, PROCESSES, SOURCES, LUCK,
    LUCK_WEIGHTS, GRADING_HISTORY, WORKERS,
)  # fmt: skip
"""These parts cannot be computed again, or a later release would compute different values for them."""


class CheckedRows:
    """This object reads and writes the rows of a store, within one transaction.

    It raises DamagedStoreError instead of returning rows that do not match their checksum.
    """

    def __init__(self, database: sqlite3.Connection) -> None:
        self.database = database
        self.format = read_format_version(database)
        schema.check_layout(database, self.format)
        self._has_checksums = self.format > 1

    @property
    def primary_parts(self) -> list[StorePart[Any]]:
        return [part for part in _PRIMARY_PARTS if part.since_format <= self.format]

    def read(self, part: StorePart[Row], section: int = 0) -> list[Row]:
        if self.format < part.since_format:
            return []
        if part.key:
            first = section * part.keys_per_section
            query = f"SELECT * FROM {part.name} WHERE {part.key} BETWEEN ? AND ?"
            rows = self.database.execute(query, [first, first + part.keys_per_section - 1]).fetchall()
        else:
            rows = self.database.execute(f"SELECT * FROM {part.name}").fetchall()
        if self._has_checksums and _checksum(rows) != self._read_checksum(part, section):
            raise _mismatch_error(part)
        return convert_rows(part, rows)

    def change_token(self, part: StorePart[Row]) -> int:
        """Return a number that changes whenever this part does. The part must have no sections."""
        return self._read_checksum(part, 0) if self._has_checksums else _checksum(self.read(part))

    def verify(self, part: StorePart[Row]) -> None:
        # The query has no WHERE, because that assumes that the keys are in order, and would skip a damaged one.
        stored = self.database.execute("SELECT part, section, total FROM checksums")
        totals = {section: total for name, section, total in stored if name == part.name and total != 0}
        if totals != self._compute_checksums(part):
            raise _mismatch_error(part)

    def insert(self, part: StorePart[Row], rows: Sequence[Row]) -> None:
        if rows:
            self.database.executemany(f"INSERT INTO {part.name} VALUES ({', '.join('?' * len(rows[0]))})", rows)
        for section, total in _checksums_by_section(part, rows).items():
            self._write_checksum(part, section, self._read_checksum(part, section) + total)

    def remove(self, part: StorePart[Row], row_id: int) -> None:
        """Delete the row with this id, if there is one. The part must have an `id` column."""
        rows = self.database.execute(f"SELECT * FROM {part.name} WHERE id = ?", [row_id]).fetchall()
        self.database.execute(f"DELETE FROM {part.name} WHERE id = ?", [row_id])
        section = part.section_of(row_id)
        self._write_checksum(part, section, self._read_checksum(part, section) - _checksum(rows))

    def recompute_checksums(self, part: StorePart[Row]) -> None:
        """Store new checksums for the part as it is. Verify it first, or any damage will be accepted as correct."""
        self.database.execute("DELETE FROM checksums WHERE part = ?", [part.name])
        for section, total in self._compute_checksums(part).items():
            self._write_checksum(part, section, total)

    def _compute_checksums(self, part: StorePart[Row]) -> dict[int, int]:
        return _checksums_by_section(part, self.database.execute(f"SELECT * FROM {part.name}"))

    def _read_checksum(self, part: StorePart[Row], section: int) -> int:
        query = "SELECT total FROM checksums WHERE part = ? AND section = ?"
        (total,) = self.database.execute(query, [part.name, section]).fetchone() or (0,)
        if not isinstance(total, int):
            raise _mismatch_error(part)
        return total

    def _write_checksum(self, part: StorePart[Row], section: int, total: int) -> None:
        self.database.execute("REPLACE INTO checksums VALUES (?, ?, ?)", [part.name, section, total % _MODULUS])


def convert_rows(part: StorePart[Row], rows: Sequence[object]) -> list[Row]:
    """Convert plain tuples to the part's row type. Raise DamagedStoreError if a value has the wrong type."""
    try:
        converted: list[Row] = msgspec.convert(rows, part.list_type, builtin_types=[bytes])
    except msgspec.ValidationError:
        raise DamagedStoreError(f"its {part.name} hold a value of the wrong type") from None
    return converted


def _hash_row(row: object) -> int:
    """Return the hash of a row's columns, exactly as SQLite holds them.

    MessagePack only joins the columns. The JSON inside them is never decoded and encoded again.
    """
    return int.from_bytes(blake2b(_pack(row), digest_size=8).digest())


def _checksum(rows: Iterable[object]) -> int:
    return sum(map(_hash_row, rows)) % _MODULUS


def _checksums_by_section(part: StorePart[Row], rows: Iterable[Row]) -> dict[int, int]:
    totals: dict[int, int] = defaultdict(int)
    for row in rows:
        if part.key and not isinstance(row[0], int):
            raise _mismatch_error(part)
        totals[part.section_of(row[0])] += _hash_row(row)
    return {section: total % _MODULUS for section, total in totals.items()}


def _mismatch_error(part: StorePart[Row]) -> DamagedStoreError:
    return DamagedStoreError(f"the checksum of its {part.name} does not match")


def verify_store(rows: CheckedRows) -> None:
    """Check a whole store before anything is written to it.

    A store of format 1 has no checksums, so it also needs `check_format1_store`.
    """
    check_structure(rows.database, "quick_check(1)")
    if rows.format > 1:
        # The quick check does not compare an index with its table.
        check_structure(rows.database, "integrity_check(logs)")
        for part in rows.primary_parts:
            rows.verify(part)
