"""Gives every bot a name of its own."""

import re
import unicodedata
from collections import Counter
from collections.abc import Iterable, Sequence
from dataclasses import replace
from itertools import chain, count
from pathlib import Path

from arena.bots.spec import BotSpec, Entry
from arena.errors import InputError
from arena.text import one_line

LONGEST_NAME = 80

_LONGEST_TO_NORMALIZE = 2000
"""Normalizing is quadratic in a run of accents."""


def tidy_name(name: str) -> str:
    """macOS splits accents from their letters in file names; the same name must not come in two spellings."""
    return one_line(unicodedata.normalize("NFC", name[:_LONGEST_TO_NORMALIZE])).strip()[:LONGEST_NAME] or "bot"


def require_distinct_names(entries: Iterable[Entry]) -> None:
    taken = set()
    for entry in entries:
        if entry.name is not None:
            if (name := tidy_name(entry.name)) in taken:
                raise InputError(f"{entry.where}Two bots are named '{name}'. Give each its own name.")
            taken.add(name)


def with_distinct_names(bots: Sequence[BotSpec], earlier_names: Sequence[str | None] = ()) -> list[BotSpec]:
    """Each gets the name that it wants or, if another bot wants it too, its folder's name or a number with it.

    A bot keeps the name that it had in an earlier run, so that a newcomer renames nobody.
    """
    earlier = dict(enumerate(earlier_names))
    of_all, of_owners = _folders_by_name(bots), _folders_by_name(bot for bot in bots if bot.named_by != "itself")
    held = {index: name for index, name in earlier.items() if name and stems_from_its_wish(name, bots[index])}
    chosen: dict[int, str] = {}
    taken: set[str] = set()
    for index in sorted(range(len(bots)), key=lambda index: (_precedence(bots[index]), index not in held)):
        bot = bots[index]
        folders = of_all if bot.named_by == "itself" else of_owners
        base = _with_its_folder(bot) if folders[bot.wanted_name] > 1 and not bot.staff else bot.wanted_name
        choices = [bot.wanted_name] if bot.named_by == "league" else [held.get(index), base, earlier.get(index)]
        numbered = (f"{base}-{copy}" for copy in count(2))
        chosen[index] = next(name for name in chain(choices, numbered) if name and name not in taken)
        taken.add(chosen[index])
    return [replace(bot, name=chosen[index]) for index, bot in enumerate(bots)]


def stems_from_its_wish(name: str, bot: BotSpec) -> bool:
    if bot.named_by == "league":
        return name == bot.wanted_name
    return not {name, re.sub(r"-\d+$", "", name)}.isdisjoint((bot.wanted_name, _with_its_folder(bot)))


def refused_wishes(bots: Sequence[BotSpec]) -> list[str]:
    """A warning for each bot whose bot.yaml asks for a name that is another's by right."""
    owned = {bot.name for bot in bots if bot.named_by != "itself"}
    return [
        f"The bot.yaml of {bot.origin} asks for the name '{bot.wanted_name}', which is another bot's. "
        f"It plays as {bot.name}."
        for bot in bots
        if bot.named_by == "itself" and bot.wanted_name in owned
    ]


def _folders_by_name(bots: Iterable[BotSpec]) -> Counter[str]:
    return Counter(name for name, _ in {(bot.wanted_name, Path(bot.origin).parent) for bot in bots if bot.origin})


def _precedence(bot: BotSpec) -> tuple[bool, ...]:
    """Lowest first. By naming a file or writing a bot.yaml, nobody takes a staff bot's name or a classmate's."""
    return bot.named_by != "league", not bot.staff, bot.named_by == "itself", bot.by_glob


def _with_its_folder(bot: BotSpec) -> str:
    folder = Path(bot.origin).parent.name
    return tidy_name(f"{folder}-{bot.wanted_name}") if folder else bot.wanted_name
