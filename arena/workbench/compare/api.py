"""Compare two bots, by games against each other or against a field of opponents."""

import os
import shutil
import tempfile
from collections.abc import Iterator, Mapping, Sequence
from contextlib import contextmanager, suppress
from dataclasses import replace
from datetime import timedelta
from pathlib import Path
from typing import Any

from arena.common import seeds
from arena.common.document.nodes import argument_node
from arena.common.errors import ArenaError, HostError, InputError
from arena.common.progress import ProgressListener, ignore_progress
from arena.games.registry import MAX_OPENINGS
from arena.league import units
from arena.league.bots.cache import cache_folder
from arena.league.loader import LeagueSource, load_setup
from arena.results.ratings.verdicts import DEFAULT_MARGIN
from arena.results.store.folder import lock_folder
from arena.results.store.reader import StoreReader
from arena.submissions.building.cache_cleanup import using_cache
from arena.submissions.named_bots import find_variants
from arena.tournament.deadline import RunDeadline
from arena.tournament.workers.local import LocalPool
from arena.workbench.compare.callables import compare_callables
from arena.workbench.compare.options import list_opponents, make_duel_options, parse_table_sizes, with_move_limit
from arena.workbench.compare.programs import compare_programs
from arena.workbench.compare.result import Comparison

MAX_KEPT_COMPARISONS = 10
"""The cache keeps the results of at most this many comparisons that were run without `out`."""


@using_cache()
def compare(
    new: Any,
    old: Any,
    *,
    against: Any = None,
    seats: int | str | Sequence[int] | None = None,
    games: int | None = None,
    within: float | str | None = None,
    duration: str | float | timedelta | None = None,
    max_games: int | None = None,
    margin: float | str = DEFAULT_MARGIN,
    seed: int | None = None,
    workers: int | None = None,
    league: LeagueSource | None = None,
    game: str | None = None,
    sandbox: bool = True,
    progress: ProgressListener | None = None,
    out: str | os.PathLike[str] | None = None,
    fresh: bool = False,
    move: str | None = None,
    raw: bool = False,
    openings: int | None = None,
) -> Comparison:
    """Find out whether `new` is better than `old`, or by how much.

    Play stops at the first verdict, unless `games`, `within` or `duration` says how long to play. With `against`, the
    two bots each play those opponents, and not each other.

    Each bot is a path, "builtin:NAME", an entry as in a league file, a name in `league`, or a callable. A callable
    plays in this process.
    """
    listener = progress or ignore_progress
    setup, loaded_league = load_setup(league, game)
    setup = setup.relaxed(keep_sandbox=sandbox).with_private_file(None if out is None else Path(out))
    setup = with_move_limit(setup, move)
    if openings is not None:
        count = argument_node(openings, "--openings").integer(0, MAX_OPENINGS)
        setup = replace(setup, game=replace(setup.game, openings=count))
    if raw:
        setup = replace(setup, luck_off="--raw was given")
    seed = None if seed is None else units.read_seed(argument_node(seed, "--seed"))
    opponents = list_opponents(against)
    seconds = units.parse_duration(duration)
    duel_options = make_duel_options(
        parse_table_sizes(setup, seats), len(opponents), games, within, seconds is not None, max_games, margin
    )
    if fresh and out is None:
        raise InputError("--fresh sets the results in a folder aside. Name it with --out.")
    references = [new, old, *opponents]
    deadline = RunDeadline.after(seconds)
    with LocalPool(workers) as pool:
        if not all(isinstance(bot, str | os.PathLike | Mapping) for bot in references):
            if out is not None:
                raise InputError("A callable has no source to keep, so it takes no `out`. Give every bot as a path.")
            secret = seeds.new_short_seed() if seed is None else seed
            return compare_callables(references, setup, duel_options, secret, listener, deadline)
        bots = find_variants(references, setup, loaded_league, listener)
        duel_options = duel_options.for_game(setup.game, may_pair_deals=not raw)
        with _temporary_results_folder() if out is None else lock_folder(Path(out)) as folder:
            return compare_programs(pool, bots, setup, duel_options, seed, folder, fresh, listener, deadline)


@contextmanager
def _temporary_results_folder() -> Iterator[Path]:
    """Yield a results folder in the cache. It is kept afterwards only if a game was forfeited."""
    comparisons_folder = cache_folder("comparisons")
    _remove_oldest_comparisons(comparisons_folder)
    try:
        folder = Path(tempfile.mkdtemp(prefix="compare-", dir=comparisons_folder))
    except OSError as error:
        raise HostError(
            f"Cannot write in {comparisons_folder}: {error.strerror}. Free some space, or set ARENA_CACHE."
        ) from None
    try:
        with lock_folder(folder):
            yield folder
    finally:
        if not _has_forfeit(folder):
            shutil.rmtree(folder, ignore_errors=True)


def _has_forfeit(folder: Path) -> bool:
    with suppress(ArenaError):  # The comparison may have ended before its store was created.
        return any(game.faults for game in StoreReader(folder).games())
    return False


def _remove_oldest_comparisons(comparisons_folder: Path) -> None:
    with suppress(FileNotFoundError):  # Another comparison may be removing them at the same time.
        newest_first = sorted(comparisons_folder.iterdir(), key=lambda folder: folder.stat().st_mtime, reverse=True)
        for folder in newest_first[MAX_KEPT_COMPARISONS - 1 :]:
            with suppress(ArenaError):
                with lock_folder(folder):  # This raises if the comparison is still being played.
                    pass
                shutil.rmtree(folder, ignore_errors=True)
