"""Unpacks untrusted archives into memory."""

import io
import posixpath
import re
import stat
import tarfile
import zipfile
import zlib
from collections.abc import Callable, Iterator
from functools import partial
from typing import NamedTuple

from arena.bots.spec import Unusable
from arena.bots.tree import MAX_BYTES, MAX_DEPTH, Budget, Tree, is_litter
from arena.limits import MB
from arena.text import quote

_SUFFIX = re.compile(r"(\.zip)+$|\.(tar|tgz|tar\.gz)$", re.IGNORECASE)
_END_OF_ZIP = b"PK\x05\x06"
_LONGEST_LISTING = 8 * MB
_MOST_MEMBERS = 50_000
_LONGEST_NAME = 255


class _Member(NamedTuple):
    name: str
    size: int
    read: Callable[[], bytes]
    is_link: bool = False


def is_archive(name: str) -> bool:
    return _SUFFIX.search(name) is not None


def stem(name: str) -> str:
    return _SUFFIX.sub("", name) if is_archive(name) else posixpath.splitext(name)[0]


def unpack(name: str, data: bytes, budget: Budget) -> Tree:
    try:
        members = _zip_members(data) if name.lower().endswith(".zip") else _tar_members(data)
        return _collect(members, budget)
    except Unusable:
        raise
    except Exception as error:  # On a crafted archive, zipfile and tarfile raise errors of nearly every kind.
        raise Unusable(f"The archive is damaged or of another kind ({error}). Make a plain zip again.") from None


def _collect(members: Iterator[_Member], budget: Budget) -> Tree:
    tree: Tree = {}
    links = {}
    for member in members:
        path = _inside(member.name, f"the path {quote(member.name)}")
        if path == "." or any(map(is_litter, path.split("/"))):
            continue
        budget.spend(member.size)
        if member.is_link:
            target = member.read().decode(errors="replace")
            links[path] = _inside(posixpath.join(posixpath.dirname(path), target), f"the link {quote(path)}")
        else:
            tree[path] = member.read()
    # Links become copies: with none on disk, no chain of them can lead out.
    for path, target in links.items():
        if target in tree:
            budget.spend(len(tree[target]))
            tree[path] = tree[target]
    for path in tree:
        if any(path[: slash.start()] in tree for slash in re.finditer("/", path)):
            raise Unusable(f"In the archive, part of {quote(path)} is both a file and a folder. Make the zip again.")
    return tree


def _inside(name: str, what: str) -> str:
    path = posixpath.normpath(name.replace("\\", "/"))
    parts = path.split("/")
    if parts[0] in ("", "..") or re.match(r"[A-Za-z]:", path):
        raise Unusable(f"In the archive, {what} leaves its folder. Zip the bot's own files only.")
    if len(parts) > MAX_DEPTH or any(len(part.encode()) > _LONGEST_NAME for part in parts):
        raise Unusable(f"In the archive, {what} is too long or too deep.")
    return path


def _zip_members(data: bytes) -> Iterator[_Member]:
    end = data.rfind(_END_OF_ZIP)
    if end >= 0 and int.from_bytes(data[end + 12 : end + 16], "little") in range(_LONGEST_LISTING, 2**32 - 1):
        raise Unusable("The archive lists far too many files. Submit only the bot's own files.")
    archive = zipfile.ZipFile(io.BytesIO(data))
    for info in archive.infolist():
        if info.flag_bits & 1:
            raise Unusable("The zip has a password. Submit it without one.")
        if info.compress_type not in (zipfile.ZIP_STORED, zipfile.ZIP_DEFLATED):
            # Python unpacks the other methods without a bound, whatever size the archive claims.
            raise Unusable("The zip uses an unusual compression. Make it again with the usual one, deflate.")
        if not info.filename.endswith(("/", "\\")):
            read = partial(_read_zipped, archive, info)
            yield _Member(_zip_name(info), info.file_size, read, stat.S_ISLNK(info.external_attr >> 16))


def _read_zipped(archive: zipfile.ZipFile, info: zipfile.ZipInfo) -> bytes:
    with archive.open(info) as member:
        return member.read(info.file_size + 1)


def _zip_name(info: zipfile.ZipInfo) -> str:
    try:  # macOS writes UTF-8 names without the flag that says so.
        return info.filename if info.flag_bits & 0x800 else info.filename.encode("cp437").decode()
    except UnicodeError:
        return info.filename


def _tar_members(data: bytes) -> Iterator[_Member]:
    with tarfile.open(fileobj=io.BytesIO(_decompressed(data)), mode="r:") as archive:
        for number, info in enumerate(archive):
            if number > _MOST_MEMBERS:
                raise Unusable("The archive lists far too many files. Submit only the bot's own files.")
            name = info.name.encode(errors="replace").decode()
            if info.issym() or info.islnk():
                to_root = "../" * posixpath.normpath(name).count("/") if info.islnk() else ""
                yield _Member(name, 0, partial(posixpath.join(to_root, info.linkname).encode, errors="replace"), True)
            elif info.isfile() and (member := archive.extractfile(info)):
                yield _Member(name, info.size, member.read)


def _decompressed(data: bytes) -> bytes:
    if data.startswith(b"\x1f\x8b"):
        data = zlib.decompressobj(wbits=31).decompress(data, MAX_BYTES + 1)
    Budget().spend(len(data))
    return data
