"""Whose a submission is, from the league's entry and the place where it was found."""

import glob
import os
from collections import Counter
from collections.abc import Sequence
from dataclasses import replace
from itertools import takewhile
from pathlib import Path, PurePosixPath

from arena.common.text import one_line
from arena.league.bots.author import Author, author_of
from arena.league.bots.receipt import Receipt
from arena.league.bots.spec import BotSpec, Entry
from arena.league.platforms.platform import Submission
from arena.league.platforms.registry import receipt_in_name
from arena.submissions.items import Sent


def find_author(entry: Entry, submission: Submission[Sent], origin: str, by_glob: bool) -> Author:
    # In `*/src/bot.py`, it is the wildcard that finds the author.
    folders_up = len(list(takewhile(_is_plain, reversed(_parts(entry))))) if by_glob else 0
    return author_of(origin, one_line(submission.label), one_line(submission.platform_id), folders_up)


def find_receipt(submission: Submission[Sent], folders: int) -> Receipt | None:
    """A path such as `*/bot.py` may lead into the folder that a platform named. That then outranks the file's name."""
    in_folders = (receipt_in_name(folder, is_folder=True) for folder in reversed(submission.path.parents[:folders]))
    return next(filter(None, in_folders), submission.receipt)


def own_folders(entry: Entry, submission: Submission[Sent], by_glob: bool) -> int:
    """Those that a wildcard finds, or that a relative path names."""
    parts = _parts(entry)
    if by_glob:
        start = entry.folder / os.path.expanduser(f"{PurePosixPath(*takewhile(_is_plain, parts))}/")
        return len(submission.path.relative_to(start).parts[:-1])
    if parts[:1] in (("/",), ("~",)) or os.path.isabs(entry.path):
        return 0
    return len(list(takewhile(lambda part: part != "..", reversed(parts[:-1]))))


def with_distinct_authors(bots: Sequence[BotSpec]) -> list[BotSpec]:
    """`ann/hw3.py` and `bob/hw3.py` are by `ann/hw3` and `bob/hw3`: either part could be the person."""
    folders = Counter(name for name, _ in {(bot.author.label, Path(bot.origin).parent) for bot in bots if bot.author})
    distinct = []
    for bot in bots:
        if (
            bot.author
            and bot.author.name == bot.author.label
            and folders[bot.author.label] > 1
            and not bot.author.platform_id
        ):
            bot = replace(bot, author=replace(bot.author, name=f"{Path(bot.origin).parent.name}/{bot.author.label}"))
        distinct.append(bot)
    return distinct


def _parts(entry: Entry) -> tuple[str, ...]:
    return PurePosixPath(entry.path.replace("\\", "/")).parts


def _is_plain(part: str) -> bool:
    return not glob.has_magic(part)
