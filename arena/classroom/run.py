"""Provide `arena.run`, which plays any league. If the league is graded, it then compares the students' bots."""

import os
from datetime import timedelta

from arena.common.errors import InputError
from arena.common.progress import ProgressListener, ignore_progress
from arena.league.loader import LeagueSource
from arena.league.model import LADDER
from arena.league.units import parse_duration
from arena.results.api import Results
from arena.submissions.building.cache_cleanup import using_cache
from arena.tournament.api import load_entrants, play_league
from arena.tournament.deadline import RunDeadline
from arena.tournament.run import RunOptions


@using_cache()
def run(
    league: LeagueSource,
    out: str | os.PathLike[str] | None = None,
    *,
    workers: int | None = None,
    fresh: bool = False,
    update: bool = False,
    cluster: str | None = None,
    progress: ProgressListener | None = None,
    duration: str | float | timedelta | None = None,
    watch: bool = False,
) -> Results:
    """Play a league, or what is left of it, as `arena run` does. `league` is a path, or a dict with the file's keys."""
    listener = progress or ignore_progress
    deadline = RunDeadline.after(parse_duration(duration))
    entrants, folder = load_entrants(league, out, fresh, update)
    if watch and entrants.league.format != LADDER:
        raise InputError("--watch works only on a ladder. Leave it out.")
    options = RunOptions(workers, cluster, fresh=fresh, update=update, watch=watch)
    results = play_league(entrants, folder, options, listener, deadline)
    if entrants.league.grading:
        from arena.classroom.similarity.stored import compare_after_run  # It is slow to import.

        compare_after_run(folder, workers, listener)
    return results
