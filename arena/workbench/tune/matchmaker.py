"""The matchmaker of a tuning: each table tries one set of values against one opponent."""

import zlib
from collections.abc import Sequence
from dataclasses import dataclass, field
from itertools import product

import numpy as np

from arena.common.progress import Progress
from arena.league.schedule.tables import GAMES_A_TABLE, Table
from arena.results.ratings.luck import EVIDENCE_WIDTH, best_multiple, evidence_of
from arena.results.store.records import PlayedTable
from arena.tournament.matchmakers.duel import luck_of, score_of
from arena.workbench.tune import pacing
from arena.workbench.tune.journal import Trial
from arena.workbench.tune.parameters import Values, show_values
from arena.workbench.tune.subject import Subject
from arena.workbench.tune.trial_values import OPENING, Course

CANDIDATE = "candidate"
"""The version of every set of values, so that a worker ends the waiting process of one when it seats the next."""

_TRIALS_SHOWN = 32


@dataclass(frozen=True)
class TrialTable(Table):
    number: int
    values: Values = field(hash=False)


class Search:
    def __init__(self, subject: Subject, seed: int, earlier: Sequence[Trial], max_games: int | None) -> None:
        """It ends before the table that would pass `max_games`, so that a larger budget plays the same tables first."""
        opponents = sorted(subject.opponents, key=lambda opponent: opponent.fingerprint)
        self._groups = list(product(subject.sizes, [opponent.version for opponent in opponents]))
        self._max_games = max_games
        self._ids_a_table = max(GAMES_A_TABLE, *subject.sizes)
        self._on_luck = np.zeros((len(self._groups), EVIDENCE_WIDTH))
        self.course = Course(subject.parameters, len(self._groups), seed, [])
        self.trials: list[Trial] = []
        self.games = 0
        for trial in earlier:
            self._count(trial)
        self._trials_begun, self._games_begun = len(self.trials), self.games
        self._waiting: dict[int, PlayedTable] = {}

    @property
    def finished(self) -> bool:
        return not self._has_room_for(len(self.trials), self.games)

    def next_table(self) -> Table | None:
        number = self._trials_begun
        if not self._has_room_for(number, self._games_begun) or (values := self.course.values_for(number)) is None:
            return None
        seats, opponent = self._groups[self.course.group_of(number)]
        bots = (CANDIDATE,) * (seats // 2) + (opponent,) * (seats - seats // 2)
        first_game = 1 if number < OPENING else 1 + number * self._ids_a_table
        table = TrialTable(first_game, bots, pacing.rotations_of(number, seats), number, values)
        self._trials_begun, self._games_begun = number + 1, self._games_begun + table.games
        return table

    def accept(self, played: PlayedTable) -> list[PlayedTable]:
        self._waiting[as_trial(played.table).number] = played
        counted = []
        while next_in_turn := self._waiting.pop(len(self.trials), None):
            self._count(self._trial_of(next_in_turn))
            counted.append(next_in_turn)
        return counted

    def progress(self) -> Progress:
        latest, message = self.trials[-_TRIALS_SHOWN:], ""
        if latest:
            score = sum(trial.score * trial.games for trial in latest) / sum(trial.games for trial in latest)
            message = f"latest score {min(1, max(0, score)):.1%}\n{show_values(self.course.current())}"
        return Progress("tuning", self.games, self._max_games or 0, message)

    def _has_room_for(self, number: int, games_before: int) -> bool:
        seats, _ = self._groups[self.course.group_of(number)]
        return self._max_games is None or games_before + seats * pacing.rotations_of(number, seats) <= self._max_games

    def _trial_of(self, played: PlayedTable) -> Trial:
        table, games = as_trial(played.table), played.games()
        scores, luck = np.array([(score_of(CANDIDATE, game), luck_of(CANDIDATE, game)) for game in games]).T
        forfeited = np.array([any(game.versions[each.player] == CANDIDATE for each in game.faults) for game in games])
        multiple = best_multiple(self._on_luck[self.course.group_of(table.number)])
        # A forfeit at any of its seats loses the whole game, so that values cannot gain by crashing when behind.
        score = np.where(forfeited, 0, scores) - multiple * luck
        return Trial(
            values=table.values,
            games=len(games),
            score=round(float(score.mean()), 6),
            on_luck=evidence_of(scores, luck, [not game.faults for game in games]).sum(0).round(6).tolist(),
            forfeits=int(forfeited.sum()),
            play=zlib.crc32(zlib.decompress(played.result.recording)),
        )

    def _count(self, trial: Trial) -> None:
        self._on_luck[self.course.group_of(len(self.trials))] += trial.on_luck
        self.course.add(trial)
        self.trials.append(trial)
        self.games += trial.games


def as_trial(table: Table) -> TrialTable:
    assert isinstance(table, TrialTable)
    return table
