"""The folder where bots' files are kept by their hash, and built."""

import hashlib
import os
import tempfile
from pathlib import Path

import msgspec

from arena.bots.tree import Tree
from arena.errors import HostError


def cache_folder(part: str = "") -> Path:
    home = os.environ.get("XDG_CACHE_HOME") or os.path.expanduser("~/.cache")
    chosen = os.environ.get("ARENA_CACHE")
    folders = [Path(chosen)] if chosen else [Path(home, "arena"), Path(tempfile.gettempdir(), f"arena-{os.getuid()}")]
    for folder in folders:
        try:
            folder.mkdir(mode=0o700, parents=True, exist_ok=True)
            if chosen or folder.stat().st_uid == os.getuid():
                (folder / part).mkdir(exist_ok=True)
                return (folder / part).resolve()
        except OSError:
            continue
    raise HostError(f"Cannot write in {folders[0]}, where bots are built. Free some space, or set ARENA_CACHE.")


def store_tree(tree: Tree) -> str:
    """Keep a bot's files, and return their hash."""
    return store_pack(msgspec.msgpack.encode(tree, order="sorted"))


def store_pack(pack: bytes) -> str:
    digest = hashlib.sha256(pack).hexdigest()
    path = pack_path(digest)
    try:
        if not path.exists() or path.stat().st_size != len(pack):
            with tempfile.NamedTemporaryFile(dir=path.parent) as partial:
                partial.write(pack)
                partial.flush()
                os.replace(partial.name, path)
                Path(partial.name).touch()  # For the context manager to delete.
    except OSError as error:
        raise HostError(f"Cannot write in {path.parent}: {error.strerror}. Free some space and run again.") from None
    return digest


def pack_path(digest: str) -> Path:
    return cache_folder("sources") / digest


def load_tree(digest: str) -> Tree:
    try:
        tree: Tree = msgspec.msgpack.decode(pack_path(digest).read_bytes())
    except (OSError, msgspec.DecodeError):
        raise HostError(f"A bot's files have gone from {cache_folder()}. Run the command again.") from None
    return tree
