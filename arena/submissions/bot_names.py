"""Give every bot a distinct name."""

import re
import unicodedata
from collections import Counter
from collections.abc import Collection, Iterable, Sequence
from dataclasses import replace
from itertools import chain, count
from pathlib import Path

from arena.common.errors import InputError
from arena.common.text import letters_and_digits, one_line
from arena.league.bots.spec import BotSpec, Entry

MAX_BOT_NAME_LENGTH = 80

_NUMBER_SUFFIX = re.compile(r"-\d+$")
_MAX_LENGTH_TO_NORMALIZE = 2000
"""Longer names are cut first, because normalizing a run of accents takes quadratic time."""


def normalize_name(name: str) -> str:
    """Return the name on one line, shortened, and in Unicode form NFC. An empty name becomes "bot".

    macOS separates accents from their letters in file names, and one name must not have two spellings.
    """
    return (
        one_line(unicodedata.normalize("NFC", name[:_MAX_LENGTH_TO_NORMALIZE])).strip()[:MAX_BOT_NAME_LENGTH] or "bot"
    )


def unique_name(wanted: str, taken: Collection[str]) -> str:
    """Return the wanted name, with a number added if it is taken."""
    name = wanted
    number = 1
    while name in taken:
        number += 1
        name = f"{wanted}-{number}"
    return name


def require_distinct_names(entries: Iterable[Entry]) -> None:
    taken = set()
    for entry in entries:
        if entry.name is not None:
            if (name := normalize_name(entry.name)) in taken:
                raise InputError(f"{entry.where}Two bots are named '{name}'. Give each its own name.")
            taken.add(name)


def with_distinct_names(bots: Sequence[BotSpec], earlier_names: Sequence[str | None] = ()) -> list[BotSpec]:
    """Give each bot the name that it wants. If several bots want one name, add the folder's name or a number.

    A bot keeps the name that it had in an earlier run, so that a new bot does not rename the others.
    """
    earlier = _keepable_names(bots, earlier_names)
    kept = {index: name for index, name in earlier.items() if _is_based_on_wanted_name(name, bots[index])}
    counts_for_all = _count_folders_by_name(bots)
    counts_without_self_named = _count_folders_by_name(bot for bot in bots if bot.named_by != "itself")
    authors = _student_names(bots)
    chosen: dict[int, str] = {}
    taken: set[str] = set()
    for index in sorted(range(len(bots)), key=lambda index: (_precedence(bots[index]), index not in kept)):
        bot = bots[index]
        folder_counts = counts_for_all if bot.named_by == "itself" else counts_without_self_named
        base = _name_with_folder(bot) if folder_counts[bot.wanted_name] > 1 and not bot.staff else bot.wanted_name
        choices = [bot.wanted_name] if bot.named_by == "league" else [kept.get(index), base, earlier.get(index)]
        numbered = (f"{base}-{number}" for number in count(2))
        names = filter(None, chain(choices, numbered))
        chosen[index] = next(
            name for name in names if name not in taken and not _impersonates_author(name, bot, authors)
        )
        taken.add(chosen[index])
    return [replace(bot, name=chosen[index]) for index, bot in enumerate(bots)]


def refused_name_warnings(bots: Sequence[BotSpec]) -> list[str]:
    """Return a warning for each bot whose bot.yaml asks for a name that belongs to another bot or author."""
    owned = {bot.name for bot in bots if bot.named_by != "itself"}
    authors = _student_names(bots)
    return [
        f"The bot.yaml of {bot.origin} asks for the name '{bot.wanted_name}', which belongs to another bot. It plays "
        f"as {bot.name}."
        for bot in bots
        if bot.named_by == "itself"
        and (bot.wanted_name in owned or _impersonates_author(bot.wanted_name, bot, authors))
    ]


def _keepable_names(bots: Sequence[BotSpec], earlier_names: Sequence[str | None]) -> dict[int, str]:
    """Return the earlier names that bots may keep, by the index of the bot.

    A name that depends on the order of the league's entries is not kept, because `grading` may rely on that order.
    """
    entry_counts = Counter((bot.wanted_name, bot.origin) for bot in bots)
    names = {}
    for index, (bot, name) in enumerate(zip(bots, earlier_names, strict=False)):
        if not name:
            continue
        may_depend_on_order = bot.staff or entry_counts[bot.wanted_name, bot.origin] > 1 or _NUMBER_SUFFIX.search(name)
        if bot.by_glob or not may_depend_on_order:
            names[index] = name
    return names


def _is_based_on_wanted_name(name: str, bot: BotSpec) -> bool:
    """Return whether this is the bot's wanted name, possibly with its folder's name or a number added."""
    return not {name, _NUMBER_SUFFIX.sub("", name)}.isdisjoint((bot.wanted_name, _name_with_folder(bot)))


def _student_names(bots: Sequence[BotSpec]) -> set[str]:
    return {letters_and_digits(bot.author.name) for bot in bots if bot.author and bot.by_glob and not bot.staff} - {""}


def _impersonates_author(name: str, bot: BotSpec, authors: set[str]) -> bool:
    """Return whether a name from the bot's own bot.yaml is another author's name, in any spelling."""
    if bot.named_by != "itself" or bot.staff or bot.author is None:
        return False
    return letters_and_digits(name) in authors and letters_and_digits(name) != letters_and_digits(bot.author.name)


def _count_folders_by_name(bots: Iterable[BotSpec]) -> Counter[str]:
    locations = {(bot.wanted_name, Path(bot.origin).parent) for bot in bots if bot.origin}
    return Counter(name for name, _ in locations)


def _precedence(bot: BotSpec) -> tuple[bool, ...]:
    """Return a sort key for the order in which bots get their names.

    With this order, nobody can take a staff bot's or a classmate's name by naming a file or by writing a bot.yaml.
    """
    return bot.named_by != "league", not bot.staff, bot.named_by == "itself", bot.by_glob


def _name_with_folder(bot: BotSpec) -> str:
    folder = Path(bot.origin).parent.name
    return normalize_name(f"{folder}-{bot.wanted_name}") if folder else bot.wanted_name
