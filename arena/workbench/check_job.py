"""Tries a bot at several table sizes, until it has met every kind of decision or has failed."""

import time
from collections import Counter
from collections.abc import Sequence
from contextlib import ExitStack, closing
from dataclasses import dataclass, field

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
from arena.workbench.promise_check import AnsweredTurn, HeardGame, broken_promises

# Each lap plays a game at every size. A quick bot gets every seat; a slow one stops once it has met everything.
_ENOUGH_LAPS = 8
_ENOUGH_SECONDS = 3.0
# A kind may never come up: a bot that always passes never has to decide after a draw.
_MOST_LAPS = 16
_MOST_SECONDS = 30.0


@dataclass
class Observations:
    bot: BotSpec
    failure: Refusal | None = None
    executable: str | None = None
    failed_at: str = ""
    question: Json | None = None
    """The view and the legal actions of the turn that it failed."""
    output: str = ""
    games: Counter[int] = field(default_factory=Counter)
    timings: dict[int, Timing] = field(default_factory=dict)
    """Both by table size."""
    decisions: Counter[str] = field(default_factory=Counter)
    warnings: list[str] = field(default_factory=list)


@dataclass(frozen=True)
class CheckBot:
    bot: BotSpec
    sizes: Sequence[int]
    conditions: Conditions
    all_reusable: bool

    @property
    def bots(self) -> Sequence[BotSpec]:
        return [self.bot]

    def run(self) -> Observations:
        admission = Admit(self.bot, self.conditions).run()
        seen = Observations(admission.bot, admission.refusal)
        if not (seen.failure and (seen.failure.kind == "build" or seen.failure.blame == "host")):
            seen.executable = executable_of(seen.bot, self.conditions)
        if seen.failure:
            return seen
        game, command = self.conditions.game.load(), command_for(seen.bot, self.conditions)
        seats = {size: _WatchedSeat.running(command, game, self.conditions.limits) for size in self.sizes}
        heard: list[HeardGame] = []
        with ExitStack() as processes:
            for size, seat in seats.items():
                processes.callback(seat.close)
                seen.timings[size], seat.decisions, seat.heard = seat.timing, seen.decisions, heard
            self._play(game, seats, seen)
            first = seats[self.sizes[0]]
            seen.warnings += first.promises.ignored
            if not seen.failure and (first.promises.reusable or self.all_reusable):
                seen.warnings += self._test_promises(first, heard, command)
            for seat in seats.values():
                seat.finish()
        return seen

    def _test_promises(self, seat: ProcessSeat, heard: list[HeardGame], command: Command) -> list[str]:
        """With seats of its own, so that the figures stay those of the games."""
        game, limits = self.conditions.game.load(), self.conditions.limits
        seat.finish(keep=True)
        if (process := seat.hand_over()) is None:
            return []  # It ends by itself, so it is never reused.
        with (
            closing(ProcessSeat.running(command, game, limits)) as used,
            closing(ProcessSeat.running(command, game, limits)) as new,
        ):
            used.adopt(process)
            return broken_promises(used, new, heard)

    def _play(self, game: Game, seats: "dict[int, _WatchedSeat]", seen: Observations) -> None:
        started, limits = time.monotonic(), self.conditions.limits
        for lap in range(_MOST_LAPS):
            for size, seat in seats.items():
                table: list[Seat] = [CallableSeat("builtin:random", game, limits) for _ in range(size - 1)]
                table.insert(lap % size, seat)
                seen.games[size] += 1
                played = play_game(game, table, self.conditions.secret, seen.games.total())
                output = seat.take_log()
                if played.faults:
                    fault = played.faults[0]
                    seen.failure, seen.output = Refusal(fault.kind, fault.detail), output
                    seen.failed_at = f"game {lap + 1} at a table of {size}, as player {fault.player}"
                    seen.question = seat.question
                    return
            elapsed = time.monotonic() - started
            # Two laps at least, because many bots fail only when a second game starts.
            enough = lap + 1 >= _ENOUGH_LAPS or (lap > 0 and elapsed > _ENOUGH_SECONDS)
            if enough and (seen.decisions.keys() >= set(game.decisions) or elapsed > _MOST_SECONDS):
                return


class _WatchedSeat(ProcessSeat):
    decisions: Counter[str]
    heard: list[HeardGame]
    question: Json | None = None

    def game_start(self, you: int, players: int, seed: int) -> None:
        self.heard.append(HeardGame(you, players, seed))
        super().game_start(you, players, seed)

    def turn(self, view: Json, events: list[Json], legal: Sequence[Json]) -> int:
        with blaming_game(self._game.name):
            self.decisions[self._game.decision_kind(view, legal)] += 1
            self.question = {"view": view, "legal": [dict(action) for action in legal]}
        choice = super().turn(view, events, legal)
        self.heard[-1].turns.append(AnsweredTurn(view, events, legal, choice))
        return choice

    def game_end(self, places: list[int], events: list[Json]) -> None:
        self.heard[-1].ending = places, events
        super().game_end(places, events)
