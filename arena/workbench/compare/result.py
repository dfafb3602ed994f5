"""Define the result of a comparison between two bots."""

from dataclasses import dataclass, field
from math import copysign
from typing import Any

from arena.results.ratings.sequential import SequentialTest, Verdict
from arena.tournament.matchmakers.duel import Duel


@dataclass(frozen=True)
class Comparison:
    new: str
    old: str
    verdict: Verdict
    """The verdict says whether `new` is "better", "worse", "equal" to within `margin`, or still "undecided"."""
    games: int
    score: float
    """The score is the share of pairings in which `new` finished ahead of `old`, with luck taken out.

    A tie counts as a half.
    """
    interval: tuple[float, float]
    """This is a 95% interval for the score. It allows for the fact that the comparison stops early."""
    margin: float
    seats: int | list[int]
    """This is the table size. It is a list only if there were several sizes, which then have equal weight."""
    seed: int
    faults: dict[str, int]
    """This counts the forfeits of "new" and of "old". A forfeit counts as a loss."""
    by_seats: list[dict[str, Any]] = field(default_factory=list)
    """Each row has the `seats`, `games`, `score` and `interval` of one table size."""
    luck_left_in: str | None = None
    """This says why luck was not taken out of the score. It is None if luck was taken out."""


class ComparisonInterrupted(KeyboardInterrupt):
    """Ctrl-C during a comparison raises this exception. `so_far` is the result of the games that were played."""

    def __init__(self, so_far: Comparison) -> None:
        super().__init__()
        self.so_far = so_far


def summarise_duel(duel: Duel, new_name: str, old_name: str, seed: int) -> Comparison:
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
            {"seats": seats, "games": seats * evidence.rotations, **_score_fields(SequentialTest([sample]))}
            for seats, sample in evidence.by_seats.items()
        ],
        luck_left_in=duel.luck_left_in or None,
        **_score_fields(evidence.overall),
    )


def round_interval(interval: tuple[float, float], digits: int) -> tuple[float, float]:
    """Round both ends of a score's interval, but never onto one half.

    A comparison stops as soon as an end has passed one half. Rounded back onto it, that end would deny the verdict.
    """

    def round_end(end: float) -> float:
        if end != 0.5 and round(end, digits) == 0.5:
            end = 0.5 + copysign(10**-digits, end - 0.5)
        return round(end, digits)

    return round_end(interval[0]), round_end(interval[1])


def _score_fields(test: SequentialTest) -> dict[str, Any]:
    return {"score": round(test.score, 4), "interval": round_interval(test.interval, 4)}
