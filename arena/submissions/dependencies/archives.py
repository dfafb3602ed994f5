"""Read untrusted wheels and tarballs. Only plain files are returned, and only with paths inside the target folder."""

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
from arena.common.system.files import path_problem
from arena.common.text import quote
from arena.league.bots.packages import Package
from arena.league.bots.spec import UnusableBotError
from arena.league.bots.tree import MAX_NAME_BYTES
from arena.submissions.dependencies.download_cache import path_of
from arena.submissions.dependencies.quota import QuotaMeter

MAX_READ_BYTES = 16 * MB
MAX_PATH_DEPTH = 64
MAX_PATH_BYTES = 2000

_DAMAGE_ERRORS = (
    zipfile.BadZipFile, tarfile.TarError, gzip.BadGzipFile, zlib.error, EOFError, ValueError,
    RuntimeError,
)  # fmt: skip
_WHEEL_FOLDERS = {"purelib": [], "platlib": [], "data": [], "scripts": ["bin"], "headers": ["include"]}


@dataclass(frozen=True)
class PackageMember:
    path: str
    """The path is relative to the environment's folder."""
    executable: bool
    open: Callable[[], IO[bytes] | None]


@contextmanager
def reporting_damage(file: str) -> Iterator[None]:
    """Turn the errors that a damaged archive causes in the block into UnusableBotError."""
    try:
        yield
    except (*_DAMAGE_ERRORS, OSError) as error:
        # zipfile seeks to wherever a damaged file tells it to. Any other OSError is the disk's.
        if not isinstance(error, _DAMAGE_ERRORS) and getattr(error, "errno", None) != errno.EINVAL:
            raise
        raise UnusableBotError(
            f"{quote(file)} is damaged. The package may be broken, or the index's copy of it. Try another version.",
            "unclear",
        ) from None


def members(package: Package, meter: QuotaMeter) -> Iterator[PackageMember]:
    """Yield a package's files, counting each against the quota before it is read.

    Use this inside `reporting_damage`.
    """
    folders: set[str] = set()
    files = _tarball_members(package, meter) if package.place else _wheel_members(package, meter)
    for member in files:
        folder = member.path
        while (folder := folder.rpartition("/")[0]) and folder not in folders:
            folders.add(folder)
            meter.count_file(0, quote(package.file))
        yield member


def validate_package(package: Package, meter: QuotaMeter) -> None:
    """Raise UnusableBotError if the package could not be unpacked."""
    with reporting_damage(package.file):
        for _ in members(package, meter):
            pass


def check_compression(item: zipfile.ZipInfo) -> None:
    """Raise BadZipFile unless the item is stored or deflated. zipfile unpacks other methods with no memory limit."""
    if item.compress_type not in (zipfile.ZIP_STORED, zipfile.ZIP_DEFLATED):
        raise zipfile.BadZipFile


def _wheel_members(package: Package, meter: QuotaMeter) -> Iterator[PackageMember]:
    with zipfile.ZipFile(path_of(package.sha256)) as wheel:
        for item in wheel.infolist():
            parts = _safe_path_parts(item.filename, package)
            if not parts or item.is_dir() or "__pycache__" in parts:
                continue
            meter.count_file(item.file_size, quote(package.file))  # zipfile never returns more than this size.
            check_compression(item)
            executable = bool(item.external_attr >> 16 & 0o111)
            if len(parts) > 2 and parts[0].endswith(".data") and parts[1] in _WHEEL_FOLDERS:
                executable |= parts[1] == "scripts"
                parts = _WHEEL_FOLDERS[parts[1]] + parts[2:]
            yield PackageMember("/".join(parts), executable, partial(wheel.open, item))


def _tarball_members(package: Package, meter: QuotaMeter) -> Iterator[PackageMember]:
    destination = _safe_path_parts(package.place, package)
    with _BoundedGzip(path_of(package.sha256)) as stream, tarfile.open(fileobj=stream, mode="r:") as tarball:
        counted_bytes = 0
        for item in tarball:
            if item.size < 0 or tarball.offset <= counted_bytes:
                raise tarfile.ReadError
            # Count the headers too, because they can be made as large as any file.
            meter.count_file(max(item.size, tarball.offset - counted_bytes), quote(package.file))
            counted_bytes = tarball.offset
            inner_parts = _safe_path_parts(item.name, package)[
                1:
            ]  # All files are in one top folder, which may have any name.
            if item.isfile() and inner_parts:  # npm leaves links out too.
                yield PackageMember(
                    "/".join(destination + inner_parts), bool(item.mode & 0o111), partial(tarball.extractfile, item)
                )


class _BoundedGzip(gzip.GzipFile):
    """This stream limits each read, because tarfile reads a header's extension at once, however large it is."""

    def read(self, size: int | None = -1) -> bytes:
        if size is None or not 0 <= size <= MAX_READ_BYTES:
            raise tarfile.ReadError
        return super().read(size)


def _safe_path_parts(path: str, package: Package) -> list[str]:
    """Split a path into its parts.

    Raise UnusableBotError if it leaves its folder, is too long, or is invalid on this system.
    """
    parts = [part for part in path.split("/") if part not in ("", ".")]
    if path.startswith("/") or ".." in parts:
        raise UnusableBotError(
            f"{quote(package.file)} holds {quote(path)}, which leaves its folder. Use another package."
        )
    if objection := path_problem(path):
        raise UnusableBotError(
            f"{quote(package.file)} holds {quote(path)}, and {objection}. Use another package.", "host"
        )
    sizes = [len(part.encode(errors="replace")) for part in parts]
    if len(parts) > MAX_PATH_DEPTH or sum(sizes) > MAX_PATH_BYTES or max(sizes, default=0) > MAX_NAME_BYTES:
        raise UnusableBotError(
            f"{quote(package.file)} holds {quote(path)}, which is too long a path. Use another package."
        )
    return parts
