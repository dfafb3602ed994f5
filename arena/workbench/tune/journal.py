"""Record what a tuning has done so far, in a file that is only appended to.

Each line has a checksum and a JSON record. A checksum also covers the lines before it, so what is read is always a
prefix of what was written. The tags and the field names of the records are part of the file format.
"""

import zlib
from collections.abc import Iterable, Sequence
from pathlib import Path

import msgspec

from arena.common.atomic import write_atomically
from arena.common.errors import InputError
from arena.common.progress import ProgressListener, progress_note
from arena.common.system.files import write_error
from arena.common.text import format_count
from arena.results.ratings.scores import clamp_score
from arena.tournament.previous_run import START_AGAIN_ADVICE
from arena.workbench.tune.parameters import Values

JOURNAL_FILE = "tuning.journal"
_FORMAT = 1


class JournalHeader(msgspec.Struct, frozen=True, tag="tuning"):
    seed: str
    subject: dict[str, str]
    """This is the result of `TuningSpec.description`: all that must stay the same for the tuning to continue."""
    format: int = _FORMAT


class Trial(msgspec.Struct, frozen=True, tag="trial"):
    """A trial is one table that was played with one set of values."""

    values: Values
    games: int
    score: float
    """The score is the bot's mean result, with luck taken out."""
    on_luck: list[float]
    """These sums are the trial's evidence about how much luck to subtract from the scores of later trials."""
    forfeits: int
    play: int
    """This is a checksum of every move in the trial's games."""


def mean_score(trials: Sequence[Trial]) -> float:
    """Return the bot's score over all the games of these trials."""
    return clamp_score(sum(trial.score * trial.games for trial in trials) / sum(trial.games for trial in trials))


class TestStarted(msgspec.Struct, frozen=True, tag="test"):
    """This record says that a final test of these values has started."""

    values: Values
    max_games: int | None
    """This was the budget of the whole tuning when the test started."""


class TestEnded(msgspec.Struct, frozen=True, tag="tested"):
    pass


JournalRecord = JournalHeader | Trial | TestStarted | TestEnded


class Journal:
    def __init__(self, folder: Path) -> None:
        """Create an empty journal. Call `read` to load the file."""
        self.path = folder / JOURNAL_FILE
        self.records: list[JournalRecord] = []
        self._checksum = 0
        self._valid_bytes = 0

    @property
    def header(self) -> JournalHeader | None:
        return next((record for record in self.records if isinstance(record, JournalHeader)), None)

    @property
    def trials(self) -> list[Trial]:
        return [record for record in self.records if isinstance(record, Trial)]

    @property
    def tests(self) -> list[TestStarted]:
        return [record for record in self.records if isinstance(record, TestStarted)]

    @property
    def latest_test(self) -> TestStarted | None:
        """Return the last test that was started, or None if the search has continued since then."""
        last = next((record for record in reversed(self.records) if not isinstance(record, TestEnded)), None)
        return last if isinstance(last, TestStarted) else None

    @property
    def unfinished_test(self) -> TestStarted | None:
        """Return the last test if it was started and has not ended."""
        last = self.records[-1] if self.records else None
        return last if isinstance(last, TestStarted) else None

    def read(self, listener: ProgressListener) -> None:
        """Load the records up to the first damaged line. The next call of `add` overwrites the rest of the file."""
        try:
            lines = self.path.read_bytes().splitlines(keepends=True)
        except FileNotFoundError:
            return
        except OSError as error:
            raise InputError(f"Cannot read {self.path}: {error.strerror}. Fix that, or use another --out.") from None
        for line in lines:
            text = line[9:-1]  # Leave out the eight digits of the checksum, the space and the newline.
            checksum = zlib.crc32(text, self._checksum)
            if line != _format_line(text, checksum):
                break
            self.records.append(self._decode_record(text))
            self._checksum = checksum
            self._valid_bytes += len(line)
        if self.header is None:
            raise InputError(f"{self.path} is damaged in its first line, so it cannot be used.\n{START_AGAIN_ADVICE}")
        if lost_lines := len(lines) - len(self.records):
            damage = f"{self.path} is cut short or damaged at line {len(self.records) + 1:,}"
            lost = format_count(lost_lines, "line")
            listener(progress_note(f"{damage}. The tuning continues from the line before, without the last {lost}."))

    def add(self, records: Iterable[JournalRecord]) -> None:
        records = list(records)
        checksum = self._checksum
        data = b""
        for text in map(msgspec.json.encode, records):
            checksum = zlib.crc32(text, checksum)
            data += _format_line(text, checksum)
        try:
            if self._valid_bytes:
                self._append(data)
            else:  # The first line is written atomically, because nothing can be read without it.
                write_atomically(self.path, data, private=False, flush=True)
        except OSError as error:
            raise write_error(self.path, error) from None
        self.records += records
        self._checksum = checksum
        self._valid_bytes += len(data)

    def _append(self, data: bytes) -> None:
        """Write after the last valid line. This does not wait for the disk, because lost trials are played again."""
        with self.path.open("r+b") as file:
            file.truncate(self._valid_bytes)
            file.seek(self._valid_bytes)
            file.write(data)

    def _decode_record(self, text: bytes) -> JournalRecord:
        later_release_error = InputError(
            f"{self.path} is from a later release of arena. Use that release.\n{START_AGAIN_ADVICE}"
        )
        try:
            record: JournalRecord = msgspec.json.decode(text, type=JournalRecord)
        except msgspec.DecodeError:
            raise later_release_error from None
        if isinstance(record, JournalHeader) and record.format != _FORMAT:
            raise later_release_error
        return record


def _format_line(text: bytes, checksum: int) -> bytes:
    return b"%08x %b\n" % (checksum, text)
