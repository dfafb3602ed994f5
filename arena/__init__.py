"""A tournament engine for bots. docs/api.md describes the names below."""

from __future__ import annotations

from arena.errors import ArenaError, BotError, GameError, HostError, InputError, require_unix

# Every Python bot imports this package on its way to the SDK, so the engine loads only when one of its names is used.
TYPE_CHECKING = False
if TYPE_CHECKING:
    from arena.games.conformance import check_game
    from arena.inprocess import play
    from arena.progress import Progress
    from arena.results import Results, load
    from arena.runner.league_run import run
    from arena.workbench.comparison import Comparison, compare

__version__ = "1.0.0"

__all__ = [
    "ArenaError",
    "BotError",
    "Comparison",
    "GameError",
    "HostError",
    "InputError",
    "Progress",
    "Results",
    "check_game",
    "compare",
    "load",
    "play",
    "run",
]

_HOMES = {
    "Comparison": "arena.workbench.comparison",
    "Progress": "arena.progress",
    "Results": "arena.results",
    "check_game": "arena.games.conformance",
    "compare": "arena.workbench.comparison",
    "load": "arena.results",
    "play": "arena.inprocess",
    "run": "arena.runner.league_run",
}


def __getattr__(name: str) -> object:
    if name not in _HOMES:
        raise AttributeError(f"module 'arena' has no attribute '{name}'")
    require_unix()
    return getattr(__import__(_HOMES[name], fromlist=[name]), name)


def __dir__() -> list[str]:
    return [*__all__, "__version__"]
