"""A tournament engine for bots. docs/reference/api.md describes the names below."""

from __future__ import annotations

from arena.errors import ArenaError, BotError, GameError, HostError, InputError

# Every Python bot imports this package on its way to the SDK, so the engine loads only when one of its names is used.
TYPE_CHECKING = False
if TYPE_CHECKING:
    from arena.classroom.grades import Gradebook, grade
    from arena.comparing.compare import compare
    from arena.comparing.result import Comparison, ComparisonInterrupted
    from arena.explaining.explain import explain
    from arena.explaining.result import Explanation
    from arena.games.conformance import check_game
    from arena.inprocess import play
    from arena.ladder.retiring import retire
    from arena.ladder.submission import Submission
    from arena.ladder.submitting import submit
    from arena.progress import Progress
    from arena.report.writing import Report, write_report
    from arena.results import Results, load
    from arena.runner.league_run import run
    from arena.similarity.finding import similar
    from arena.similarity.result import Similarity
    from arena.tuning.result import Tuning, TuningInterrupted
    from arena.tuning.tune import tune
    from arena.workbench.check import CheckResult, check_bot, check_league
    from arena.workbench.model_check import ModelCheck, check_model

__version__ = "2.0.0"

__all__ = [
    "ArenaError",
    "BotError",
    "CheckResult",
    "Comparison",
    "ComparisonInterrupted",
    "Explanation",
    "GameError",
    "Gradebook",
    "HostError",
    "InputError",
    "ModelCheck",
    "Progress",
    "Report",
    "Results",
    "Similarity",
    "Submission",
    "Tuning",
    "TuningInterrupted",
    "check_bot",
    "check_game",
    "check_league",
    "check_model",
    "compare",
    "explain",
    "grade",
    "load",
    "play",
    "retire",
    "run",
    "similar",
    "submit",
    "tune",
    "write_report",
]

_HOMES = {
    "CheckResult": "arena.workbench.check",
    "Comparison": "arena.comparing.result",
    "ComparisonInterrupted": "arena.comparing.result",
    "Explanation": "arena.explaining.result",
    "Gradebook": "arena.classroom.grades",
    "ModelCheck": "arena.workbench.model_check",
    "Progress": "arena.progress",
    "Report": "arena.report.writing",
    "Results": "arena.results",
    "Similarity": "arena.similarity.result",
    "Submission": "arena.ladder.submission",
    "Tuning": "arena.tuning.result",
    "TuningInterrupted": "arena.tuning.result",
    "check_bot": "arena.workbench.check",
    "check_game": "arena.games.conformance",
    "check_league": "arena.workbench.check",
    "check_model": "arena.workbench.model_check",
    "compare": "arena.comparing.compare",
    "explain": "arena.explaining.explain",
    "grade": "arena.classroom.grades",
    "load": "arena.results",
    "play": "arena.inprocess",
    "retire": "arena.ladder.retiring",
    "run": "arena.runner.league_run",
    "similar": "arena.similarity.finding",
    "submit": "arena.ladder.submitting",
    "tune": "arena.tuning.tune",
    "write_report": "arena.report.writing",
}


def __getattr__(name: str) -> object:
    if name not in _HOMES:
        raise AttributeError(f"module 'arena' has no attribute '{name}'")
    return getattr(__import__(_HOMES[name], fromlist=[name]), name)


def __dir__() -> list[str]:
    return [*__all__, "__version__"]
