"""Keeps the cache to its size. Its users share a lock, and the last to leave clears what was used longest ago."""

import os
import re
import time
from collections import defaultdict
from collections.abc import Iterator
from contextlib import ExitStack, closing, contextmanager, suppress
from dataclasses import dataclass
from pathlib import Path

from arena.common.document.nodes import argument
from arena.common.errors import HostError
from arena.common.limits import MB
from arena.common.system.files import remove_tree
from arena.common.system.locks import Lock
from arena.league import units
from arena.league.bots.cache import cache_folder
from arena.submissions.building.seal import everything_in

DEFAULT_SIZE = "5GB"

_PARTS = ("sources", "builds", "downloads", "environments", "luck")
_HASH_OR_LEFTOVER = re.compile(r"[0-9a-f]{24,}|tmp\w+")
_SLACK = 0.02
"""A file's date comes from a coarser clock than ours."""


@dataclass(frozen=True)
class _Item:
    """A file or a folder, with its lock and its seal."""

    paths: list[Path]
    size: int
    last_used: float


@contextmanager
def using_cache() -> Iterator[None]:
    """Nothing is removed while anyone is within this, and never what the last one has just used."""
    limit, started = _limit(), time.time() - _SLACK
    with closing(_lock()) as lock:
        lock.take(shared=True)
        yield
        _prune_if_alone(lock, limit, started)


def keep_using_cache(until: ExitStack) -> None:
    """For a cluster's worker, which is not told when a league ends. It prunes before its first."""
    lock = until.enter_context(closing(_lock()))
    _prune_if_alone(lock, _limit(), time.time())
    lock.take(shared=True)


def _limit() -> int:
    return MB * units.megabytes(argument(os.environ.get("ARENA_CACHE_SIZE") or DEFAULT_SIZE, "ARENA_CACHE_SIZE"))


def _lock() -> Lock:
    try:
        return Lock(cache_folder() / "use.lock")
    except OSError as error:
        raise HostError(
            f"Cannot write in {cache_folder()}: {error.strerror}. Free some space, or set ARENA_CACHE."
        ) from None


def _prune_if_alone(lock: Lock, limit: int, spared_since: float) -> None:
    with suppress(OSError, HostError):  # Another has the lock; and no command fails over its tidying up.
        lock.take(wait=False)
        items = sorted(
            (item for part in _PARTS for item in _items_in(cache_folder(part))), key=lambda item: item.last_used
        )
        excess = sum(item.size for item in items) - limit
        for item in items:
            if excess <= 0 or item.last_used >= spared_since:
                return
            _remove(item)
            excess -= item.size


def _items_in(part: Path) -> Iterator[_Item]:
    by_name = defaultdict(list)
    for name in os.listdir(part):
        by_name[name.partition(".")[0]].append(part / name)
    for name, paths in by_name.items():
        if _HASH_OR_LEFTOVER.fullmatch(name):
            last_used = max((path.lstat().st_mtime for path in paths if path.suffix != ".size"), default=0.0)
            yield _Item(paths, sum(map(_size, paths)), last_used)


def _size(path: Path) -> int:
    """A folder's is noted beside it, so that each is walked only once."""
    if path.is_symlink() or not path.is_dir():
        return path.lstat().st_size
    note, stamp = path.with_suffix(".size"), f"{path.stat().st_mtime_ns} "
    with suppress(OSError, ValueError):
        if (noted := note.read_text()).startswith(stamp):
            return int(noted.removeprefix(stamp))
    size = sum(os.lstat(each).st_size for each in everything_in(path))
    with suppress(OSError):  # A full disk is when pruning matters most.
        note.write_text(f"{stamp}{size}")
    return size


def _remove(item: _Item) -> None:
    """The seal goes first, so that half a folder never passes for a whole one."""
    for path in sorted(item.paths, key=lambda path: path.suffix != ".done"):
        if path.is_dir() and not path.is_symlink():
            remove_tree(path)
        else:
            path.unlink(missing_ok=True)
        path.with_suffix(".size").unlink(missing_ok=True)
