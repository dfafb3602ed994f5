"""Match the bots that a run has found to the versions that its results folder already holds.

A bot is matched to a stored version by the most reliable rule that applies. Equal files alone are not a match, because
anyone can send a copy. A name that a bot gives itself is not a match either.
"""

import os
from collections import Counter, defaultdict, deque
from collections.abc import Callable, Hashable, Iterator, Sequence
from dataclasses import dataclass, replace
from functools import partial
from itertools import product

from arena.common import seeds
from arena.league.bots.cache import decode_tree, load_pack
from arena.league.bots.spec import UNKNOWN_LANGUAGE, BotSpec
from arena.results.store.records import RETIRED_BY_STAFF, StoredBot
from arena.submissions.languages.entry_point import entry_point_warnings, other_entry_points
from arena.submissions.languages.scanner import scan_files

_Bot = BotSpec | StoredBot

# One author may enter several variants, or several copies.
_TIE_BREAKS = (("name", "staff"), ("staff",), ())


@dataclass(frozen=True)
class _MatchRule:
    """A match rule pairs a bot that it applies to with a stored bot that has the same key."""

    key: Callable[[_Bot], Hashable]
    applies_to: Callable[[BotSpec], bool]


def find_predecessors(bots: Sequence[BotSpec], previous_bots: Sequence[StoredBot]) -> list[StoredBot | None]:
    """Return for each bot the stored bot that it was in the last run, changed or not. A new bot gets None."""
    by_league_name = _MatchRule(lambda bot: bot.name, lambda bot: bot.named_by == "league" or bot.author is None)
    return _match_bots(
        bots, previous_bots, [*_author_rules(bots, previous_bots), by_league_name], may_have_changed=True
    )


def assign_versions(
    bots: Sequence[BotSpec], previous: Sequence[StoredBot | None], stored: Sequence[StoredBot], secret: int
) -> list[BotSpec]:
    """Give each bot a version id. `previous` holds what each bot was in the last run.

    A program that its author has sent before gets its earlier version again, and any other gets a new one. A bot that
    already has a version id keeps it.
    """
    unchanged = [old if old and _is_same_program(bot, old) else None for bot, old in zip(bots, previous, strict=True)]
    changed = [bot for bot, old in zip(bots, unchanged, strict=True) if old is None]
    in_use = {old.version for old in previous if old}
    unused = [old for old in reversed(stored) if old.version not in in_use]
    returning = iter(_match_bots(changed, unused, list(_author_rules(bots, stored)), may_have_changed=False))
    versioned = []
    number = len(stored)
    for bot, unchanged_version in zip(bots, unchanged, strict=True):
        earlier_version = unchanged_version or next(returning)
        if bot.version:
            versioned.append(bot)
        elif earlier_version and _is_same_program(bot, earlier_version):
            versioned.append(replace(bot, version=earlier_version.version))
        else:
            number += 1
            versioned.append(replace(bot, version=seeds.version_id(secret, number, bot.fingerprint)))
    return versioned


def with_stored_program(bot: BotSpec, stored: StoredBot | None) -> BotSpec:
    """Give a version that has already played its stored recipe and packages. Return any other bot unchanged."""
    if stored is None or stored.excluded or stored.program is None:
        return bot
    return replace(bot, program=stored.program, problem=bot.problem if bot.problem == RETIRED_BY_STAFF else None)


def _is_same_program(bot: BotSpec, stored: StoredBot) -> bool:
    if bot.fingerprint != stored.fingerprint:
        return _only_lacks_its_recipe(bot, stored)
    if stored.program or stored.excluded:
        return True
    # Store format 1 has no recipe, and the games of two different builds must not count for one version.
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
    survey = scan_files(decode_tree(load_pack(bot.program.source)))
    return not (other_entry_points(recipe.file, survey) or entry_point_warnings(recipe.file, survey))


def _author_rules(bots: Sequence[BotSpec], stored: Sequence[StoredBot]) -> Iterator[_MatchRule]:
    """Yield the rules that match a bot to a stored bot of the same author, the most reliable first."""
    # Match the same file in the same folders. More folders are more reliable, but the league may have been moved.
    max_depth = max((bot.origin.count("/") for bot in bots), default=0)
    for depth in range(max(1, max_depth), 0, -1):
        shared = _shared_locations(depth, bots) | _shared_locations(depth, stored)
        yield _MatchRule(partial(_location_key, depth), partial(_has_unique_location, depth, shared))
    # Match a file in another folder, if no other author has a file of that name.
    shared = _shared_locations(0, bots) | _shared_locations(0, stored)
    yield _MatchRule(
        lambda bot: bot.author,
        lambda bot: bot.author is not None and _location_key(0, bot) not in shared and bot.named_by != "league",
    )
    # Match a file in another folder, if the league's entry says nothing about the folder.
    yield _MatchRule(lambda bot: (_location_key(0, bot), bot.name), lambda bot: bot.own_folders == 0)
    # Match a file name that a learning platform gave. Release 1.0 may have found no author in it.
    yield _MatchRule(lambda bot: os.path.basename(bot.origin), lambda bot: bool(bot.author and bot.author.platform_id))


def _location_key(depth: int, bot: _Bot) -> Hashable:
    """Return a key made of the bot's author and the last `depth` folders of its path."""
    if bot.author is None:
        return bot.fingerprint  # A built-in bot has no location.
    return bot.author.label, bot.author.platform_id, *bot.origin.split("/")[-1 - depth : -1]


def _shared_locations(depth: int, bots: Sequence[_Bot]) -> set[Hashable]:
    """Return the location keys that several authors share, such as that of `src/agent.py`."""
    distinct = {(_location_key(depth, bot), os.path.dirname(bot.origin)) for bot in bots}
    author_counts = Counter(location for location, _ in distinct)
    return {location for location, count in author_counts.items() if count > 1}


def _has_unique_location(depth: int, shared: set[Hashable], bot: BotSpec) -> bool:
    return depth >= bot.own_folders and _location_key(depth, bot) not in shared


def _match_bots(
    bots: Sequence[BotSpec], stored: Sequence[StoredBot], rules: Sequence[_MatchRule], may_have_changed: bool
) -> list[StoredBot | None]:
    """Return the stored bot that matches each bot, or None. The rules are tried in order.

    Among equal matches, prefer the same program, then use the tie-breaks, and then the order of the bots.
    """
    pairs: list[StoredBot | None] = [None] * len(bots)
    unmatched = {old.version: old for old in stored}
    program_checks = [("fingerprint",), ()] if may_have_changed else [("fingerprint",)]
    for rule, program_fields, tie_break in product(rules, program_checks, _TIE_BREAKS):
        if not unmatched:
            break
        key = partial(_match_key, rule, (*program_fields, *tie_break))
        by_key: dict[Hashable, deque[StoredBot]] = defaultdict(deque)
        for old in unmatched.values():
            by_key[key(old)].append(old)
        for index, bot in enumerate(bots):
            if pairs[index] is not None or not rule.applies_to(bot):
                continue
            if candidates := by_key[key(bot)]:
                pairs[index] = unmatched.pop(candidates.popleft().version)
    return pairs


def _match_key(rule: _MatchRule, fields: Sequence[str], bot: _Bot) -> Hashable:
    return rule.key(bot), *(getattr(bot, field) for field in fields)
