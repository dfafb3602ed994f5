"""Gives every bot a name of its own."""

import re
import unicodedata
from collections import Counter
from collections.abc import Collection, Iterable, Sequence
from dataclasses import replace
from itertools import chain, count
from pathlib import Path

from arena.common.errors import InputError
from arena.common.text import one_line, squash
from arena.league.bots.spec import BotSpec, Entry

LONGEST_NAME = 80

_NUMBER = re.compile(r"-\d+$")
_LONGEST_TO_NORMALIZE = 2000
"""Normalizing is quadratic in a run of accents."""


def tidy_name(name: str) -> str:
    """macOS splits accents from their letters in file names; the same name must not come in two spellings."""
    return one_line(unicodedata.normalize("NFC", name[:_LONGEST_TO_NORMALIZE])).strip()[:LONGEST_NAME] or "bot"


def name_beside(wanted: str, taken: Collection[str]) -> str:
    """With a number, if it is taken."""
    return next(name for name in chain([wanted], (f"{wanted}-{number}" for number in count(2))) if name not in taken)


def require_distinct_names(entries: Iterable[Entry]) -> None:
    taken = set()
    for entry in entries:
        if entry.name is not None:
            if (name := tidy_name(entry.name)) in taken:
                raise InputError(f"{entry.where}Two bots are named '{name}'. Give each its own name.")
            taken.add(name)


def with_distinct_names(bots: Sequence[BotSpec], earlier_names: Sequence[str | None] = ()) -> list[BotSpec]:
    """Each gets the name that it wants or, if that is another's too, its folder's name or a number with it.

    A bot keeps the name that it had in an earlier run, so that a newcomer renames nobody.
    """
    earlier = _lasting_names(bots, earlier_names)
    held = {index: name for index, name in earlier.items() if _stems_from_its_wish(name, bots[index])}
    of_all, of_owners = _folders_by_name(bots), _folders_by_name(bot for bot in bots if bot.named_by != "itself")
    authors = _classmates_names(bots)
    chosen: dict[int, str] = {}
    taken: set[str] = set()
    for index in sorted(range(len(bots)), key=lambda index: (_precedence(bots[index]), index not in held)):
        bot = bots[index]
        folders = of_all if bot.named_by == "itself" else of_owners
        base = _with_its_folder(bot) if folders[bot.wanted_name] > 1 and not bot.staff else bot.wanted_name
        choices = [bot.wanted_name] if bot.named_by == "league" else [held.get(index), base, earlier.get(index)]
        names = filter(None, chain(choices, (f"{base}-{copy}" for copy in count(2))))
        chosen[index] = next(name for name in names if name not in taken and not _poses_as(name, bot, authors))
        taken.add(chosen[index])
    return [replace(bot, name=chosen[index]) for index, bot in enumerate(bots)]


def refused_wishes(bots: Sequence[BotSpec]) -> list[str]:
    """A warning for each bot whose bot.yaml asks for a name that is another's by right."""
    owned, authors = {bot.name for bot in bots if bot.named_by != "itself"}, _classmates_names(bots)
    return [
        f"The bot.yaml of {bot.origin} asks for the name '{bot.wanted_name}', which is another's. "
        f"It plays as {bot.name}."
        for bot in bots
        if bot.named_by == "itself" and (bot.wanted_name in owned or _poses_as(bot.wanted_name, bot, authors))
    ]


def _lasting_names(bots: Sequence[BotSpec], earlier_names: Sequence[str | None]) -> dict[int, str]:
    """Not those that the order of a league's entries decides: its `grading` may rely on that order."""
    entries = Counter((bot.wanted_name, bot.origin) for bot in bots)
    return {
        index: name
        for index, (bot, name) in enumerate(zip(bots, earlier_names, strict=False))
        if name and (bot.by_glob or not (bot.staff or entries[bot.wanted_name, bot.origin] > 1 or _NUMBER.search(name)))
    }


def _stems_from_its_wish(name: str, bot: BotSpec) -> bool:
    return not {name, _NUMBER.sub("", name)}.isdisjoint((bot.wanted_name, _with_its_folder(bot)))


def _classmates_names(bots: Sequence[BotSpec]) -> set[str]:
    return {squash(bot.author.name) for bot in bots if bot.author and bot.by_glob and not bot.staff} - {""}


def _poses_as(name: str, bot: BotSpec, authors: set[str]) -> bool:
    """Whether a name that it chose is another author's, in any spelling."""
    if bot.named_by != "itself" or bot.staff or bot.author is None:
        return False
    return squash(name) in authors and squash(name) != squash(bot.author.name)


def _folders_by_name(bots: Iterable[BotSpec]) -> Counter[str]:
    return Counter(name for name, _ in {(bot.wanted_name, Path(bot.origin).parent) for bot in bots if bot.origin})


def _precedence(bot: BotSpec) -> tuple[bool, ...]:
    """Lowest first. By naming a file or writing a bot.yaml, nobody takes a staff bot's name or a classmate's."""
    return bot.named_by != "league", not bot.staff, bot.named_by == "itself", bot.by_glob


def _with_its_folder(bot: BotSpec) -> str:
    folder = Path(bot.origin).parent.name
    return tidy_name(f"{folder}-{bot.wanted_name}") if folder else bot.wanted_name
