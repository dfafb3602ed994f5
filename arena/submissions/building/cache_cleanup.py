"""Keep the cache within its size limit.

The processes that use the cache share a lock. The last one to finish removes the least recently used items.
"""

import os
import re
import time
from collections import defaultdict
from collections.abc import Iterator
from contextlib import ExitStack, closing, contextmanager, suppress
from dataclasses import dataclass
from pathlib import Path

from arena.common.document.nodes import argument_node
from arena.common.errors import HostError
from arena.common.limits import MB
from arena.common.system.files import remove_tree, walk_paths
from arena.common.system.locks import Lock
from arena.league import units
from arena.league.bots.cache import cache_folder

DEFAULT_SIZE = "5GB"

_CACHE_SECTIONS = ("sources", "builds", "downloads", "environments", "weights")
_HASH_OR_LEFTOVER = re.compile(r"[0-9a-f]{24,}|tmp\w+")
_CLOCK_TOLERANCE_SECONDS = 0.02
"""File times come from a less precise clock than `time.time`."""


@dataclass(frozen=True)
class _CacheItem:
    """An item is a file or a folder in the cache, together with its lock file and its seal (the `.done` file)."""

    paths: list[Path]
    size: int
    last_used: float


@contextmanager
def using_cache() -> Iterator[None]:
    """Protect the cache while the block runs, and prune it afterwards if no other process is using it.

    Items that were used during the block are never removed by this pruning.
    """
    limit = _size_limit_bytes()
    started = time.time() - _CLOCK_TOLERANCE_SECONDS
    with closing(_open_lock()) as lock:
        lock.acquire(shared=True)
        yield
        _prune_if_alone(lock, limit, started)


def keep_using_cache(until: ExitStack) -> None:
    """Prune the cache if no other process is using it, and then protect it until the exit stack closes.

    This is for a cluster's worker, which is not told when a league ends.
    """
    lock = until.enter_context(closing(_open_lock()))
    _prune_if_alone(lock, _size_limit_bytes(), time.time())
    lock.acquire(shared=True)


def _size_limit_bytes() -> int:
    return MB * units.read_megabytes(
        argument_node(os.environ.get("ARENA_CACHE_SIZE") or DEFAULT_SIZE, "ARENA_CACHE_SIZE")
    )


def _open_lock() -> Lock:
    try:
        return Lock(cache_folder() / "use.lock")
    except OSError as error:
        raise HostError(
            f"Cannot write in {cache_folder()}: {error.strerror}. Free some space, or set ARENA_CACHE."
        ) from None


def _prune_if_alone(lock: Lock, limit: int, keep_since: float) -> None:
    # Another process may hold the lock. A failed cleanup must never fail the command.
    with suppress(OSError, HostError):
        lock.acquire(wait=False)
        items = sorted(
            (item for section in _CACHE_SECTIONS for item in _items_in(cache_folder(section))),
            key=lambda item: item.last_used,
        )
        excess = sum(item.size for item in items) - limit
        for item in items:
            if excess <= 0 or item.last_used >= keep_since:
                return
            _remove(item)
            excess -= item.size


def _items_in(folder: Path) -> Iterator[_CacheItem]:
    by_name = defaultdict(list)
    for name in os.listdir(folder):
        by_name[name.partition(".")[0]].append(folder / name)
    for name, paths in by_name.items():
        if _HASH_OR_LEFTOVER.fullmatch(name):
            last_used = max((path.lstat().st_mtime for path in paths if path.suffix != ".size"), default=0.0)
            yield _CacheItem(paths, sum(map(_size, paths)), last_used)


def _size(path: Path) -> int:
    """Return the size in bytes. A folder's size is saved in a file next to it, so that it is measured only once."""
    if path.is_symlink() or not path.is_dir():
        return path.lstat().st_size
    size_file = path.with_suffix(".size")
    stamp = f"{path.stat().st_mtime_ns} "
    with suppress(OSError, ValueError):
        if (saved := size_file.read_text()).startswith(stamp):
            return int(saved.removeprefix(stamp))
    size = sum(os.lstat(child).st_size for child in walk_paths(path))
    with suppress(OSError):  # The disk may be full, and then pruning is needed most.
        size_file.write_text(f"{stamp}{size}")
    return size


def _remove(item: _CacheItem) -> None:
    """Remove an item. Its seal is removed first, so that a partly deleted folder never looks complete."""
    for path in sorted(item.paths, key=lambda path: path.suffix != ".done"):
        if path.is_dir() and not path.is_symlink():
            remove_tree(path)
        else:
            path.unlink(missing_ok=True)
        path.with_suffix(".size").unlink(missing_ok=True)
