"""Archives as files that stop zipfile and tarfile before a crafted one costs them minutes or gigabytes.

Neither library bounds the work that it does on an archive's listing, but both must read the listing from here first.
"""

import io
import re
import tarfile
from pathlib import Path

from arena.common.limits import MB
from arena.league.bots.spec import Unusable
from arena.league.bots.tree import MAX_BYTES

TOO_MANY_FILES = "The archive lists far too many files. Submit only the bot's own files."

_LONGEST_ZIP_LISTING = 16 * MB
_MOST_WORK_A_HEADER = 4 * MB
_MOST_WORK_A_TAR = 32 * MB
_LONG_NUMBER = re.compile(rb"\d{32,}")
_PAX_RECORD = re.compile(rb"(\d{1,4300}) [^=]+=")


def damaged(reason: object) -> Unusable:
    return Unusable(f"The archive is damaged or of another kind ({reason}). Make a plain zip again.")


class MeteredZip(io.BytesIO):
    def __init__(self, data: bytes) -> None:
        super().__init__(data)
        self.is_listing = True
        self._bytes_read = 0

    def read(self, size: int | None = -1, /) -> bytes:
        chunk = super().read(size)
        self._bytes_read += len(chunk)
        if self.is_listing and len(chunk) > _LONGEST_ZIP_LISTING:
            raise Unusable(TOO_MANY_FILES)
        if self._bytes_read > 2 * MAX_BYTES:
            raise Unusable("The zip's files overlap each other. Make a plain zip again.")
        return chunk


class MeteredZipFile(io.FileIO):
    """zipfile takes the whole listing in one read."""

    def __init__(self, path: Path, most_at_once: int) -> None:
        super().__init__(path)
        self.most_at_once: int | None = most_at_once

    def read(self, size: int | None = -1, /) -> bytes:
        if self.most_at_once is not None and (size or 0) > self.most_at_once:
            raise Unusable(TOO_MANY_FILES)
        return super().read(size)


class MeteredTar(io.BytesIO):
    """Work is counted in bytes of ordinary header that take as long to parse."""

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
        # Global records are applied anew to every member, and a sparse file's map is searched for each of its pieces.
        self._spend(sum(len(key) + len(value) for key, value in archive.pax_headers.items()))
        self._spend(len(info.sparse or ()) ** 2)
        self._work_on_this_header = 0

    def _spend_on_overlaps(self, records: bytes) -> None:
        start = 0
        while (record := _PAX_RECORD.match(records, start)) and (length := int(record[1])):
            start = min(start + length, len(records))
            self._spend(max(0, record.end() - start))

    def _spend(self, work: int) -> None:
        self._work += work
        self._work_on_this_header += work
        if self._work > _MOST_WORK_A_TAR or self._work_on_this_header > _MOST_WORK_A_HEADER:
            raise Unusable("The archive's headers are far too large. Make a plain zip of the bot's own files.")
