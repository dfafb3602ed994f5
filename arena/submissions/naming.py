"""Gives every bot a name of its own."""

import unicodedata
from collections import Counter
from collections.abc import Sequence
from dataclasses import replace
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


def with_distinct_names(found: Sequence[tuple[Entry, BotSpec]]) -> list[BotSpec]:
    """Names that the league states are kept. Others get their folder's name, or else a number."""
    chosen: dict[int, str] = {}
    taken: set[str] = set()
    for index, (entry, bot) in enumerate(found):
        if entry.name is not None:
            if bot.name in taken:
                raise InputError(f"{entry.where}Two bots are named '{bot.name}'. Give each its own name.")
            taken.add(chosen.setdefault(index, bot.name))
    folders = Counter(name for name, _ in {(bot.name, Path(bot.origin).parent) for _, bot in found if bot.origin})
    # A student cannot take a staff bot's name by calling their own bot the same.
    for index, (_, bot) in sorted(enumerate(found), key=lambda item: (not item[1][1].staff, item[1][1].by_glob)):
        if index not in chosen:
            prefix = Path(bot.origin).parent.name if folders[bot.name] > 1 and not bot.staff else ""
            name = base = tidy_name(f"{prefix}-{bot.name}") if prefix else bot.name
            copies = 1
            while name in taken:
                copies += 1
                name = f"{base}-{copies}"
            taken.add(chosen.setdefault(index, name))
    return [replace(bot, name=chosen[index]) for index, (_, bot) in enumerate(found)]
