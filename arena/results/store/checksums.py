"""Reads and writes rows together with their checksums.

Each SQL table is a part, and the large ones are cut into sections. A section's checksum is the sum of its rows' hashes.
A sum shows a changed, missing or extra row alike, and a new row is added to it without reading the others.
"""

import sqlite3
from collections import defaultdict
from collections.abc import Iterable, Sequence
from dataclasses import dataclass
from hashlib import blake2b
from typing import Any, Generic, TypeVar

import msgspec

from arena.results.store import schema
from arena.results.store.database import check_structure, format_of
from arena.results.store.failures import Damage

Row = TypeVar("Row", bound=tuple[Any, ...])

_MODULUS = 2**63  # What an SQLite integer holds.
_pack = msgspec.msgpack.Encoder().encode


@dataclass(frozen=True)
class Part(Generic[Row]):
    name: str
    rows: type[list[Row]]
    key: str | None = None
    """The first column, if the part is cut into sections by it."""
    keys_a_section: int = 1

    def section_of(self, key: int) -> int:
        return key // self.keys_a_section if self.key else 0


LEAGUE = Part("league", list[schema.LeagueRow])


BOTS = Part("bots", list[schema.BotRow])


TABLES = Part("tables", list[schema.TableRow])


GAMES = Part("games", list[schema.GameRow], "id", 1024)


RECORDINGS = Part("recordings", list[schema.RecordingRow], "table_id")


LOGS = Part("logs", list[schema.LogRow], "bot_id")


TIMINGS = Part("timings", list[schema.TimingRow])


SET_ASIDE_TABLES = Part("set_aside", list[schema.SetAsideRow])


BANKS = Part("banks", list[schema.BankRow], "table_id")


PROCESSES = Part("processes", list[schema.ProcessRow], "table_id", GAMES.keys_a_section)


SOURCES = Part("sources", list[schema.SourceRow], "id")


LUCK = Part("luck", list[schema.LuckRow], "game_id", GAMES.keys_a_section)


LUCK_WEIGHTS = Part("luck_weights", list[schema.LuckWeightsRow])


TALLIES = Part("tallies", list[schema.DerivedRow])


RATINGS = Part("ratings", list[schema.DerivedRow])


IN_FORMAT_1: tuple[Part[Any], ...] = (LEAGUE, BOTS, TABLES, GAMES, RECORDINGS, LOGS, TIMINGS)


RESULTS: tuple[Part[Any], ...] = (*IN_FORMAT_1, SET_ASIDE_TABLES, BANKS, PROCESSES, SOURCES, LUCK, LUCK_WEIGHTS)
"""All that cannot be computed again, or not to the same figures by a later release."""


class CheckedRows:
    """The rows of a store, within one transaction. It raises Damage rather than return one that fails its checksum."""

    def __init__(self, database: sqlite3.Connection) -> None:
        self.database = database
        self.format = format_of(database)
        schema.check_layout(database, self.format)
        self._has_checksums = self.format > 1

    def read(self, part: Part[Row], section: int = 0) -> list[Row]:
        if self.format == 1 and part not in IN_FORMAT_1:
            return []
        if part.key:
            first = section * part.keys_a_section
            query = f"SELECT * FROM {part.name} WHERE {part.key} BETWEEN ? AND ?"
            rows = self.database.execute(query, [first, first + part.keys_a_section - 1]).fetchall()
        else:
            rows = self.database.execute(f"SELECT * FROM {part.name}").fetchall()
        if self._has_checksums and _total(rows) != self._stored(part, section):
            raise _mismatch(part)
        return typed(part, rows)

    def fingerprint(self, part: Part[Row]) -> int:
        """A number that changes whenever a run changes this part, which must have no sections."""
        return self._stored(part, 0) if self._has_checksums else _total(self.read(part))

    def verify(self, part: Part[Row]) -> None:
        # Without WHERE, which trusts the keys to be in order and would pass over a damaged one.
        stored = self.database.execute("SELECT part, section, total FROM checksums")
        totals = {section: total for name, section, total in stored if name == part.name and total != 0}
        if totals != self._compute(part):
            raise _mismatch(part)

    def insert(self, part: Part[Row], rows: Sequence[Row]) -> None:
        if rows:
            self.database.executemany(f"INSERT INTO {part.name} VALUES ({', '.join('?' * len(rows[0]))})", rows)
        for section, total in _totals(part, rows).items():
            self._store(part, section, self._stored(part, section) + total)

    def remove(self, part: Part[Row], row_id: int) -> None:
        """Take a row out of a part that has ids, if it is there."""
        rows = self.database.execute(f"SELECT * FROM {part.name} WHERE id = ?", [row_id]).fetchall()
        self.database.execute(f"DELETE FROM {part.name} WHERE id = ?", [row_id])
        section = part.section_of(row_id)
        self._store(part, section, self._stored(part, section) - _total(rows))

    def vouch_for(self, part: Part[Row]) -> None:
        """Checksum a part as it stands. Check it first, or its damage will pass for the truth."""
        self.database.execute("DELETE FROM checksums WHERE part = ?", [part.name])
        for section, total in self._compute(part).items():
            self._store(part, section, total)

    def _compute(self, part: Part[Row]) -> dict[int, int]:
        return _totals(part, self.database.execute(f"SELECT * FROM {part.name}"))

    def _stored(self, part: Part[Row], section: int) -> int:
        query = "SELECT total FROM checksums WHERE part = ? AND section = ?"
        (total,) = self.database.execute(query, [part.name, section]).fetchone() or (0,)
        if not isinstance(total, int):
            raise _mismatch(part)
        return total

    def _store(self, part: Part[Row], section: int, total: int) -> None:
        self.database.execute("REPLACE INTO checksums VALUES (?, ?, ?)", [part.name, section, total % _MODULUS])


def typed(part: Part[Row], rows: Sequence[object]) -> list[Row]:
    try:
        converted: list[Row] = msgspec.convert(rows, part.rows, builtin_types=[bytes])
    except msgspec.ValidationError:
        raise Damage(f"its {part.name} hold a value of the wrong type") from None
    return converted


def _hash(row: object) -> int:
    """Of the columns as SQLite holds them. MessagePack only frames them: the JSON inside is never encoded again."""
    return int.from_bytes(blake2b(_pack(row), digest_size=8).digest())


def _total(rows: Iterable[object]) -> int:
    return sum(map(_hash, rows)) % _MODULUS


def _totals(part: Part[Row], rows: Iterable[Row]) -> dict[int, int]:
    totals: dict[int, int] = defaultdict(int)
    for row in rows:
        if part.key and not isinstance(row[0], int):
            raise _mismatch(part)
        totals[part.section_of(row[0])] += _hash(row)
    return {section: total % _MODULUS for section, total in totals.items()}


def _mismatch(part: Part[Row]) -> Damage:
    return Damage(f"the checksum of its {part.name} does not match")


def verify_store(rows: CheckedRows) -> None:
    """Check a whole store before anything is written to it. Format 1 has no checksums, and also needs `crosscheck`."""
    check_structure(rows.database, "quick_check(1)")
    if rows.format > 1:
        check_structure(rows.database, "integrity_check(logs)")  # The quick check compares no index with its rows.
        for part in RESULTS:
            rows.verify(part)
