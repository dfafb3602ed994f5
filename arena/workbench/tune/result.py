"""Define the result of a tuning."""

from dataclasses import dataclass
from pathlib import Path

from arena.results.ratings.verdicts import Verdict
from arena.workbench.compare.result import Comparison


@dataclass(frozen=True)
class Tuning:
    """A tuning holds the values that the search found, and the verdict of their test against the starting values."""

    best: dict[str, int | float]
    """The search ended on these values. Only the verdict says whether they are an improvement."""
    verdict: Verdict
    """The verdict says whether `best` is "better" than `start` head to head, "worse", "equal" or "undecided"."""
    start: dict[str, int | float]
    env: dict[str, str]
    """These environment variables give `best` to the bot."""
    bot: str
    against: list[str]
    games: int
    """This counts the games of all the runs of this tuning, including their tests."""
    search_games: int
    forfeits: int
    """This counts the games of the search that the bot lost by a fault."""
    test: Comparison | None
    """The verdict comes from this comparison. It is None if no test was started, or if `best` equals `start`."""
    cautions: list[str]
    seed: int
    folder: Path
    test_folder: Path | None


class TuningInterrupted(KeyboardInterrupt):
    """Ctrl-C during a tuning raises this exception. `so_far` is the result of the games that were played."""

    def __init__(self, so_far: Tuning) -> None:
        super().__init__()
        self.so_far = so_far
