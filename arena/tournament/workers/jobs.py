"""Define the jobs that a worker runs. A job is plain data, so that any worker on any host gives the same result."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass, replace
from functools import partial

from arena.common import seeds
from arena.common.errors import HostError
from arena.common.limits import Limits
from arena.games.registry import GameSpec
from arena.league.bots.description import with_program_description
from arena.league.bots.spec import Blame, BotSpec, Program, UnusableBotError
from arena.referee.faults import Fault
from arena.referee.luck import measure_luck
from arena.referee.recording import Recording
from arena.referee.results import Lineup, TableResult
from arena.referee.table import play_table
from arena.sandbox import host
from arena.sandbox.command import Command
from arena.sandbox.support import SandboxSupport
from arena.submissions.building import runtime, seal
from arena.submissions.building.build import BuildSettings, BuiltBot, build
from arena.submissions.languages.kits import Kits
from arena.tournament.workers.paired_deals import play_paired_deals
from arena.tournament.workers.pausing import PausingSeat
from arena.tournament.workers.reuse import ReuseOptions, SeatedBot, play_with_reuse
from arena.tournament.workers.sample_check import check_samples


@dataclass(frozen=True)
class Conditions:
    """The conditions are everything that is the same for every table of a run."""

    game: GameSpec
    limits: Limits
    secret: int
    sandbox: bool
    allow_read: tuple[str, ...] = ()
    reuse: ReuseOptions | None = None

    def build_settings(self) -> BuildSettings:
        """Return the settings for builds on this host. Raise HostError if the sandbox is needed and cannot be used."""
        isolation = host.sandbox_support().isolation if self.sandbox else None
        if self.sandbox:
            if isolation is None:
                raise HostError(f"This host has no sandbox: {host.sandbox_support().obstacle}.")
            runtime.require_supported_filesystems(self.allow_read)
        return BuildSettings(isolation, self.limits.memory_mb, self.allow_read, Kits.of(self.game.load()))


@dataclass(frozen=True)
class Refusal:
    """A refusal is the reason why a bot is left out, and says who is to blame."""

    kind: str
    detail: str
    blame: Blame = "bot"


@dataclass(frozen=True)
class ProbeHost:
    """This job finds out which sandbox the worker's host supports."""

    bots: tuple[BotSpec, ...] = ()

    def run(self) -> SandboxSupport:
        return host.sandbox_support()


@dataclass(frozen=True)
class PlayTable:
    """This job plays all the games of one table."""

    bots: Sequence[BotSpec]
    first_game: int
    lineups: Sequence[Lineup]
    conditions: Conditions
    luck_weights: bytes | None = None
    paired_deals: bool = False

    def run(self) -> TableResult:
        conditions = self.conditions
        settings = conditions.build_settings()
        builds = [_ensure_built(bot, settings) for bot in self.bots]
        game = conditions.game.load()
        lineups = dict(enumerate(self.lineups, self.first_game))
        seated_bots = [
            SeatedBot(bot.version, built, partial(PausingSeat.for_command, built.command, game, conditions.limits))
            for bot, built in zip(self.bots, builds, strict=True)
        ]
        game_seeds = seeds.table_seeds(conditions.secret, list(lineups), len(self.bots), self.paired_deals)
        if self.paired_deals:
            result = play_paired_deals(game, game_seeds, lineups, seated_bots, conditions.reuse)
        else:
            play = partial(play_table, game, game_seeds, lineups, self.luck_weights)
            result = play_with_reuse(seated_bots, conditions.reuse, play)
        result = replace(result, protections=settings.isolation.protections() if settings.isolation else [])
        for bot, built in zip(self.bots, builds, strict=True):
            require_untouched(bot, built)
        self._check_host_after_startup_faults(result, replace(settings, memory_mb=Limits.memory_mb))
        return self._explain_startup_faults(result)

    def _explain_startup_faults(self, result: TableResult) -> TableResult:
        """Add a description of the program that ran to each startup fault, and return the same result."""
        for game in result.games:
            for index, fault in enumerate(game.faults):
                if fault.kind == "startup":
                    program = self.bots[game.lineup[fault.player]].program
                    game.faults[index] = replace(fault, detail=with_program_description(fault.detail, program))
        return result

    def _check_host_after_startup_faults(self, result: TableResult, settings: BuildSettings) -> None:
        """Raise HostError if a bot did not start and arena's own starter kit does not start here either.

        The bot started at admission. So the toolchain may have broken since then, or this may be another host.
        """
        failed_to_start: set[int] = set()
        for game in result.games:
            failed_to_start.update(game.lineup[fault.player] for fault in game.faults if fault.kind == "startup")
        for index in failed_to_start:
            if cause := check_samples(self.bots[index], settings, Limits()):
                raise HostError(f"{self.bots[index].name} no longer starts. {cause}")


@dataclass(frozen=True)
class PlayTrial:
    """This job plays a table at which one version has other environment variables, for a trial of `arena tune`.

    The pool still sees the original bot, so a cluster checks it only once for all trials.
    """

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
    """This job measures the luck in the games of a table that was stored without it."""

    game: GameSpec
    weights: bytes
    recording: Recording
    faults: Sequence[Sequence[Fault]]
    """This holds the faults of each game."""
    seats: int
    secret: int
    table: int
    bots: tuple[BotSpec, ...] = ()

    def run(self) -> list[list[float]]:
        games = [(self.recording.events(index), faults) for index, faults in enumerate(self.faults)]
        return measure_luck(self.game.load(), self.weights, games, self.seats, self.secret, self.table)


_builds: dict[tuple[Program, BuildSettings], BuiltBot] = {}
"""This worker caches its builds here.

The keys leave out a bot's own environment variables. No build sees them, and a tuning run tries thousands of values.
"""


def command_for(bot: BotSpec, conditions: Conditions) -> Command:
    """Return the command that starts an admitted bot on this host. Build the bot first if necessary."""
    return _ensure_built(bot, conditions.build_settings()).command


def with_env(bot: BotSpec, env: Mapping[str, str]) -> BotSpec:
    return replace(bot, program=replace(bot.program, env=env))


def with_bot_env(bot: BotSpec, built: BuiltBot) -> BuiltBot:
    """Return the build with the bot's own environment variables added to its command."""
    return replace(built, command=built.command._replace(env={**built.command.env, **bot.program.env}))


def remember_build(bot: BotSpec, settings: BuildSettings, built: BuiltBot) -> None:
    """Add a build to this worker's cache. `built` must not include the bot's own environment variables."""
    _builds[with_env(bot, {}).program, settings] = built


def executable_of(bot: BotSpec, conditions: Conditions) -> str | None:
    return _ensure_built(bot, conditions.build_settings()).executable


def _ensure_built(bot: BotSpec, settings: BuildSettings) -> BuiltBot:
    bot_without_env = with_env(bot, {})
    key = bot_without_env.program, settings
    if key not in _builds or not _builds[key].is_untouched():
        # With no sandbox, a bot at another table may be changing its own files. Admission has checked them.
        is_usable = seal.is_intact if settings.isolation else seal.is_sealed
        try:
            _builds[key] = build(bot_without_env, settings, is_usable)
        except UnusableBotError as error:
            raise HostError(
                f"{bot.name} was built before, but now fails on this host. To continue without it, run again with "
                f"--update.\n{error}"
            ) from None
    return with_bot_env(bot, _builds[key])


def require_untouched(bot: BotSpec, built: BuiltBot) -> None:
    """Raise HostError if the build's files have changed. The pool then runs the job again, with a new build."""
    if not built.is_untouched():
        raise HostError(f"Something keeps changing the files of {bot.name} in {built.command.folder}. Stop it.")
