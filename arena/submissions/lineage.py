"""Ties the bots that a run has found to the versions that its results folder already holds."""

from collections import defaultdict, deque
from collections.abc import Callable, Hashable, Iterator, Sequence
from dataclasses import dataclass, replace
from functools import partial
from pathlib import Path

from arena import seeds
from arena.bots.spec import BotSpec
from arena.store.records import StoredBot

_Bot = BotSpec | StoredBot


@dataclass(frozen=True)
class _Likeness:
    """One reason to take a found bot for a stored one: their keys are equal."""

    key: Callable[[_Bot], Hashable]
    applies_to: Callable[[BotSpec], bool]


def predecessors(found: Sequence[BotSpec], entered: Sequence[StoredBot]) -> list[StoredBot | None]:
    """For each bot, the one that it was in the last run, changed or not. Its own choice of name never decides."""
    likenesses = [
        *_by_author(found, same_program=True),
        _Likeness(lambda bot: (bot.name, _fingerprint(bot)), _is_named_by_the_league),
        *_by_author(found, same_program=False),
        _Likeness(lambda bot: bot.name, lambda bot: _is_named_by_the_league(bot) or bot.author is None),
    ]
    return _pair_up(found, entered, likenesses)


def with_versions(
    found: Sequence[BotSpec], before: Sequence[StoredBot | None], stored: Sequence[StoredBot], secret: int
) -> list[BotSpec]:
    """A program that its author has sent before is that version again, with its recipe. Any other is a new one."""
    same = [
        old if old and old.fingerprint == _fingerprint(bot) else None for bot, old in zip(found, before, strict=True)
    ]
    changed = [bot for bot, old in zip(found, same, strict=True) if old is None]
    in_use = {old.version for old in before if old}
    unused = [old for old in reversed(stored) if old.version not in in_use]
    returning = iter(_pair_up(changed, unused, list(_by_author(changed, same_program=True))))
    bots, number = [], len(stored)
    for bot, unchanged in zip(found, same, strict=True):
        if known := unchanged or next(returning):
            # One that was left out never played by its recipe, and this release may know better.
            program = bot.program if known.program is None or known.excluded else known.program
            bots.append(replace(bot, version=known.version, program=program))
        else:
            number += 1
            bots.append(replace(bot, version=seeds.version_id(secret, number, _fingerprint(bot))))
    return bots


def _by_author(found: Sequence[BotSpec], same_program: bool) -> Iterator[_Likeness]:
    """The more of their folders have the same names, the surer: the whole league may have been moved."""
    deepest = max((len(Path(bot.origin).parts) for bot in found), default=0)
    for folders in range(deepest, -1, -1):
        applies_to = partial(_can_tell_by, folders, same_program)
        # One author may enter several variants, or several copies.
        for also in (("name", "staff"), ("staff",), ()):
            yield _Likeness(partial(_author_key, folders, same_program, also), applies_to)


def _can_tell_by(folders: int, same_program: bool, bot: BotSpec) -> bool:
    return folders >= bot.own_folders and (same_program or bot.author is not None)


def _author_key(folders: int, same_program: bool, also: Sequence[str], bot: _Bot) -> Hashable:
    who = bot.author and (bot.author.label, bot.author.platform_id)
    above = tuple(bot.origin.split("/")[-1 - folders : -1])
    return who, above, _fingerprint(bot) if same_program else None, *(getattr(bot, field) for field in also)


def _pair_up(
    found: Sequence[BotSpec], stored: Sequence[StoredBot], likenesses: Sequence[_Likeness]
) -> list[StoredBot | None]:
    """By the first likeness that fits, and among equals in order."""
    pairs: list[StoredBot | None] = [None] * len(found)
    free = {old.version: old for old in stored}
    for likeness in likenesses:
        by_key: dict[Hashable, deque[StoredBot]] = defaultdict(deque)
        for old in free.values():
            by_key[likeness.key(old)].append(old)
        for index, bot in enumerate(found):
            if free and pairs[index] is None and likeness.applies_to(bot) and (alike := by_key[likeness.key(bot)]):
                pairs[index] = free.pop(alike.popleft().version)
    return pairs


def _is_named_by_the_league(bot: BotSpec) -> bool:
    return bot.named_by == "league"


def _fingerprint(bot: _Bot) -> str:
    return bot.program.fingerprint if isinstance(bot, BotSpec) else bot.fingerprint
