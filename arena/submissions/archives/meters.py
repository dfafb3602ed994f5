"""Wrap archives in file objects that stop zipfile and tarfile before a crafted one costs minutes or gigabytes.

Neither library limits its work on an archive's list of files, but both must read that list through these objects first.
"""

import io
import re
import tarfile
from pathlib import Path

from arena.common.limits import MB
from arena.league.bots.spec import UnusableBotError
from arena.league.bots.tree import MAX_BYTES

TOO_MANY_FILES = "The archive lists far too many files. Submit only the bot's own files."

_MAX_ZIP_LISTING_BYTES = 16 * MB
_MAX_WORK_PER_HEADER = 4 * MB
_MAX_WORK_PER_TAR = 32 * MB
_LONG_NUMBER = re.compile(rb"\d{32,}")
_PAX_RECORD = re.compile(rb"(\d{1,4300}) [^=]+=")


def damaged_archive_error(reason: object) -> UnusableBotError:
    return UnusableBotError(f"The archive is damaged or of another kind ({reason}). Make a plain zip again.")


class MeteredZip(io.BytesIO):
    """This file holds a zip in memory, and limits the size of its list of files and the total that is read."""

    def __init__(self, data: bytes) -> None:
        super().__init__(data)
        self.is_listing = True
        self._bytes_read = 0

    def read(self, size: int | None = -1, /) -> bytes:
        chunk = super().read(size)
        self._bytes_read += len(chunk)
        if self.is_listing and len(chunk) > _MAX_ZIP_LISTING_BYTES:
            raise UnusableBotError(TOO_MANY_FILES)
        if self._bytes_read > 2 * MAX_BYTES:
            raise UnusableBotError("The zip's files overlap each other. Make a plain zip again.")
        return chunk


class MeteredZipFile(io.FileIO):
    """This file is a zip on the disk. It limits each read, because zipfile reads the whole list of files at once."""

    def __init__(self, path: Path, max_read_bytes: int) -> None:
        super().__init__(path)
        self.max_read_bytes: int | None = max_read_bytes

    def read(self, size: int | None = -1, /) -> bytes:
        if self.max_read_bytes is not None and (size or 0) > self.max_read_bytes:
            raise UnusableBotError(TOO_MANY_FILES)
        return super().read(size)


class MeteredTar(io.BytesIO):
    """This file holds a tar in memory, and limits the work that tarfile does on its headers.

    Work is counted as the number of bytes of an ordinary header that would take equally long to parse.
    """

    def __init__(self, data: bytes) -> None:
        super().__init__(data)
        self.is_listing = True
        self._work = self._work_on_this_header = 0

    def read(self, size: int | None = -1, /) -> bytes:
        chunk = super().read(size)
        if self.is_listing:
            padding = chunk.count(0)
            self._spend(len(chunk) - padding + padding // 16)
            # In older releases of Python, tarfile is quadratic in a run of digits and in records that overlap.
            self._spend(sum(len(number) ** 2 // 32 for number in _LONG_NUMBER.findall(chunk)))
            self._spend_on_overlaps(chunk)
        return chunk

    def finish_header(self, archive: tarfile.TarFile, info: tarfile.TarInfo) -> None:
        # Global records are applied again to every member, and a sparse file's map is searched for each of its pieces.
        self._spend(sum(len(key) + len(value) for key, value in archive.pax_headers.items()))
        self._spend(len(info.sparse or ()) ** 2)
        self._work_on_this_header = 0

    def _spend_on_overlaps(self, records: bytes) -> None:
        start = 0
        while record := _PAX_RECORD.match(records, start):
            length = int(record[1])
            if not length:
                break
            start = min(start + length, len(records))
            self._spend(max(0, record.end() - start))

    def _spend(self, work: int) -> None:
        self._work += work
        self._work_on_this_header += work
        if self._work > _MAX_WORK_PER_TAR or self._work_on_this_header > _MAX_WORK_PER_HEADER:
            raise UnusableBotError("The archive's headers are far too large. Make a plain zip of the bot's own files.")
