"""Turn a competition's league into a ladder, and play it."""

import time
from dataclasses import replace
from pathlib import Path

from arena.common.progress import Progress, ProgressListener
from arena.common.system.capacity import available_cores
from arena.league.grading import ServerOverrides
from arena.league.model import BY_SCORE, LADDER, League, RosterRules
from arena.server.competition import Competition
from arena.server.version_choice import rename_clashing_versions
from arena.submissions.building.cache_cleanup import using_cache
from arena.submissions.discovery import is_empty_glob
from arena.tournament.api import play_league
from arena.tournament.deadline import RunDeadline
from arena.tournament.entrants import Entrants, gather_entrants
from arena.tournament.run import RunOptions

_SECONDS_PER_RUN = 86_400
"""The cache is pruned only between runs, so the ladder starts a new one each day."""
_SECONDS_BETWEEN_DISK_CHECKS = 1.0


def listed_bots(league: League, results: Path) -> Entrants:
    """Return the bots that the league file lists, for a league without its seed and its roster.

    A pattern such as `submissions/*` may match nothing. That is normal on a server, where students upload their bots.
    """
    game = league.setup.game.load()
    entries = tuple(entry for entry in league.entries if entry.staff or not is_empty_glob(entry, game))
    return gather_entrants(replace(league, entries=entries, seed=None, roster=None), results)


def as_ladder(listed: Entrants) -> Entrants:
    league = listed.league
    if league.format != LADDER:
        league = replace(league, margin=league.server.margin, games_per_bot=league.server.games_per_bot)
    league = replace(
        league, format=LADDER, rank_by=BY_SCORE, grading=None, roster_rules=RosterRules(), served=ServerOverrides()
    )
    return replace(listed, league=league)


@using_cache()
def play_ladder(competition: Competition, options: RunOptions, listener: ProgressListener) -> None:
    """Play the ladder for up to a day.

    The run uses `update`, so a version that no longer works is benched and does not stop the others.
    """
    entrants = as_ladder(listed_bots(competition.league, competition.folder))
    rename_clashing_versions(competition, {bot.name for bot in entrants.bots})
    competition.require_disk_space_for_games()
    disk_checked_at = time.monotonic()

    def report_and_check_disk(progress: Progress) -> None:
        nonlocal disk_checked_at
        listener(progress)
        if time.monotonic() - disk_checked_at > _SECONDS_BETWEEN_DISK_CHECKS:
            disk_checked_at = time.monotonic()
            competition.require_disk_space_for_games()

    if options.workers is None and options.cluster is None:
        options = replace(options, workers=max(1, available_cores() - 1))  # One core is left for pages and checks.
    options = replace(options, update=True)
    play_league(entrants, competition.folder, options, report_and_check_disk, RunDeadline.after(_SECONDS_PER_RUN))
