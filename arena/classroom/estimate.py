"""Estimate one bot's grade, as a student does at home. It plays and is marked exactly as in the class's league."""

from dataclasses import dataclass, replace
from pathlib import Path
from tempfile import TemporaryDirectory

from arena.classroom.marks import MarkCalculator, Marks
from arena.common.errors import InputError
from arena.common.progress import ProgressListener
from arena.league.bots.spec import Entry
from arena.league.grading import Grading
from arena.league.loader import load_league
from arena.league.model import GAUNTLET, League
from arena.league.units import parse_duration
from arena.results.store.folder import store_path
from arena.results.store.reader import StoreReader
from arena.submissions.building.cache_cleanup import using_cache
from arena.submissions.discovery import is_builtin
from arena.submissions.named_bots import find_named_bots
from arena.tournament.api import play_league
from arena.tournament.deadline import RunDeadline
from arena.tournament.entrants import Entrants, gather_entrants
from arena.tournament.run import RunOptions

_BOT_NAME = "Your bot"


@dataclass(frozen=True)
class GradeEstimate:
    grading: Grading
    """This is the league's grading, without its rank bonus, which depends on the rest of the class."""
    marks: Marks


@using_cache()
def estimate_grade(
    bot: str, league_file: Path, duration: str | None, workers: int | None, sandbox: bool, listener: ProgressListener
) -> GradeEstimate:
    deadline = RunDeadline.after(parse_duration(duration))
    league = load_league(league_file)
    if league.grading is None or not league.grading.beat:
        raise InputError(
            f"{league_file} gives no points for beating a staff bot, so there is no grade to estimate. "
            "Ask your teacher for the newest handout."
        )
    grading = replace(league.grading, rank_bonus=(), earlier_results=())
    setup = league.setup.relaxed(keep_sandbox=sandbox)
    entrants = _entrants(replace(league, setup=setup, format=GAUNTLET, grading=grading, roster=None), bot)
    with TemporaryDirectory(prefix="arena-estimate-") as folder:
        try:
            play_league(entrants, Path(folder), RunOptions(workers, trusted=True, is_kept=False), listener, deadline)
        except InputError:
            _require_playing_bot(Path(folder), bot)
            raise
        store = StoreReader(Path(folder)).snapshot()
        if not store.has_played():
            raise InputError("No game was finished in that time. Allow more with --for.")
        marks = MarkCalculator(store, grading, [store.bot(_BOT_NAME)], league.rank_by).marks(_BOT_NAME)
    return GradeEstimate(grading, marks)


def _entrants(league: League, bot: str) -> Entrants:
    """Return the league with its staff bots, and with this bot in place of the students' bots."""
    own_entry = Entry(bot, name=_BOT_NAME)
    find_named_bots([own_entry], league.setup)  # This refuses a glob, or a whole class's download.
    assert league.grading is not None
    opponents = [
        replace(entry, staff=True)
        for entry in league.entries
        if entry.staff or is_builtin(entry) or (entry.name or Path(entry.path).stem) in league.grading.beat
    ]
    entrants = gather_entrants(replace(league, entries=(*opponents, own_entry)))
    if entrants.bots[-1].language == "builtin":
        raise InputError("A built-in bot gets no grade. Name your own bot's folder or file.")
    return entrants


def _require_playing_bot(folder: Path, path: str) -> None:
    bot = StoreReader(folder).find_bot(_BOT_NAME) if store_path(folder).exists() else None
    if bot and bot.excluded:
        raise InputError(f"{path} cannot play, so it would get no points. {bot.excluded}") from None
