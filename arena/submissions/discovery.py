"""Turns a league's entries into bots: follows its paths and globs, and finds the author of each."""

import glob
import os
from collections import Counter
from collections.abc import Collection, Sequence
from contextlib import ExitStack
from dataclasses import dataclass, replace
from itertools import takewhile
from pathlib import Path, PurePosixPath

from arena.common.errors import InputError
from arena.common.text import one_line, suggestion
from arena.games.interface import Game
from arena.league.bots.author import Author, author_of
from arena.league.bots.receipt import Receipt
from arena.league.bots.spec import UNKNOWN_LANGUAGE, BotSpec, Entry, Program, Recipe
from arena.league.platforms.platform import Submission
from arena.league.platforms.registry import receipt_in_name
from arena.league.roster.student import Student
from arena.league.setup import Setup
from arena.sdk import builtin
from arena.submissions.builtin_versions import builtin_source
from arena.submissions.downloads import class_in, group_submissions, inside_a_zip, may_be_a_bot, sent_with
from arena.submissions.items import OnDisk, Sent
from arena.submissions.names import require_distinct_names, tidy_name, with_distinct_names
from arena.submissions.snapshot import Reading, read_bot

MAX_BOTS = 2000

_DEEPEST = 100


@dataclass(frozen=True)
class _Found:
    submission: Submission[Sent]
    by_wildcard: bool = False
    in_download: bool = False


def find_bots(
    entries: Sequence[Entry], game: Game, private: Collection[Path] = (), how: Reading | None = None
) -> list[BotSpec]:
    """A wrong path is an error. A bot that is there but unusable comes back with its `problem`."""
    how = how or Reading()
    hidden = {path.resolve() for path in private}
    bots = []
    with ExitStack() as open_zips:
        named = [_named_items(entry, open_zips) for entry in entries]
        seen = hidden | {_real_path(item.path) for items in named for item in items}
        matches = [
            [] if is_builtin(entry) else _submissions(entry, items, game, seen, how, open_zips)
            for entry, items in zip(entries, named, strict=True)
        ]
        if sum(len(submissions) or 1 for submissions in matches) > MAX_BOTS:
            raise InputError(f"The league has more than {MAX_BOTS:,} bots. Check its globs, or split it.")
        require_distinct_names(entries)
        for entry, submissions in zip(entries, matches, strict=True):
            if is_builtin(entry):
                bots.append(_builtin_bot(entry, game))
            bots += [read_bot(_unread_bot(entry, each), entry, each.submission, seen, how) for each in submissions]
    return with_distinct_names(_with_distinct_authors(bots))


def find_for(entries: Sequence[Entry], setup: Setup, roster: Sequence[Student] = ()) -> list[BotSpec]:
    return find_bots(entries, setup.game.load(), setup.private, Reading(setup.dependencies, roster))


def is_builtin(entry: Entry) -> bool:
    return entry.path.lower().startswith(builtin.PREFIX)


def _builtin_bot(entry: Entry, game: Game) -> BotSpec:
    try:
        target = builtin.builtin_target(game, entry.path)
    except InputError as error:
        raise InputError(f"{entry.where}{error}") from None
    if entry.build or entry.run or entry.entry:
        raise InputError(
            f"{entry.where}A built-in bot takes no `build`, `run` or `entry`. Remove them, or give a folder."
        )
    name = entry.path.partition(":")[2].strip().lower()
    program = Program(Recipe("builtin", target), builtin_source(game, name, target), entry.args, entry.env)
    name = tidy_name(entry.name or name)
    return BotSpec(name, program, wanted_name=name, named_by="league" if entry.name else "file", staff=entry.staff)


def _unread_bot(entry: Entry, found: _Found) -> BotSpec:
    """All that is known of a bot before its files are opened."""
    submission = found.submission
    name, origin = tidy_name(entry.name or submission.label), one_line(_origin_of(submission.path))
    folders = 0 if found.in_download else _own_folders(entry, submission, found.by_wildcard)
    return BotSpec(
        name=name,
        program=Program(Recipe(UNKNOWN_LANGUAGE), "", entry.args, entry.env),
        author=_find_author(entry, submission, origin, found.by_wildcard),
        receipt=_find_receipt(submission, folders),
        wanted_name=name,
        named_by="league" if entry.name else "file",
        origin=origin,
        own_folders=folders,
        by_glob=found.by_wildcard or found.in_download,
        commands_from_league=bool(entry.build or entry.run),
        staff=entry.staff,
    )


def is_an_empty_glob(entry: Entry, game: Game) -> bool:
    if is_builtin(entry) or named_path(entry) or not glob.has_magic(entry.path):
        return False
    try:
        return not _matches(replace(entry, name=None), game)
    except InputError:
        return True


def named_path(entry: Entry) -> Path | None:
    """The one existing path that an entry names, even if it has brackets or Windows separators in it."""
    if not is_builtin(entry):
        for spelling in (entry.path, entry.path.replace("\\", "/")):
            if os.path.exists(path := entry.folder / os.path.expanduser(spelling)):
                return path
    return None


def _named_items(entry: Entry, open_zips: ExitStack) -> list[Sent]:
    """`entry` chooses among all that a person sent."""
    if is_builtin(entry):
        return []
    path = named_path(entry)
    item = OnDisk(path) if path else inside_a_zip(entry.folder / entry.path.replace("\\", "/"), open_zips)
    if item is None:
        return []
    return sent_with(item) if entry.entry else [item]


def _submissions(
    entry: Entry, named: list[Sent], game: Game, seen: set[Path], how: Reading, open_zips: ExitStack
) -> list[_Found]:
    items = named or _matches(entry, game)
    beside = len(items) - 1
    if not named:
        items = [item for item in items if _real_path(item.path) not in seen]
        seen.update(_real_path(item.path) for item in items)
    may_be_a_class = not (entry.staff or entry.name)
    found, single = [], []
    for item in items:
        if may_be_a_class and (downloaded := class_in(item.path, how.roster, beside, open_zips)):
            found += [_Found(each, in_download=True) for each in downloaded if _real_path(each.path) not in seen]
        else:
            single.append(item)
    return found + [_Found(each, by_wildcard=not named) for each in group_submissions(single)]


def _matches(entry: Entry, game: Game) -> list[Sent]:
    pattern = os.path.expanduser(entry.path.replace("\\", "/"))
    if not glob.has_magic(pattern):
        raise InputError(f"{entry.where}There is no bot at '{entry.path}'.{_path_hint(entry.folder / pattern, game)}")
    items = map(OnDisk, expand_glob(pattern, entry.folder))
    matches: list[Sent] = [item for item in items if may_be_a_bot(item)]
    if not matches:
        raise InputError(f"{entry.where}'{entry.path}' matches nothing in {entry.folder.resolve()}. Check the path.")
    if entry.name is not None:
        raise InputError(f"{entry.where}A glob cannot have a `name`. Remove it, or list the bots one by one.")
    return matches


def _origin_of(path: Path) -> str:
    """With `/` on every system, so that a results folder can move between them."""
    return Path(os.path.abspath(path)).as_posix()


def _real_path(path: Path) -> Path:
    try:
        return Path(os.path.realpath(path))
    except RecursionError:  # A chain of links, which is refused when it is read.
        return path


def _path_hint(path: Path, game: Game) -> str:
    if path.name in builtin.builtin_bots(game):
        return f" For the built-in bot, write {builtin.PREFIX}{path.name}."
    close = suggestion(path.name, glob.glob("*", root_dir=path.parent))
    return f" Looked for {os.path.abspath(path)}.{close or ' Check the path.'}"


def _find_author(entry: Entry, submission: Submission[Sent], origin: str, by_glob: bool) -> Author:
    # In `*/src/bot.py`, it is the wildcard that finds the author.
    folders_up = len(list(takewhile(_is_plain, reversed(_parts(entry))))) if by_glob else 0
    return author_of(origin, one_line(submission.label), one_line(submission.platform_id), folders_up)


def _find_receipt(submission: Submission[Sent], folders: int) -> Receipt | None:
    """A path such as `*/bot.py` may lead into the folder that a platform named. That then outranks the file's name."""
    in_folders = (receipt_in_name(folder, is_folder=True) for folder in reversed(submission.path.parents[:folders]))
    return next(filter(None, in_folders), submission.receipt)


def _own_folders(entry: Entry, submission: Submission[Sent], by_glob: bool) -> int:
    """Those that a wildcard finds, or that a relative path names."""
    parts = _parts(entry)
    if by_glob:
        start = entry.folder / os.path.expanduser(f"{PurePosixPath(*takewhile(_is_plain, parts))}/")
        return len(submission.path.relative_to(start).parts[:-1])
    if parts[:1] in (("/",), ("~",)) or os.path.isabs(entry.path):
        return 0
    return len(list(takewhile(lambda part: part != "..", reversed(parts[:-1]))))


def _with_distinct_authors(bots: Sequence[BotSpec]) -> list[BotSpec]:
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


def expand_glob(pattern: str, folder: Path) -> list[Path]:
    """Expand a pattern as `glob` does, except that `**` follows only the links directly below where it starts.

    Those links are the league's own. A link inside a submission could lead in a circle, or across the host.
    """
    parts = pattern.split("/")
    if "**" not in parts:
        return [folder / match for match in glob.glob(pattern, root_dir=folder)]
    at = parts.index("**")
    before, after = "".join(f"{part}/" for part in parts[:at]), "/".join(parts[at + 1 :])
    starts = expand_glob(before, folder) if before else [folder]
    below = [each for start in starts for each in _folders_in(start, depth=0)]
    if after:
        return [match for each in (*starts, *below) for match in expand_glob(after, each)]
    folders = [*starts, *below] if before else below
    if pattern.endswith("/"):
        return folders
    files = [match for each in (*starts, *below) for match in expand_glob("*", each) if not os.path.isdir(match)]
    return folders + files


def _folders_in(folder: Path, depth: int) -> list[Path]:
    found = []
    for each in expand_glob("*/", folder) if depth < _DEEPEST else ():
        if depth == 0 or not each.is_symlink():
            found += [each, *_folders_in(each, depth + 1)]
    return found
