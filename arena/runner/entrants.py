"""A league with its bots found and everything checked that can be before a bot runs."""

import os
from dataclasses import dataclass, replace
from pathlib import Path

from arena import seeds
from arena.bots.cache import cache_folder
from arena.bots.spec import BotSpec
from arena.building import runtime
from arena.errors import InputError
from arena.league.model import GAUNTLET, League
from arena.roster.reading import Student, read_roster
from arena.store.records import Settings, StoredBot
from arena.submissions.discovery import find_bots
from arena.text import count, suggestion
from arena.workers.jobs import Conditions, Refusal

DEFAULT_SEATS = 4


@dataclass(frozen=True)
class Entrants:
    league: League
    bots: list[BotSpec]
    roster: tuple[Student, ...] | None

    @property
    def all_builtin(self) -> bool:
        return all(bot.program.recipe.language == "builtin" for bot in self.bots)

    def largest_table(self, names: set[str]) -> int:
        """The most seats that these bots can fill."""
        if self.league.format != GAUNTLET:
            return len(names)
        staff = sum(bot.staff for bot in self.bots if bot.name in names)
        return staff + 1 if staff < len(names) else 0

    def sizes(self, names: set[str]) -> tuple[int, ...]:
        """The league's table sizes that these bots can fill or, if there is none, the largest that they can."""
        game, largest = self.league.game.load(), self.largest_table(names)
        wanted = self.league.seats or (max(game.min_players, min(DEFAULT_SEATS, game.max_players)),)
        return tuple(size for size in wanted if size <= largest) or (largest,) * (largest >= game.min_players)

    def conditions(self, secret: int, sandbox: bool) -> Conditions:
        return Conditions(self.league.game, self.league.limits, secret, sandbox, self.league.allow_read)

    def settings(self, secret: int, sizes: tuple[int, ...]) -> Settings:
        league, game = self.league, self.league.game
        return Settings(
            name=league.name,
            game=game.name if game.source is None else game.load().name,
            game_file=None if game.source is None else game.name,
            game_version=game.version,
            rules=dict(game.rules),
            limits=league.limits,
            seed=str(secret),
            seats=sizes,
            games_per_bot=league.games_per_bot,
            format=league.format,
            allow_read=league.allow_read,
            roster=self.roster,
            grading=league.grading,
        )

    def warnings(self) -> list[str]:
        seed = self.league.seed
        if seed is None or abs(seed) >= seeds.GUESSABLE_BELOW:
            return []
        return ["A bot could guess this small seed from its cards. Remove `seed` for a league that counts."]


def gather_entrants(league: League, results: Path | None = None) -> Entrants:
    private = league.private_paths() + ([results] if results else [])
    bots = find_bots(league.entries, league.game.load(), private)
    if league.sandbox:
        # A glob's match may be a student's link to anywhere. What matters is the folder that holds the submissions.
        origins = [Path(bot.origin).parent if _is_matched_link(bot) else Path(bot.origin) for bot in bots if bot.origin]
        runtime.refuse_exposed([*private, *origins, cache_folder()], league.allow_read)
    check_benchmarks(league, [bot.name for bot in bots])
    return Entrants(league, bots, read_roster(league.roster) if league.roster else None)


def _is_matched_link(bot: BotSpec) -> bool:
    return bot.by_glob and os.path.islink(bot.origin)


def check_table_sizes(entrants: Entrants) -> None:
    league = entrants.league
    needed = max(league.seats, default=league.game.load().min_players)
    if entrants.largest_table({bot.name for bot in entrants.bots}) >= needed:
        return
    if league.format == GAUNTLET:
        problem = f"A gauntlet table of {needed} needs a student's bot and {count(needed - 1, 'staff bot')}"
    else:
        problem = f"A table of {needed} needs {needed} bots, and the league has {len(entrants.bots)}"
    fix = "Lower `seats`, or add bots" if needed > 2 else "Add a bot"
    raise InputError(f"{league.where('seats')}{problem}. {fix} such as builtin:random, which may be listed many times.")


def check_benchmarks(league: League, names: list[str]) -> None:
    for name in league.grading.beat if league.grading else ():
        if name not in names:
            hint = suggestion(name, names) or " List it under `staff`."
            raise InputError(
                f"{league.where('grading')}Points are given for beating '{name}', but no bot is called that.{hint}"
            )


def stored_bot(bot: BotSpec, refusal: Refusal | None) -> StoredBot:
    stored = StoredBot(
        bot.name, bot.version, bot.program.recipe.language, bot.origin, bot.staff, bot.identities, None, None
    )
    if refusal is None:
        return stored
    return replace(stored, excluded_kind=refusal.kind, excluded=refusal.detail, blame=refusal.blame)
