"""Check one bot, or all the bots of a league, for `arena check`."""

import os
from collections.abc import Sequence
from dataclasses import asdict, dataclass, field, replace
from typing import Any

from arena.common.errors import InputError
from arena.common.limits import MB, Limits
from arena.common.progress import Progress, ProgressListener, ignore_progress, progress_note
from arena.league.bots.description import describe_build, describe_program
from arena.league.bots.spec import BotSpec, Program
from arena.league.loader import LeagueSource, load_league, load_setup
from arena.league.roster.matching import match_roster
from arena.league.roster.matching_report import describe_matching_problems
from arena.league.setup import REUSE_ALL, Setup
from arena.referee.timing import Timing
from arena.submissions.bot_names import refused_name_warnings
from arena.submissions.building.cache_cleanup import using_cache
from arena.submissions.named_bots import find_bots_at_paths
from arena.tournament.admission import prepare_conditions, require_toolchain
from arena.tournament.bot_weights import provide_weights
from arena.tournament.entrants import check_grading, gather_entrants
from arena.tournament.packages import provide_packages
from arena.tournament.workers.local import LocalPool
from arena.tournament.workers.pool import run_all
from arena.workbench.check_job import CheckBot, CheckObservations

CHECK_SEED = 1
"""Every check uses this seed for its games, so that a failure appears again at the next check."""

_DEFAULT_TABLE_SIZES = (2, 4, 8)
_NEAR_LIMIT_SHARE = 0.8
"""A bot is near a limit when it uses more than this share of it."""


@dataclass(frozen=True)
class CheckResult:
    """A check result says whether one bot passed, which of its files ran, and what time and memory it used."""

    bot: str
    language: str
    passed: bool
    fault: str | None
    """This is the kind of the bot's fault, or None if the bot passed."""
    detail: str
    """The detail gives the cause of the fault and its likely fix."""
    failed_at: str
    turn: dict[str, Any] | None
    """The turn holds the view and the legal actions of the turn that the bot failed."""
    output: str
    """The output is what the bot printed in the game that it failed."""
    limits: dict[str, int]
    near_limits: list[str]
    """This lists the limits, "time" and "memory", that the bot may exceed on a slower machine."""
    by_seats: list[dict[str, Any]]
    """Each row gives the time and the memory that the bot used at one table size."""
    decisions: dict[str, int]
    """This counts how often the bot met each kind of decision, with the most common kind first."""
    entry: str | None = None
    """The entry point is the file that runs."""
    built_with: str | None = None
    unused: list[str] = field(default_factory=list)
    """These source files of the bot are not used."""
    notes: list[str] = field(default_factory=list)
    """The notes say where the program that runs may differ from what its author meant."""
    account: list[str] = field(default_factory=list)
    """The account describes `entry`, `built_with`, `unused`, `notes` and the bot's packages in sentences."""
    executable: str | None = None
    """This is the path of the compiled program, for use in a debugger. Only C, C++, Rust and Go bots have one."""
    warnings: list[str] = field(default_factory=list)
    """The warnings say where the bot breaks a promise from its reply to hello. They do not fail the check."""


@using_cache()
def check_bot(
    bot: str | os.PathLike[str],
    *,
    league: LeagueSource | None = None,
    game: str | None = None,
    sandbox: bool = True,
    progress: ProgressListener | None = None,
) -> CheckResult:
    """Build a bot and try it at every kind of decision, as `arena check BOT` does."""
    if not isinstance(bot, str | os.PathLike):
        raise InputError(f"A bot to check is a path or 'builtin:NAME', not {bot!r}.")
    setup = load_setup(league, game)[0].relaxed(keep_sandbox=sandbox)
    [observations] = run_checks(
        find_bots_at_paths([bot], setup), setup, workers=1, trusted=True, listener=progress or ignore_progress
    )
    return make_check_result(observations, setup)


@using_cache()
def check_league(
    league: LeagueSource, *, workers: int | None = None, sandbox: bool = True, progress: ProgressListener | None = None
) -> list[CheckResult]:
    """Check every bot of a league, as `arena check --league` does."""
    listener = progress or ignore_progress
    loaded_league = load_league(league)
    setup = loaded_league.setup.relaxed(keep_sandbox=sandbox)
    entrants = gather_entrants(replace(loaded_league, setup=setup))
    check_grading(entrants)
    if not entrants.bots:
        raise InputError("This ladder's file lists no bots. `arena submit` checks each version that it is given.")
    all_observations = run_checks(entrants.bots, setup, workers, entrants.only_bundled_bots, listener)
    problems = (
        describe_matching_problems(match_roster(entrants.roster, entrants.bots), entrants.bots)
        if entrants.roster
        else []
    )
    for problem in [*refused_name_warnings(entrants.bots), *problems]:
        listener(progress_note(problem))
    return [make_check_result(observations, setup) for observations in all_observations]


def _sizes_to_check(setup: Setup) -> list[int]:
    """Return the smallest, a middle and the largest of the league's table sizes.

    Without a league, return the default sizes, limited to those that the game allows.
    """
    if setup.seats:
        return sorted({setup.seats[0], setup.seats[len(setup.seats) // 2], setup.seats[-1]})
    game = setup.game.load()
    return sorted({max(game.min_players, min(size, game.max_players)) for size in _DEFAULT_TABLE_SIZES})


def run_checks(
    bots: Sequence[BotSpec],
    setup: Setup,
    workers: int | None,
    trusted: bool,
    listener: ProgressListener,
    earlier_programs: Sequence[Program] = (),
) -> list[CheckObservations]:
    """Run the check of each bot on local workers, and return the observations in the order of `bots`.

    Only `trusted` bots may run on a host that has no sandbox. The bots get the same versions of the league's packages
    as the `earlier_programs` programs did.
    """
    results = {}
    sizes = _sizes_to_check(setup)
    with LocalPool(workers) as pool:
        conditions = prepare_conditions(pool, setup, CHECK_SEED, listener, trusted=trusted)
        bots = provide_packages(bots, conditions.sandbox, listener, earlier_programs)
        bots = provide_weights(bots, setup.game, listener)
        listener(Progress("checking", 0, len(bots)))
        jobs = (CheckBot(bot, sizes, conditions, setup.reuse == REUSE_ALL) for bot in bots)
        for position, observations in run_all(pool, jobs):
            require_toolchain(observations.bot, observations.failure)
            results[position] = observations
            listener(Progress("checking", len(results), len(bots)))
    return [results[position] for position in sorted(results)]


def make_check_result(observations: CheckObservations, setup: Setup) -> CheckResult:
    """Turn what a check observed into its public result."""
    failure = observations.failure
    program = observations.bot.program
    return CheckResult(
        bot=observations.bot.name,
        language=program.recipe.language,
        passed=failure is None,
        fault=failure.kind if failure else None,
        detail=failure.detail if failure else "",
        failed_at=observations.failed_at,
        turn=observations.failed_turn,
        output=observations.output,
        limits=asdict(setup.limits),
        near_limits=[] if failure else _find_near_limits(list(observations.timings.values()), setup.limits),
        by_seats=[
            _usage_row(seats, observations.games[seats], timing) for seats, timing in observations.timings.items()
        ],
        # The kinds of decision that never came up are listed last, with a count of 0.
        decisions=dict(observations.decisions.most_common())
        | {kind: observations.decisions[kind] for kind in setup.game.load().decisions},
        entry=program.recipe.file or None,
        built_with=describe_build(program) or None,
        unused=list(program.recipe.unused),
        notes=list(program.recipe.notes),
        account=describe_program(program),
        executable=observations.executable,
        warnings=observations.warnings,
    )


def _usage_row(seats: int, games: int, timing: Timing) -> dict[str, Any]:
    return {
        "seats": seats,
        "games": games,
        "moves": timing.moves,
        "mean_move_ms": 1000 * timing.seconds / max(1, timing.moves),
        "slowest_move_ms": 1000 * timing.slowest,
        "bank_used_ms": 1000 * timing.bank_used,
        "startup_ms": 1000 * timing.slowest_start,
        "peak_memory_mb": timing.peak_memory / MB or None,
    }


def _find_near_limits(timings: Sequence[Timing], limits: Limits) -> list[str]:
    """Return the names of the limits that the bot nearly reached. The time limit includes the time bank."""
    bank_used = max(timing.bank_used for timing in timings)
    time_used = limits.move_ms / 1000 + bank_used if bank_used else max(timing.slowest for timing in timings)
    shares = {
        "time": 1000 * time_used / (limits.move_ms + limits.bank_ms),
        "memory": max(timing.peak_memory / MB / limits.memory_mb for timing in timings),
    }
    return [name for name, share in shares.items() if share > _NEAR_LIMIT_SHARE]
