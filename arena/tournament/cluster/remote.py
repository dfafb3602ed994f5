"""Provide the functions that run inside a Dask worker.

Bots are still launched by an arena worker process. Each Dask thread has one.
"""

import hashlib
import os
import pickle
import socket
import threading
from collections.abc import Mapping
from contextlib import ExitStack
from dataclasses import replace
from functools import cache
from importlib.metadata import packages_distributions

from packaging.utils import canonicalize_name

from arena import __version__
from arena.common.errors import ArenaError
from arena.common.installation import PACKAGE_FOLDER, PUBLISHED_FOLDER
from arena.common.system.capacity import available_cores
from arena.games.registry import GameSpec
from arena.league.bots.cache import load_tree
from arena.league.bots.spec import BotSpec, Program, UnusableBotError
from arena.referee.results import TableResult
from arena.submissions.building.build import require_toolchains
from arena.submissions.building.cache_cleanup import keep_using_cache
from arena.submissions.dependencies.installation import find_installation_obstacle
from arena.submissions.languages.python_imports import imported_top_level_names
from arena.submissions.languages.toolchains import MissingToolchainError
from arena.tournament.workers.jobs import ProbeHost
from arena.tournament.workers.local import LocalPool
from arena.tournament.workers.pool import run_one

_thread_state = threading.local()
_pools: list[tuple[LocalPool, threading.Lock]] = []
_process_lifetime = ExitStack()
"""This stack is never closed, so whatever is entered on it lasts as long as the Dask worker."""


@cache
def fingerprint() -> str:
    """Return arena's version and a hash of its code. Two checkouts may share a version number but deal differently."""
    digest = hashlib.sha256()
    for path in sorted(PACKAGE_FOLDER.rglob("*.py")):
        if not path.is_relative_to(PUBLISHED_FOLDER):
            digest.update(path.read_bytes())
    return f"{__version__} ({digest.hexdigest()[:8]})"


def find_obstacle(game: GameSpec, sandbox: bool, allow_read: tuple[str, ...]) -> str:
    """Return the reason why this worker cannot take part, or an empty string if it can."""
    if missing := [path for path in allow_read if not os.path.exists(path)]:
        return f"It lacks {missing[0]}, which is in `allow_read`. Copy it to the same place there."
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
    keep_using_cache(_process_lifetime)


def missing_toolchain(bot: BotSpec, allow_read: tuple[str, ...], sandbox: bool) -> str:
    """Return the reason why this worker cannot build or run the bot, or an empty string if it can."""
    try:
        require_toolchains(bot, allow_read, sandbox)
    except (MissingToolchainError, UnusableBotError) as error:
        return str(error)
    for environment in bot.program.environments or ():
        if obstacle := find_installation_obstacle(environment):
            return obstacle
    return ""


def installed_imports(program: Program) -> set[str]:
    """Return the Python packages that a program imports from this worker's own installation.

    The packages that arena fetched for the program do not count, because every worker gets those.
    """
    sources = (data for path, data in load_tree(program.source).items() if path.endswith(".py"))
    modules = {name for data in sources if isinstance(data, bytes) for name in imported_top_level_names(data)}
    installed = {canonicalize_name(name) for module in modules for name in _packages_by_module().get(module, ())}
    fetched = {canonicalize_name(package.name) for group in program.environments or () for package in group.packages}
    return set(installed - fetched)


@cache
def _packages_by_module() -> Mapping[str, list[str]]:
    # Arena itself is left out, because only some ways of installing it record its modules.
    return {module: packages for module, packages in packages_distributions().items() if module != "arena"}


def execute(job: bytes) -> bytes:
    """Run a pickled job, and return its pickled result or error. Both are bytes, so that Dask does not inspect them."""
    if not hasattr(_thread_state, "pool"):
        _thread_state.pool = LocalPool(1, workers_on_host=available_cores())
        _thread_state.lock = threading.Lock()
        _pools.append((_thread_state.pool, _thread_state.lock))
    try:
        with _thread_state.lock:
            outcome = run_one(_thread_state.pool, pickle.loads(job))
    except ArenaError as error:
        outcome = error
    if isinstance(outcome, TableResult):
        outcome = replace(outcome, worker=f"{socket.gethostname()} (process {os.getpid()})")
    return pickle.dumps(outcome)


def close_idle_pools() -> None:
    """Close the pools that are not running a job, which kills their paused bots. Call this when a run is over.

    A pool that is still busy kills its own paused bots soon after it runs out of work.
    """
    for pool, lock in _pools[:]:
        if lock.acquire(blocking=False):
            try:
                pool.close()
            finally:
                lock.release()
