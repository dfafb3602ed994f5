"""Read what earlier runs left in the results folder, and match this run's bots with theirs."""

from collections.abc import Sequence
from dataclasses import dataclass, field, replace
from pathlib import Path

import msgspec

from arena.common.errors import InputError
from arena.league.bots.spec import BotSpec, Program
from arena.league.model import LADDER
from arena.league.schedule.tables import Table
from arena.results.store.database import PLANNED, PLAYED
from arena.results.store.folder import store_path
from arena.results.store.reader import StoreReader
from arena.results.store.records import FittedWeights, LeagueSettings, StoredBot
from arena.submissions.bot_names import with_distinct_names
from arena.submissions.version_matching import assign_versions, find_predecessors, with_stored_program

START_AGAIN_ADVICE = "`--fresh` starts again and sets the old results aside; `--out DIR` starts again elsewhere."

_MAX_CHANGES_SHOWN = 10


@dataclass(frozen=True)
class PreviousRun:
    """A previous run is what earlier runs left in the results folder.

    Results that hold no game do not restrict the new run. Only their versions are kept.
    """

    secret: int
    versions: dict[str, StoredBot] = field(default_factory=dict)
    settings: LeagueSettings | None = None
    bots: Sequence[StoredBot] = ()
    """The last run entered these versions."""
    played: Sequence[Table] = ()
    planned: Sequence[Table] = ()
    next_game: int = 1
    luck_weights: Sequence[FittedWeights] = ()
    has_submissions: bool = False
    """This is true if the folder holds versions that were submitted to a ladder.

    The other fields leave out those versions, because no league file lists them.
    """

    @property
    def programs(self) -> list[Program]:
        return [old.program for old in self.versions.values() if old.program]

    def match_bots(self, discovered_bots: Sequence[BotSpec]) -> tuple[list[BotSpec], list[StoredBot | None]]:
        """Return the bots with their versions and lasting names, and for each the bot that it was in the last run."""
        previous_bots = find_predecessors(discovered_bots, self.bots)
        named = with_distinct_names(discovered_bots, [old.name if old else None for old in previous_bots])
        bots = assign_versions(named, previous_bots, list(self.versions.values()), self.secret)
        return [with_stored_program(bot, self.versions.get(bot.version)) for bot in bots], previous_bots

    def require_same_settings(self, folder: Path, new: LeagueSettings) -> None:
        """Raise InputError if the stored games were played under other settings, so that the two are never mixed."""
        if self.has_submissions and new.format != LADDER:
            raise InputError(f"{folder} holds a ladder, with versions that were submitted to it.\n{START_AGAIN_ADVICE}")
        if self.settings and (changes := _changed_settings(self.settings, new)):
            problem = f"{folder} holds games that were played under other settings"
            raise InputError(f"{problem}:\n{format_changes(changes)}\n{START_AGAIN_ADVICE}")


def read_previous_run(folder: Path, fresh: bool, secret: int, verify: bool = True) -> PreviousRun:
    """Read the results folder, or return an empty previous run if there is none or `fresh` is true.

    `secret` is the seed to use if no game has been stored yet. With `verify`, the whole file is checked for damage.
    Without it, only the rows that are read are checked.
    """
    if fresh or not store_path(folder).exists():
        return PreviousRun(secret)
    store = StoreReader(folder).snapshot()
    if verify:
        store.verify()
    versions = {bot.version: bot for bot in store.versions() if not bot.submitted}
    played = store.tables(PLAYED)
    previous_run = PreviousRun(secret, versions, has_submissions=any(bot.submitted for bot in store.versions()))
    if not store.has_played():
        return previous_run
    entered = {bot.version for bot in store.bots()}
    # The oldest come first, so that several copies of one bot are matched in order.
    bots = [bot for bot in versions.values() if bot.version in entered]
    return replace(
        previous_run,
        secret=int(store.settings.seed),
        settings=store.settings,
        bots=bots,
        played=played,
        planned=store.tables(PLANNED),
        next_game=store.next_game(),
        luck_weights=store.luck_weights(),
    )


def format_changes(changes: Sequence[str]) -> str:
    """Return the changes as an indented list, which is cut short if it is long."""
    lines = list(changes[:_MAX_CHANGES_SHOWN])
    if len(changes) > _MAX_CHANGES_SHOWN:
        lines.append(f"and {len(changes) - _MAX_CHANGES_SHOWN} more")
    return "\n".join(f"  - {line}" for line in lines)


def _changed_settings(old: LeagueSettings, new: LeagueSettings) -> list[str]:
    changes = []
    if new.seed != old.seed:
        changes.append("the seed changed")
    if new.effective_game_version != old.effective_game_version:
        if old.game_file or new.game_file:
            changes.append("the game's file changed")
        else:
            changes.append(
                f"the game had version {old.effective_game_version}; this arena plays version {new.game_version}"
            )
    before, after = _flatten_settings(old), _flatten_settings(new)
    for key in before:
        if key in after and after[key] != before[key]:
            changes.append(f"{key} was {before[key]}, and is now {after[key]}")
    return changes


def _flatten_settings(settings: LeagueSettings) -> dict[str, str]:
    """Return the settings that must not change between runs, as JSON text under dotted keys."""
    values: dict[str, object] = {"game": settings.game, "format": settings.format, "openings": settings.openings}
    values |= {f"rules.{key}": value for key, value in settings.rules.items()}
    values |= {f"limits.{key}": value for key, value in vars(settings.limits).items()}
    return {key: msgspec.json.encode(value, order="sorted").decode() for key, value in values.items()}
