"""List and read the members of a zip, a tar or a 7z. Every call into zipfile and tarfile is here."""

import copy
import posixpath
import stat
import tarfile
import zipfile
import zlib
from collections.abc import Callable, Iterator
from contextlib import ExitStack, contextmanager, suppress
from functools import partial
from pathlib import Path
from typing import NamedTuple

from arena.common.limits import MB
from arena.league.bots.spec import UnusableBotError
from arena.league.bots.tree import MAX_BYTES, FileBudget
from arena.submissions.archives.decoder import Decoder
from arena.submissions.archives.decoder_process import MAX_MEMBERS
from arena.submissions.archives.meters import (
    TOO_MANY_FILES,
    MeteredTar,
    MeteredZip,
    MeteredZipFile,
    damaged_archive_error,
)

_END_OF_ZIP = b"PK\x05\x06"
_MAX_LISTING_BYTES = 8 * MB
_DEFLATE64 = 9
_CHUNK_BYTES = 1 << 16


class ArchiveMember(NamedTuple):
    name: str
    size: int
    read: Callable[[], bytes]
    is_link: bool = False
    is_hard_link: bool = False


@contextmanager
def _errors_as_damaged_archive() -> Iterator[None]:
    """Report any error as a damaged archive. Wrap only a library call in this.

    The archive is in memory, so the only possible failure of the host is a MemoryError.
    """
    try:
        yield
    except (UnusableBotError, MemoryError):
        raise
    except Exception as error:  # On a crafted archive, zipfile and tarfile raise errors of nearly every kind.
        raise damaged_archive_error(error) from None


def seven_zip_members(data: bytes, decoder: Decoder) -> Iterator[ArchiveMember]:
    for index, (name, size, is_link) in enumerate(decoder.list_7z(data)):
        yield ArchiveMember(name, size, partial(decoder.read_7z, index, size), is_link)


def zip_members(data: bytes, decoder: Decoder) -> Iterator[ArchiveMember]:
    end = data.rfind(_END_OF_ZIP)
    if end >= 0:
        listing_bytes = int.from_bytes(data[end + 12 : end + 16], "little")
        if _MAX_LISTING_BYTES <= listing_bytes < 2**32 - 1:  # The largest value only marks a zip64 archive.
            raise UnusableBotError(TOO_MANY_FILES)
    file = MeteredZip(data)
    with _errors_as_damaged_archive():
        archive = zipfile.ZipFile(file)
    file.is_listing = False
    for info in archive.infolist():
        member = zip_member(archive, info, decoder)
        if not info.filename.endswith(("/", "\\")):
            yield member


def zip_member(archive: zipfile.ZipFile, info: zipfile.ZipInfo, decoder: Decoder) -> ArchiveMember:
    if info.flag_bits & 1:
        raise UnusableBotError("The zip has a password. Submit it without one.")
    read = partial(_read_zip_member, archive, info)
    if info.compress_type == _DEFLATE64:
        read = partial(_read_deflate64, archive, info, decoder)
    elif info.compress_type not in (zipfile.ZIP_STORED, zipfile.ZIP_DEFLATED):
        # Python unpacks the other methods without a limit, whatever size the archive declares.
        raise UnusableBotError("The zip uses an unusual compression. Make it again with the usual one, deflate.")
    return ArchiveMember(zip_name(info), info.file_size, read, is_zipped_link(info))


def is_zipped_link(info: zipfile.ZipInfo) -> bool:
    return stat.S_ISLNK(info.external_attr >> 16)


def open_zip(path: Path, max_listing_bytes: int, stack: ExitStack) -> zipfile.ZipFile | None:
    """Open a zip on the disk, because a whole class's zip may not fit in memory. It stays open until `stack` closes.

    Return None if it is damaged, or if its list of files is larger than `max_listing_bytes`.
    """
    with suppress(UnusableBotError, OSError):
        file = stack.enter_context(MeteredZipFile(path, max_listing_bytes))
        with _errors_as_damaged_archive():
            archive = zipfile.ZipFile(file)
        file.max_read_bytes = None
        return archive
    return None


def _read_zip_member(archive: zipfile.ZipFile, info: zipfile.ZipInfo) -> bytes:
    with _errors_as_damaged_archive(), archive.open(info) as member:
        return member.read(info.file_size + 1)


def _read_deflate64(archive: zipfile.ZipFile, info: zipfile.ZipInfo, decoder: Decoder) -> bytes:
    """Read a member that is compressed with deflate64, which Windows uses for large folders.

    zipfile does not support this method, but it returns the raw bytes if the member is marked as stored.
    """
    as_stored = copy.copy(info)
    as_stored.compress_type = zipfile.ZIP_STORED
    as_stored.file_size = info.compress_size
    del as_stored.CRC
    data = decoder.inflate64(_read_zip_member(archive, as_stored), info.file_size)
    if zlib.crc32(data) != info.CRC:
        raise damaged_archive_error("a file's checksum is wrong")
    return data


def zip_name(info: zipfile.ZipInfo) -> str:
    try:  # macOS writes UTF-8 names without the flag that says so.
        return info.filename if info.flag_bits & 0x800 else info.filename.encode("cp437").decode()
    except UnicodeError:
        return info.filename


def tar_members(data: bytes) -> Iterator[ArchiveMember]:
    file = MeteredTar(_decompress_tar(data))
    with _errors_as_damaged_archive():
        archive = tarfile.TarFile(fileobj=file)
    for number, info in enumerate(_tar_headers(archive, file)):
        if number > MAX_MEMBERS:
            raise UnusableBotError(TOO_MANY_FILES)
        name = info.name.encode(errors="replace").decode()
        if info.issym() or info.islnk():
            to_root = "../" * posixpath.normpath(name).count("/") if info.islnk() else ""
            read = partial(posixpath.join(to_root, info.linkname).encode, errors="replace")
            yield ArchiveMember(name, 0, read, is_link=True, is_hard_link=info.islnk())
        elif info.isfile():
            # A negative size reads as an empty file, and must not raise the size limit for the other files.
            yield ArchiveMember(name, max(info.size, 0), partial(_read_tar_member, archive, info))


def _tar_headers(archive: tarfile.TarFile, file: MeteredTar) -> Iterator[tarfile.TarInfo]:
    while True:
        file.is_listing = True
        with _errors_as_damaged_archive():
            info = archive.next()
        if info is None:
            return
        file.finish_header(archive, info)
        file.is_listing = False
        info.pax_headers = {}  # The archive keeps every header, and these records are already applied.
        yield info


def _read_tar_member(archive: tarfile.TarFile, info: tarfile.TarInfo) -> bytes:
    with _errors_as_damaged_archive():
        member = archive.extractfile(info)
        # Read in chunks. In a single read, tarfile copies all its data again for each hole of a sparse file.
        return b"".join(iter(partial(member.read, _CHUNK_BYTES), b"")) if member else b""


def _decompress_tar(data: bytes) -> bytes:
    is_whole = True
    if data.startswith(b"\x1f\x8b"):
        decompressor = zlib.decompressobj(wbits=31)
        with _errors_as_damaged_archive():
            data = decompressor.decompress(data, MAX_BYTES + 1)
        is_whole = decompressor.eof
    FileBudget().count_file(len(data))
    if not is_whole:  # tarfile would silently leave out the files after the cut.
        raise damaged_archive_error("it ends early")
    return data
