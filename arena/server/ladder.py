"""The league as a ladder, and the process that plays it."""

import time
from dataclasses import replace
from pathlib import Path

from arena.common.progress import Listener, Progress
from arena.common.system.capacity import available_cores
from arena.league.grading import Served
from arena.league.model import BY_SCORE, LADDER, League, RosterRules
from arena.server.competition import Competition
from arena.server.version_choice import make_way_for
from arena.submissions.building.cache_cleanup import using_cache
from arena.submissions.discovery import is_an_empty_glob
from arena.tournament.api import play_league
from arena.tournament.deadline import Deadline
from arena.tournament.entrants import Entrants, gather_entrants
from arena.tournament.run import RunOptions

_SECONDS_OF_A_SHIFT = 86_400
"""The cache is pruned only between runs, so the ladder starts a new one each day."""
_SECONDS_BETWEEN_LOOKS_AT_THE_DISK = 1.0


def listed_bots(league: League, results: Path) -> Entrants:
    """With no seed, and without the roster. A class's `submissions/*` matches nothing yet, which is as it should be."""
    game = league.setup.game.load()
    entries = tuple(entry for entry in league.entries if entry.staff or not is_an_empty_glob(entry, game))
    return gather_entrants(replace(league, entries=entries, seed=None, roster=None), results)


def as_a_ladder(listed: Entrants) -> Entrants:
    league = listed.league
    if league.format != LADDER:
        league = replace(league, margin=league.server.margin, games_per_bot=league.server.games_per_bot)
    league = replace(league, format=LADDER, rank_by=BY_SCORE, grading=None, roster_rules=RosterRules(), served=Served())
    return replace(listed, league=league)


@using_cache()
def play_ladder(competition: Competition, how: RunOptions, listener: Listener) -> None:
    """With `update`, a version that no longer works is benched, and stops nothing."""
    entrants = as_a_ladder(listed_bots(competition.league, competition.folder))
    make_way_for(competition, {bot.name for bot in entrants.bots})
    competition.require_room_for_games()
    looked = time.monotonic()

    def minding_the_disk(progress: Progress) -> None:
        nonlocal looked
        listener(progress)
        if time.monotonic() - looked > _SECONDS_BETWEEN_LOOKS_AT_THE_DISK:
            looked = time.monotonic()
            competition.require_room_for_games()

    if how.workers is None and how.cluster is None:
        how = replace(how, workers=max(1, available_cores() - 1))  # One is for pages and checks.
    how = replace(how, update=True)
    play_league(entrants, competition.folder, how, minding_the_disk, Deadline.after(_SECONDS_OF_A_SHIFT))
