"""Define the result of a comparison between two bots."""

from collections.abc import Mapping
from dataclasses import dataclass
from math import copysign
from statistics import fmean
from typing import Any

from arena.results.ratings.elo import EloInterval, elo_gap, elo_gap_interval, elo_of
from arena.results.ratings.scores import clamp_score
from arena.results.ratings.verdicts import ScoreTest, Verdict, radius_of_mean
from arena.tournament.matchmakers.duel import Duel, Pairing, StopReason


@dataclass(frozen=True)
class Comparison:
    new: str
    old: str
    verdict: Verdict
    """The verdict says whether `new` is "better", "worse", "equal" to within `margin`, or still "undecided"."""
    games: int
    score: float
    """The score is the share of pairings in which `new` finished ahead of `old`, with luck taken out.

    A tie counts as a half. Against a field, it is one half plus half of the lead of `new` over `old`.
    """
    interval: tuple[float, float]
    """This is a 95% interval for the score. It allows for the way in which the comparison stopped."""
    margin: float
    seats: int | list[int]
    """This is the table size. It is a list only if there were several sizes, which then have equal weight."""
    seed: int
    faults: dict[str, int]
    """This counts the forfeits of "new" and of "old". A forfeit counts as a loss."""
    by_seats: list[dict[str, Any]]
    """Each row has the `seats`, `games`, `score` and `interval` of one table size."""
    luck_left_in: str | None
    """This says why luck was not taken out of the score. It is None if luck was taken out."""
    elo: float | None
    """`new` is stronger than `old` by this much Elo. It is None if either of them won or lost every game."""
    elo_interval: EloInterval
    """An end of this 95% interval is None where it has no bound."""
    distinct_games: int
    """This many of the games differ from each other."""
    stopped_by: StopReason
    by_opponent: list[dict[str, Any]]
    """Each row has the results against one opponent of the field. Without a field, the list is empty."""
    repeats: bool = False
    """This is true if the bots only repeated the same games. The interval is then from 0 to 1."""
    paired_games: int = 0
    """In this many games, the bots played a deal that they also played from the other seats."""


class ComparisonInterrupted(KeyboardInterrupt):
    """Ctrl-C during a comparison raises this exception. `so_far` is the result of the games that were played."""

    def __init__(self, so_far: Comparison) -> None:
        super().__init__()
        self.so_far = so_far


def summarise_duel(duel: Duel, names: Mapping[str, str], seed: int, interrupted: bool = False) -> Comparison:
    """Return the result of a duel that has stopped. `names` maps each of its versions to a name."""
    evidence = duel.evidence
    sizes = list(duel.options.sizes)
    pairings = list(evidence.samples)
    overall = duel.test(pairings, interrupted)
    by_seats = []
    for seats in sizes:
        test = duel.test([pairing for pairing in pairings if pairing.seats == seats], interrupted)
        by_seats.append({"seats": seats, **_score_fields(test)})
    by_opponent = []
    for opponent in duel.opponents:
        against_opponent = [pairing for pairing in pairings if pairing.opponent == opponent]
        test = duel.test(against_opponent, interrupted)
        new_score, old_score = _scores_against_field(duel, against_opponent, test)
        row = {"opponent": names[opponent], "new_score": round(new_score, 4), "old_score": round(old_score, 4)}
        by_opponent.append(row | _score_fields(test) | {"faults": evidence.forfeits[opponent]})
    score_fields = _score_fields(overall)
    if duel.opponents and evidence.games:
        elo, elo_interval = _elo_against_field(duel, pairings, overall)
    else:
        low, high = score_fields["interval"]
        elo, elo_interval = elo_of(score_fields["score"]), (elo_of(low), elo_of(high))
    return Comparison(
        new=names[duel.new],
        old=names[duel.old],
        verdict=overall.verdict,
        margin=duel.options.margin,
        seats=sizes if len(sizes) > 1 else sizes[0],
        seed=seed,
        faults={"new": evidence.forfeits[duel.new], "old": evidence.forfeits[duel.old]},
        by_seats=by_seats,
        luck_left_in=duel.luck_left_in or None,
        elo=elo,
        elo_interval=elo_interval,
        distinct_games=duel.distinct_games,
        stopped_by="interrupt" if interrupted else duel.stop_reason or "time",
        by_opponent=by_opponent,
        repeats=duel.has_repeats(),
        paired_games=evidence.paired_games,
        **score_fields,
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


def _score_fields(test: ScoreTest) -> dict[str, Any]:
    games = sum(sample.games for sample in test.samples)
    return {"games": games, "score": round(test.score, 4), "interval": round_interval(test.interval, 4)}


def _scores_against_field(duel: Duel, pairings: list[Pairing], test: ScoreTest) -> tuple[float, float]:
    """Return the mean score of the new version and of the old one in these pairings. `test` holds their samples."""
    if not test.has_games:
        return 0.5, 0.5
    new_means, means_against_old = _split_by_version(duel, pairings, [sample.mean for sample in test.samples])
    return clamp_score(fmean(new_means)), clamp_score(1 - fmean(means_against_old))


def _elo_against_field(duel: Duel, pairings: list[Pairing], test: ScoreTest) -> tuple[float | None, EloInterval]:
    """Return the gap between the two versions' Elo against the field, with its interval.

    The Elo of the comparison's score would be too low, because that score holds only half of the lead.
    """
    new_score, old_score = _scores_against_field(duel, pairings, test)
    new_radius, old_radius = map(radius_of_mean, _split_by_version(duel, pairings, test.sample_radii()))
    return elo_gap(new_score, old_score), elo_gap_interval(new_score, new_radius, old_score, old_radius)


def _split_by_version(duel: Duel, pairings: list[Pairing], values: list[float]) -> tuple[list[float], list[float]]:
    """Split the values, one for each pairing, into those of the new version and those of the old version."""
    by_version: dict[str, list[float]] = {duel.new: [], duel.old: []}
    for pairing, value in zip(pairings, values, strict=True):
        by_version[pairing.version].append(value)
    return by_version[duel.new], by_version[duel.old]
