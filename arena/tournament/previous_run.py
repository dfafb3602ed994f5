"""What earlier runs left in the results folder, and which of this run's bots were in them."""

from collections.abc import Sequence
from dataclasses import dataclass, field, replace
from pathlib import Path

import msgspec

from arena.common.errors import InputError
from arena.league.bots.spec import BotSpec, Program
from arena.league.model import LADDER
from arena.league.schedule.tables import Table
from arena.results.store.database import PLANNED, PLAYED, SET_ASIDE
from arena.results.store.folder import store_path
from arena.results.store.reader import StoreReader
from arena.results.store.records import FittedWeights, Settings, StoredBot
from arena.submissions.lineage import predecessors, with_stored_program, with_versions
from arena.submissions.names import with_distinct_names

START_AGAIN = "`--fresh` starts again and sets the old results aside; `--out DIR` starts again elsewhere."

_CHANGES_SHOWN = 10


@dataclass(frozen=True)
class Past:
    """Results without a game bind nobody: of those, only the versions are taken over."""

    secret: int
    versions: dict[str, StoredBot] = field(default_factory=dict)
    settings: Settings | None = None
    bots: Sequence[StoredBot] = ()
    """The versions that the last run entered."""
    played: Sequence[Table] = ()
    planned: Sequence[Table] = ()
    next_game: int = 1
    luck_weights: Sequence[FittedWeights] = ()
    has_submissions: bool = False
    """Those of a ladder are in none of the above: no league file lists them."""

    @property
    def programs(self) -> list[Program]:
        return [old.program for old in self.versions.values() if old.program]

    def recognise(self, found: Sequence[BotSpec]) -> tuple[list[BotSpec], list[StoredBot | None]]:
        """Return the bots with their versions and lasting names, and what each of them was in the last run."""
        before = predecessors(found, self.bots)
        named = with_distinct_names(found, [old.name if old else None for old in before])
        bots = with_versions(named, before, list(self.versions.values()), self.secret)
        return [with_stored_program(bot, self.versions.get(bot.version)) for bot in bots], before

    def require_same_settings(self, folder: Path, new: Settings) -> None:
        """Games under two sets of rules are never mixed."""
        if self.has_submissions and new.format != LADDER:
            raise InputError(f"{folder} holds a ladder, with versions that were submitted to it.\n{START_AGAIN}")
        if self.settings and (changes := _changed_settings(self.settings, new)):
            problem = f"{folder} holds games that were played under other settings"
            raise InputError(f"{problem}:\n{listed(changes)}\n{START_AGAIN}")


def read_past(folder: Path, fresh: bool, secret: int) -> Past:
    """`secret` is for results that have none yet."""
    if fresh or not store_path(folder).exists():
        return Past(secret)
    store = StoreReader(folder).snapshot()
    store.verify()
    versions, played = {bot.version: bot for bot in store.versions() if not bot.submitted}, store.tables(PLAYED)
    past = Past(secret, versions, has_submissions=any(bot.submitted for bot in store.versions()))
    if not played and not store.tables(SET_ASIDE):
        return past
    entered = {bot.version for bot in store.bots()}
    bots = [bot for bot in versions.values() if bot.version in entered]  # Oldest first, so that copies pair in order.
    return replace(
        past,
        secret=int(store.settings.seed),
        settings=store.settings,
        bots=bots,
        played=played,
        planned=store.tables(PLANNED),
        next_game=store.next_game(),
        luck_weights=store.luck_weights(),
    )


def listed(changes: Sequence[str]) -> str:
    lines = list(changes[:_CHANGES_SHOWN])
    if len(changes) > _CHANGES_SHOWN:
        lines.append(f"and {len(changes) - _CHANGES_SHOWN} more")
    return "\n".join(f"  - {line}" for line in lines)


def _changed_settings(old: Settings, new: Settings) -> list[str]:
    changes = []
    if new.seed != old.seed:
        changes.append("the seed changed")
    if new.version_of_game != old.version_of_game:
        if old.game_file or new.game_file:
            changes.append("the game's file changed")
        else:
            changes.append(f"the game had version {old.version_of_game}; this arena plays version {new.game_version}")
    before, after = _comparable(old), _comparable(new)
    return changes + [
        f"{key} was {before[key]}, and is now {after[key]}"
        for key in before
        if after.get(key, before[key]) != before[key]
    ]


def _comparable(settings: Settings) -> dict[str, str]:
    values = {"game": settings.game, "format": settings.format}
    values |= {f"rules.{key}": value for key, value in settings.rules.items()}
    values |= {f"limits.{key}": value for key, value in vars(settings.limits).items()}
    return {key: msgspec.json.encode(value, order="sorted").decode() for key, value in values.items()}
