"""Play two bots against each other until there is enough evidence for a verdict."""

import os
import shutil
import tempfile
from collections.abc import Iterator, Mapping, Sequence
from contextlib import contextmanager, suppress
from dataclasses import dataclass, replace
from pathlib import Path
from typing import Any

from arena.common import seeds
from arena.common.document.nodes import argument_node
from arena.common.errors import ArenaError, HostError, InputError
from arena.common.progress import ProgressListener, ignore_progress
from arena.games.interface import Game
from arena.games.registry import check_seats
from arena.league import units
from arena.league.bots.cache import cache_folder
from arena.league.bots.spec import BotSpec
from arena.league.loader import LeagueSource, load_setup
from arena.league.schedule.tables import Table
from arena.league.setup import Setup
from arena.referee.game import play_game
from arena.referee.in_process import CallableSeat, callable_name, copy_repeated_instances
from arena.referee.results import GameResult, TableResult
from arena.referee.table import add_luck
from arena.results.ratings.sequential import DEFAULT_MARGIN
from arena.results.store.folder import lock_folder
from arena.results.store.reader import StoreReader
from arena.submissions.building.cache_cleanup import using_cache
from arena.submissions.named_bots import find_variants
from arena.tournament.deadline import RunDeadline
from arena.tournament.loop import play_tables
from arena.tournament.luck import prepare_luck
from arena.tournament.matchmakers.duel import Duel, DuelOptions
from arena.tournament.workers.local import LocalPool
from arena.tournament.workers.pool import InlinePool
from arena.workbench.compare.programs import compare_programs
from arena.workbench.compare.result import Comparison, ComparisonInterrupted, summarise_duel

DEFAULT_MAX_GAMES = 20_000

_NEW, _OLD = "new", "old"

MAX_KEPT_COMPARISONS = 10
"""The cache keeps the results of at most this many comparisons that were run without `out`."""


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
    progress: ProgressListener | None = None,
    out: str | os.PathLike[str] | None = None,
    fresh: bool = False,
    move: str | None = None,
    raw: bool = False,
) -> Comparison:
    """Find out whether `new` is better than `old`.

    Each bot is a path, "builtin:NAME", an entry as in a league file, a name in `league`, or a callable. A callable
    plays in this process.
    """
    listener = progress or ignore_progress
    setup, loaded_league = load_setup(league, game)
    setup = with_move_limit(
        setup.with_restrictions(sandbox).with_private_file(None if out is None else Path(out)), move
    )
    if raw:
        setup = replace(setup, luck_off="--raw was given")
    duel_options = _make_duel_options(setup, seats, margin, max_games)
    if fresh and out is None:
        raise InputError("--fresh sets the results in a folder aside. Name it with --out.")
    with LocalPool(workers) as pool:
        if not all(isinstance(bot, str | os.PathLike | Mapping) for bot in (new, old)):
            if out is not None:
                raise InputError("A callable has no source to keep, so it takes no `out`. Give both bots as paths.")
            secret = seeds.new_short_seed() if seed is None else seed
            return _compare_callables(new, old, setup, duel_options, secret, listener)
        bots = find_variants([new, old], setup, loaded_league, listener)
        with _temporary_results_folder() if out is None else lock_folder(Path(out)) as folder:
            return compare_programs(pool, bots, setup, duel_options, seed, folder, fresh, listener)


def with_move_limit(setup: Setup, move: str | None) -> Setup:
    """Return the setup with the time limit that `--move` gives, such as "50ms". None keeps the current limit."""
    if move is None:
        return setup
    return replace(setup, limits=replace(setup.limits, move_ms=units.read_milliseconds(argument_node(move, "--move"))))


def parse_table_sizes(setup: Setup, seats: int | str | Sequence[int]) -> tuple[int, ...]:
    """Return the table sizes that `--seats` gives. Raise InputError if the game does not allow one of them."""
    game = setup.game.load()
    if isinstance(seats, int):
        check_seats(game, seats)
    return units.read_table_sizes(argument_node(seats, "--seats"), game.min_players, game.max_players)


def _make_duel_options(setup: Setup, seats: int | str | Sequence[int], margin: float, max_games: int) -> DuelOptions:
    """Check the options that say when the comparison stops, and return them with the table sizes."""
    sizes = parse_table_sizes(setup, seats)
    if max_games < sum(sizes):
        raise InputError(f"Balanced seats take at least {sum(sizes)} games. Raise the most games from {max_games}.")
    if not 0 < margin < 0.5:
        raise InputError(f"The margin is {margin}. Give a share between 0 and 0.5, such as {DEFAULT_MARGIN}.")
    return DuelOptions(sizes, margin, max_games)


@dataclass(frozen=True)
class _PlayInProcess:
    """This job plays one table of callables in the current process."""

    table: Table
    seats: Sequence[CallableSeat]
    game: Game
    secret: int
    luck_weights: bytes | None
    bots: Sequence[BotSpec] = ()

    def run(self) -> TableResult:
        games, events = [], []
        for game_id, lineup in zip(self.table.game_ids, self.table.lineups(), strict=True):
            played = play_game(self.game, [self.seats[seat] for seat in lineup], self.secret, game_id)
            games.append(GameResult(game_id, lineup, played.places, faults=[], logs=[], banks=[]))
            events.append(played.events)
        games = add_luck(games, events, self.game, self.luck_weights, self.secret)
        return TableResult(games, recording=b"", timings=[], protections=[])


def _compare_callables(
    new: Any, old: Any, setup: Setup, duel_options: DuelOptions, secret: int, listener: ProgressListener
) -> Comparison:
    """Play a comparison in this process.

    Nothing is stored, because a callable cannot forfeit and cannot be loaded again later.
    """
    game = setup.game.load()
    max_seats_per_side = (max(duel_options.sizes) + 1) // 2
    players = copy_repeated_instances([new, old] * max_seats_per_side)
    players_by_side = {_NEW: players[::2], _OLD: players[1::2]}
    luck = prepare_luck(setup, duel_options.sizes, (), listener)

    def make_job(table: Table) -> _PlayInProcess:
        unseated = {side: iter(side_players) for side, side_players in players_by_side.items()}
        seats = [CallableSeat(next(unseated[side]), game, setup.limits) for side in table.bots]
        return _PlayInProcess(table, seats, game, secret, luck.weights(len(seats)))

    duel = Duel(_NEW, _OLD, duel_options, luck.left_in)
    try:
        play_tables(duel, InlinePool(), make_job, lambda played: None, listener, RunDeadline())
    except KeyboardInterrupt:
        raise ComparisonInterrupted(summarise_duel(duel, callable_name(new), callable_name(old), secret)) from None
    return summarise_duel(duel, callable_name(new), callable_name(old), secret)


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
