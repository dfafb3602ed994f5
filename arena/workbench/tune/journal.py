"""What a tuning has done so far: a file that only grows, with a checksum and a JSON record on each line.

Each checksum covers the lines before it too, so whatever is read is a beginning of what was written.
"""

import zlib
from collections.abc import Iterable
from pathlib import Path

import msgspec

from arena.common.atomic import write_whole
from arena.common.errors import InputError
from arena.common.progress import Listener, note
from arena.common.system.files import cannot_write
from arena.common.text import count
from arena.tournament.previous_run import START_AGAIN
from arena.workbench.tune.parameters import Values

JOURNAL_FILE = "tuning.journal"
_FORMAT = 1


class Header(msgspec.Struct, frozen=True, tag="tuning"):
    seed: str
    subject: dict[str, str]
    format: int = _FORMAT


class Trial(msgspec.Struct, frozen=True, tag="trial"):
    """One set of values at one table."""

    values: Values
    games: int
    score: float
    """With luck taken out."""
    on_luck: list[float]
    """What it says of how much luck to subtract from later trials."""
    forfeits: int
    play: int
    """A checksum of every move."""


class TestBegun(msgspec.Struct, frozen=True, tag="test"):
    values: Values
    max_games: int | None
    """The whole tuning's budget at the time."""


class TestEnded(msgspec.Struct, frozen=True, tag="tested"):
    pass


Record = Header | Trial | TestBegun | TestEnded


class Journal:
    def __init__(self, folder: Path) -> None:
        """An empty one, until it is read."""
        self.path = folder / JOURNAL_FILE
        self.records: list[Record] = []
        self._checksum = self._sound_bytes = 0

    @property
    def header(self) -> Header | None:
        return next((record for record in self.records if isinstance(record, Header)), None)

    @property
    def trials(self) -> list[Trial]:
        return [record for record in self.records if isinstance(record, Trial)]

    @property
    def tests(self) -> list[TestBegun]:
        return [record for record in self.records if isinstance(record, TestBegun)]

    @property
    def latest_test(self) -> TestBegun | None:
        """Unless the search has gone on since."""
        last = next((record for record in reversed(self.records) if not isinstance(record, TestEnded)), None)
        return last if isinstance(last, TestBegun) else None

    @property
    def unfinished_test(self) -> TestBegun | None:
        return last if self.records and isinstance(last := self.records[-1], TestBegun) else None

    def read(self, listener: Listener) -> None:
        """As far as it is sound. The next record that is added replaces the rest."""
        try:
            lines = self.path.read_bytes().splitlines(keepends=True)
        except FileNotFoundError:
            return
        except OSError as error:
            raise InputError(f"Cannot read {self.path}: {error.strerror}. Mend that, or use another --out.") from None
        for line in lines:
            text = line[9:-1]
            if line != _line(text, checksum := zlib.crc32(text, self._checksum)):
                break
            self.records.append(self._decoded(text))
            self._checksum, self._sound_bytes = checksum, self._sound_bytes + len(line)
        if self.header is None:
            raise InputError(f"{self.path} is damaged in its first line, so it cannot be used.\n{START_AGAIN}")
        if lost := len(lines) - len(self.records):
            damage = f"{self.path} is cut short or damaged at line {len(self.records) + 1:,}"
            listener(note(f"{damage}. The tuning goes on from before it, without the last {count(lost, 'line')}."))

    def add(self, records: Iterable[Record]) -> None:
        records, checksum, data = list(records), self._checksum, b""
        for text in map(msgspec.json.encode, records):
            data += _line(text, checksum := zlib.crc32(text, checksum))
        try:
            if self._sound_bytes:
                self._append(data)
            else:  # Nothing can be read without the first line.
                write_whole(self.path, data, private=False, flush=True)
        except OSError as error:
            raise cannot_write(self.path, error) from None
        self.records += records
        self._checksum, self._sound_bytes = checksum, self._sound_bytes + len(data)

    def _append(self, data: bytes) -> None:
        """It does not wait for the disk: what a power cut loses is played again."""
        with self.path.open("r+b") as file:
            file.truncate(self._sound_bytes)
            file.seek(self._sound_bytes)
            file.write(data)

    def _decoded(self, text: bytes) -> Record:
        foreign = InputError(f"{self.path} is from a later release of arena. Use that release.\n{START_AGAIN}")
        try:
            record: Record = msgspec.json.decode(text, type=Record)
        except msgspec.DecodeError:
            raise foreign from None
        if isinstance(record, Header) and record.format != _FORMAT:
            raise foreign
        return record


def _line(text: bytes, checksum: int) -> bytes:
    return b"%08x %b\n" % (checksum, text)
