"""Load a league, and play it into its results folder."""

import os
import re
from pathlib import Path

from arena.common.errors import InputError
from arena.common.progress import ProgressListener, progress_note
from arena.league.loader import LeagueSource, load_league
from arena.league.model import LADDER, LEAGUE_FILE, League
from arena.results.api import Results
from arena.results.store.folder import is_competition_folder, lock_folder, store_path
from arena.results.store.journal import shared_disk_note
from arena.tournament.deadline import RunDeadline
from arena.tournament.entrants import Entrants, check_table_sizes, gather_entrants
from arena.tournament.ladder_run import run_ladder
from arena.tournament.league_run import run_league
from arena.tournament.pool_choice import open_pool
from arena.tournament.resume import resume
from arena.tournament.run import Run, RunOptions


def play_league(
    entrants: Entrants, folder: Path, options: RunOptions, listener: ProgressListener, deadline: RunDeadline
) -> Results:
    """Play a league of any format. The caller must be inside `using_cache`."""
    for warning in filter(None, [*entrants.warnings(), shared_disk_note(folder)]):
        listener(progress_note(warning))
    with open_pool(options.workers, options.cluster, entrants.league.setup, listener) as pool, lock_folder(folder):
        resumed = resume(folder, entrants, options.fresh, options.update)
        play = run_ladder if entrants.league.format == LADDER else run_league
        play(Run(folder, pool, resumed, options, listener, deadline))
    return Results(folder)


def load_entrants(
    league: LeagueSource, out: str | os.PathLike[str] | None, fresh: bool, update: bool
) -> tuple[Entrants, Path]:
    """Load and check the league. Return its entrants and its results folder."""
    if fresh and update:
        raise InputError("--fresh starts again, and --update continues. Choose one of them.")
    loaded = load_league(league)
    folder = default_folder(loaded) if out is None else Path(out)
    if is_competition_folder(folder):
        raise InputError(f"{folder} belongs to a live competition. To play a league, choose another --out.")
    entrants = gather_entrants(loaded, folder)
    check_table_sizes(entrants)
    return entrants, folder


def default_folder(league: League) -> Path:
    """Return the results folder to use when `--out` is not given."""
    file = league.path
    if league.format == LADDER and file and file.name == LEAGUE_FILE and store_path(file.parent).exists():
        return file.parent  # `arena submit` creates a ladder's store next to its league file.
    return Path("results", league.path.stem if league.path else re.sub(r"[^\w-]+", "-", league.name))
