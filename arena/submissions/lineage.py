"""Ties the bots that a run has found to the versions that its results folder already holds.

A found bot is taken for a stored one by the surest likeness that fits. Equal files alone are none, since anyone can
send a copy, and neither is a name that a bot gives itself.
"""

import os
from collections import Counter, defaultdict, deque
from collections.abc import Callable, Hashable, Iterator, Sequence
from dataclasses import dataclass, replace
from functools import partial
from itertools import product

from arena.common import seeds
from arena.league.bots.cache import load_pack, tree_in
from arena.league.bots.spec import UNKNOWN_LANGUAGE, BotSpec
from arena.results.store.records import RETIRED_BY_STAFF, StoredBot
from arena.submissions.languages.entry import doubts_about, rivals_of
from arena.submissions.languages.scanner import survey_of

_Bot = BotSpec | StoredBot

# One author may enter several variants, or several copies.
_TIE_BREAKS = (("name", "staff"), ("staff",), ())


@dataclass(frozen=True)
class _Likeness:
    key: Callable[[_Bot], Hashable]
    applies_to: Callable[[BotSpec], bool]


def predecessors(found: Sequence[BotSpec], entered: Sequence[StoredBot]) -> list[StoredBot | None]:
    """For each bot, the one that it was in the last run, changed or not."""
    named_by_the_league = _Likeness(lambda bot: bot.name, lambda bot: bot.named_by == "league" or bot.author is None)
    return _pair_up(found, entered, [*_by_author(found, entered), named_by_the_league], may_have_changed=True)


def with_versions(
    found: Sequence[BotSpec], before: Sequence[StoredBot | None], stored: Sequence[StoredBot], secret: int
) -> list[BotSpec]:
    """A program that its author has sent before is that version again. Any other is a new one, unless it has its id."""
    same = [old if old and _is_the_same_program(bot, old) else None for bot, old in zip(found, before, strict=True)]
    changed = [bot for bot, old in zip(found, same, strict=True) if old is None]
    in_use = {old.version for old in before if old}
    unused = [old for old in reversed(stored) if old.version not in in_use]
    returning = iter(_pair_up(changed, unused, list(_by_author(found, stored)), may_have_changed=False))
    bots, number = [], len(stored)
    for bot, unchanged in zip(found, same, strict=True):
        known = unchanged or next(returning)
        if bot.version:
            bots.append(bot)
        elif known and _is_the_same_program(bot, known):
            bots.append(replace(bot, version=known.version))
        else:
            number += 1
            bots.append(replace(bot, version=seeds.version_id(secret, number, bot.fingerprint)))
    return bots


def with_stored_program(bot: BotSpec, stored: StoredBot | None) -> BotSpec:
    """Give a version that has played its stored recipe and packages. Any other bot stays as it was just read."""
    if stored is None or stored.excluded or stored.program is None:
        return bot
    return replace(bot, program=stored.program, problem=bot.problem if bot.problem == RETIRED_BY_STAFF else None)


def _is_the_same_program(bot: BotSpec, stored: StoredBot) -> bool:
    if bot.fingerprint != stored.fingerprint:
        return _only_lacks_its_recipe(bot, stored)
    if stored.program or stored.excluded:
        return True
    # Format 1 stored no recipe, and the games of two different builds must not count as one version's.
    return bot.problem is None and bot.language == stored.language and _has_only_one_recipe(bot)


def _only_lacks_its_recipe(bot: BotSpec, stored: StoredBot) -> bool:
    """Return whether the bot has the files of a version that played, although no recipe is found for them today."""
    if bot.language != UNKNOWN_LANGUAGE or stored.excluded or stored.program is None:
        return False
    if bot.commands_from_league or stored.commands_from_league or stored.program.recipe.chosen:
        return False  # The league's entry may have changed.
    program = replace(bot.program, recipe=stored.program.recipe, dependencies=stored.program.dependencies)
    return program.fingerprint == stored.fingerprint


def _has_only_one_recipe(bot: BotSpec) -> bool:
    """Return whether there was no choice in how to build and start the bot."""
    recipe = bot.program.recipe
    if recipe.run or not bot.has_files:
        return True
    if recipe.project:
        return False
    survey = survey_of(tree_in(load_pack(bot.program.source)))
    return not (rivals_of(recipe.file, survey) or doubts_about(recipe.file, survey))


def _by_author(found: Sequence[BotSpec], stored: Sequence[StoredBot]) -> Iterator[_Likeness]:
    # The same file in the same folders. The more of them the surer, but the whole league may have been moved.
    deepest = max((bot.origin.count("/") for bot in found), default=0)
    for folders in range(max(1, deepest), 0, -1):
        shared = _shared_places(folders, found) | _shared_places(folders, stored)
        yield _Likeness(partial(_place, folders), partial(_is_told_apart_by, folders, shared))
    # In another folder, if nobody else has a file of that name.
    shared = _shared_places(0, found) | _shared_places(0, stored)
    yield _Likeness(
        lambda bot: bot.author,
        lambda bot: bot.author is not None and _place(0, bot) not in shared and bot.named_by != "league",
    )
    # In another folder, of which the league says nothing.
    yield _Likeness(lambda bot: (_place(0, bot), bot.name), lambda bot: bot.own_folders == 0)
    # Under a name that a platform gave, in which release 1.0 may have found no author.
    yield _Likeness(lambda bot: os.path.basename(bot.origin), lambda bot: bool(bot.author and bot.author.platform_id))


def _place(folders: int, bot: _Bot) -> Hashable:
    if bot.author is None:
        return bot.fingerprint  # A built-in is in no place.
    return bot.author.label, bot.author.platform_id, *bot.origin.split("/")[-1 - folders : -1]


def _shared_places(folders: int, bots: Sequence[_Bot]) -> set[Hashable]:
    """Those that several authors have, such as `src/agent.py`."""
    distinct = {(_place(folders, bot), os.path.dirname(bot.origin)) for bot in bots}
    return {place for place, authors in Counter(place for place, _ in distinct).items() if authors > 1}


def _is_told_apart_by(folders: int, shared: set[Hashable], bot: BotSpec) -> bool:
    return folders >= bot.own_folders and _place(folders, bot) not in shared


def _pair_up(
    found: Sequence[BotSpec], stored: Sequence[StoredBot], likenesses: Sequence[_Likeness], may_have_changed: bool
) -> list[StoredBot | None]:
    """Among equally alike bots, first those with the same program, then by the tie-breaks, and then in order."""
    pairs: list[StoredBot | None] = [None] * len(found)
    free = {old.version: old for old in stored}
    programs = [("fingerprint",), ()] if may_have_changed else [("fingerprint",)]
    for likeness, program, tie_break in product(likenesses, programs, _TIE_BREAKS):
        if not free:
            break
        key = partial(_key, likeness, (*program, *tie_break))
        by_key: dict[Hashable, deque[StoredBot]] = defaultdict(deque)
        for old in free.values():
            by_key[key(old)].append(old)
        for index, bot in enumerate(found):
            if pairs[index] is None and likeness.applies_to(bot) and (alike := by_key[key(bot)]):
                pairs[index] = free.pop(alike.popleft().version)
    return pairs


def _key(likeness: _Likeness, fields: Sequence[str], bot: _Bot) -> Hashable:
    return likeness.key(bot), *(getattr(bot, field) for field in fields)
