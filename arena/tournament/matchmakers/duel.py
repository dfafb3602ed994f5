"""The matchmaker of a comparison: two versions play until the evidence suffices."""

from collections import Counter, deque
from collections.abc import Iterator, Sequence
from copy import deepcopy
from dataclasses import dataclass, field, replace
from itertools import count, groupby

import numpy as np

from arena.common.progress import Progress
from arena.league.schedule.tables import Table, most_rotations
from arena.referee.faults import Fault
from arena.results.ratings.luck import EVIDENCE_WIDTH, best_multiple, evidence_of
from arena.results.ratings.outcomes import Floats
from arena.results.ratings.sequential import Sample, SequentialTest
from arena.results.store.records import PlayedTable, StoredGame

_Games = Sequence[StoredGame]


@dataclass(frozen=True)
class Terms:
    sizes: tuple[int, ...]
    margin: float
    max_games: int


@dataclass
class Evidence:
    """What the games so far say of the new version."""

    margin: float
    by_seats: dict[int, Sample]
    on_luck: dict[int, Floats]
    """By table size too: how much of the luck to subtract from the next games."""
    rotations: int = 0
    """At each table size."""
    forfeits: Counter[str] = field(default_factory=Counter)
    first_forfeits: dict[str, tuple[int, Fault]] = field(default_factory=dict)
    """With the game's id. Both are by version."""

    @property
    def overall(self) -> SequentialTest:
        return SequentialTest([*self.by_seats.values()], self.margin)

    @property
    def games(self) -> int:
        return self.rotations * sum(self.by_seats)


class Duel:
    """It plays in rounds, of one table at each size.

    The test is looked at after each rotation at every size, when both versions have had every seat.
    """

    def __init__(self, new: str, old: str, terms: Terms, luck_left_in: str = "", earlier: _Games = ()) -> None:
        sizes, self.luck_left_in = terms.sizes, luck_left_in
        self.new, self.old, self._sizes, self._max_games = new, old, sizes, terms.max_games
        self.evidence = Evidence(
            terms.margin, {size: Sample() for size in sizes}, {size: np.zeros(EVIDENCE_WIDTH) for size in sizes}
        )
        tables = [list(games) for _, games in groupby(earlier, key=lambda game: game.table)]
        for start in range(0, len(tables), len(sizes)):
            self._weigh(tables[start : start + len(sizes)], self.evidence, stop_when_sure=False)
        self._schedule = self._tables(len(tables) // len(sizes), earlier[-1].id + 1 if earlier else 1)
        self._due: deque[int] = deque()
        self._results: dict[int, PlayedTable] = {}

    @property
    def finished(self) -> bool:
        evidence = self.evidence
        return evidence.overall.verdict != "undecided" or evidence.games + sum(self._sizes) > self._max_games

    def next_table(self) -> Table | None:
        if table := next(self._schedule, None):
            self._due.append(table.first_game)
        return table

    def accept(self, played: PlayedTable) -> list[PlayedTable]:
        self._results[played.table.first_game] = played
        evidence, counted = deepcopy(self.evidence), []  # A copy, so that Ctrl-C never finds half a rotation.
        while evidence.overall.verdict == "undecided" and (tables := self._take_finished_round()):
            rotations = self._weigh([table.games() for table in tables], evidence, stop_when_sure=True)
            counted += [_cut_short(table, rotations) for table in tables]
        self.evidence = evidence
        return counted

    def progress(self) -> Progress:
        test = self.evidence.overall
        low, high = test.interval
        score = f"score {test.score:.1%} ({low:.1%} to {high:.1%})" if self.evidence.games else ""
        return Progress("playing", self.evidence.games, self._max_games, score)

    def _tables(self, first_round: int, game_id: int) -> Iterator[Table]:
        """Each bot takes half the seats, and an odd seat in turn. The first tables are short, for a lopsided match."""
        rotations_left = self._max_games // sum(self._sizes) - self.evidence.rotations
        for number in count(first_round):
            rotations = min(most_rotations(max(self._sizes)), 2 + number // 2, rotations_left)
            if rotations <= 0:
                return
            rotations_left -= rotations
            for seats in self._sizes:
                ours = (seats + number % 2) // 2
                yield Table(game_id, (self.new,) * ours + (self.old,) * (seats - ours), rotations)
                game_id += rotations * seats

    def _take_finished_round(self) -> list[PlayedTable]:
        tables = range(len(self._sizes))
        if len(self._due) < len(tables) or any(self._due[index] not in self._results for index in tables):
            return []
        return [self._results.pop(self._due.popleft()) for _ in tables]

    def _weigh(self, tables: Sequence[_Games], evidence: Evidence, stop_when_sure: bool) -> int:
        """Add a round to the evidence, and return how many of its rotations were taken."""
        for rotation in range(len(tables[0]) // self._sizes[0]):
            for seats, games in zip(self._sizes, tables, strict=True):
                in_rotation = games[rotation * seats : (rotation + 1) * seats]
                scores, luck = np.array([(score_of(self.new, game), self._luck(game)) for game in in_rotation]).T
                evidence.by_seats[seats].add((scores - best_multiple(evidence.on_luck[seats]) * luck).tolist())
                evidence.on_luck[seats] += evidence_of(scores, luck, [not game.faults for game in in_rotation]).sum(0)
                for game in in_rotation:
                    for fault in game.faults:
                        evidence.forfeits[game.versions[fault.player]] += 1
                        evidence.first_forfeits.setdefault(game.versions[fault.player], (game.id, fault))
            evidence.rotations += 1
            if stop_when_sure and evidence.overall.verdict != "undecided":
                break
        return rotation + 1

    def _luck(self, game: StoredGame) -> float:
        return 0.0 if self.luck_left_in else luck_of(self.new, game)


def score_of(version: str, game: StoredGame) -> float:
    """The share of pairings in which one of two versions finished ahead of the other, a tie counting half."""
    ours = [place for player, place in zip(game.versions, game.places, strict=True) if player == version]
    theirs = [place for player, place in zip(game.versions, game.places, strict=True) if player != version]
    return sum((our < their) + (our == their) / 2 for our in ours for their in theirs) / (len(ours) * len(theirs))


def luck_of(version: str, game: StoredGame) -> float:
    """In the unit of the score. What one of its seats wins from another cancels in the sum of their results."""
    if game.luck is None:
        return 0.0
    ours = [luck for player, luck in zip(game.versions, game.luck, strict=True) if player == version]
    seats = len(game.versions)
    return sum(ours) * (seats - 1) / (len(ours) * (seats - len(ours)))


def _cut_short(played: PlayedTable, rotations: int) -> PlayedTable:
    """So that the stored games are exactly those that the verdict rests on."""
    if rotations == played.table.rotations:
        return played
    table = replace(played.table, rotations=rotations)
    return PlayedTable(table, played.result.first(table.games))
