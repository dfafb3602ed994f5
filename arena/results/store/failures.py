"""Tells a damaged store from a failing host, and says what to do about each."""

import os
import sqlite3
import zlib
from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path
from typing import TypeVar

import msgspec

from arena.common.errors import HostError, InputError
from arena.common.system.filesystems import is_shared, kind_of
from arena.common.text import one_line

Value = TypeVar("Value")

_HOST_FAILURES = (
    "SQLITE_FULL", "SQLITE_IOERR", "SQLITE_CANTOPEN", "SQLITE_READONLY", "SQLITE_BUSY", "SQLITE_NOMEM",
    "SQLITE_PROTOCOL", "SQLITE_PERM",
)  # fmt: skip


class Damage(Exception):
    """Says what is wrong inside a store. `explaining_failures` adds the file and the fix."""


@contextmanager
def explaining_failures(path: Path) -> Iterator[None]:
    try:
        yield
    except Damage as damage:
        raise _damaged(path, str(damage)) from None
    except UnicodeDecodeError:  # SQLite's complaint quotes the damaged bytes, and Python cannot read the complaint.
        raise _damaged(path, "the layout of its tables cannot be read") from None
    except sqlite3.Error as error:
        if not _is_host_failure(path, error):
            # Python quotes text that it cannot decode, which may hold the seed.
            raise _damaged(path, str(error).partition(" with text ")[0]) from None
        advice = "Check the disk's free space and the folder's permissions, then run the same command again."
        if is_shared(kind := kind_of(path)):
            advice += f" The folder is on {kind}: if this goes on, copy it to a local disk and use the copy."
        raise HostError(f"Cannot use {path}: {error}. {advice} The games stored so far are safe.") from None


def decoded(decoder: msgspec.json.Decoder[Value], text: str | bytes, what: str) -> Value:
    try:
        return decoder.decode(text)
    except (msgspec.DecodeError, UnicodeDecodeError) as error:
        raise Damage(f"{what} cannot be read: {error}") from None


def unpacked(data: bytes, what: str) -> bytes:
    try:
        return zlib.decompress(data)
    except zlib.error:
        raise Damage(f"{what} cannot be unpacked") from None


def _is_host_failure(path: Path, error: sqlite3.Error) -> bool:
    name: str = getattr(error, "sqlite_errorname", "")
    if name == "SQLITE_READONLY" and os.access(path, os.W_OK) and os.access(path.parent, os.W_OK):
        # Nothing on the host forbids writing, unless it is a side file. So the file's own header does.
        return any(not os.access(side, os.W_OK) for side in path.parent.glob(f"{path.name}-*"))
    return name.startswith(_HOST_FAILURES)


def _damaged(path: Path, cause: str) -> InputError:
    return InputError(
        f"{path} is damaged ({one_line(cause)}), and was left untouched. Restore it from a copy, or set it aside and "
        "start again with `arena run --fresh`."
    )
