"""Check an author's own simulator against the real rules, for `arena check-model`."""

import os
from dataclasses import dataclass
from typing import Any

from arena.common.document.nodes import argument_node
from arena.common.errors import InputError
from arena.common.progress import Progress, ProgressListener, ignore_progress
from arena.league import units
from arena.league.bots.description import describe_program
from arena.league.loader import LeagueSource, load_setup
from arena.submissions.building.cache_cleanup import using_cache
from arena.submissions.named_bots import find_bots_at_paths
from arena.tournament.admission import prepare_conditions, require_toolchain
from arena.tournament.packages import provide_packages
from arena.tournament.workers.local import LocalPool
from arena.tournament.workers.pool import run_one
from arena.workbench.check import CHECK_SEED
from arena.workbench.model_job import CheckModel, SimulatorFailure, SimulatorFindings, require_position_source

_MAX_POSITIONS = 1_000_000


@dataclass(frozen=True)
class ModelCheck:
    """A model check says whether a simulator agrees with the rules, and where it first differs."""

    program: str
    passed: bool
    positions: int
    """This is the number of positions that the simulator got right."""
    rules: list[dict[str, Any]]
    """This lists each set of rules that was tried, as changes to the default rules or to the league's rules.

    If there was a failure, it happened under the last set.
    """
    covered: dict[str, int]
    """For each situation, this counts the correctly simulated positions that had it."""
    unreached: list[str]
    """The check looked for these situations, but no correctly simulated position had them."""
    fault: str | None
    """The fault is "difference", "no_model" (the program does not know `simulate`), or the kind of a bot's fault."""
    detail: str
    """The detail gives the cause of the failure and its likely fix."""
    step: dict[str, Any] | None
    """This holds the "position", "action", "chance" and "situations" of the step that failed."""
    differences: list[dict[str, Any]]
    """Each difference at that step has "field", "expected" and "got". An unordered list adds "missing" and "extra"."""
    reproduce: list[str]
    """These lines of input ask the simulator for the failed step again."""
    output: str
    """The output is what the simulator printed for the failed step, apart from its reply."""
    account: list[str]
    """The account says in sentences which file ran and how it was built."""
    executable: str | None
    """This is the path of the compiled program. Only C, C++, Rust and Go programs have one."""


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
    progress: ProgressListener | None = None,
) -> ModelCheck:
    """Test a simulator on `positions` positions under each set of rules, as `arena check-model` does."""
    if not isinstance(program, str | os.PathLike):
        raise InputError(f"A program to check is the path of a file, a folder or a zip, not {program!r}.")
    positions = argument_node(positions, "positions").integer(1, _MAX_POSITIONS)
    seed = 0 if seed is None else units.read_seed(argument_node(seed, "seed"))
    setup = load_setup(league, game)[0].relaxed(keep_sandbox=sandbox)
    listener = progress or ignore_progress
    require_position_source(setup.game.load())  # A game without positions is refused before anything is built.
    bots = find_bots_at_paths([program], setup)
    with LocalPool(1) as pool:
        conditions = prepare_conditions(pool, setup, CHECK_SEED, listener, trusted=True)
        [bot] = provide_packages(bots, conditions.sandbox, listener)
        listener(Progress("checking", 0, 1))
        findings = run_one(pool, CheckModel(bot, conditions, positions, seed, all_rules))
    require_toolchain(findings.bot, findings.refusal)
    listener(Progress("checking", 1, 1))
    return _make_result(findings)


def _make_result(findings: SimulatorFindings) -> ModelCheck:
    failure = SimulatorFailure(findings.refusal.kind, findings.refusal.detail) if findings.refusal else findings.failure
    return ModelCheck(
        program=findings.bot.name,
        passed=failure is None,
        positions=findings.correct_positions,
        rules=findings.rules,
        covered={name: count for name, count in findings.covered.items() if count},
        unreached=[name for name, count in findings.covered.items() if not count],
        fault=failure.kind if failure else None,
        detail=failure.detail if failure else "",
        step=failure.step if failure else None,
        differences=failure.differences if failure else [],
        reproduce=failure.reproduce if failure else [],
        output=failure.output if failure else "",
        account=describe_program(findings.bot.program),
        executable=findings.executable,
    )
