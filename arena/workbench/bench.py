"""What the author's commands share: bots named outright, built and greeted under some league's conditions."""

import os
from collections.abc import Iterable, Iterator, Sequence
from dataclasses import replace

from arena.bots.spec import BotSpec, Entry
from arena.errors import InputError
from arena.games.registry import DEFAULT_GAME, find_game
from arena.league.loader import LeagueSource, load_league
from arena.league.model import League
from arena.limits import NO_TIME_LIMIT_MS
from arena.progress import Listener
from arena.runner.admission import admit, require_toolchain, settle_sandbox
from arena.submissions.discovery import find_bots
from arena.workers.jobs import Conditions, Job, Pool, Result


class InlinePool:
    """Does the work in this process, for the commands that talk to the terminal while bots play."""

    def map(self, jobs: Iterable[Job[Result]]) -> Iterator[tuple[int, Result]]:
        return enumerate(job.run() for job in jobs)


def house_rules(
    league: LeagueSource | None, game: str | None = None, sandbox: bool = True, time_limit: bool = True
) -> League:
    """A league to take the game, rules, limits and sandbox from. Its bots are not looked at."""
    if league is not None and game is not None:
        raise InputError("A league names its own game. Give either the league or the game.")
    rules = League("workbench", (), find_game(game or DEFAULT_GAME)) if league is None else load_league(league)
    return relaxed(rules, sandbox, time_limit)


def relaxed(league: League, sandbox: bool, time_limit: bool) -> League:
    limits = (
        league.limits if time_limit else replace(league.limits, move_ms=NO_TIME_LIMIT_MS, startup_ms=NO_TIME_LIMIT_MS)
    )
    return replace(league, limits=limits, sandbox=league.sandbox and sandbox)


def name_bots(references: Sequence[str | os.PathLike[str]], league: League) -> list[BotSpec]:
    entries = [Entry(os.fspath(reference)) for reference in references]
    bots = find_bots(entries, league.game.load(), league.private_paths())
    if len(bots) != len(entries) or any(bot.by_glob for bot in bots):
        raise InputError("Name each bot by its own path. A glob belongs in a league file.")
    return bots


def conditions_for(pool: Pool, league: League, secret: int, tell: Listener, trusted: bool = True) -> Conditions:
    isolation = settle_sandbox(pool, league.sandbox, trusted, tell)
    return Conditions(league.game, league.limits, secret, isolation is not None, league.allow_read)


def ready(pool: Pool, bots: Sequence[BotSpec], league: League, secret: int, tell: Listener) -> Conditions:
    """Build and greet the bots. Here one that cannot play is an error."""
    conditions = conditions_for(pool, league, secret, tell)
    debugging = league.limits.move_ms == NO_TIME_LIMIT_MS  # A debugger should meet one process, not a trial run first.
    reasons = []
    for bot, refusal in admit(pool, bots, conditions, tell, greet=not debugging):
        require_toolchain(bot, refusal)
        reasons.append(f"{bot.name} cannot play ({refusal.kind}). {refusal.detail}")
    if reasons:
        raise InputError("\n".join(reasons))
    return conditions
