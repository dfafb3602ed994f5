"""Find a league's bots, and check everything that can be checked before a bot runs."""

import os
from collections.abc import Sequence
from dataclasses import dataclass, replace
from pathlib import Path

from arena.common import seeds
from arena.common.errors import InputError
from arena.common.text import did_you_mean, format_count
from arena.league.bots.cache import cache_folder
from arena.league.bots.spec import BotSpec
from arena.league.loader import WITHIN_NEEDS_TWO_SEATS
from arena.league.model import GAUNTLET, LADDER, League
from arena.league.roster.reader import read_roster
from arena.league.roster.student import Roster
from arena.results.store.reader import StoreReader
from arena.results.store.records import LeagueSettings, StoredBot
from arena.submissions.building import runtime
from arena.submissions.demo_bots import is_demo_bot
from arena.submissions.discovery import find_bots_for_setup
from arena.tournament.storage import settings_for

DEFAULT_SEATS = 4


@dataclass(frozen=True)
class Entrants:
    """The entrants are a league together with the bots that were found for it and the class's roster."""

    league: League
    bots: list[BotSpec]
    roster: Roster | None

    @property
    def only_bundled_bots(self) -> bool:
        """Return whether every bot is a built-in bot or one of arena's demo bots."""
        return all(bot.language == "builtin" or is_demo_bot(bot) for bot in self.bots)

    def largest_table(self, bots: Sequence[BotSpec | StoredBot]) -> int:
        """Return the number of seats at the largest table that these bots can fill."""
        if self.league.format != GAUNTLET:
            return len(bots)
        staff = sum(bot.staff for bot in bots)
        return staff + 1 if staff < len(bots) else 0

    def sizes(self, bots: Sequence[BotSpec | StoredBot]) -> tuple[int, ...]:
        """Return the league's table sizes that these bots can fill.

        If they can fill none, return the largest size that they can fill, or no size if they are too few for the game.
        """
        game = self.league.setup.game.load()
        largest = self.largest_table(bots)
        default_size = max(game.min_players, min(DEFAULT_SEATS, game.max_players))
        wanted_sizes = self.league.setup.seats or (default_size,)
        if fillable_sizes := tuple(size for size in wanted_sizes if size <= largest):
            return fillable_sizes
        return (largest,) if largest >= game.min_players else ()

    def settings(self, secret: int, sizes: tuple[int, ...]) -> LeagueSettings:
        league = self.league
        settings = settings_for(league.name, league.format, league.setup, secret, sizes)
        return replace(
            settings,
            games_per_bot=league.games_per_bot,
            roster=self.roster.students if self.roster else None,
            roster_notes=self.roster.notes if self.roster else (),
            roster_rules=league.roster_rules,
            league_file=os.path.abspath(league.path) if league.path else None,
            grading=league.grading,
            rank_by=league.rank_by,
            margin=league.margin,
            anonymous=league.uses_aliases,
            asks_for_names=league.anonymous is False,
            served=league.served,
        )

    def warnings(self) -> list[str]:
        seed = self.league.seed
        if seed is None or abs(seed) >= seeds.MIN_UNGUESSABLE_SEED:
            return []
        return ["A bot could guess this small seed from what it sees. Remove `seed` for a league that counts."]


def gather_entrants(league: League, results: Path | None = None) -> Entrants:
    """Find the league's bots and read its roster. Raise InputError if sandboxed bots could read private files."""
    setup = league.setup.with_private_file(results)
    roster = read_roster(league.roster, league.roster_rules) if league.roster else None
    bots = find_bots_for_setup(league.entries, setup, roster=roster.students if roster else ())
    if setup.sandbox:
        # A glob may match a student's link, which can point anywhere. For a link, check the folder that holds it.
        origins = [Path(bot.origin).parent if _is_matched_link(bot) else Path(bot.origin) for bot in bots if bot.origin]
        runtime.require_hidden_from_bots([*setup.private, *origins, cache_folder()], setup.allow_read)
    return Entrants(league, bots, roster)


def _is_matched_link(bot: BotSpec) -> bool:
    return bot.by_glob and os.path.islink(bot.origin)


def check_table_sizes(entrants: Entrants) -> None:
    """Raise InputError if the league has too few bots for its largest table. A ladder may have too few."""
    league = entrants.league
    needed = max(league.setup.seats, default=league.setup.game.load().min_players)
    if league.format == LADDER or entrants.largest_table(entrants.bots) >= needed:
        return
    if league.format == GAUNTLET:
        problem = f"A gauntlet table of {needed} needs a student's bot and {format_count(needed - 1, 'staff bot')}"
    else:
        problem = f"A table of {needed} needs {needed} bots, and the league has {len(entrants.bots)}"
    fix = "Lower `seats`, or add bots" if needed > 2 else "Add a bot"
    raise InputError(
        f"{league.location_of('seats')}{problem}. {fix} such as builtin:random, which may be listed many times."
    )


def check_grading(entrants: Entrants) -> None:
    """Raise InputError if the grading names an unknown bot or folder, or uses `within` with over two seats."""
    league = entrants.league
    if not league.grading:
        return
    names = [bot.name for bot in entrants.bots]
    if league.grading.within and entrants.sizes(entrants.bots) not in ((), (2,)):
        raise InputError(league.location_of("grading") + WITHIN_NEEDS_TWO_SEATS)
    for name in league.grading.beat:
        if name not in names:
            hint = did_you_mean(name, names) or " List it under `staff`."
            raise InputError(
                f"{league.location_of('grading')}Points are given for beating '{name}', "
                f"but no bot is called that.{hint}"
            )
    earlier_folders = [*map(Path, league.grading.earlier_results)]
    for folder in earlier_folders:
        try:
            StoreReader(folder)
        except InputError as error:
            raise InputError(f"{league.location_of('grading')}`earlier_results` cannot be read. {error}") from None
    if league.setup.sandbox:
        runtime.require_hidden_from_bots(earlier_folders, league.setup.allow_read)
