"""Ask one bot for its choice in each position, and then ask again with other seeds to find its random choices."""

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
"""This share of the positions is asked a second time. If one of those choices changes, all are asked again."""

_MAX_FAULTS = 8


@dataclass(frozen=True)
class Answers:
    """The answers are one bot's choices, by position. The lists end where the asking stopped."""

    first_choices: list[int] = field(default_factory=list)
    """Every bot gets the same seeds for these choices."""
    second_choices: list[int] = field(default_factory=list)
    """Each bot gets its own seeds for these choices."""
    fault: str = ""
    """This is the kind of the bot's last fault, or "" if it had none."""


@dataclass(frozen=True)
class AskBot:
    """This job builds one bot and collects its answers, on a worker."""

    bot: BotSpec
    conditions: Conditions
    script: bytes
    """The script is a list of ScriptedGame, encoded as JSON."""
    seconds: float
    """The bot has this long for all its answers. A turn that has started still gets the league's time for a move."""

    @property
    def bots(self) -> Sequence[BotSpec]:
        return [self.bot]

    def run(self) -> Answers:
        admission = Admit(self.bot, self.conditions, greet=False).run()
        if admission.refusal:
            return Answers(fault=admission.refusal.kind)
        command = command_for(admission.bot, self.conditions)
        game = self.conditions.game.load()
        with closing(ProcessSeat.for_command(command, game, self.conditions.limits)) as seat:
            try:
                seat.greet()
            except BotFault as fault:
                return Answers(fault=fault.kind)
            return self._ask_twice(_ScriptRunner(seat, _decode_script(self.script)))

    def _ask_twice(self, runner: "_ScriptRunner") -> Answers:
        secret = self.conditions.secret
        second_pass_seconds = self.seconds * SHARE_ASKED_AGAIN
        deadline = time.monotonic() + self.seconds
        first_choices = list(runner.choices(secret, deadline - second_pass_seconds))
        bot_secret = int.from_bytes(f"{secret}:{self.bot.name}".encode(errors="replace"))
        second_choices: list[int] = []
        has_changed = False
        for first, second in zip(first_choices, runner.choices(bot_secret, deadline), strict=False):
            second_choices.append(second)
            if first != second and NO_ANSWER not in (first, second):
                has_changed = True
            if not has_changed and len(second_choices) >= SHARE_ASKED_AGAIN * len(first_choices):
                break
        return Answers(first_choices, second_choices, runner.faults[-1] if runner.faults else "")


class _ScriptRunner:
    def __init__(self, seat: ProcessSeat, script: list[ScriptedGame]) -> None:
        self._seat = seat
        self._script = script
        self.faults: list[str] = []

    def choices(self, secret: int, deadline: float) -> Iterator[int]:
        """Yield the bot's choice in each position, until the deadline or until it has faulted too often.

        As in a league, a fault ends its game and a new process plays the next. The rest of that game gets NO_ANSWER.
        """
        for game in self._script:
            if len(self.faults) >= _MAX_FAULTS or time.monotonic() > deadline:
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
def _decode_script(script: bytes) -> list[ScriptedGame]:
    return msgspec.json.decode(script, type=list[ScriptedGame])
