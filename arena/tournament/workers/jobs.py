"""The work that a worker does. A job is plain data, so that any worker on any host gives the same result."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass, replace
from functools import partial

from arena.common.errors import HostError
from arena.common.limits import Limits
from arena.games.registry import GameSpec
from arena.league.bots.account import with_account
from arena.league.bots.spec import Blame, BotSpec, Program, Unusable
from arena.referee.faults import Fault
from arena.referee.luck import measure_luck
from arena.referee.process_seat import ProcessSeat
from arena.referee.recording import Recording
from arena.referee.results import Lineup, TableResult
from arena.referee.table import play_table
from arena.sandbox import host
from arena.sandbox.command import Command
from arena.sandbox.support import Support
from arena.submissions.building import runtime, seal
from arena.submissions.building.build import BuildSettings, Built, build
from arena.tournament.workers.kit_check import failure_of_its_kit
from arena.tournament.workers.reuse import Entrant, Reuse, play_reusing


@dataclass(frozen=True)
class Conditions:
    """All that is the same for every table of a run."""

    game: GameSpec
    limits: Limits
    secret: int
    sandbox: bool
    allow_read: tuple[str, ...] = ()
    reuse: Reuse | None = None

    def build_settings(self) -> BuildSettings:
        """On this host."""
        isolation = host.support().isolation if self.sandbox else None
        if self.sandbox:
            if isolation is None:
                raise HostError(f"This host has no sandbox: {host.support().obstacle}.")
            runtime.require_grantable(self.allow_read)
        return BuildSettings(isolation, self.limits.memory_mb, self.allow_read)


@dataclass(frozen=True)
class Refusal:
    """Why a bot is left out."""

    kind: str
    detail: str
    blame: Blame = "bot"


@dataclass(frozen=True)
class ProbeHost:
    bots: tuple[BotSpec, ...] = ()

    def run(self) -> Support:
        return host.support()


@dataclass(frozen=True)
class PlayTable:
    bots: Sequence[BotSpec]
    first_game: int
    lineups: Sequence[Lineup]
    conditions: Conditions
    luck_weights: bytes | None = None

    def run(self) -> TableResult:
        conditions, settings = self.conditions, self.conditions.build_settings()
        builds = [_built(bot, settings) for bot in self.bots]
        game, lineups = conditions.game.load(), dict(enumerate(self.lineups, self.first_game))
        entrants = [
            Entrant(bot.version, built, partial(ProcessSeat.running, built.command, game, conditions.limits))
            for bot, built in zip(self.bots, builds, strict=True)
        ]
        play = partial(play_table, game, conditions.secret, lineups, self.luck_weights)
        result = play_reusing(entrants, conditions.reuse, play)
        result = replace(result, protections=settings.isolation.protections() if settings.isolation else [])
        for bot, built in zip(self.bots, builds, strict=True):
            require_untouched(bot, built)
        self._require_fair_starts(result, replace(settings, memory_mb=Limits.memory_mb))
        return self._saying_what_ran(result)

    def _saying_what_ran(self, result: TableResult) -> TableResult:
        for game in result.games:
            for index, fault in enumerate(game.faults):
                if fault.kind == "startup":
                    program = self.bots[game.lineup[fault.player]].program
                    game.faults[index] = replace(fault, detail=with_account(fault.detail, program))
        return result

    def _require_fair_starts(self, result: TableResult, settings: BuildSettings) -> None:
        """A bot that was admitted and now does not start may have met a toolchain that broke, or another host's."""
        faults = ((game.lineup[fault.player], fault.kind) for game in result.games for fault in game.faults)
        for index in {index for index, kind in faults if kind == "startup"}:
            if cause := failure_of_its_kit(self.bots[index], settings, Limits()):
                raise HostError(f"{self.bots[index].name} no longer starts. {cause}")


@dataclass(frozen=True)
class PlayTrial:
    """A table at which one bot has other variables. To a pool it is the same bot, which a cluster vets only once."""

    table: PlayTable
    version: str
    env: Mapping[str, str]

    @property
    def bots(self) -> Sequence[BotSpec]:
        return self.table.bots

    def run(self) -> TableResult:
        bots = [with_env(bot, self.env) if bot.version == self.version else bot for bot in self.bots]
        return replace(self.table, bots=bots).run()


@dataclass(frozen=True)
class MeasureLuck:
    """In a table that was stored without it."""

    game: GameSpec
    weights: bytes
    recording: Recording
    faults: Sequence[Sequence[Fault]]
    """By game."""
    seats: int
    secret: int
    table: int
    bots: tuple[BotSpec, ...] = ()

    def run(self) -> list[list[float]]:
        games = [(self.recording.events(index), faults) for index, faults in enumerate(self.faults)]
        return measure_luck(self.game.load(), self.weights, games, self.seats, self.secret, self.table)


_builds: dict[tuple[Program, BuildSettings], Built] = {}
"""Without the bots' own variables, which no build sees: a tuner tries thousands of them."""


def command_for(bot: BotSpec, conditions: Conditions) -> Command:
    """A bot that was admitted, built for this host."""
    return _built(bot, conditions.build_settings()).command


def with_env(bot: BotSpec, env: Mapping[str, str]) -> BotSpec:
    return replace(bot, program=replace(bot.program, env=env))


def started_as(bot: BotSpec, built: Built) -> Built:
    """A build that was made without the bot's own variables, with them."""
    return replace(built, command=built.command._replace(env={**built.command.env, **bot.program.env}))


def remember_build(bot: BotSpec, settings: BuildSettings, built: Built) -> None:
    """`built` is without the bot's own variables."""
    _builds[with_env(bot, {}).program, settings] = built


def executable_of(bot: BotSpec, conditions: Conditions) -> str | None:
    return _built(bot, conditions.build_settings()).executable


def _built(bot: BotSpec, settings: BuildSettings) -> Built:
    plain = with_env(bot, {})
    key = plain.program, settings
    if key not in _builds or not _builds[key].is_untouched():
        # With no sandbox, a bot at another table may be changing its own files. Admission has checked them.
        usable = seal.is_intact if settings.isolation else seal.is_sealed
        try:
            _builds[key] = build(plain, settings, usable)
        except Unusable as problem:
            raise HostError(
                f"{bot.name} was built before, but now fails on this host. To go on without it, run again with "
                f"--update.\n{problem}"
            ) from None
    return started_as(bot, _builds[key])


def require_untouched(bot: BotSpec, built: Built) -> None:
    """The pool does the work again, from a new build."""
    if not built.is_untouched():
        raise HostError(f"Something keeps changing the files of {bot.name} in {built.command.folder}. Stop it.")
