"""The program that decodes a 7z, or a zip's deflate64 files. Every call into py7zr and inflate64 is here.

Neither library bounds its memory or its time, and their native code may crash on a damaged archive. So they get a
process of their own, which `decoder.py` starts. It imports nothing of arena, and writes nothing to the disk.
"""

import importlib
import io
import json
import os
import signal
import stat
import struct
import sys
import threading
import zlib
from collections.abc import Iterator
from contextlib import suppress
from enum import IntEnum, auto
from typing import IO, Any

NUMBER = struct.Struct("<Q")
PIECE = 1 << 20
MOST_MEMBERS = 50_000
LONGEST_LISTING = 16 << 20
MOST_SKIPPED = 1 << 30
MOST_MEMORY = 1 << 30

_HEAD = struct.Struct("<BQ")
_MEMORY_FOR_LISTING = 384 << 20
_DEFLATE64_PIECE = 1024
"""Inflates to 32 MB at the most."""
_NOT_FILES = (stat.S_IFDIR, stat.S_IFIFO, stat.S_IFSOCK, stat.S_IFCHR, stat.S_IFBLK)


class Kind(IntEnum):
    """Of a message. A request is answered by any number of DATA, and then by DONE or a refusal."""

    LIST_7Z = auto()
    READ_7Z = auto()
    INFLATE64 = auto()

    DATA = auto()
    DONE = auto()

    DAMAGED = auto()
    PASSWORD = auto()
    UNUSUAL_METHOD = auto()
    HUGE_LISTING = auto()
    HUGE_LITTER = auto()
    HUNGRY = auto()
    HOST_LACKS_MEMORY = auto()


def send(pipe: IO[bytes], kind: Kind, payload: bytes = b"") -> None:
    pipe.write(_HEAD.pack(kind, len(payload)))
    pipe.write(payload)
    pipe.flush()


def receive(pipe: IO[bytes], most: int = sys.maxsize) -> tuple[int, bytes] | None:
    """None if the other end has gone, or sends more than it may."""
    if len(head := pipe.read(_HEAD.size)) < _HEAD.size:
        return None
    kind, size = _HEAD.unpack(head)
    return (kind, payload) if size <= most and len(payload := pipe.read(size)) == size else None


class _Refusal(Exception):
    def __init__(self, kind: Kind) -> None:
        self.kind = kind


class _Block:
    """Files that were compressed as one stream, and so can only be read in order."""

    def __init__(self, folder: Any, packed: io.BytesIO, packed_size: int) -> None:
        from py7zr.compressor import SevenZipDecompressor

        self.folder, self.position = folder, 0
        self._packed, self._undecoded = packed, folder.get_unpack_size()
        self._decompressor = SevenZipDecompressor(folder.coders, packed_size, folder.unpacksizes, None)
        self._decoded = io.BytesIO()

    def read(self, size: int) -> Iterator[bytes]:
        end = self.position + size
        while self.position < end:
            if piece := self._decoded.read(end - self.position):
                self.position += len(piece)
                yield piece
            else:
                self._decode_more()

    def _decode_more(self) -> None:
        before = self._packed.tell()
        decoded = self._decompressor.decompress(self._packed, min(self._undecoded, PIECE))
        if not decoded and self._packed.tell() == before:
            raise EOFError("a file ends early")
        self._undecoded -= len(decoded)
        self._decoded = io.BytesIO(decoded)


class _SevenZip:
    """py7zr's own extraction mends names, and decodes what it skips without a bound. This goes by the index."""

    def __init__(self, data: bytes) -> None:
        import py7zr

        self._packed = io.BytesIO(data)
        self._archive: Any = py7zr.SevenZipFile(self._packed)
        if self._archive.needs_password():
            raise _Refusal(Kind.PASSWORD)
        if len(self._archive.files) > MOST_MEMBERS:
            raise _Refusal(Kind.HUGE_LISTING)
        self._files = list(self._without_folders())
        self._extents = dict(self._extents_of_blocks())
        self._block: _Block | None = None
        self._skipped = 0

    def listing(self) -> bytes:
        rows = [(file.filename, file.uncompressed, file.is_symlink) for file, _ in self._files]
        listing = json.dumps(rows, ensure_ascii=False).encode(errors="replace")
        if len(listing) > LONGEST_LISTING:
            raise _Refusal(Kind.HUGE_LISTING)
        return listing

    def read(self, index: int) -> Iterator[bytes]:
        file, offset = self._files[index]
        if not file.uncompressed:
            return
        if self._block is None or self._block.folder is not file.folder:
            self._block = None  # Frees its dictionary before the next is made.
            start, size = self._extents[id(file.folder)]
            self._packed.seek(start)
            self._block = _Block(file.folder, self._packed, size)
        self._skipped += offset - self._block.position
        if self._skipped > MOST_SKIPPED:
            raise _Refusal(Kind.HUGE_LITTER)
        for _ in self._block.read(offset - self._block.position):
            pass
        checksum = 0
        for piece in self._block.read(file.uncompressed):
            checksum = zlib.crc32(piece, checksum)
            yield piece
        if file.crc32 not in (None, checksum):
            raise ValueError("a file's checksum is wrong")

    def _without_folders(self) -> Iterator[tuple[Any, int]]:
        """Each file or link, and where it starts in its block."""
        ends: dict[int, int] = {}
        for file in self._archive.files:
            if file.uncompressed < 0:  # It would buy room for the others.
                raise ValueError("a file's size is negative")
            offset = ends.get(id(file.folder), 0)
            ends[id(file.folder)] = offset + file.uncompressed
            if not (file.is_directory or file.st_fmt in _NOT_FILES):
                yield file, offset

    def _extents_of_blocks(self) -> Iterator[tuple[int, tuple[int, int]]]:
        if not any(file.uncompressed for file, _ in self._files):
            return
        streams = self._archive.header.main_streams
        start, sizes = self._archive.afterheader + streams.packinfo.packpos, iter(streams.packinfo.packsizes)
        for folder in streams.unpackinfo.folders:
            inputs = sum(coder["numinstreams"] for coder in folder.coders) - len(folder.bindpairs)
            size = sum(size for _, size in zip(range(inputs), sizes, strict=False))
            yield id(folder), (start, size)
            start += size


def _inflate64(request: bytes) -> Iterator[bytes]:
    """No more than the size that the zip claims."""
    import inflate64

    inflater, (left,) = inflate64.Inflater(), NUMBER.unpack_from(request)
    for start in range(NUMBER.size, len(request), _DEFLATE64_PIECE):
        if not left or inflater.eof:
            return
        piece = inflater.inflate(request[start : start + _DEFLATE64_PIECE])[:left]
        left -= len(piece)
        yield piece


class _Server:
    def __init__(self) -> None:
        self._has_full_memory = True

    def serve(self, requests: IO[bytes], replies: IO[bytes]) -> None:
        send(replies, Kind.DONE)
        while request := receive(requests):
            try:
                for piece in self._answer(*request):
                    send(replies, Kind.DATA, piece)
                ending = Kind.DONE, b""
            except MemoryError:
                hungry = Kind.HUGE_LISTING if request[0] == Kind.LIST_7Z else Kind.HUNGRY
                ending = hungry if self._has_full_memory else Kind.HOST_LACKS_MEMORY, b""
            except Exception as error:  # On a crafted archive, the libraries raise errors of nearly every kind.
                ending = _kind_of(error), str(error)[:200].encode(errors="replace")
            send(replies, *ending)

    def _answer(self, kind: int, payload: bytes) -> Iterator[bytes]:
        memory = len(payload) + _MEMORY_FOR_LISTING if kind == Kind.LIST_7Z else MOST_MEMORY
        self._has_full_memory = _limit_memory(memory)
        if kind == Kind.LIST_7Z:
            self._archive = _SevenZip(payload)
            yield self._archive.listing()
        elif kind == Kind.READ_7Z:
            yield from self._archive.read(*NUMBER.unpack(payload))
        else:
            yield from _inflate64(payload)


def _kind_of(error: Exception) -> Kind:
    if isinstance(error, _Refusal):
        return error.kind
    by_name = {"PasswordRequired": Kind.PASSWORD, "UnsupportedCompressionMethodError": Kind.UNUSUAL_METHOD}
    return by_name.get(type(error).__name__, Kind.DAMAGED)


if sys.platform == "win32":
    TOO_SLOW: tuple[int, ...] = (124,)

    def _limit_memory(size: int) -> bool:
        return True  # Windows runs only bots that are trusted.

    def _limit_time(cpu_seconds: int, seconds: int) -> None:
        timer = threading.Timer(seconds, os._exit, TOO_SLOW)
        timer.daemon = True
        timer.start()

else:
    import resource

    TOO_SLOW: tuple[int, ...] = (-signal.SIGXCPU, -signal.SIGALRM)
    """The statuses with which this program ends when its time is up."""

    def _limit_memory(size: int) -> bool:
        """False if the host's own limit is lower."""
        return _limit(resource.RLIMIT_AS, size)

    def _limit_time(cpu_seconds: int, seconds: int) -> None:
        deadlines = (signal.SIGXCPU, signal.SIGALRM)
        for number in deadlines:
            signal.signal(number, signal.SIG_DFL)
        signal.pthread_sigmask(signal.SIG_UNBLOCK, deadlines)
        _limit(resource.RLIMIT_CORE, 1)  # Unlike 0, this also keeps a crash from the host's crash reporter.
        _limit(resource.RLIMIT_CPU, cpu_seconds)
        signal.alarm(seconds)

    def _limit(what: int, value: int) -> bool:
        ceiling = resource.getrlimit(what)[1]
        allowed = value if ceiling == resource.RLIM_INFINITY else min(value, ceiling)
        with suppress(ValueError, OSError):  # macOS may refuse any change.
            resource.setrlimit(what, (allowed, ceiling))
        return allowed == value


def main(library: str, cpu_seconds: str, seconds: str) -> None:
    importlib.import_module(library)  # Before the first reply: until then, a failure is the host's.
    _limit_time(int(cpu_seconds), int(seconds))
    _Server().serve(sys.stdin.buffer, sys.stdout.buffer)
