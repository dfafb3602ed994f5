"""Read and write a store's rows together with their checksums.

Each SQL table is called a part, and the large parts are divided into sections. A section's checksum is the sum of its
rows' hashes. A sum detects a changed, missing or extra row, and a new row can be added to it without reading the
others. Sections are small, so the cost of a read depends on what is asked for, and not on the size of the store.
"""

import sqlite3
from collections import defaultdict
from collections.abc import Collection, Iterable, Mapping, Sequence
from dataclasses import dataclass, replace
from hashlib import blake2b
from typing import Any, Generic, TypeVar

import msgspec

from arena.results.store import schema
from arena.results.store.database import check_structure, read_format_version
from arena.results.store.errors import DamagedStoreError

Row = TypeVar("Row", bound=tuple[Any, ...])

_MODULUS = 2**63  # A checksum must fit in an SQLite integer.
_SECTIONS_PER_BOT = 2**32
ID_LIMIT = 2**40
"""Every id of a game or a table is below this number."""
_pack = msgspec.msgpack.Encoder().encode


@dataclass(frozen=True, eq=False)
class StorePart(Generic[Row]):
    """A part is one SQL table of a store, with the type of its rows and the way it is divided into sections."""

    name: str
    list_type: type[list[Row]]
    key: str | None = None
    """If the part has sections, this names its first column, whose value decides a row's section."""
    keys_per_section: int = 1
    since_format: int = 1
    order: str | None = None
    """A part that holds a list for each bot names its second column here: the id of a game or a table.

    Each list is then divided into sections by that id, so that one page of it can be checked.
    """

    def section_of(self, row: Sequence[Any]) -> int:
        if self.order:
            return self.section_in_list(row[0], row[1])
        return int(row[0] // self.keys_per_section) if self.key else 0

    def section_in_list(self, bot_id: int, position: int) -> int:
        return bot_id * _SECTIONS_PER_BOT + position // _IDS_PER_SECTION_OF_A_LIST


_IDS_PER_SECTION = 16
_IDS_PER_SECTION_OF_A_LIST = 256

LEAGUE = StorePart("league", list[schema.LeagueRow])
BOTS = StorePart("bots", list[schema.BotRow])
TABLES = StorePart("tables", list[schema.TableRow], "id", _IDS_PER_SECTION)
GAMES = StorePart("games", list[schema.GameRow], "id", _IDS_PER_SECTION)
RECORDINGS = StorePart("recordings", list[schema.RecordingRow], "table_id")
LOGS = StorePart("logs", list[schema.LogRow], "bot_id", order="game_id")
TIMINGS = StorePart("timings", list[schema.TimingRow], "table_id")
SET_ASIDE_TABLES = StorePart("set_aside", list[schema.SetAsideRow], since_format=2)
BANKS = StorePart("banks", list[schema.BankRow], "table_id", since_format=2)
PROCESSES = StorePart("processes", list[schema.ProcessRow], "table_id", _IDS_PER_SECTION, since_format=2)
SOURCES = StorePart("sources", list[schema.SourceRow], "id", since_format=2)
LUCK = StorePart("luck", list[schema.LuckRow], "game_id", _IDS_PER_SECTION, since_format=2)
LUCK_WEIGHTS = StorePart("luck_weights", list[schema.LuckWeightsRow], since_format=2)
TALLIES = StorePart("tallies", list[schema.DerivedRow], since_format=2)
RATINGS = StorePart("ratings", list[schema.DerivedRow], since_format=2)
GRADING_HISTORY = StorePart("grading_history", list[schema.HistoryRow], since_format=3)
WORKERS = StorePart("workers", list[schema.WorkerRow], since_format=3)
SCHEDULE = StorePart("schedule", list[schema.TableRow], since_format=3)
SEATINGS = StorePart("seatings", list[schema.SeatingRow], "bot_id", since_format=3, order="table_id")
FORFEITS = StorePart("forfeits", list[schema.ForfeitRow], "bot_id", since_format=3, order="game_id")
MEETINGS = StorePart("meetings", list[schema.MeetingRow], "bot_id", since_format=3)
LOG_MOVES = StorePart("log_moves", list[schema.LogMovesRow], "bot_id", since_format=3, order="game_id")
SIMILARITY = StorePart("similarity", list[schema.SimilarityRow], "id", since_format=3)

SECTIONS_BEFORE_FORMAT_3: Mapping[StorePart[Any], StorePart[Any]] = {
    TABLES: replace(TABLES, key=None),
    GAMES: replace(GAMES, keys_per_section=1024),
    LOGS: replace(LOGS, order=None),
    TIMINGS: replace(TIMINGS, key=None),
    PROCESSES: replace(PROCESSES, keys_per_section=1024),
    LUCK: replace(LUCK, keys_per_section=1024),
}
"""Earlier formats divide these parts in another way."""

_PRIMARY_PARTS: tuple[StorePart[Any], ...] = (
    LEAGUE, BOTS, TABLES, GAMES, RECORDINGS, LOGS, TIMINGS, SET_ASIDE_TABLES, BANKS, PROCESSES, SOURCES, LUCK,
    LUCK_WEIGHTS, GRADING_HISTORY, WORKERS, SCHEDULE, SEATINGS, FORFEITS, MEETINGS, SIMILARITY, LOG_MOVES,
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

    def read(self, part: StorePart[Row]) -> list[Row]:
        """Return all the rows of a part."""
        if self.format < part.since_format:
            return []
        rows = self.database.execute(f"SELECT * FROM {part.name}").fetchall()
        return self._checked(part, rows, "SELECT total FROM checksums WHERE part = ?", [part.name])

    def read_keys(self, part: StorePart[Row], keys: Collection[int]) -> list[Row]:
        """Return the rows whose first column is one of these keys. Only their sections are read."""
        part = self._as_stored(part)
        wanted = {key for key in keys if 0 <= key < ID_LIMIT}
        if part.key is None or self.format < part.since_format:
            return [row for row in self.read(part) if row[0] in wanted]
        size = part.keys_per_section
        sections_per_group = _SECTIONS_PER_BOT if part.order else 1
        groups = _json_list(sorted({key // size for key in wanted}))
        # CROSS JOIN makes SQLite go through the list, and look up each of its values.
        rows = self.database.execute(
            f"SELECT {part.name}.* FROM json_each(?1) AS wanted CROSS JOIN {part.name} "
            f"ON {part.name}.{part.key} BETWEEN wanted.value * ?2 AND (wanted.value + 1) * ?2 - 1",
            [groups, size],
        ).fetchall()
        totals_query = (
            "SELECT total FROM json_each(?1) AS wanted CROSS JOIN checksums "
            "ON part = ?3 AND section BETWEEN wanted.value * ?2 AND (wanted.value + 1) * ?2 - 1"
        )
        checked = self._checked(part, rows, totals_query, [groups, sections_per_group, part.name])
        return [row for row in checked if row[0] in wanted]

    def read_page(
        self, part: StorePart[Row], bot_id: int, ids: range, count: int, newest_first: bool
    ) -> tuple[list[Row], range]:
        """Return the first rows of a bot's list that have one of these ids, and the ids that are left to read.

        There are about `count` rows, because a page ends where a section does.
        """
        start, stop = max(ids.start, 0), min(ids.stop, ID_LIMIT)
        if start >= stop:
            return [], range(0)
        size = _IDS_PER_SECTION_OF_A_LIST
        selection = f"FROM {part.name} WHERE bot_id = ? AND {part.order} BETWEEN ? AND ?"
        # This only chooses where the page ends, so it needs no check.
        (last_id,) = self.database.execute(
            f"SELECT {part.order} {selection} ORDER BY 1 {'DESC' if newest_first else 'ASC'} LIMIT 1 OFFSET ?",
            [bot_id, start, stop - 1, count - 1],
        ).fetchone() or (start if newest_first else stop - 1,)
        if not (isinstance(last_id, int) and start <= last_id < stop):
            raise _mismatch_error(part)
        low, high = (last_id, stop - 1) if newest_first else (start, last_id)
        low, high = low // size * size, (high // size + 1) * size - 1
        rows = self._checked(
            part,
            self.database.execute(f"SELECT * {selection}", [bot_id, low, high]).fetchall(),
            "SELECT total FROM checksums WHERE part = ? AND section BETWEEN ? AND ?",
            [part.name, part.section_in_list(bot_id, low), part.section_in_list(bot_id, high)],
        )
        page = sorted((row for row in rows if start <= row[1] < stop), reverse=newest_first)
        return page, range(start, low) if newest_first else range(high + 1, stop)

    def is_empty(self, part: StorePart[Row]) -> bool:
        return not (self.database.execute(f"SELECT 1 FROM {part.name} LIMIT 1").fetchone() or self.read(part))

    def change_token(self, part: StorePart[Row]) -> int:
        """Return a number that changes whenever this part does. The part must have no sections."""
        return self._read_checksums(part, [0]).get(0, 0) if self._has_checksums else _checksum(self.read(part))

    def verify(self, part: StorePart[Row]) -> None:
        # The plus sign makes SQLite read every row. A search assumes that the keys are in order, and would skip a
        # damaged one.
        query = "SELECT section, total FROM checksums WHERE +part = ? AND total != 0"
        if dict(self.database.execute(query, [part.name])) != self._compute_checksums(part):
            raise _mismatch_error(part)

    def insert(self, part: StorePart[Row], rows: Sequence[Row]) -> None:
        if rows:
            self.database.executemany(f"INSERT INTO {part.name} VALUES ({', '.join('?' * len(rows[0]))})", rows)
            self._add_to_checksums(part, _checksums_by_section(part, rows))

    def remove(self, part: StorePart[Row], condition: str, *values: object) -> list[Row]:
        """Delete the rows that meet an SQL condition, and return them unchecked.

        Their hashes are subtracted as they are. So if one was damaged, its section still does not match afterwards.
        """
        rows = self.database.execute(f"SELECT * FROM {part.name} WHERE {condition}", values).fetchall()
        if rows:
            self.database.execute(f"DELETE FROM {part.name} WHERE {condition}", values)
            totals = _checksums_by_section(part, rows)
            self._add_to_checksums(part, {section: -total for section, total in totals.items()})
        return convert_rows(part, rows)

    def remove_ids(self, part: StorePart[Row], ids: Iterable[int]) -> None:
        self.remove(part, "id IN (SELECT value FROM json_each(?))", _json_list(ids))

    def recompute_checksums(self, part: StorePart[Row]) -> None:
        """Store new checksums for the part as it is. Verify it first, or any damage will be accepted as correct."""
        self.database.execute("DELETE FROM checksums WHERE part = ?", [part.name])
        self._add_to_checksums(part, self._compute_checksums(part))

    def _as_stored(self, part: StorePart[Row]) -> StorePart[Row]:
        return SECTIONS_BEFORE_FORMAT_3.get(part, part) if self.format < 3 else part

    def _checked(
        self, part: StorePart[Row], rows: Sequence[object], totals_query: str, values: Sequence[object]
    ) -> list[Row]:
        """Return the rows of some whole sections, if they match the checksums that the query selects."""
        if self._has_checksums:
            totals = [total for (total,) in self.database.execute(totals_query, values)]
            if not all(isinstance(total, int) for total in totals) or _checksum(rows) != sum(totals) % _MODULUS:
                raise _mismatch_error(part)
        return convert_rows(part, rows)

    def _compute_checksums(self, part: StorePart[Row]) -> dict[int, int]:
        return _checksums_by_section(self._as_stored(part), self.database.execute(f"SELECT * FROM {part.name}"))

    def _read_checksums(self, part: StorePart[Row], sections: Iterable[int]) -> dict[int, int]:
        query = "SELECT section, total FROM json_each(?) CROSS JOIN checksums ON part = ? AND section = value"
        totals = dict(self.database.execute(query, [_json_list(sections), part.name]))
        if not all(isinstance(total, int) for total in totals.values()):
            raise _mismatch_error(part)
        return totals

    def _add_to_checksums(self, part: StorePart[Row], changes: Mapping[int, int]) -> None:
        totals = self._read_checksums(part, changes)
        self.database.executemany(
            "REPLACE INTO checksums VALUES (?, ?, ?)",
            ((part.name, section, (totals.get(section, 0) + change) % _MODULUS) for section, change in changes.items()),
        )


def _json_list(numbers: Iterable[int]) -> str:
    return msgspec.json.encode(list(numbers)).decode()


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
        if (part.key and not isinstance(row[0], int)) or (part.order and not isinstance(row[1], int)):
            raise _mismatch_error(part)
        totals[part.section_of(row)] += _hash_row(row)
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
        for name in (LOGS.name, TIMINGS.name, SOURCES.name, PROCESSES.name):
            check_structure(rows.database, f"integrity_check({name})")
        for part in rows.primary_parts:
            rows.verify(part)
