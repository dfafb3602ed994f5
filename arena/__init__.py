"""A tournament engine for bots. docs/api.md describes the names below."""

from __future__ import annotations

from arena.errors import ArenaError, BotError, GameError, HostError, InputError, require_unix

# Every Python bot imports this package on its way to the SDK, so the engine loads only when one of its names is used.
TYPE_CHECKING = False
if TYPE_CHECKING:
    from arena.classroom.grades import Gradebook, grade
    from arena.comparing.compare import compare
    from arena.comparing.result import Comparison, ComparisonInterrupted
    from arena.games.conformance import check_game
    from arena.inprocess import play
    from arena.progress import Progress
    from arena.report.writing import Report, write_report
    from arena.results import Results, load
    from arena.runner.league_run import run
    from arena.similarity.finding import similar
    from arena.similarity.result import Similarity
    from arena.tuning.result import Tuning, TuningInterrupted
    from arena.tuning.tune import tune
    from arena.workbench.check import CheckResult, check_bot, check_league

__version__ = "1.0.0"

__all__ = [
    "ArenaError",
    "BotError",
    "CheckResult",
    "Comparison",
    "ComparisonInterrupted",
    "GameError",
    "Gradebook",
    "HostError",
    "InputError",
    "Progress",
    "Report",
    "Results",
    "Similarity",
    "Tuning",
    "TuningInterrupted",
    "check_bot",
    "check_game",
    "check_league",
    "compare",
    "grade",
    "load",
    "play",
    "run",
    "similar",
    "tune",
    "write_report",
]

_HOMES = {
    "CheckResult": "arena.workbench.check",
    "Comparison": "arena.comparing.result",
    "ComparisonInterrupted": "arena.comparing.result",
    "Gradebook": "arena.classroom.grades",
    "Progress": "arena.progress",
    "Report": "arena.report.writing",
    "Results": "arena.results",
    "Similarity": "arena.similarity.result",
    "Tuning": "arena.tuning.result",
    "TuningInterrupted": "arena.tuning.result",
    "check_bot": "arena.workbench.check",
    "check_game": "arena.games.conformance",
    "check_league": "arena.workbench.check",
    "compare": "arena.comparing.compare",
    "grade": "arena.classroom.grades",
    "load": "arena.results",
    "play": "arena.inprocess",
    "run": "arena.runner.league_run",
    "similar": "arena.similarity.finding",
    "tune": "arena.tuning.tune",
    "write_report": "arena.report.writing",
}


def __getattr__(name: str) -> object:
    if name not in _HOMES:
        raise AttributeError(f"module 'arena' has no attribute '{name}'")
    require_unix()
    return getattr(__import__(_HOMES[name], fromlist=[name]), name)


def __dir__() -> list[str]:
    return [*__all__, "__version__"]
