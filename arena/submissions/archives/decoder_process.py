"""Decode a 7z, or a zip's deflate64 files, in a separate process. Every call into py7zr and inflate64 is here.

Neither library limits its memory or its time, and their native code may crash on a damaged archive. So they get their
own process, which `decoder.py` starts. It imports nothing from arena, and writes nothing to the disk.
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

UINT64 = struct.Struct("<Q")
_CHUNK_BYTES = 1 << 20
MAX_MEMBERS = 50_000
MAX_LISTING_BYTES = 16 << 20
MAX_SKIPPED_BYTES = 1 << 30
MAX_MEMORY_BYTES = 1 << 30

_MESSAGE_HEADER = struct.Struct("<BQ")
_LISTING_MEMORY_BYTES = 384 << 20
_DEFLATE64_CHUNK_BYTES = 1024
"""This much input inflates to at most 32 MB."""
_NON_FILE_TYPES = (stat.S_IFDIR, stat.S_IFIFO, stat.S_IFSOCK, stat.S_IFCHR, stat.S_IFBLK)


class DecoderMessage(IntEnum):
    """A message is a request, a reply or a refusal.

    The answer to a request is any number of DATA messages, followed by DONE or a refusal.
    """

    LIST_7Z = auto()
    READ_7Z = auto()
    INFLATE64 = auto()

    DATA = auto()
    DONE = auto()

    DAMAGED = auto()
    PASSWORD = auto()
    UNUSUAL_METHOD = auto()
    LISTING_TOO_LARGE = auto()
    TOO_MUCH_SKIPPED = auto()
    TOO_MUCH_MEMORY = auto()
    HOST_LACKS_MEMORY = auto()


def send(pipe: IO[bytes], kind: DecoderMessage, payload: bytes = b"") -> None:
    pipe.write(_MESSAGE_HEADER.pack(kind, len(payload)))
    pipe.write(payload)
    pipe.flush()


def receive(pipe: IO[bytes], max_bytes: int = sys.maxsize) -> tuple[int, bytes] | None:
    """Return the next message's kind and payload, or None if the pipe is closed or the payload is too large."""
    header = pipe.read(_MESSAGE_HEADER.size)
    if len(header) < _MESSAGE_HEADER.size:
        return None
    kind, size = _MESSAGE_HEADER.unpack(header)
    if size > max_bytes:
        return None
    payload = pipe.read(size)
    return (kind, payload) if len(payload) == size else None


class _RefusedArchiveError(Exception):
    def __init__(self, kind: DecoderMessage) -> None:
        self.kind = kind


class _Block:
    """A block holds files that were compressed as one stream, so they can only be read in order.

    The 7z format calls a block a "folder".
    """

    def __init__(self, folder: Any, packed: io.BytesIO, packed_size: int) -> None:
        from py7zr.compressor import SevenZipDecompressor

        self.folder = folder
        self.position = 0
        self._packed = packed
        self._undecoded = folder.get_unpack_size()
        self._decompressor = SevenZipDecompressor(folder.coders, packed_size, folder.unpacksizes, None)
        self._decoded = io.BytesIO()

    def read(self, size: int) -> Iterator[bytes]:
        end = self.position + size
        while self.position < end:
            if chunk := self._decoded.read(end - self.position):
                self.position += len(chunk)
                yield chunk
            else:
                self._decode_more()

    def _decode_more(self) -> None:
        before = self._packed.tell()
        decoded = self._decompressor.decompress(self._packed, min(self._undecoded, _CHUNK_BYTES))
        if not decoded and self._packed.tell() == before:
            raise EOFError("a file ends early")
        self._undecoded -= len(decoded)
        self._decoded = io.BytesIO(decoded)


class _SevenZipReader:
    """This reader takes the members of a 7z archive by their index.

    It avoids py7zr's own extraction, which changes names and has no limit on the skipped data that it decodes.
    """

    def __init__(self, data: bytes) -> None:
        import py7zr

        self._packed = io.BytesIO(data)
        self._archive: Any = py7zr.SevenZipFile(self._packed)
        if self._archive.needs_password():
            raise _RefusedArchiveError(DecoderMessage.PASSWORD)
        if len(self._archive.files) > MAX_MEMBERS:
            raise _RefusedArchiveError(DecoderMessage.LISTING_TOO_LARGE)
        self._files = list(self._files_with_offsets())
        self._extents = dict(self._block_extents())
        self._block: _Block | None = None
        self._skipped = 0

    def listing(self) -> bytes:
        rows = [(file.filename, file.uncompressed, file.is_symlink) for file, _ in self._files]
        listing = json.dumps(rows, ensure_ascii=False).encode(errors="replace")
        if len(listing) > MAX_LISTING_BYTES:
            raise _RefusedArchiveError(DecoderMessage.LISTING_TOO_LARGE)
        return listing

    def read(self, index: int) -> Iterator[bytes]:
        file, offset = self._files[index]
        if not file.uncompressed:
            return
        if self._block is None or self._block.folder is not file.folder:
            self._block = None  # Free the old block's dictionary before the next one is allocated.
            start, size = self._extents[id(file.folder)]
            self._packed.seek(start)
            self._block = _Block(file.folder, self._packed, size)
        self._skipped += offset - self._block.position
        if self._skipped > MAX_SKIPPED_BYTES:
            raise _RefusedArchiveError(DecoderMessage.TOO_MUCH_SKIPPED)
        for _ in self._block.read(offset - self._block.position):
            pass
        checksum = 0
        for chunk in self._block.read(file.uncompressed):
            checksum = zlib.crc32(chunk, checksum)
            yield chunk
        if file.crc32 not in (None, checksum):
            raise ValueError("a file's checksum is wrong")

    def _files_with_offsets(self) -> Iterator[tuple[Any, int]]:
        """Yield each file or link, with its offset in its block."""
        ends: dict[int, int] = {}
        for file in self._archive.files:
            if file.uncompressed < 0:  # A negative size would raise the size limit for the other files.
                raise ValueError("a file's size is negative")
            offset = ends.get(id(file.folder), 0)
            ends[id(file.folder)] = offset + file.uncompressed
            if not (file.is_directory or file.st_fmt in _NON_FILE_TYPES):
                yield file, offset

    def _block_extents(self) -> Iterator[tuple[int, tuple[int, int]]]:
        """Yield the id of each block, with the start and the size of its compressed data."""
        if not any(file.uncompressed for file, _ in self._files):
            return
        streams = self._archive.header.main_streams
        start = self._archive.afterheader + streams.packinfo.packpos
        sizes = iter(streams.packinfo.packsizes)
        for folder in streams.unpackinfo.folders:
            inputs = sum(coder["numinstreams"] for coder in folder.coders) - len(folder.bindpairs)
            size = sum(size for _, size in zip(range(inputs), sizes, strict=False))
            yield id(folder), (start, size)
            start += size


def _inflate64(request: bytes) -> Iterator[bytes]:
    """Yield the inflated data in chunks, up to the size that the zip declares."""
    import inflate64

    inflater = inflate64.Inflater()
    [remaining] = UINT64.unpack_from(request)
    for start in range(UINT64.size, len(request), _DEFLATE64_CHUNK_BYTES):
        if not remaining or inflater.eof:
            return
        chunk = inflater.inflate(request[start : start + _DEFLATE64_CHUNK_BYTES])[:remaining]
        remaining -= len(chunk)
        yield chunk


class _DecoderServer:
    def __init__(self) -> None:
        self._has_full_memory = True

    def serve(self, requests: IO[bytes], replies: IO[bytes]) -> None:
        send(replies, DecoderMessage.DONE)
        while request := receive(requests):
            try:
                for chunk in self._answer(*request):
                    send(replies, DecoderMessage.DATA, chunk)
                last_reply = DecoderMessage.DONE, b""
            except MemoryError:
                if not self._has_full_memory:
                    last_reply = DecoderMessage.HOST_LACKS_MEMORY, b""
                elif request[0] == DecoderMessage.LIST_7Z:
                    last_reply = DecoderMessage.LISTING_TOO_LARGE, b""
                else:
                    last_reply = DecoderMessage.TOO_MUCH_MEMORY, b""
            except Exception as error:  # On a crafted archive, the libraries raise errors of nearly every kind.
                last_reply = _refusal_kind(error), str(error)[:200].encode(errors="replace")
            send(replies, *last_reply)

    def _answer(self, kind: int, payload: bytes) -> Iterator[bytes]:
        memory = len(payload) + _LISTING_MEMORY_BYTES if kind == DecoderMessage.LIST_7Z else MAX_MEMORY_BYTES
        self._has_full_memory = _limit_memory(memory)
        if kind == DecoderMessage.LIST_7Z:
            self._archive = _SevenZipReader(payload)
            yield self._archive.listing()
        elif kind == DecoderMessage.READ_7Z:
            yield from self._archive.read(*UINT64.unpack(payload))
        else:
            yield from _inflate64(payload)


def _refusal_kind(error: Exception) -> DecoderMessage:
    if isinstance(error, _RefusedArchiveError):
        return error.kind
    by_name = {
        "PasswordRequired": DecoderMessage.PASSWORD,
        "UnsupportedCompressionMethodError": DecoderMessage.UNUSUAL_METHOD,
    }
    return by_name.get(type(error).__name__, DecoderMessage.DAMAGED)


if sys.platform == "win32":
    TIMEOUT_STATUSES: tuple[int, ...] = (124,)

    def _limit_memory(size: int) -> bool:
        return True  # Windows runs only bots that are trusted.

    def _limit_time(cpu_seconds: int, seconds: int) -> None:
        timer = threading.Timer(seconds, os._exit, TIMEOUT_STATUSES)
        timer.daemon = True
        timer.start()

else:
    import resource

    TIMEOUT_STATUSES: tuple[int, ...] = (-signal.SIGXCPU, -signal.SIGALRM)
    """This program ends with one of these statuses when its time is up."""

    def _limit_memory(size: int) -> bool:
        """Limit this process's memory. Return False if the host's own limit is lower."""
        return _set_limit(resource.RLIMIT_AS, size)

    def _limit_time(cpu_seconds: int, seconds: int) -> None:
        timeout_signals = (signal.SIGXCPU, signal.SIGALRM)
        for number in timeout_signals:
            signal.signal(number, signal.SIG_DFL)
        signal.pthread_sigmask(signal.SIG_UNBLOCK, timeout_signals)
        _set_limit(resource.RLIMIT_CORE, 1)  # Unlike 0, a limit of 1 also disables the host's crash reporter.
        _set_limit(resource.RLIMIT_CPU, cpu_seconds)
        signal.alarm(seconds)

    def _set_limit(kind: int, value: int) -> bool:
        hard_limit = resource.getrlimit(kind)[1]
        allowed = value if hard_limit == resource.RLIM_INFINITY else min(value, hard_limit)
        with suppress(ValueError, OSError):  # macOS may refuse any change.
            resource.setrlimit(kind, (allowed, hard_limit))
        return allowed == value


def main(library: str, cpu_seconds: str, seconds: str) -> None:
    # Import before the first reply, because a failure until then is blamed on the host.
    importlib.import_module(library)
    _limit_time(int(cpu_seconds), int(seconds))
    _DecoderServer().serve(sys.stdin.buffer, sys.stdout.buffer)
