"""Try a bot at several table sizes, until it has met every kind of decision or has failed."""

import time
from collections import Counter
from collections.abc import Sequence
from contextlib import ExitStack, closing
from dataclasses import dataclass, field

from arena.common.seeds import GameSeeds
from arena.common.types import Json
from arena.games.interface import Game
from arena.games.registry import blaming_game
from arena.league.bots.spec import BotSpec
from arena.referee.game import Seat, play_game
from arena.referee.in_process import CallableSeat
from arena.referee.process_seat import ProcessSeat
from arena.referee.timing import Timing
from arena.sandbox.command import Command
from arena.tournament.workers.admission_job import Admit
from arena.tournament.workers.jobs import Conditions, Refusal, command_for, executable_of
from arena.workbench.promise_check import AnsweredTurn, GameRecord, find_broken_promises

# Each lap plays one game at every table size. A fast bot plays enough laps to get every seat. A slow bot stops
# earlier, once it has met every kind of decision.
_ENOUGH_LAPS = 8
_ENOUGH_SECONDS = 3.0
# A kind of decision may never come up. For example, a bot that always passes never has to decide after a draw.
_MAX_LAPS = 16
_MAX_SECONDS = 30.0


@dataclass
class CheckObservations:
    """The observations are everything that the check of one bot found."""

    bot: BotSpec
    failure: Refusal | None = None
    executable: str | None = None
    failed_at: str = ""
    failed_turn: Json | None = None
    """This holds the view and the legal actions of the turn that the bot failed."""
    output: str = ""
    games: Counter[int] = field(default_factory=Counter)
    """The games are counted by table size."""
    timings: dict[int, Timing] = field(default_factory=dict)
    """The timings are keyed by table size."""
    decisions: Counter[str] = field(default_factory=Counter)
    warnings: list[str] = field(default_factory=list)


@dataclass(frozen=True)
class CheckBot:
    """This job builds one bot and plays it against random players, on a worker."""

    bot: BotSpec
    sizes: Sequence[int]
    conditions: Conditions
    all_reusable: bool
    """This is true if the league reuses every bot's process, whatever the bot itself promises."""

    @property
    def bots(self) -> Sequence[BotSpec]:
        return [self.bot]

    def run(self) -> CheckObservations:
        admission = Admit(self.bot, self.conditions).run()
        observations = CheckObservations(admission.bot, admission.refusal)
        failure = observations.failure
        may_lack_executable = failure and (failure.kind == "build" or failure.blame == "host")
        if not may_lack_executable:
            observations.executable = executable_of(observations.bot, self.conditions)
        if failure:
            return observations
        game = self.conditions.game.load()
        command = command_for(observations.bot, self.conditions)
        seats = {size: _RecordingSeat.for_command(command, game, self.conditions.limits) for size in self.sizes}
        records: list[GameRecord] = []
        with ExitStack() as processes:
            for size, seat in seats.items():
                processes.callback(seat.close)
                observations.timings[size] = seat.timing
                seat.decisions = observations.decisions
                seat.game_records = records
            self._play_laps(game, seats, observations)
            first_seat = seats[self.sizes[0]]
            observations.warnings += first_seat.promises.ignored
            if not observations.failure and (first_seat.promises.reusable or self.all_reusable):
                observations.warnings += self._test_promises(first_seat, records, command)
            for seat in seats.values():
                seat.finish()
        return observations

    def _test_promises(self, seat: ProcessSeat, records: list[GameRecord], command: Command) -> list[str]:
        """Repeat the recorded games in the process of `seat`, and return a warning if the bot breaks a promise.

        The test uses separate seats, so that it does not change the timings of the real games.
        """
        game = self.conditions.game.load()
        limits = self.conditions.limits
        seat.finish(keep=True)
        if (process := seat.release_process()) is None:
            return []  # The process exits by itself, so it is never reused.
        with (
            closing(ProcessSeat.for_command(command, game, limits)) as reused_seat,
            closing(ProcessSeat.for_command(command, game, limits)) as new_seat,
        ):
            reused_seat.adopt(process)
            return find_broken_promises(reused_seat, new_seat, records)

    def _play_laps(self, game: Game, seats: "dict[int, _RecordingSeat]", observations: CheckObservations) -> None:
        started = time.monotonic()
        limits = self.conditions.limits
        for lap in range(_MAX_LAPS):
            for size, seat in seats.items():
                table: list[Seat] = [CallableSeat("builtin:random", game, limits) for _ in range(size - 1)]
                table.insert(lap % size, seat)
                observations.games[size] += 1
                played = play_game(game, table, GameSeeds(self.conditions.secret, observations.games.total()))
                output = seat.take_log()
                if played.faults:
                    fault = played.faults[0]
                    observations.failure = Refusal(fault.kind, fault.detail)
                    observations.output = output
                    observations.failed_at = f"game {lap + 1} at a table of {size}, as player {fault.player}"
                    observations.failed_turn = seat.last_turn
                    return
            elapsed = time.monotonic() - started
            # Every bot plays at least two laps, because many bots fail only when a second game starts.
            played_enough = lap + 1 >= _ENOUGH_LAPS or (lap > 0 and elapsed > _ENOUGH_SECONDS)
            if played_enough and (observations.decisions.keys() >= set(game.decisions) or elapsed > _MAX_SECONDS):
                return


class _RecordingSeat(ProcessSeat):
    """This seat counts the bot's decisions, and records its games so that they can be repeated."""

    decisions: Counter[str]
    game_records: list[GameRecord]
    last_turn: Json | None = None

    def game_start(self, you: int, players: int, seed: int) -> None:
        self.game_records.append(GameRecord(you, players, seed))
        super().game_start(you, players, seed)

    def turn(self, view: Json, events: list[Json], legal: Sequence[Json]) -> int:
        with blaming_game(self._game.name):
            self.decisions[self._game.decision_kind(view, legal)] += 1
            self.last_turn = {"view": view, "legal": [dict(action) for action in legal]}
        choice = super().turn(view, events, legal)
        self.game_records[-1].turns.append(AnsweredTurn(view, events, legal, choice))
        return choice

    def game_end(self, places: list[int], events: list[Json]) -> None:
        self.game_records[-1].ending = places, events
        super().game_end(places, events)
