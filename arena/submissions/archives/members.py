"""Lists and reads the members of a zip, a tar or a 7z. Every call into zipfile and tarfile is here."""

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
from arena.league.bots.spec import Unusable
from arena.league.bots.tree import MAX_BYTES, Budget
from arena.submissions.archives.decoder import Decoder
from arena.submissions.archives.decoder_process import MOST_MEMBERS
from arena.submissions.archives.meters import TOO_MANY_FILES, MeteredTar, MeteredZip, MeteredZipFile, damaged

_END_OF_ZIP = b"PK\x05\x06"
_LONGEST_LISTING = 8 * MB
_DEFLATE64 = 9
_PIECE = 1 << 16


class Member(NamedTuple):
    name: str
    size: int
    read: Callable[[], bytes]
    is_link: bool = False
    is_hard_link: bool = False


@contextmanager
def _blaming_archive() -> Iterator[None]:
    """For a library's call alone. The archive is in memory, so of the host only the memory can fail."""
    try:
        yield
    except (Unusable, MemoryError):
        raise
    except Exception as error:  # On a crafted archive, zipfile and tarfile raise errors of nearly every kind.
        raise damaged(error) from None


def seven_zip_members(data: bytes, decoder: Decoder) -> Iterator[Member]:
    for index, (name, size, is_link) in enumerate(decoder.list_7z(data)):
        yield Member(name, size, partial(decoder.read_7z, index, size), is_link)


def zip_members(data: bytes, decoder: Decoder) -> Iterator[Member]:
    end = data.rfind(_END_OF_ZIP)
    if end >= 0 and int.from_bytes(data[end + 12 : end + 16], "little") in range(_LONGEST_LISTING, 2**32 - 1):
        raise Unusable(TOO_MANY_FILES)
    file = MeteredZip(data)
    with _blaming_archive():
        archive = zipfile.ZipFile(file)
    file.is_listing = False
    for info in archive.infolist():
        member = zip_member(archive, info, decoder)
        if not info.filename.endswith(("/", "\\")):
            yield member


def zip_member(archive: zipfile.ZipFile, info: zipfile.ZipInfo, decoder: Decoder) -> Member:
    if info.flag_bits & 1:
        raise Unusable("The zip has a password. Submit it without one.")
    read = partial(_read_zipped, archive, info)
    if info.compress_type == _DEFLATE64:
        read = partial(_read_deflate64, archive, info, decoder)
    elif info.compress_type not in (zipfile.ZIP_STORED, zipfile.ZIP_DEFLATED):
        # Python unpacks the other methods without a bound, whatever size the archive claims.
        raise Unusable("The zip uses an unusual compression. Make it again with the usual one, deflate.")
    return Member(zip_name(info), info.file_size, read, is_zipped_link(info))


def is_zipped_link(info: zipfile.ZipInfo) -> bool:
    return stat.S_ISLNK(info.external_attr >> 16)


def open_zip(path: Path, most_listed: int, until: ExitStack) -> zipfile.ZipFile | None:
    """Where it lies, since a class's may not fit in memory. Nothing if it is damaged, or its listing is longer."""
    with suppress(Unusable, OSError):
        file = until.enter_context(MeteredZipFile(path, most_listed))
        with _blaming_archive():
            archive = zipfile.ZipFile(file)
        file.most_at_once = None
        return archive
    return None


def _read_zipped(archive: zipfile.ZipFile, info: zipfile.ZipInfo) -> bytes:
    with _blaming_archive(), archive.open(info) as member:
        return member.read(info.file_size + 1)


def _read_deflate64(archive: zipfile.ZipFile, info: zipfile.ZipInfo, decoder: Decoder) -> bytes:
    """What Windows makes of a large folder. zipfile does not know it, but hands over its bytes as if stored."""
    as_stored = copy.copy(info)
    as_stored.compress_type, as_stored.file_size = zipfile.ZIP_STORED, info.compress_size
    del as_stored.CRC
    data = decoder.inflate64(_read_zipped(archive, as_stored), info.file_size)
    if zlib.crc32(data) != info.CRC:
        raise damaged("a file's checksum is wrong")
    return data


def zip_name(info: zipfile.ZipInfo) -> str:
    try:  # macOS writes UTF-8 names without the flag that says so.
        return info.filename if info.flag_bits & 0x800 else info.filename.encode("cp437").decode()
    except UnicodeError:
        return info.filename


def tar_members(data: bytes) -> Iterator[Member]:
    file = MeteredTar(_decompressed(data))
    with _blaming_archive():
        archive = tarfile.TarFile(fileobj=file)
    for number, info in enumerate(_tar_headers(archive, file)):
        if number > MOST_MEMBERS:
            raise Unusable(TOO_MANY_FILES)
        name = info.name.encode(errors="replace").decode()
        if info.issym() or info.islnk():
            to_root = "../" * posixpath.normpath(name).count("/") if info.islnk() else ""
            read = partial(posixpath.join(to_root, info.linkname).encode, errors="replace")
            yield Member(name, 0, read, is_link=True, is_hard_link=info.islnk())
        elif info.isfile():
            # A negative size reads as an empty file, and must not buy room for the others.
            yield Member(name, max(info.size, 0), partial(_read_tarred, archive, info))


def _tar_headers(archive: tarfile.TarFile, file: MeteredTar) -> Iterator[tarfile.TarInfo]:
    while True:
        file.is_listing = True
        with _blaming_archive():
            info = archive.next()
        if info is None:
            return
        file.finish_header(archive, info)
        file.is_listing = False
        info.pax_headers = {}  # The archive keeps every header, and these records are already applied.
        yield info


def _read_tarred(archive: tarfile.TarFile, info: tarfile.TarInfo) -> bytes:
    with _blaming_archive():
        member = archive.extractfile(info)
        # In pieces: in one read, tarfile copies all that it has so far for each hole of a sparse file.
        return b"".join(iter(partial(member.read, _PIECE), b"")) if member else b""


def _decompressed(data: bytes) -> bytes:
    if data.startswith(b"\x1f\x8b"):
        with _blaming_archive():
            data = zlib.decompressobj(wbits=31).decompress(data, MAX_BYTES + 1)
    Budget().spend(len(data))
    return data
