"""Checks one bot, or all of a league's."""

from collections.abc import Sequence

from arena.bots.spec import BotSpec
from arena.league.model import League
from arena.progress import Listener, Progress, note
from arena.roster.matching import match_roster
from arena.runner.admission import require_toolchain
from arena.runner.entrants import gather_entrants, stored_bot
from arena.workbench.bench import conditions_for, name_bots
from arena.workbench.trial import CheckBot, Checkup
from arena.workers.pool import LocalPool

SECRET = 1
"""Fixed, so that a failure shows again at the next check."""

_USUAL_SIZES = (2, 4, 8)


def sizes_to_check(league: League) -> list[int]:
    """The smallest, a middling and the largest of the league's table sizes, or of the game's."""
    game = league.game.load()
    if league.seats:
        return sorted({league.seats[0], league.seats[len(league.seats) // 2], league.seats[-1]})
    return sorted({max(game.min_players, min(size, game.max_players)) for size in _USUAL_SIZES})


def check_bot(reference: str, league: League, tell: Listener) -> Checkup:
    return _check_all(name_bots([reference], league), league, 1, True, tell)[0]


def check_league(league: League, workers: int | None, tell: Listener) -> list[Checkup]:
    entrants = gather_entrants(league)
    checkups = _check_all(entrants.bots, league, workers, entrants.all_builtin, tell)
    if entrants.roster is not None:
        for problem in match_roster(entrants.roster, [stored_bot(bot, None) for bot in entrants.bots]).problems():
            tell(note(problem))
    return checkups


def _check_all(
    bots: Sequence[BotSpec], league: League, workers: int | None, trusted: bool, tell: Listener
) -> list[Checkup]:
    checkups = {}
    with LocalPool(workers) as pool:
        conditions = conditions_for(pool, league, SECRET, tell, trusted)
        tell(Progress("checking", 0, len(bots)))
        for position, checkup in pool.map(CheckBot(bot, sizes_to_check(league), conditions) for bot in bots):
            require_toolchain(checkup.bot, checkup.failure)
            checkups[position] = checkup
            tell(Progress("checking", len(checkups), len(bots)))
    return [checkups[position] for position in sorted(checkups)]
