"""Choose the tables of a comparison between a new version and an old one, and decide when it stops.

The two play each other or, if there is a *field* of opponents, each plays every one of those. A *rotation* is a set of
games at one table in which each bot has every seat once. A *step* is one rotation of each pairing.
"""

from collections import Counter, deque
from collections.abc import Callable, Iterable, Iterator, Sequence
from copy import deepcopy
from dataclasses import dataclass, field, replace
from itertools import count, islice
from typing import Literal, NamedTuple

import numpy as np

from arena.common.progress import Progress
from arena.games.chance import has_chance
from arena.games.registry import GameSpec, blaming_game
from arena.league.schedule.planner import MAX_GAMES
from arena.league.schedule.tables import Table, max_rotations
from arena.referee.faults import Fault
from arena.referee.openings import only_bots_vary
from arena.referee.recording import Recording
from arena.results.ratings.luck import REGRESSION_SUM_COUNT, fit_luck_coefficient, regression_sums
from arena.results.ratings.outcomes import Floats
from arena.results.ratings.repeats import GameDigest, Group, RepeatFinder, digest_games, group_of
from arena.results.ratings.verdicts import FixedSizeTest, NoTest, Sample, ScoreTest, SequentialTest
from arena.results.store.records import PlayedTable, StoredGame
from arena.tournament.matchmakers.paired_deals import PairedDealsTrial

StopReason = Literal["verdict", "within", "games", "time", "interrupt", "repeats"]

_ROUNDING_ALLOWANCE = 1e-4
"""An interval is made this much narrower than was asked, so that it is still narrow enough once it is rounded."""


@dataclass(frozen=True)
class DuelOptions:
    """A duel's options are its table sizes, and the rules for when it stops."""

    sizes: tuple[int, ...]
    margin: float
    """Two versions count as equal if the score is surely this close to one half."""
    max_games: int = MAX_GAMES
    stops_at_verdict: bool = True
    within: float | None = None
    """The duel stops when the interval reaches no further than this on each side of the score."""
    only_bots_vary: bool = False
    """If this is true, the game has no chance, so the duel has to check that its games are not all the same."""
    has_openings: bool = False
    may_pair_deals: bool = False

    def for_game(self, spec: GameSpec, may_pair_deals: bool = False) -> "DuelOptions":
        """Return these options with the facts about a game. A game with a luck model has no need of paired deals."""
        game = spec.load()
        with blaming_game(game.name):
            may_pair_deals = may_pair_deals and game.luck_model() is None and has_chance(game)
        has_openings = spec.openings > 0
        return replace(
            self, only_bots_vary=only_bots_vary(game), has_openings=has_openings, may_pair_deals=may_pair_deals
        )


class Pairing(NamedTuple):
    """A pairing is a kind of table: the new or the old version has half of the seats, and its opponent has the rest."""

    seats: int
    version: str
    opponent: str


class RecordedTable(NamedTuple):
    games: Sequence[StoredGame]
    recording: Recording
    paired_deals: bool


class _Rotation(NamedTuple):
    games: Sequence[StoredGame]
    digests: Sequence[GameDigest]
    paired_deals: bool


@dataclass
class Evidence:
    """The evidence is what the games so far show about the new version."""

    samples: dict[Pairing, Sample]
    """A high score always favours the new version. So where the old version plays, the opponent's score is recorded."""
    luck_evidence: dict[Pairing, Floats]
    """These sums decide how much of the luck is subtracted from the scores of a pairing's next games."""
    trial: PairedDealsTrial
    games: int = 0
    paired_games: int = 0
    repeats: RepeatFinder = field(default_factory=RepeatFinder)
    groups: dict[Pairing, set[Group]] = field(default_factory=dict)
    """These are the groups that each pairing has played in. At an odd table size there are two."""
    forfeits: Counter[str] = field(default_factory=Counter)
    """This counts each version's forfeits."""
    first_forfeits: dict[str, tuple[int, Fault]] = field(default_factory=dict)
    """This holds each version's first fault, with the id of its game."""

    def pairings_where(self, holds: Callable[[Group], bool]) -> set[Pairing]:
        """Return the pairings in which `holds` is true of every group that has played."""
        return {pairing for pairing, groups in self.groups.items() if all(map(holds, groups))}


class Duel:
    """A duel plays in rounds, and a round has one table of each pairing. After each step it checks whether to stop."""

    def __init__(
        self,
        versions: Sequence[str],
        options: DuelOptions,
        luck_left_in: str = "",
        earlier: Iterable[RecordedTable] = (),
    ) -> None:
        """Start a duel. `versions` holds the new version, the old one, and then the field, if there is one.

        `earlier` holds the tables that an earlier run of the duel stored.
        """
        self.new, self.old, *self.opponents = versions
        self.options = options
        self.luck_left_in = luck_left_in
        self._pairings = _list_pairings(self.new, self.old, self.opponents, options.sizes)
        self._games_per_step = games_per_step(options.sizes, len(self.opponents))
        self.evidence = Evidence(
            {pairing: Sample() for pairing in self._pairings},
            {pairing: np.zeros(REGRESSION_SUM_COUNT) for pairing in self._pairings},
            PairedDealsTrial(options.sizes),
        )
        self._test_class: type[ScoreTest] = SequentialTest if options.stops_at_verdict else FixedSizeTest
        self._game_digests: set[GameDigest] = set()
        self._schedule = self._generate_tables(*self._add_earlier_tables(iter(earlier)))
        self._pending_table_ids: deque[int] = deque()
        self._results: dict[int, PlayedTable] = {}

    @property
    def distinct_games(self) -> int:
        """Return the number of games that differ from each other in their players, their luck or their moves."""
        return len(self._game_digests)

    @property
    def stop_reason(self) -> StopReason | None:
        """Return why the duel needs no more games, or None if it does."""
        return self._stop_reason(self.evidence)

    @property
    def finished(self) -> bool:
        return self.stop_reason is not None

    def test(self, pairings: Iterable[Pairing] | None = None, interrupted: bool = False) -> ScoreTest:
        """Return the test of these pairings, or of all of them.

        An interrupted duel needs the sequential test, because the user may have stopped it after seeing the score.
        """
        pairings = list(pairings or self._pairings)
        test_class = SequentialTest if interrupted else self._test_class
        if self.has_repeats(pairings):
            test_class = NoTest
        return test_class([self.evidence.samples[key] for key in pairings], self.options.margin)

    def has_repeats(self, pairings: Iterable[Pairing] | None = None) -> bool:
        """Return whether any of these pairings, or of all of them, has only repeated its games."""
        repeating = self.evidence.pairings_where(self.evidence.repeats.repeats)
        return not repeating.isdisjoint(pairings or self._pairings)

    def next_table(self) -> Table | None:
        if table := next(self._schedule, None):
            self._pending_table_ids.append(table.first_game)
        return table

    def accept(self, played: PlayedTable) -> list[PlayedTable]:
        self._results[played.table.first_game] = played
        # The work is done on a copy, so that Ctrl-C never leaves half a step in the evidence.
        evidence = deepcopy(self.evidence)
        counted = []
        digests: set[GameDigest] = set()
        while not self._stop_reason(evidence) and (tables := self._take_finished_round()):
            rotations = 0
            for step in _split_into_steps(map(_as_recorded, tables)):
                self._add_step(step, evidence)
                digests.update(*(rotation.digests for rotation in step))
                rotations += 1
                if self._stop_reason(evidence):
                    break
            counted += [_truncate_table(table, rotations) for table in tables]
        self.evidence = evidence
        self._game_digests |= digests
        return counted

    def progress(self) -> Progress:
        test = self.test()
        low, high = test.interval
        score = f"score {test.score:.1%} ({low:.1%} to {high:.1%})" if self.evidence.games else ""
        max_games = self.options.max_games
        return Progress("playing", self.evidence.games, max_games if max_games < MAX_GAMES else 0, score)

    def _stop_reason(self, evidence: Evidence) -> StopReason | None:
        options = self.options
        test = self._test_class([*evidence.samples.values()], options.margin)
        if evidence.pairings_where(evidence.repeats.needs_no_more_games):
            return "repeats"
        # Until the games have varied, they may be copies of the first ones, and prove nothing.
        if not evidence.pairings_where(evidence.repeats.may_repeat):
            if options.stops_at_verdict and test.verdict != "undecided":
                return "verdict"
            if options.within and test.radius <= options.within - _ROUNDING_ALLOWANCE:
                return "within"
        return "games" if evidence.games + self._games_per_step > options.max_games else None

    def _add_earlier_tables(self, tables: Iterator[RecordedTable]) -> tuple[int, int]:
        """Add the tables of earlier runs to the evidence. Return the number of the next round, and of the next game."""
        rounds, next_game = 0, 1
        while round_tables := list(islice(tables, len(self._pairings))):
            for step in _split_into_steps(round_tables):
                if self.finished:
                    # An earlier run went on past this run's goal. It may have stopped because of the score.
                    self._test_class = SequentialTest
                self._add_step(step, self.evidence)
                self._game_digests.update(*(rotation.digests for rotation in step))
            rounds, next_game = rounds + 1, round_tables[-1].games[-1].id + 1
        return rounds, next_game

    def _generate_tables(self, first_round: int, game_id: int) -> Iterator[Table | None]:
        """Yield the tables of each round until the cap on games is reached, and None while results are awaited.

        The two bots of a table take turns at an odd seat. The first tables are short, so that a one-sided match ends
        early.
        """
        steps_left = (self.options.max_games - self.evidence.games) // self._games_per_step
        trial_steps_left = self.evidence.trial.steps_left
        for round_number in count(first_round):
            rotations = min(max_rotations(max(self.options.sizes)), 2 + round_number // 2, steps_left)
            if rotations <= 0:
                return
            paired_deals = self.options.may_pair_deals
            if paired_deals and trial_steps_left <= 0:
                while self.evidence.trial.steps_left:
                    yield None
                paired_deals = self.evidence.trial.helps
            steps_left -= rotations
            trial_steps_left -= rotations
            for seats, version, opponent in self._pairings:
                own_seats = (seats + round_number % 2) // 2
                bots = (version,) * own_seats + (opponent,) * (seats - own_seats)
                yield Table(game_id, bots, rotations, paired_deals=paired_deals)
                game_id += rotations * seats

    def _take_finished_round(self) -> list[PlayedTable]:
        """Remove and return the tables of the oldest round, if all have finished. Otherwise return an empty list."""
        tables_per_round = len(self._pairings)
        pending = self._pending_table_ids
        if len(pending) < tables_per_round:
            return []
        if any(pending[index] not in self._results for index in range(tables_per_round)):
            return []
        return [self._results.pop(pending.popleft()) for _ in range(tables_per_round)]

    def _add_step(self, rotations: Sequence[_Rotation], evidence: Evidence) -> None:
        options = self.options
        is_trial = rotations[0].paired_deals and evidence.trial.steps_left > 0
        evidence.trial.steps_left -= is_trial
        for games, digests, paired_deals in rotations:
            pairing = self._pairing_of(games[0])
            favoured = self.new if pairing.version == self.new else pairing.opponent
            scores = np.array([score_of(favoured, game) for game in games])
            luck = np.array([0.0 if self.luck_left_in else luck_of(favoured, game) for game in games])
            adjusted_scores = scores - fit_luck_coefficient(evidence.luck_evidence[pairing]) * luck
            if options.has_openings or options.may_pair_deals or paired_deals:
                evidence.samples[pairing].add_as_one(adjusted_scores.tolist())
            else:
                evidence.samples[pairing].add(adjusted_scores.tolist())
            if is_trial:
                evidence.trial.add_rotation(pairing, scores.tolist(), (game.versions for game in games))
            if options.only_bots_vary:
                evidence.repeats.add(digests)
                evidence.groups.setdefault(pairing, set()).add(group_of(games[0].versions))
            evidence.paired_games += len(games) if paired_deals else 0
            fault_free = [not game.faults for game in games]
            evidence.luck_evidence[pairing] += regression_sums(scores, luck, fault_free).sum(0)
            evidence.games += len(games)
            for game in games:
                for fault in game.faults:
                    evidence.forfeits[game.versions[fault.player]] += 1
                    evidence.first_forfeits.setdefault(game.versions[fault.player], (game.id, fault))

    def _pairing_of(self, game: StoredGame) -> Pairing:
        version = self.new if self.new in game.versions else self.old
        return Pairing(len(game.versions), version, next(other for other in game.versions if other != version))


def games_per_step(sizes: Sequence[int], opponents: int) -> int:
    """Return the games in one rotation of each pairing, with a field of this many opponents, or with none."""
    return sum(sizes) * max(1, 2 * opponents)


def _list_pairings(new: str, old: str, opponents: Sequence[str], sizes: Sequence[int]) -> list[Pairing]:
    pairs = [(version, opponent) for opponent in opponents for version in (new, old)] or [(new, old)]
    return [Pairing(seats, *pair) for seats in sizes for pair in pairs]


def _split_into_steps(tables: Iterable[RecordedTable]) -> Iterator[tuple[_Rotation, ...]]:
    """Yield the first rotation of each of a round's tables, then the second of each, and so on."""
    rotations_by_table = []
    for games, recording, paired_deals in tables:
        seats = len(games[0].versions)
        digests = digest_games(games, recording)
        rotations_by_table.append(
            [
                _Rotation(games[start : start + seats], digests[start : start + seats], paired_deals)
                for start in range(0, len(games), seats)
            ]
        )
    return zip(*rotations_by_table, strict=True)


def _as_recorded(played: PlayedTable) -> RecordedTable:
    return RecordedTable(played.games(), Recording(played.result.recording), played.table.paired_deals)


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
    """Keep only the table's first rotations, so that the stored games are exactly those that were counted."""
    if rotations == played.table.rotations:
        return played
    table = replace(played.table, rotations=rotations)
    return PlayedTable(table, played.result.first_games(table.games))
