"""What runs inside a Dask worker. Bots are still launched by an arena worker process, one for each Dask thread."""

import hashlib
import pickle
import threading
from contextlib import ExitStack
from functools import cache

from arena import __version__
from arena.common.errors import ArenaError
from arena.common.installation import PACKAGE, PUBLISHED
from arena.common.system.capacity import available_cores
from arena.games.registry import GameSpec
from arena.league.bots.spec import BotSpec, Unusable
from arena.submissions.building.build import require_toolchains
from arena.submissions.building.cache_cleanup import keep_using_cache
from arena.submissions.dependencies.files import fits_this_host
from arena.submissions.languages.toolchains import MissingToolchain
from arena.tournament.workers.jobs import ProbeHost
from arena.tournament.workers.local import LocalPool
from arena.tournament.workers.pool import run_one

_thread = threading.local()
_pools: list[tuple[LocalPool, threading.Lock]] = []
_for_good = ExitStack()


@cache
def fingerprint() -> str:
    """The version and a hash of the code: two checkouts may share a version number, yet deal differently."""
    digest = hashlib.sha256()
    for path in sorted(PACKAGE.rglob("*.py")):
        if not path.is_relative_to(PUBLISHED):
            digest.update(path.read_bytes())
    return f"{__version__} ({digest.hexdigest()[:8]})"


def obstacle(game: GameSpec, sandbox: bool) -> str:
    """Why this worker cannot take part, or nothing."""
    try:
        game.load()
        _use_cache()
        with LocalPool(1) as pool:
            support = run_one(pool, ProbeHost())
    except ArenaError as error:
        return str(error)
    return f"It has no sandbox: {support.obstacle}." if sandbox and support.isolation is None else ""


@cache
def _use_cache() -> None:
    keep_using_cache(_for_good)


def missing_toolchain(bot: BotSpec, allow_read: tuple[str, ...], sandbox: bool) -> str:
    try:
        require_toolchains(bot, allow_read, sandbox)
    except (MissingToolchain, Unusable) as missing:
        return str(missing)
    if not all(map(fits_this_host, bot.program.environments or ())):
        return "The packages that were resolved for it are for another kind of machine."
    return ""


def execute(job: bytes) -> bytes:
    """Jobs and results cross as bytes, so that Dask has nothing to look into."""
    if not hasattr(_thread, "pool"):
        _thread.pool, _thread.lock = LocalPool(1, workers_on_host=available_cores()), threading.Lock()
        _pools.append((_thread.pool, _thread.lock))
    try:
        with _thread.lock:
            outcome = run_one(_thread.pool, pickle.loads(job))
    except ArenaError as error:
        outcome = error
    return pickle.dumps(outcome)


def end_waiting_bots() -> None:
    """When a run is over. A pool that is still at work ends its own soon after."""
    for pool, lock in _pools[:]:
        if lock.acquire(blocking=False):
            try:
                pool.close()
            finally:
                lock.release()
