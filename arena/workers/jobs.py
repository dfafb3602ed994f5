"""The work that a worker does. A job is plain data, so that any worker on any host gives the same result."""

import os
from collections.abc import Iterable, Iterator, Sequence
from dataclasses import dataclass
from typing import Protocol, TypeVar

from arena.bots.build import Workshop, build
from arena.bots.spec import BotSpec, Unusable
from arena.bots.toolchains import MissingToolchain
from arena.errors import HostError
from arena.games.registry import GameSpec
from arena.limits import Limits
from arena.referee.faults import BotFault
from arena.referee.process_seat import ProcessSeat
from arena.referee.table import Lineup, TableResult, play_table
from arena.sandbox import host
from arena.sandbox.command import Command

Result = TypeVar("Result")
Result_co = TypeVar("Result_co", covariant=True)

_GREETINGS = 2


class Job(Protocol[Result_co]):
    @property
    def bots(self) -> Sequence[BotSpec]: ...

    def run(self) -> Result_co: ...


class Pool(Protocol):
    def map(self, jobs: Iterable[Job[Result]]) -> Iterator[tuple[int, Result]]:
        """Each job's position and result, as they finish. Jobs are taken only as they can be started."""


@dataclass(frozen=True)
class Conditions:
    """All that is the same for every table of a run."""

    game: GameSpec
    limits: Limits
    secret: int
    sandbox: bool
    allow_read: tuple[str, ...] = ()


@dataclass(frozen=True)
class Refusal:
    """Why a bot is left out."""

    kind: str
    detail: str
    missing_toolchain: bool = False


@dataclass(frozen=True)
class ProbeHost:
    bots: tuple[BotSpec, ...] = ()

    def run(self) -> host.Support:
        return host.support()


@dataclass(frozen=True)
class Admit:
    """Build a bot and greet it."""

    bot: BotSpec
    conditions: Conditions
    greet: bool = True

    @property
    def bots(self) -> Sequence[BotSpec]:
        return [self.bot]

    def run(self) -> Refusal | None:
        try:
            command = command_for(self.bot, self.conditions)
        except Unusable as problem:
            return Refusal("build", str(problem))
        except MissingToolchain as missing:
            return Refusal("build", str(missing), missing_toolchain=True)
        refusal = None
        for _ in range(_GREETINGS if self.greet else 0):
            seat = ProcessSeat(command, self.conditions.game.load(), self.conditions.limits)
            try:
                seat.greet()
                return None
            except BotFault as fault:
                refusal = Refusal(fault.kind, fault.detail)
            finally:
                seat.close()
        return refusal


@dataclass(frozen=True)
class PlayTable:
    bots: Sequence[BotSpec]
    first_game: int
    lineups: Sequence[Lineup]
    conditions: Conditions

    def run(self) -> TableResult:
        commands = []
        for bot in self.bots:
            try:
                commands.append(command_for(bot, self.conditions))
            except Unusable as problem:
                raise HostError(f"{bot.name} was built before, but now fails on this host. {problem}") from None
        game, limits, secret = self.conditions.game.load(), self.conditions.limits, self.conditions.secret
        return play_table(game, commands, limits, secret, self.first_game, self.lineups)


_commands: dict[object, Command] = {}


def command_for(bot: BotSpec, conditions: Conditions) -> Command:
    """The bot, built for this host."""
    isolation = host.support().isolation if conditions.sandbox else None
    if conditions.sandbox and isolation is None:
        raise HostError(f"This host has no sandbox: {host.support().obstacle}.")
    workshop = Workshop(isolation, conditions.limits.memory_mb, conditions.allow_read)
    key = (bot.version, bot.problem, workshop)
    if key not in _commands or not os.path.isdir(_commands[key].folder):
        _commands[key] = build(bot, workshop)
    return _commands[key]
