"""The results folder of a comparison that was given none. It lies in the cache, and only a forfeit keeps it there."""

import shutil
import tempfile
from collections.abc import Iterator
from contextlib import contextmanager, suppress
from pathlib import Path

from arena.common.errors import ArenaError, HostError
from arena.league.bots.cache import cache_folder
from arena.results.store.folder import locked
from arena.results.store.reader import StoreReader

KEPT = 10


@contextmanager
def scratch_results() -> Iterator[Path]:
    home = cache_folder("comparisons")
    _clear_oldest(home)
    try:
        folder = Path(tempfile.mkdtemp(prefix="compare-", dir=home))
    except OSError as error:
        raise HostError(f"Cannot write in {home}: {error.strerror}. Free some space, or set ARENA_CACHE.") from None
    try:
        with locked(folder):
            yield folder
    finally:
        if not _has_a_forfeit(folder):
            shutil.rmtree(folder, ignore_errors=True)


def _has_a_forfeit(folder: Path) -> bool:
    with suppress(ArenaError):  # It may have ended before it had a store.
        return any(game.faults for game in StoreReader(folder).games())
    return False


def _clear_oldest(home: Path) -> None:
    with suppress(FileNotFoundError):  # Another comparison is clearing them too.
        newest_first = sorted(home.iterdir(), key=lambda folder: folder.stat().st_mtime, reverse=True)
        for folder in newest_first[KEPT - 1 :]:
            with suppress(ArenaError):
                with locked(folder):  # One that is locked is still being played.
                    pass
                shutil.rmtree(folder, ignore_errors=True)
