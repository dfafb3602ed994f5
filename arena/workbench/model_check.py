"""Checks an author's own simulator against the real rules."""

import os
from dataclasses import dataclass
from typing import Any

from arena.common.document.nodes import argument
from arena.common.errors import InputError
from arena.common.progress import Listener, Progress, ignore
from arena.league.bots.account import account_of
from arena.league.loader import LeagueSource, borrow_setup
from arena.submissions.building.cache_cleanup import using_cache
from arena.submissions.named_bots import find_paths
from arena.tournament.admission import prepare_conditions, require_toolchain
from arena.tournament.packages import provided
from arena.tournament.workers.local import LocalPool
from arena.tournament.workers.pool import run_one
from arena.workbench.check import SECRET
from arena.workbench.model_job import CheckModel, Failure, Findings, source_of

_MOST_POSITIONS = 1_000_000


@dataclass(frozen=True)
class ModelCheck:
    program: str
    passed: bool
    positions: int
    """How many it got right."""
    rules: list[dict[str, Any]]
    """Each set that was tried, as changes to the default rules or the league's. A failure was under the last."""
    covered: dict[str, int]
    """By situation: how many of those positions had it."""
    unreached: list[str]
    """The situations that were sought, and that none of them had."""
    fault: str | None
    """The kind of a bot's fault, or "difference", or "no_model" for a program that does not know the message."""
    detail: str
    """The cause and the likely fix."""
    step: dict[str, Any] | None
    """The "position", "action", "chance" and "situations" that it failed at."""
    differences: list[dict[str, Any]]
    """There: each "field", "expected" and "got". A list in any order also has what is "missing" and "extra"."""
    reproduce: list[str]
    """The lines of input that ask it the same again."""
    output: str
    """What it printed for that position, besides its reply."""
    account: list[str]
    """Which file ran and how it was built, as sentences."""
    executable: str | None
    """Where a program in C, C++, Rust or Go was built."""


@using_cache()
def check_model(
    program: str | os.PathLike[str],
    *,
    positions: int = 2000,
    all_rules: bool = False,
    seed: int | None = None,
    league: LeagueSource | None = None,
    game: str | None = None,
    sandbox: bool = True,
    progress: Listener | None = None,
) -> ModelCheck:
    """Try a simulator on so many positions under each set of rules, as `arena check-model` does."""
    if not isinstance(program, str | os.PathLike):
        raise InputError(f"A program to check is the path of a file, a folder or a zip, not {program!r}.")
    positions = argument(positions, "positions").integer(1, _MOST_POSITIONS)
    seed = 0 if seed is None else argument(seed, "seed").integer(-(2**256), 2**256)
    setup, listener = borrow_setup(league, game)[0].relaxed(sandbox), progress or ignore
    source_of(setup.game.load())  # Before anything is built for a game that has none.
    bots = find_paths([program], setup)
    with LocalPool(1) as pool:
        conditions = prepare_conditions(pool, setup, SECRET, listener, trusted=True)
        [bot] = provided(bots, conditions.sandbox, listener)
        listener(Progress("checking", 0, 1))
        found = run_one(pool, CheckModel(bot, conditions, positions, seed, all_rules))
    require_toolchain(found.bot, found.refusal)
    listener(Progress("checking", 1, 1))
    return _result(found)


def _result(found: Findings) -> ModelCheck:
    failure = Failure(found.refusal.kind, found.refusal.detail) if found.refusal else found.failure
    return ModelCheck(
        program=found.bot.name,
        passed=failure is None,
        positions=found.agreed,
        rules=found.rules,
        covered={name: times for name, times in found.covered.items() if times},
        unreached=[name for name, times in found.covered.items() if not times],
        fault=failure.kind if failure else None,
        detail=failure.detail if failure else "",
        step=failure.step if failure else None,
        differences=failure.differences if failure else [],
        reproduce=failure.reproduce if failure else [],
        output=failure.output if failure else "",
        account=account_of(found.bot.program),
        executable=found.executable,
    )
