"""Define the job that finds out how long a bot takes to move, before it has played any table."""

from collections.abc import Sequence
from contextlib import closing, suppress
from dataclasses import dataclass

from arena.common.seeds import GameSeeds
from arena.common.types import Json
from arena.league.bots.spec import BotSpec
from arena.referee.game import play_game
from arena.referee.in_process import CallableSeat
from arena.referee.process_seat import ProcessSeat
from arena.referee.timing import Timing
from arena.tournament.workers.jobs import Conditions, command_for

_ENOUGH_SECONDS = 0.5
_UNRATED_SECRET = 0


@dataclass(frozen=True)
class MeasurePace:
    """This job plays one unrated game against random players, or only its start if the bot is slow."""

    bot: BotSpec
    conditions: Conditions

    @property
    def bots(self) -> Sequence[BotSpec]:
        return [self.bot]

    def run(self) -> Timing:
        game, limits = self.conditions.game.load(), self.conditions.limits
        opponents = [CallableSeat("builtin:random", game, limits) for _ in range(game.min_players - 1)]
        seat = _MeasuredSeat.for_command(command_for(self.bot, self.conditions), game, limits)
        with closing(seat), suppress(_EnoughMeasured):
            play_game(game, [seat, *opponents], GameSeeds(_UNRATED_SECRET, 1))
        return seat.timing


class _EnoughMeasured(Exception):
    """This ends the game early."""


class _MeasuredSeat(ProcessSeat):
    def turn(self, view: Json, events: list[Json], legal: Sequence[Json]) -> int:
        if self.timing.seconds > _ENOUGH_SECONDS:
            raise _EnoughMeasured
        return super().turn(view, events, legal)
