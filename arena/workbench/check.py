"""Checks one bot, or all of a league's."""

import os
from collections.abc import Sequence
from dataclasses import asdict, dataclass, field, replace
from typing import Any

from arena.common.errors import InputError
from arena.common.limits import MB, Limits
from arena.common.progress import Listener, Progress, ignore, note
from arena.league.bots.account import account_of, how_built
from arena.league.bots.spec import BotSpec, Program
from arena.league.loader import LeagueSource, borrow_setup, load_league
from arena.league.roster.accounting import problems_in
from arena.league.roster.matching import match_roster
from arena.league.setup import REUSE_ALL, Setup
from arena.referee.timing import Timing
from arena.submissions.building.cache_cleanup import using_cache
from arena.submissions.named_bots import find_paths
from arena.submissions.names import refused_wishes
from arena.tournament.admission import prepare_conditions, require_toolchain
from arena.tournament.entrants import check_benchmarks, gather_entrants
from arena.tournament.packages import provided
from arena.tournament.workers.local import LocalPool
from arena.tournament.workers.pool import run_all
from arena.workbench.check_job import CheckBot, Observations

SECRET = 1
"""Fixed, so that a failure shows again at the next check."""

_USUAL_SIZES = (2, 4, 8)
_NEAR_A_LIMIT = 0.8


@dataclass(frozen=True)
class CheckResult:
    bot: str
    language: str
    passed: bool
    fault: str | None
    """Its kind."""
    detail: str
    """The cause and the likely fix."""
    failed_at: str
    turn: dict[str, Any] | None
    """The view and the legal actions of the turn that it failed."""
    output: str
    """What it printed in that game."""
    limits: dict[str, int]
    near_limits: list[str]
    """Of "time" and "memory": those that a slower machine may push it over."""
    by_seats: list[dict[str, Any]]
    """What it used at each table size."""
    decisions: dict[str, int]
    """How often it met each kind, the commonest first."""
    entry: str | None = None
    """The file that runs."""
    built_with: str | None = None
    unused: list[str] = field(default_factory=list)
    """Its source files that play no part."""
    notes: list[str] = field(default_factory=list)
    """Where what runs may not be what its author meant."""
    account: list[str] = field(default_factory=list)
    """Those four and its packages, as sentences."""
    executable: str | None = None
    """Where a bot in C, C++, Rust or Go was built, for a debugger."""
    warnings: list[str] = field(default_factory=list)
    """Where it does not keep what its reply to hello promises. It passes all the same."""


@using_cache()
def check_bot(
    bot: str | os.PathLike[str],
    *,
    league: LeagueSource | None = None,
    game: str | None = None,
    sandbox: bool = True,
    progress: Listener | None = None,
) -> CheckResult:
    """Build a bot and try it at every kind of decision, as `arena check BOT` does."""
    if not isinstance(bot, str | os.PathLike):
        raise InputError(f"A bot to check is a path or 'builtin:NAME', not {bot!r}.")
    setup = borrow_setup(league, game)[0].relaxed(sandbox)
    [seen] = observe(find_paths([bot], setup), setup, workers=1, trusted=True, listener=progress or ignore)
    return check_result(seen, setup)


@using_cache()
def check_league(
    league: LeagueSource, *, workers: int | None = None, sandbox: bool = True, progress: Listener | None = None
) -> list[CheckResult]:
    """Check every bot of a league, as `arena check --league` does."""
    listener, loaded = progress or ignore, load_league(league)
    setup = loaded.setup.relaxed(sandbox)
    entrants = gather_entrants(replace(loaded, setup=setup))
    check_benchmarks(entrants)
    if not entrants.bots:
        raise InputError("This ladder's file lists no bots. `arena submit` checks each version that it is given.")
    observed = observe(entrants.bots, setup, workers, entrants.all_arenas_own, listener)
    problems = problems_in(match_roster(entrants.roster, entrants.bots), entrants.bots) if entrants.roster else []
    for problem in [*refused_wishes(entrants.bots), *problems]:
        listener(note(problem))
    return [check_result(seen, setup) for seen in observed]


def _sizes_to_check(setup: Setup) -> list[int]:
    """The smallest, a middling and the largest of the league's table sizes, or of the game's."""
    if setup.seats:
        return sorted({setup.seats[0], setup.seats[len(setup.seats) // 2], setup.seats[-1]})
    game = setup.game.load()
    return sorted({max(game.min_players, min(size, game.max_players)) for size in _USUAL_SIZES})


def observe(
    bots: Sequence[BotSpec],
    setup: Setup,
    workers: int | None,
    trusted: bool,
    listener: Listener,
    earlier: Sequence[Program] = (),
) -> list[Observations]:
    """`earlier` has the programs whose league packages these should share."""
    results, sizes = {}, _sizes_to_check(setup)
    with LocalPool(workers) as pool:
        conditions = prepare_conditions(pool, setup, SECRET, listener, trusted=trusted)
        bots = provided(bots, conditions.sandbox, listener, earlier)
        listener(Progress("checking", 0, len(bots)))
        jobs = (CheckBot(bot, sizes, conditions, setup.reuse == REUSE_ALL) for bot in bots)
        for position, seen in run_all(pool, jobs):
            require_toolchain(seen.bot, seen.failure)
            results[position] = seen
            listener(Progress("checking", len(results), len(bots)))
    return [results[position] for position in sorted(results)]


def check_result(seen: Observations, setup: Setup) -> CheckResult:
    failure, program = seen.failure, seen.bot.program
    return CheckResult(
        bot=seen.bot.name,
        language=program.recipe.language,
        passed=failure is None,
        fault=failure.kind if failure else None,
        detail=failure.detail if failure else "",
        failed_at=seen.failed_at,
        turn=seen.question,
        output=seen.output,
        limits=asdict(setup.limits),
        near_limits=[] if failure else _near_limits(list(seen.timings.values()), setup.limits),
        by_seats=[_usage(seats, seen.games[seats], timing) for seats, timing in seen.timings.items()],
        decisions=dict(seen.decisions.most_common())
        | {kind: seen.decisions[kind] for kind in setup.game.load().decisions},
        entry=program.recipe.file or None,
        built_with=how_built(program) or None,
        unused=list(program.recipe.unused),
        notes=list(program.recipe.notes),
        account=account_of(program),
        executable=seen.executable,
        warnings=seen.warnings,
    )


def _usage(seats: int, games: int, timing: Timing) -> dict[str, Any]:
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


def _near_limits(timings: Sequence[Timing], limits: Limits) -> list[str]:
    bank_used = max(timing.bank_used for timing in timings)
    time_used = limits.move_ms / 1000 + bank_used if bank_used else max(timing.slowest for timing in timings)
    shares = {
        "time": 1000 * time_used / (limits.move_ms + limits.bank_ms),
        "memory": max(timing.peak_memory / MB / limits.memory_mb for timing in timings),
    }
    return [name for name, share in shares.items() if share > _NEAR_A_LIMIT]
