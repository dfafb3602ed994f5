"""Distinguish a damaged store from a failing host, and tell the user what to do about each."""

import os
import sqlite3
import zlib
from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path
from typing import TypeVar

import msgspec

from arena.common.errors import HostError, InputError
from arena.common.system.filesystems import filesystem_type, is_network_filesystem
from arena.common.text import one_line

Value = TypeVar("Value")

_HOST_FAILURES = (
    "SQLITE_FULL", "SQLITE_IOERR", "SQLITE_CANTOPEN", "SQLITE_READONLY", "SQLITE_BUSY", "SQLITE_NOMEM",
    "SQLITE_PROTOCOL", "SQLITE_PERM",
)  # fmt: skip


class DamagedStoreError(Exception):
    """The store is damaged, as the message describes. `translate_store_errors` adds the file's name and the fix."""


@contextmanager
def translate_store_errors(path: Path) -> Iterator[None]:
    """Turn damage to the store into an InputError, and a failure of the host into a HostError."""
    try:
        yield
    except DamagedStoreError as damage:
        raise _damage_error(path, str(damage)) from None
    except UnicodeDecodeError:  # SQLite's message quotes the damaged bytes, so Python cannot decode it.
        raise _damage_error(path, "the layout of its tables cannot be read") from None
    except sqlite3.Error as error:
        if not _is_host_failure(path, error):
            # The message is cut, because Python quotes text that it cannot decode, which may hold the secret seed.
            raise _damage_error(path, str(error).partition(" with text ")[0]) from None
        advice = "Check the disk's free space and the folder's permissions, then run the same command again."
        if is_network_filesystem(kind := filesystem_type(path)):
            advice += f" The folder is on {kind}: if this happens again, copy it to a local disk and use the copy."
        raise HostError(f"Cannot use {path}: {error}. {advice} The games stored so far are safe.") from None


def decode_json(decoder: msgspec.json.Decoder[Value], text: str | bytes, description: str) -> Value:
    try:
        return decoder.decode(text)
    except (msgspec.DecodeError, UnicodeDecodeError) as error:
        raise DamagedStoreError(f"{description} cannot be read: {error}") from None


def decompress(data: bytes, description: str) -> bytes:
    try:
        return zlib.decompress(data)
    except zlib.error:
        raise DamagedStoreError(f"{description} cannot be unpacked") from None


def _is_host_failure(path: Path, error: sqlite3.Error) -> bool:
    name: str = getattr(error, "sqlite_errorname", "")
    if name == "SQLITE_READONLY" and os.access(path, os.W_OK) and os.access(path.parent, os.W_OK):
        # The file and its folder are writable. Unless a side file is read-only, the store's header must be damaged.
        return any(not os.access(side, os.W_OK) for side in path.parent.glob(f"{path.name}-*"))
    return name.startswith(_HOST_FAILURES)


def _damage_error(path: Path, cause: str) -> InputError:
    return InputError(
        f"{path} is damaged ({one_line(cause)}), and was not changed. Restore it from a copy, or set it aside and "
        "start again with `arena run --fresh`."
    )
