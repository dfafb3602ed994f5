"""Reads wheels and tarballs, which are untrusted: it gives plain files only, and only inside the folder."""

import errno
import gzip
import tarfile
import zipfile
import zlib
from collections.abc import Callable, Iterator
from contextlib import contextmanager
from dataclasses import dataclass
from functools import partial
from typing import IO

from arena.common.limits import MB
from arena.common.system.files import objection_to
from arena.common.text import quote
from arena.league.bots.packages import Package
from arena.league.bots.spec import Unusable
from arena.league.bots.tree import LONGEST_NAME
from arena.submissions.dependencies.downloads import path_of
from arena.submissions.dependencies.quota import Meter

LARGEST_READ = 16 * MB
DEEPEST = 64
LONGEST_PATH = 2000

_DAMAGE = (
    zipfile.BadZipFile, tarfile.TarError, gzip.BadGzipFile, zlib.error, EOFError, ValueError,
    RuntimeError,
)  # fmt: skip
_WHEEL_FOLDERS = {"purelib": [], "platlib": [], "data": [], "scripts": ["bin"], "headers": ["include"]}


@dataclass(frozen=True)
class Member:
    path: str
    """Within the environment."""
    executable: bool
    open: Callable[[], IO[bytes] | None]


@contextmanager
def reading(file: str) -> Iterator[None]:
    try:
        yield
    except (*_DAMAGE, OSError) as error:
        # zipfile seeks to wherever a damaged file tells it to. Any other OSError is the disk's.
        if not isinstance(error, _DAMAGE) and getattr(error, "errno", None) != errno.EINVAL:
            raise
        raise Unusable(
            f"{quote(file)} is damaged. The package may be broken, or the index's copy of it. Try another version.",
            "unclear",
        ) from None


def members(package: Package, meter: Meter) -> Iterator[Member]:
    """Each is counted before it is read. Use within `reading`."""
    folders: set[str] = set()
    for member in _in_tarball(package, meter) if package.place else _in_wheel(package, meter):
        folder = member.path
        while (folder := folder.rpartition("/")[0]) and folder not in folders:
            folders.add(folder)
            meter.count_file(0, quote(package.file))
        yield member


def vet(package: Package, meter: Meter) -> None:
    """Raise Unusable for what could not be unpacked."""
    with reading(package.file):
        for _ in members(package, meter):
            pass


def check_compression(item: zipfile.ZipInfo) -> None:
    """zipfile unpacks the other kinds with no bound on memory."""
    if item.compress_type not in (zipfile.ZIP_STORED, zipfile.ZIP_DEFLATED):
        raise zipfile.BadZipFile


def _in_wheel(package: Package, meter: Meter) -> Iterator[Member]:
    with zipfile.ZipFile(path_of(package.sha256)) as wheel:
        for item in wheel.infolist():
            parts = _parts(item.filename, package)
            if not parts or item.is_dir() or "__pycache__" in parts:
                continue
            meter.count_file(item.file_size, quote(package.file))  # zipfile gives no more than this.
            check_compression(item)
            executable = bool(item.external_attr >> 16 & 0o111)
            if len(parts) > 2 and parts[0].endswith(".data") and parts[1] in _WHEEL_FOLDERS:
                executable |= parts[1] == "scripts"
                parts = _WHEEL_FOLDERS[parts[1]] + parts[2:]
            yield Member("/".join(parts), executable, partial(wheel.open, item))


def _in_tarball(package: Package, meter: Meter) -> Iterator[Member]:
    place = _parts(package.place, package)
    with _BoundedGzip(path_of(package.sha256)) as stream, tarfile.open(fileobj=stream, mode="r:") as tarball:
        counted = 0
        for item in tarball:
            if item.size < 0 or tarball.offset <= counted:
                raise tarfile.ReadError
            # With its headers, which can be made as large as any file.
            meter.count_file(max(item.size, tarball.offset - counted), quote(package.file))
            counted = tarball.offset
            inside = _parts(item.name, package)[1:]  # Everything is in one folder, of any name.
            if item.isfile() and inside:  # npm leaves links out too.
                yield Member("/".join(place + inside), bool(item.mode & 0o111), partial(tarball.extractfile, item))


class _BoundedGzip(gzip.GzipFile):
    """tarfile reads a header's extension whole, however large it claims to be."""

    def read(self, size: int | None = -1) -> bytes:
        if size is None or not 0 <= size <= LARGEST_READ:
            raise tarfile.ReadError
        return super().read(size)


def _parts(path: str, package: Package) -> list[str]:
    parts = [part for part in path.split("/") if part not in ("", ".")]
    if path.startswith("/") or ".." in parts:
        raise Unusable(f"{quote(package.file)} holds {quote(path)}, which leaves its folder. Use another package.")
    if objection := objection_to(path):
        raise Unusable(f"{quote(package.file)} holds {quote(path)}, and {objection}. Use another package.", "host")
    sizes = [len(part.encode(errors="replace")) for part in parts]
    if len(parts) > DEEPEST or sum(sizes) > LONGEST_PATH or max(sizes, default=0) > LONGEST_NAME:
        raise Unusable(f"{quote(package.file)} holds {quote(path)}, which is too long a path. Use another package.")
    return parts
