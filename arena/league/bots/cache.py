"""Manage the cache folder, where bots' files are stored by their hash and where bots are built.

A pack is all the files of one bot, encoded as one MessagePack value.
"""

import hashlib
import os
import shutil
from pathlib import Path

import msgspec

from arena.common.atomic import write_atomically
from arena.common.errors import HostError
from arena.common.limits import MB
from arena.common.system import user
from arena.league.bots.spec import UnusableBotError
from arena.league.bots.tree import Tree

MIN_FREE_BYTES = 32 * MB
"""A bot that is larger than this must leave at least this much disk space free."""

# These are all created at once, so that none is still missing after a build has filled the disk.
_SUBFOLDERS = ("sources", "builds", "sdk", "empty", "comparisons", "downloads", "environments", "weights", "games")


def cache_folder(subfolder: str = "") -> Path:
    """Return the cache folder or one of its subfolders, and create it if it is missing."""
    configured = os.environ.get("ARENA_CACHE")
    folders = [Path(configured)] if configured else user.cache_folders()
    for folder in folders:
        try:
            folder.mkdir(mode=0o700, parents=True, exist_ok=True)
            if configured or user.owns(folder):
                for name in _SUBFOLDERS:
                    (folder / name).mkdir(exist_ok=True)
                return (folder / subfolder).resolve()
        except OSError:
            continue
    raise HostError(f"Cannot write in {folders[0]}, where bots are built. Free some space, or set ARENA_CACHE.")


def disk_space_error(subject: str, free_bytes: int) -> UnusableBotError:
    """Return the error for a bot that is within its size limit, but does not fit on the disk.

    The blame is "unclear", because either the bot is too large or the disk is too small.
    """
    return UnusableBotError(
        f"{subject} needs more room than this host has for it ({free_bytes // MB:,} MB are free). Free some space for "
        "the cache (ARENA_CACHE), and run again with --update.",
        "unclear",
    )


def store_tree(tree: Tree) -> str:
    """Store a bot's files in the cache, and return their hash.

    Raise UnusableBotError if they would fill the disk.
    """
    pack = msgspec.msgpack.encode(tree, order="sorted")
    free_bytes = shutil.disk_usage(cache_folder()).free
    would_fill_disk = len(pack) > MIN_FREE_BYTES and MIN_FREE_BYTES <= free_bytes < len(pack) + MIN_FREE_BYTES
    if would_fill_disk and not has_pack(hashlib.sha256(pack).hexdigest()):
        raise disk_space_error("It", free_bytes)
    return store_pack(pack)


def store_pack(pack: bytes) -> str:
    digest = hashlib.sha256(pack).hexdigest()
    path = pack_path(digest)
    try:
        if has_pack(digest):
            path.touch()  # The cache is pruned by the time of last use.
        else:
            write_atomically(path, pack)
    except OSError as error:
        raise HostError(f"Cannot write in {path.parent}: {error.strerror}. Free some space and run again.") from None
    return digest


def pack_path(digest: str) -> Path:
    return cache_folder("sources") / digest


def has_pack(digest: str) -> bool:
    return _read_intact_pack(digest) is not None


def load_pack(digest: str) -> bytes:
    pack = _read_intact_pack(digest)
    if pack is None:
        raise HostError(f"A bot's files in {cache_folder()} have gone or are damaged. Run the command again.")
    return pack


def load_tree(digest: str) -> Tree:
    return decode_tree(load_pack(digest))


def decode_tree(pack: bytes) -> Tree:
    tree: Tree = msgspec.msgpack.decode(pack)
    return tree


def _read_intact_pack(digest: str) -> bytes | None:
    """Return the pack, or None if it is missing or does not match its hash."""
    try:
        pack = pack_path(digest).read_bytes()
    except OSError:
        return None
    return pack if hashlib.sha256(pack).hexdigest() == digest else None
