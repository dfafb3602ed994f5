"""Arena is a tournament engine for bots. docs/reference/api.md describes the names below."""

from __future__ import annotations

from arena.common.errors import ArenaError, BotError, GameError, HostError, InputError

# Every Python bot imports this package on its way to the SDK, so the engine loads only when one of its names is used.
TYPE_CHECKING = False
if TYPE_CHECKING:
    from arena.classroom.api import Gradebook, grade
    from arena.classroom.run import run
    from arena.classroom.similarity.api import similar
    from arena.classroom.similarity.result import Similarity
    from arena.common.progress import Progress
    from arena.games.conformance import check_game
    from arena.referee.in_process import play
    from arena.report.api import Report, write_report
    from arena.results.api import Results, load
    from arena.workbench.check import CheckResult, check_bot, check_league
    from arena.workbench.compare.api import compare
    from arena.workbench.compare.result import Comparison, ComparisonInterrupted
    from arena.workbench.explain.api import explain
    from arena.workbench.explain.result import Explanation
    from arena.workbench.ladder.api import retire, submit
    from arena.workbench.ladder.result import Submission
    from arena.workbench.model_check import ModelCheck, check_model
    from arena.workbench.tune.api import tune
    from arena.workbench.tune.result import Tuning, TuningInterrupted

__version__ = "3.0.0"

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

_MODULE_OF_NAME = {
    "CheckResult": "arena.workbench.check",
    "Comparison": "arena.workbench.compare.result",
    "ComparisonInterrupted": "arena.workbench.compare.result",
    "Explanation": "arena.workbench.explain.result",
    "Gradebook": "arena.classroom.api",
    "ModelCheck": "arena.workbench.model_check",
    "Progress": "arena.common.progress",
    "Report": "arena.report.api",
    "Results": "arena.results.api",
    "Similarity": "arena.classroom.similarity.result",
    "Submission": "arena.workbench.ladder.result",
    "Tuning": "arena.workbench.tune.result",
    "TuningInterrupted": "arena.workbench.tune.result",
    "check_bot": "arena.workbench.check",
    "check_game": "arena.games.conformance",
    "check_league": "arena.workbench.check",
    "check_model": "arena.workbench.model_check",
    "compare": "arena.workbench.compare.api",
    "explain": "arena.workbench.explain.api",
    "grade": "arena.classroom.api",
    "load": "arena.results.api",
    "play": "arena.referee.in_process",
    "retire": "arena.workbench.ladder.api",
    "run": "arena.classroom.run",
    "similar": "arena.classroom.similarity.api",
    "submit": "arena.workbench.ladder.api",
    "tune": "arena.workbench.tune.api",
    "write_report": "arena.report.api",
}


def __getattr__(name: str) -> object:
    if name not in _MODULE_OF_NAME:
        raise AttributeError(f"module 'arena' has no attribute '{name}'")
    return getattr(__import__(_MODULE_OF_NAME[name], fromlist=[name]), name)


def __dir__() -> list[str]:
    return [*__all__, "__version__"]
