"""What a tuning found."""

from dataclasses import dataclass
from pathlib import Path

from arena.results.ratings.sequential import Verdict
from arena.workbench.compare.result import Comparison


@dataclass(frozen=True)
class Tuning:
    best: dict[str, int | float]
    """Where the search ended. Only the verdict says whether that is a gain."""
    verdict: Verdict
    """Whether `best` is "better" than `start` head to head, "worse", "equal", or still "undecided"."""
    start: dict[str, int | float]
    env: dict[str, str]
    """`best`, as the bot is given it."""
    bot: str
    against: list[str]
    games: int
    """In all the runs of this tuning, with their tests."""
    search_games: int
    forfeits: int
    """The games of the search that the bot lost by a fault."""
    test: Comparison | None
    """What the verdict rests on. None if it was not begun, or if `best` is `start`."""
    cautions: list[str]
    seed: int
    folder: Path
    test_folder: Path | None


class TuningInterrupted(KeyboardInterrupt):
    def __init__(self, so_far: Tuning) -> None:
        super().__init__()
        self.so_far = so_far
