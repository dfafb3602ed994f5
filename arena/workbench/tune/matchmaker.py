"""Choose the tables of a tuning. Each table is one trial, which plays one set of values against one opponent."""

import zlib
from collections.abc import Sequence
from dataclasses import dataclass, field
from itertools import product

import numpy as np

from arena.common.progress import Progress
from arena.league.schedule.tables import MAX_GAMES_PER_TABLE, Table
from arena.results.ratings.luck import REGRESSION_SUM_COUNT, fit_luck_coefficient, regression_sums
from arena.results.store.records import PlayedTable
from arena.tournament.matchmakers.duel import luck_of, score_of
from arena.workbench.tune import pacing
from arena.workbench.tune.journal import Trial, mean_score
from arena.workbench.tune.parameters import Values, format_values
from arena.workbench.tune.spec import TuningSpec
from arena.workbench.tune.value_planner import OPENING_TRIALS, ValuePlanner

CANDIDATE_VERSION = "candidate"
"""The tuned bot has this version with every set of values.

A worker therefore ends the idle process of one set of values when it seats the next.
"""

_TRIALS_IN_SHOWN_SCORE = 32


@dataclass(frozen=True)
class TrialTable(Table):
    number: int
    values: Values = field(hash=False)


class SearchMatchmaker:
    """This matchmaker hands out the trials of the search, and counts their results in the order of their numbers.

    The trials take turns among groups. A group is one table size with one opponent.
    """

    def __init__(self, spec: TuningSpec, seed: int, earlier_trials: Sequence[Trial], max_games: int | None) -> None:
        """The search ends before the table that would exceed `max_games`.

        That table is not shortened, so a search with a larger budget starts with the same tables.
        """
        opponents = sorted(spec.opponents, key=lambda opponent: opponent.fingerprint)
        self._groups = list(product(spec.sizes, [opponent.version for opponent in opponents]))
        self._max_games = max_games
        self._game_ids_per_table = max(MAX_GAMES_PER_TABLE, *spec.sizes)
        self._luck_evidence = np.zeros((len(self._groups), REGRESSION_SUM_COUNT))
        self.planner = ValuePlanner(spec.parameters, len(self._groups), seed, [])
        self.trials: list[Trial] = []
        self.trials_by_opponent: dict[str, list[Trial]] = {opponent.version: [] for opponent in opponents}
        self.games = 0
        for trial in earlier_trials:
            self._add_trial(trial)
        self._trials_started = len(self.trials)
        self._games_started = self.games
        self._waiting: dict[int, PlayedTable] = {}

    @property
    def finished(self) -> bool:
        return not self._fits_budget(len(self.trials), self.games)

    def next_table(self) -> Table | None:
        number = self._trials_started
        if not self._fits_budget(number, self._games_started):
            return None
        values = self.planner.values_for(number)
        if values is None:
            return None
        seats, opponent = self._groups[self.planner.group_of(number)]
        bots = (CANDIDATE_VERSION,) * (seats // 2) + (opponent,) * (seats - seats // 2)
        # The opening trials share their game ids, and so they get the same deals.
        first_game = 1 if number < OPENING_TRIALS else 1 + number * self._game_ids_per_table
        table = TrialTable(first_game, bots, pacing.rotations_for_trial(number, seats), number, values)
        self._trials_started += 1
        self._games_started += table.games
        return table

    def accept(self, played: PlayedTable) -> list[PlayedTable]:
        """Take a played table, and return the tables that count now. A table waits for all those before it."""
        self._waiting[as_trial_table(played.table).number] = played
        counted = []
        while next_in_order := self._waiting.pop(len(self.trials), None):
            self._add_trial(self._make_trial(next_in_order))
            counted.append(next_in_order)
        return counted

    def progress(self) -> Progress:
        latest = self.trials[-_TRIALS_IN_SHOWN_SCORE:]
        message = ""
        if latest:
            message = f"latest score {mean_score(latest):.1%}\n{format_values(self.planner.current())}"
        return Progress("tuning", self.games, self._max_games or 0, message)

    def _fits_budget(self, number: int, games_before: int) -> bool:
        """Return whether the budget allows the trial with this number, after `games_before` games."""
        seats, _ = self._groups[self.planner.group_of(number)]
        return (
            self._max_games is None
            or games_before + seats * pacing.rotations_for_trial(number, seats) <= self._max_games
        )

    def _make_trial(self, played: PlayedTable) -> Trial:
        table = as_trial_table(played.table)
        games = played.games()
        scores, luck = np.array(
            [(score_of(CANDIDATE_VERSION, game), luck_of(CANDIDATE_VERSION, game)) for game in games]
        ).T
        forfeited = np.array(
            [any(game.versions[fault.player] == CANDIDATE_VERSION for fault in game.faults) for game in games]
        )
        luck_multiple = fit_luck_coefficient(self._luck_evidence[self.planner.group_of(table.number)])
        # A forfeit at any of the bot's seats loses the whole game, so that values cannot gain by crashing when behind.
        adjusted_scores = np.where(forfeited, 0, scores) - luck_multiple * luck
        return Trial(
            values=table.values,
            games=len(games),
            score=round(float(adjusted_scores.mean()), 6),
            on_luck=regression_sums(scores, luck, [not game.faults for game in games]).sum(0).round(6).tolist(),
            forfeits=int(forfeited.sum()),
            play=zlib.crc32(zlib.decompress(played.result.recording)),
        )

    def _add_trial(self, trial: Trial) -> None:
        group = self.planner.group_of(len(self.trials))
        _, opponent = self._groups[group]
        self.trials_by_opponent[opponent].append(trial)
        self._luck_evidence[group] += trial.on_luck
        self.planner.add(trial)
        self.trials.append(trial)
        self.games += trial.games


def as_trial_table(table: Table) -> TrialTable:
    assert isinstance(table, TrialTable)
    return table
