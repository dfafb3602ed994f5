"""Test what works on this host, by running bots as a league would. This is the work of `arena doctor`."""

from collections.abc import Iterator, Sequence
from contextlib import ExitStack
from dataclasses import dataclass
from tempfile import TemporaryDirectory

import arena
from arena.common.errors import ArenaError, HostError
from arena.common.limits import Limits
from arena.common.progress import Progress, ProgressListener
from arena.common.seeds import GameSeeds
from arena.games.registry import DEFAULT_GAME, GameSpec, find_game
from arena.league.bots.spec import BotSpec, UnusableBotError
from arena.referee.game import play_game
from arena.referee.process_seat import ProcessSeat
from arena.sandbox.support import SandboxSupport
from arena.sdk.builtin import PREFIX, builtin_bots
from arena.submissions.building.cache_cleanup import using_cache
from arena.submissions.languages.samples import ALL_SAMPLES, Sample
from arena.submissions.languages.toolchains import MissingToolchainError
from arena.tournament.workers.jobs import Conditions, ProbeHost
from arena.tournament.workers.local import LocalPool
from arena.tournament.workers.pool import Pool, run_all, run_one
from arena.tournament.workers.sample_check import build_sample


@dataclass(frozen=True)
class SampleReport:
    """A sample report says whether one of arena's own bots works on this host."""

    installed: bool = True
    failure: str = ""
    """The failure is empty if the sample was built and played a game without a fault."""


@dataclass(frozen=True)
class HostReport:
    support: SandboxSupport
    failure: str
    """The failure says why a small league of built-in bots could not be played. It is empty if the league worked."""
    samples: dict[Sample, SampleReport]
    """There are no reports if the small league failed."""


@dataclass(frozen=True)
class PlaySample:
    """This job builds a sample, and plays one game between two copies of it."""

    sample: Sample
    conditions: Conditions
    bots: Sequence[BotSpec] = ()

    def run(self) -> SampleReport:
        conditions = self.conditions
        game = conditions.game.load()
        try:
            with build_sample(self.sample, conditions.build_settings()) as command, ExitStack() as processes:
                seats = [ProcessSeat.for_command(command, game, conditions.limits) for _ in range(2)]
                for seat in seats:
                    processes.callback(seat.close)
                faults = play_game(game, seats, GameSeeds(secret=0, deal=1)).faults
        except MissingToolchainError as error:
            return SampleReport(installed=False, failure=str(error))
        except (UnusableBotError, HostError) as error:
            return SampleReport(failure=str(error))
        return SampleReport(failure=faults[0].detail if faults else "")


@using_cache()
def examine_host(listener: ProgressListener) -> HostReport:
    """Probe the sandbox, play a small league, and then try the sample of every language and build system."""
    with LocalPool() as pool:
        support = run_one(pool, ProbeHost())
        if failure := _play_small_league():
            return HostReport(support, failure, {})
        reports: dict[Sample, SampleReport] = {}
        listener(Progress("checking", 0, len(ALL_SAMPLES)))
        for sample, report in try_samples(pool, support.isolation is not None):
            reports[sample] = report
            listener(Progress("checking", len(reports), len(ALL_SAMPLES)))
    return HostReport(support, "", reports)


def try_samples(pool: Pool, sandbox: bool, allow_read: tuple[str, ...] = ()) -> Iterator[tuple[Sample, SampleReport]]:
    """Build and play every sample, and yield each with its report as it finishes."""
    conditions = Conditions(_quick_game(), Limits(), 0, sandbox, allow_read)
    for position, report in run_all(pool, (PlaySample(sample, conditions) for sample in ALL_SAMPLES)):
        yield ALL_SAMPLES[position], report


def _quick_game() -> GameSpec:
    return find_game(DEFAULT_GAME, find_game(DEFAULT_GAME).load().quick_rules)


def _play_small_league() -> str:
    """Play a league of two built-in bots. Return the first error or fault as text, or "" if there was none."""
    game = _quick_game()
    bots = [PREFIX + name for name in builtin_bots(game.load())][:2]
    league = {"bots": bots, "games_per_bot": 2, "rules": game.rules}
    try:
        with TemporaryDirectory(prefix="arena-doctor-") as folder:
            games = list(arena.run(league, folder, workers=1).games())
    except ArenaError as error:
        return str(error)
    return next((fault["detail"] for game in games for fault in game["faults"]), "")
