"""The job that asks one bot the positions, and asks again to see which of its choices were chance."""

import time
from collections.abc import Iterator, Sequence
from contextlib import closing
from dataclasses import dataclass, field
from functools import lru_cache

import msgspec

from arena.classroom.similarity.positions import ScriptedGame
from arena.common import seeds
from arena.league.bots.spec import BotSpec
from arena.referee.faults import BotFault
from arena.referee.process_seat import ProcessSeat
from arena.tournament.workers.admission_job import Admit
from arena.tournament.workers.jobs import Conditions, command_for

NO_ANSWER = -1
SHARE_ASKED_AGAIN = 0.25
"""Unless one of those choices changes: then all are."""

_MOST_FAULTS = 8


@dataclass(frozen=True)
class Answers:
    first: list[int] = field(default_factory=list)
    """By position, as far as it got. Every bot was told the same seeds."""
    again: list[int] = field(default_factory=list)
    """With seeds of its own."""
    fault: str = ""
    """The kind of its last."""


@dataclass(frozen=True)
class AskBot:
    bot: BotSpec
    conditions: Conditions
    script: bytes
    seconds: float
    """For its answers. A turn that has begun still gets the league's time for a move."""

    @property
    def bots(self) -> Sequence[BotSpec]:
        return [self.bot]

    def run(self) -> Answers:
        admission = Admit(self.bot, self.conditions, greet=False).run()
        if admission.refusal:
            return Answers(fault=admission.refusal.kind)
        command, game = command_for(admission.bot, self.conditions), self.conditions.game.load()
        with closing(ProcessSeat.running(command, game, self.conditions.limits)) as seat:
            try:
                seat.greet()
            except BotFault as fault:
                return Answers(fault=fault.kind)
            return self._ask_twice(_Interview(seat, _decoded(self.script)))

    def _ask_twice(self, interview: "_Interview") -> Answers:
        secret, seconds_again = self.conditions.secret, self.seconds * SHARE_ASKED_AGAIN
        deadline = time.monotonic() + self.seconds
        first = list(interview.choices(secret, deadline - seconds_again))
        own_secret = int.from_bytes(f"{secret}:{self.bot.name}".encode(errors="replace"))
        again, has_changed = list[int](), False
        for then, now in zip(first, interview.choices(own_secret, deadline), strict=False):
            again.append(now)
            has_changed = has_changed or (now != then and NO_ANSWER not in (now, then))
            if not has_changed and len(again) >= SHARE_ASKED_AGAIN * len(first):
                break
        return Answers(first, again, interview.faults[-1] if interview.faults else "")


class _Interview:
    def __init__(self, seat: ProcessSeat, script: list[ScriptedGame]) -> None:
        self._seat, self._script = seat, script
        self.faults: list[str] = []

    def choices(self, secret: int, deadline: float) -> Iterator[int]:
        """As in a league, a fault ends its game, and a new process takes the next."""
        for game in self._script:
            if len(self.faults) >= _MOST_FAULTS or time.monotonic() > deadline:
                return
            answered = 0
            try:
                self._seat.game_start(game.you, game.players, seeds.bot_seed(secret, game.id, game.you))
                for position in game.positions:
                    if time.monotonic() > deadline:
                        break
                    yield self._seat.turn(position.view, position.events, position.legal)
                    answered += 1
                self._seat.game_end(game.places, game.last_events)
            except BotFault as fault:
                if fault.kind == "abandoned":
                    return
                self.faults.append(fault.kind)
                yield from [NO_ANSWER] * (len(game.positions) - answered)


@lru_cache(maxsize=1)
def _decoded(script: bytes) -> list[ScriptedGame]:
    return msgspec.json.decode(script, type=list[ScriptedGame])
