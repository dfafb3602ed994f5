"""Plays two bots against each other until the evidence suffices."""

import os
from collections.abc import Mapping, Sequence
from dataclasses import replace
from pathlib import Path
from typing import Any

from arena.common import seeds
from arena.common.document.nodes import argument
from arena.common.errors import InputError
from arena.common.progress import Listener, ignore
from arena.games.registry import check_seats
from arena.league import units
from arena.league.loader import LeagueSource, borrow_setup
from arena.league.setup import Setup
from arena.results.ratings.sequential import DEFAULT_MARGIN
from arena.results.store.folder import locked
from arena.submissions.building.cache_cleanup import using_cache
from arena.submissions.named_bots import find_variants
from arena.tournament.matchmakers.duel import Terms
from arena.tournament.workers.local import LocalPool
from arena.workbench.compare.callables import compare_callables
from arena.workbench.compare.programs import compare_programs
from arena.workbench.compare.result import Comparison
from arena.workbench.compare.scratch import scratch_results

DEFAULT_MAX_GAMES = 20_000


@using_cache()
def compare(
    new: Any,
    old: Any,
    *,
    seats: int | str | Sequence[int] = 2,
    max_games: int = DEFAULT_MAX_GAMES,
    margin: float = DEFAULT_MARGIN,
    seed: int | None = None,
    workers: int | None = None,
    league: LeagueSource | None = None,
    game: str | None = None,
    sandbox: bool = True,
    progress: Listener | None = None,
    out: str | os.PathLike[str] | None = None,
    fresh: bool = False,
    move: str | None = None,
    raw: bool = False,
) -> Comparison:
    """Find out whether `new` is better than `old`.

    Each is a path, "builtin:NAME", an entry as in a league file, a name in `league`, or a callable to play in-process.
    """
    listener = progress or ignore
    setup, lender = borrow_setup(league, game)
    setup = with_move(setup.relaxed(sandbox).hiding(None if out is None else Path(out)), move)
    if raw:
        setup = replace(setup, luck_off="--raw was given")
    terms = _terms(setup, seats, margin, max_games)
    if fresh and out is None:
        raise InputError("--fresh sets the results in a folder aside. Name it with --out.")
    with LocalPool(workers) as pool:
        if not all(isinstance(bot, str | os.PathLike | Mapping) for bot in (new, old)):
            if out is not None:
                raise InputError("A callable has no source to keep, so it takes no `out`. Give both bots as paths.")
            return compare_callables(new, old, setup, terms, seeds.new_typable() if seed is None else seed, listener)
        bots = find_variants([new, old], setup, lender, listener)
        with scratch_results() if out is None else locked(Path(out)) as folder:
            return compare_programs(pool, bots, setup, terms, seed, folder, fresh, listener)


def with_move(setup: Setup, move: str | None) -> Setup:
    if move is None:
        return setup
    return replace(setup, limits=replace(setup.limits, move_ms=units.milliseconds(argument(move, "--move"))))


def table_sizes(setup: Setup, seats: int | str | Sequence[int]) -> tuple[int, ...]:
    game = setup.game.load()
    if isinstance(seats, int):
        check_seats(game, seats)
    return units.table_sizes(argument(seats, "--seats"), game.min_players, game.max_players)


def _terms(setup: Setup, seats: int | str | Sequence[int], margin: float, max_games: int) -> Terms:
    sizes = table_sizes(setup, seats)
    if max_games < sum(sizes):
        raise InputError(f"Balanced seats take at least {sum(sizes)} games. Raise the most games from {max_games}.")
    if not 0 < margin < 0.5:
        raise InputError(f"The margin is {margin}. Give a share between 0 and 0.5, such as {DEFAULT_MARGIN}.")
    return Terms(sizes, margin, max_games)
