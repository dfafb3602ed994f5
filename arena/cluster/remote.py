"""What runs inside a Dask worker. Bots are still launched by an arena worker process, one for each Dask thread."""

import hashlib
import pickle
import threading
from functools import cache
from pathlib import Path

import arena
from arena.bots.spec import BotSpec
from arena.building.build import require_toolchains
from arena.errors import ArenaError
from arena.games.registry import GameSpec
from arena.languages.toolchains import MissingToolchain
from arena.workers.jobs import ProbeHost
from arena.workers.pool import LocalPool

_thread = threading.local()


@cache
def fingerprint() -> str:
    """The version and a hash of the code: two checkouts may share a version number, yet deal differently."""
    package = Path(arena.__file__).parent
    digest = hashlib.sha256()
    for path in sorted(package.rglob("*.py")):
        digest.update(path.read_bytes())
    return f"{arena.__version__} ({digest.hexdigest()[:8]})"


def obstacle(game: GameSpec, sandbox: bool) -> str:
    """Why this worker cannot take part, or nothing."""
    try:
        game.load()
        with LocalPool(1) as pool:
            [(_, support)] = pool.map([ProbeHost()])
    except ArenaError as error:
        return str(error)
    return f"It has no sandbox: {support.obstacle}." if sandbox and support.isolation is None else ""


def missing_toolchain(bot: BotSpec, allow_read: tuple[str, ...], sandbox: bool) -> str:
    try:
        require_toolchains(bot, allow_read, sandbox)
    except MissingToolchain as missing:
        return str(missing)
    return ""


def execute(job: bytes) -> bytes:
    """Jobs and results cross as bytes, so that Dask has nothing to look into."""
    if not hasattr(_thread, "pool"):
        _thread.pool = LocalPool(1)
    try:
        [(_, outcome)] = _thread.pool.map([pickle.loads(job)])
    except ArenaError as error:
        outcome = error
    return pickle.dumps(outcome)
