"""Choose the tables of a comparison, in which two versions play until there is enough evidence for a verdict.

A *rotation* is a set of games at one table in which each bot has every seat once.
"""

from collections import Counter, deque
from collections.abc import Iterator, Sequence
from copy import deepcopy
from dataclasses import dataclass, field, replace
from itertools import count, groupby

import numpy as np

from arena.common.progress import Progress
from arena.league.schedule.tables import Table, max_rotations
from arena.referee.faults import Fault
from arena.results.ratings.luck import REGRESSION_SUM_COUNT, fit_luck_coefficient, regression_sums
from arena.results.ratings.outcomes import Floats
from arena.results.ratings.sequential import Sample, SequentialTest
from arena.results.store.records import PlayedTable, StoredGame

_Games = Sequence[StoredGame]


@dataclass(frozen=True)
class DuelOptions:
    """A duel's options are its table sizes, the margin within which two versions count as equal, and a cap on games."""

    sizes: tuple[int, ...]
    margin: float
    max_games: int


@dataclass
class Evidence:
    """The evidence is what the games so far show about the new version."""

    margin: float
    by_seats: dict[int, Sample]
    luck_evidence: dict[int, Floats]
    """For each table size, these sums decide how much of the luck is subtracted from the next games' scores."""
    rotations: int = 0
    """This many rotations have been counted at each table size."""
    forfeits: Counter[str] = field(default_factory=Counter)
    """This counts each version's forfeits."""
    first_forfeits: dict[str, tuple[int, Fault]] = field(default_factory=dict)
    """This holds each version's first fault, with the id of its game."""

    @property
    def overall(self) -> SequentialTest:
        return SequentialTest([*self.by_seats.values()], self.margin)

    @property
    def games(self) -> int:
        return self.rotations * sum(self.by_seats)


class Duel:
    """A duel plays in rounds, and a round has one table of each size.

    The sequential test is checked after each rotation at every size, when both versions have had every seat.
    """

    def __init__(self, new: str, old: str, options: DuelOptions, luck_left_in: str = "", earlier: _Games = ()) -> None:
        """Start a duel between two versions. `earlier` holds the games that an earlier run of it stored."""
        sizes = options.sizes
        self.luck_left_in = luck_left_in
        self.new, self.old = new, old
        self._sizes = sizes
        self._max_games = options.max_games
        self.evidence = Evidence(
            options.margin, {size: Sample() for size in sizes}, {size: np.zeros(REGRESSION_SUM_COUNT) for size in sizes}
        )
        tables = [list(games) for _, games in groupby(earlier, key=lambda game: game.table)]
        for start in range(0, len(tables), len(sizes)):
            self._add_round(tables[start : start + len(sizes)], self.evidence, stop_at_verdict=False)
        self._schedule = self._generate_tables(len(tables) // len(sizes), earlier[-1].id + 1 if earlier else 1)
        self._pending_table_ids: deque[int] = deque()
        self._results: dict[int, PlayedTable] = {}

    @property
    def finished(self) -> bool:
        evidence = self.evidence
        return evidence.overall.verdict != "undecided" or evidence.games + sum(self._sizes) > self._max_games

    def next_table(self) -> Table | None:
        if table := next(self._schedule, None):
            self._pending_table_ids.append(table.first_game)
        return table

    def accept(self, played: PlayedTable) -> list[PlayedTable]:
        self._results[played.table.first_game] = played
        # The work is done on a copy, so that Ctrl-C never leaves half a rotation in the evidence.
        evidence = deepcopy(self.evidence)
        counted = []
        while evidence.overall.verdict == "undecided":
            tables = self._take_finished_round()
            if not tables:
                break
            rotations = self._add_round([table.games() for table in tables], evidence, stop_at_verdict=True)
            counted += [_truncate_table(table, rotations) for table in tables]
        self.evidence = evidence
        return counted

    def progress(self) -> Progress:
        test = self.evidence.overall
        low, high = test.interval
        score = f"score {test.score:.1%} ({low:.1%} to {high:.1%})" if self.evidence.games else ""
        return Progress("playing", self.evidence.games, self._max_games, score)

    def _generate_tables(self, first_round: int, game_id: int) -> Iterator[Table]:
        """Yield the tables of each round, until the cap on games is reached.

        Each version takes half of the seats, and they take turns at an odd seat. The first tables are short, so that a
        one-sided match ends early.
        """
        rotations_left = self._max_games // sum(self._sizes) - self.evidence.rotations
        for round_number in count(first_round):
            rotations = min(max_rotations(max(self._sizes)), 2 + round_number // 2, rotations_left)
            if rotations <= 0:
                return
            rotations_left -= rotations
            for seats in self._sizes:
                new_seats = (seats + round_number % 2) // 2
                yield Table(game_id, (self.new,) * new_seats + (self.old,) * (seats - new_seats), rotations)
                game_id += rotations * seats

    def _take_finished_round(self) -> list[PlayedTable]:
        """Remove and return the tables of the oldest round, if all have finished. Otherwise return an empty list."""
        tables_per_round = len(self._sizes)
        pending = self._pending_table_ids
        if len(pending) < tables_per_round:
            return []
        if any(pending[index] not in self._results for index in range(tables_per_round)):
            return []
        return [self._results.pop(pending.popleft()) for _ in range(tables_per_round)]

    def _add_round(self, tables: Sequence[_Games], evidence: Evidence, stop_at_verdict: bool) -> int:
        """Add a round to the evidence, and return how many of its rotations were counted."""
        for rotation in range(len(tables[0]) // self._sizes[0]):
            for seats, games in zip(self._sizes, tables, strict=True):
                rotation_games = games[rotation * seats : (rotation + 1) * seats]
                scores, luck = np.array([(score_of(self.new, game), self._luck(game)) for game in rotation_games]).T
                adjusted_scores = scores - fit_luck_coefficient(evidence.luck_evidence[seats]) * luck
                evidence.by_seats[seats].add(adjusted_scores.tolist())
                fault_free = [not game.faults for game in rotation_games]
                evidence.luck_evidence[seats] += regression_sums(scores, luck, fault_free).sum(0)
                for game in rotation_games:
                    for fault in game.faults:
                        evidence.forfeits[game.versions[fault.player]] += 1
                        evidence.first_forfeits.setdefault(game.versions[fault.player], (game.id, fault))
            evidence.rotations += 1
            if stop_at_verdict and evidence.overall.verdict != "undecided":
                break
        return rotation + 1

    def _luck(self, game: StoredGame) -> float:
        return 0.0 if self.luck_left_in else luck_of(self.new, game)


def score_of(version: str, game: StoredGame) -> float:
    """Return the share of pairs of seats in which this version finished ahead of the other. A tie counts as half."""
    own_places = [place for player, place in zip(game.versions, game.places, strict=True) if player == version]
    other_places = [place for player, place in zip(game.versions, game.places, strict=True) if player != version]
    wins = 0.0
    for own_place in own_places:
        for other_place in other_places:
            wins += (own_place < other_place) + (own_place == other_place) / 2
    return wins / (len(own_places) * len(other_places))


def luck_of(version: str, game: StoredGame) -> float:
    """Return this version's luck in a game between two versions, in the unit of `score_of`.

    What one of its seats wins from another of its seats cancels out in the sum.
    """
    if game.luck is None:
        return 0.0
    own_luck = [luck for player, luck in zip(game.versions, game.luck, strict=True) if player == version]
    seats = len(game.versions)
    return sum(own_luck) * (seats - 1) / (len(own_luck) * (seats - len(own_luck)))


def _truncate_table(played: PlayedTable, rotations: int) -> PlayedTable:
    """Keep only the table's first rotations, so that the stored games are exactly those that the verdict used."""
    if rotations == played.table.rotations:
        return played
    table = replace(played.table, rotations=rotations)
    return PlayedTable(table, played.result.first_games(table.games))
