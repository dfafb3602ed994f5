"""Test what works on this host, by running bots as a league would. This is the work of `arena doctor`."""

from collections.abc import Sequence
from contextlib import ExitStack
from dataclasses import dataclass
from tempfile import TemporaryDirectory

from arena.common.errors import ArenaError, HostError
from arena.common.limits import Limits
from arena.common.progress import Progress, ProgressListener
from arena.games.registry import DEFAULT_GAME, GameSpec, find_game
from arena.league.bots.spec import BotSpec, UnusableBotError
from arena.referee.game import play_game
from arena.referee.process_seat import ProcessSeat
from arena.sandbox.support import SandboxSupport
from arena.sdk.builtin import PREFIX, builtin_bots
from arena.submissions.building.cache_cleanup import using_cache
from arena.submissions.languages.registry import LANGUAGES
from arena.submissions.languages.toolchains import MissingToolchainError
from arena.tournament.api import run
from arena.tournament.workers.jobs import Conditions, ProbeHost
from arena.tournament.workers.kit_check import build_kit
from arena.tournament.workers.local import LocalPool
from arena.tournament.workers.pool import run_all, run_one


@dataclass(frozen=True)
class KitReport:
    """A kit report says whether the starter kit of one language works on this host."""

    language: str
    installed: bool = True
    failure: str = ""
    """The failure is empty if the kit was built and played a game without a fault."""


@dataclass(frozen=True)
class HostReport:
    support: SandboxSupport
    failure: str
    """The failure says why a small league of built-in bots could not be played. It is empty if the league worked."""
    kits: list[KitReport]
    """The list of kits is empty if the small league failed."""


@dataclass(frozen=True)
class PlayKit:
    """This job builds the starter kit of one language, and plays one game between two copies of it."""

    language: str
    conditions: Conditions
    bots: Sequence[BotSpec] = ()

    def run(self) -> KitReport:
        conditions = self.conditions
        game = conditions.game.load()
        try:
            with build_kit(self.language, conditions.build_settings()) as command, ExitStack() as processes:
                seats = [ProcessSeat.for_command(command, game, conditions.limits) for _ in range(2)]
                for seat in seats:
                    processes.callback(seat.close)
                faults = play_game(game, seats, secret=0, game_id=1).faults
        except MissingToolchainError as error:
            return KitReport(self.language, installed=False, failure=str(error))
        except (UnusableBotError, HostError) as error:
            return KitReport(self.language, failure=str(error))
        return KitReport(self.language, failure=faults[0].detail if faults else "")


@using_cache()
def examine_host(listener: ProgressListener) -> HostReport:
    """Probe the sandbox, play a small league, and then try the starter kit of every language."""
    with LocalPool() as pool:
        support = run_one(pool, ProbeHost())
        if failure := _play_small_league():
            return HostReport(support, failure, [])
        conditions = Conditions(_quick_game(), Limits(), 0, support.isolation is not None)
        reports: dict[int, KitReport] = {}
        listener(Progress("checking", 0, len(LANGUAGES)))
        for position, report in run_all(pool, (PlayKit(language, conditions) for language in LANGUAGES)):
            reports[position] = report
            listener(Progress("checking", len(reports), len(LANGUAGES)))
    return HostReport(support, "", [reports[position] for position in sorted(reports)])


def _quick_game() -> GameSpec:
    return find_game(DEFAULT_GAME, find_game(DEFAULT_GAME).load().quick_rules)


def _play_small_league() -> str:
    """Play a league of two built-in bots. Return the first error or fault as text, or "" if there was none."""
    game = _quick_game()
    bots = [PREFIX + name for name in builtin_bots(game.load())][:2]
    league = {"bots": bots, "games_per_bot": 2, "rules": game.rules}
    try:
        with TemporaryDirectory(prefix="arena-doctor-") as folder:
            games = list(run(league, folder, workers=1).games())
    except ArenaError as error:
        return str(error)
    return next((fault["detail"] for game in games for fault in game["faults"]), "")
