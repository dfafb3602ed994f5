"""What a comparison found."""

from dataclasses import dataclass, field
from typing import Any

from arena.results.ratings.sequential import SequentialTest, Verdict
from arena.tournament.matchmakers.duel import Duel


@dataclass(frozen=True)
class Comparison:
    new: str
    old: str
    verdict: Verdict
    """Whether `new` is "better", "worse", "equal" to within `margin`, or still "undecided"."""
    games: int
    score: float
    """The share of pairings in which `new` finished ahead of `old`, a tie counting half, with luck taken out."""
    interval: tuple[float, float]
    """A 95% interval for the score, which allows for stopping early."""
    margin: float
    seats: int | list[int]
    """A list only if there were several table sizes, which then weigh the same."""
    seed: int
    faults: dict[str, int]
    """The forfeits of "new" and of "old". They count as losses."""
    by_seats: list[dict[str, Any]] = field(default_factory=list)
    """For each table size: its `seats`, `games`, `score` and `interval`."""
    luck_left_in: str | None = None
    """Why the score is raw, if it is."""


class ComparisonInterrupted(KeyboardInterrupt):
    def __init__(self, so_far: Comparison) -> None:
        super().__init__()
        self.so_far = so_far


def summarise(duel: Duel, new_name: str, old_name: str, seed: int) -> Comparison:
    evidence = duel.evidence
    sizes = list(evidence.by_seats)
    return Comparison(
        new=new_name,
        old=old_name,
        verdict=evidence.overall.verdict,
        games=evidence.games,
        margin=evidence.margin,
        seats=sizes if len(sizes) > 1 else sizes[0],
        seed=seed,
        faults={"new": evidence.forfeits[duel.new], "old": evidence.forfeits[duel.old]},
        by_seats=[
            {"seats": seats, "games": seats * evidence.rotations, **_figures(SequentialTest([sample]))}
            for seats, sample in evidence.by_seats.items()
        ],
        luck_left_in=duel.luck_left_in or None,
        **_figures(evidence.overall),
    )


def _figures(test: SequentialTest) -> dict[str, Any]:
    low, high = test.interval
    return {"score": round(test.score, 4), "interval": (round(low, 4), round(high, 4))}
