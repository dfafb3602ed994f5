"""The folder where bots' files are kept by their hash, and built."""

import hashlib
import os
import shutil
from pathlib import Path

import msgspec

from arena.common.atomic import write_whole
from arena.common.errors import HostError
from arena.common.limits import MB
from arena.common.system import user
from arena.league.bots.spec import Unusable
from arena.league.bots.tree import Tree

NEARLY_FULL = 32 * MB
"""No one bot may take more than this if it then leaves less."""

# Made together, so that none is still missing when a build has filled the disk.
_PARTS = ("sources", "builds", "sdk", "empty", "comparisons", "downloads", "environments", "luck")


def cache_folder(part: str = "") -> Path:
    chosen = os.environ.get("ARENA_CACHE")
    folders = [Path(chosen)] if chosen else user.cache_folders()
    for folder in folders:
        try:
            folder.mkdir(mode=0o700, parents=True, exist_ok=True)
            if chosen or user.owns(folder):
                for each in _PARTS:
                    (folder / each).mkdir(exist_ok=True)
                return (folder / part).resolve()
        except OSError:
            continue
    raise HostError(f"Cannot write in {folders[0]}, where bots are built. Free some space, or set ARENA_CACHE.")


def too_large_for(what: str, free: int) -> Unusable:
    """Within its allowance, a bot that does not fit may be greedy, or the disk small."""
    return Unusable(
        f"{what} needs more room than this host has for it ({free // MB:,} MB are free). Make it smaller; or free "
        "some space or point ARENA_CACHE at a larger disk, and run again with --update.",
        "unclear",
    )


def store_tree(tree: Tree) -> str:
    """Keep a bot's files, and return their hash. Raises Unusable."""
    pack = msgspec.msgpack.encode(tree, order="sorted")
    free = shutil.disk_usage(cache_folder()).free
    crowds_out = len(pack) > NEARLY_FULL and NEARLY_FULL <= free < len(pack) + NEARLY_FULL
    if crowds_out and not has_pack(hashlib.sha256(pack).hexdigest()):
        raise too_large_for("It", free)
    return store_pack(pack)


def store_pack(pack: bytes) -> str:
    digest = hashlib.sha256(pack).hexdigest()
    path = pack_path(digest)
    try:
        if has_pack(digest):
            path.touch()  # Pruning goes by the last use.
        else:
            write_whole(path, pack)
    except OSError as error:
        raise HostError(f"Cannot write in {path.parent}: {error.strerror}. Free some space and run again.") from None
    return digest


def pack_path(digest: str) -> Path:
    return cache_folder("sources") / digest


def has_pack(digest: str) -> bool:
    return _whole_pack(digest) is not None


def load_pack(digest: str) -> bytes:
    pack = _whole_pack(digest)
    if pack is None:
        raise HostError(f"A bot's files in {cache_folder()} have gone or are damaged. Run the command again.")
    return pack


def load_tree(digest: str) -> Tree:
    return tree_in(load_pack(digest))


def tree_in(pack: bytes) -> Tree:
    tree: Tree = msgspec.msgpack.decode(pack)
    return tree


def _whole_pack(digest: str) -> bytes | None:
    try:
        pack = pack_path(digest).read_bytes()
    except OSError:
        return None
    return pack if hashlib.sha256(pack).hexdigest() == digest else None
