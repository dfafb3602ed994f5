"""Turn a league's entries into bots: follow the paths and globs, and find the author of each bot."""

import glob
import os
from collections import Counter
from collections.abc import Collection, Sequence
from contextlib import ExitStack
from dataclasses import dataclass, replace
from itertools import takewhile
from pathlib import Path, PurePosixPath

from arena.common.errors import InputError
from arena.common.text import did_you_mean, one_line
from arena.games.interface import Game
from arena.league.bots.author import Author, infer_author
from arena.league.bots.receipt import Receipt
from arena.league.bots.spec import UNKNOWN_LANGUAGE, BotSpec, Entry, Program, Recipe
from arena.league.platforms.platform import PlatformSubmission
from arena.league.platforms.registry import receipt_from_file_name
from arena.league.roster.student import Student
from arena.league.setup import Setup
from arena.sdk import builtin
from arena.submissions.bot_names import normalize_name, require_distinct_names, with_distinct_names
from arena.submissions.builtin_versions import builtin_source_hash
from arena.submissions.class_downloads import (
    find_class_submissions,
    find_in_zip,
    find_unowned_paths,
    group_submissions,
    items_from_same_sender,
    may_be_a_bot,
)
from arena.submissions.items import DiskItem, SubmittedItem
from arena.submissions.snapshot import ReadOptions, read_bot

MAX_BOTS = 2000
ELSEWHERE_FOLDER = ".elsewhere"
"""A backup keeps the files from outside the league's folder in this folder, whose name says nothing of an author."""

_MAX_GLOB_DEPTH = 100


@dataclass(frozen=True)
class _EntryMatch:
    """A match is a submission that an entry led to, with how it was found."""

    submission: PlatformSubmission[SubmittedItem]
    by_wildcard: bool = False
    in_download: bool = False


def find_bots(
    entries: Sequence[Entry], game: Game, private: Collection[Path] = (), options: ReadOptions | None = None
) -> list[BotSpec]:
    """Return the bots that the entries name. The `private` paths are never read as part of a bot.

    Raise InputError for a wrong path. A bot that exists but is unusable is returned with its `problem` set.
    """
    options = options or ReadOptions()
    private_paths = {path.resolve() for path in private}
    bots = []
    with ExitStack() as open_zips:
        items_by_entry = [_named_items(entry, open_zips) for entry in entries]
        seen = private_paths | {_real_path(item.path) for items in items_by_entry for item in items}
        matches_by_entry = [
            [] if is_builtin(entry) else _find_submissions(entry, items, game, seen, options, open_zips)
            for entry, items in zip(entries, items_by_entry, strict=True)
        ]
        if sum(len(matches) or 1 for matches in matches_by_entry) > MAX_BOTS:
            raise InputError(f"The league has more than {MAX_BOTS:,} bots. Check its globs, or split it.")
        require_distinct_names(entries)
        for entry, matches in zip(entries, matches_by_entry, strict=True):
            if is_builtin(entry):
                bots.append(_builtin_bot(entry, game))
            for match in matches:
                bots.append(read_bot(_unread_bot(entry, match), entry, match.submission, seen, options))
    return with_distinct_names(_with_distinct_authors(bots))


def find_bots_for_setup(entries: Sequence[Entry], setup: Setup, roster: Sequence[Student] = ()) -> list[BotSpec]:
    return find_bots(entries, setup.game.load(), setup.private, ReadOptions(setup.dependencies, roster))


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
    program = Program(Recipe("builtin", target), builtin_source_hash(game, name, target), entry.args, entry.env)
    name = normalize_name(entry.name or name)
    return BotSpec(name, program, wanted_name=name, named_by="league" if entry.name else "file", staff=entry.staff)


def _unread_bot(entry: Entry, match: _EntryMatch) -> BotSpec:
    """Return a bot with everything that is known about it before its files are opened."""
    submission = match.submission
    name = normalize_name(entry.name or submission.label)
    origin = one_line(_origin_of(submission.path))
    folder_count = 0 if match.in_download else _count_author_folders(entry, submission, match.by_wildcard)
    return BotSpec(
        name=name,
        program=Program(Recipe(UNKNOWN_LANGUAGE), "", entry.args, entry.env),
        author=_find_author(entry, submission, origin, match.by_wildcard),
        receipt=_find_receipt(submission, folder_count),
        wanted_name=name,
        named_by="league" if entry.name else "file",
        origin=origin,
        own_folders=folder_count,
        by_glob=match.by_wildcard or match.in_download,
        commands_from_league=bool(entry.build or entry.run),
        staff=entry.staff,
    )


def is_empty_glob(entry: Entry, game: Game) -> bool:
    if is_builtin(entry) or literal_path(entry) or not glob.has_magic(entry.path):
        return False
    try:
        return not _glob_matches(replace(entry, name=None), game)
    except InputError:
        return True


def literal_path(entry: Entry) -> Path | None:
    """Return the existing path that an entry names literally, even with brackets or Windows separators, or None."""
    if is_builtin(entry):
        return None
    for spelling in (entry.path, entry.path.replace("\\", "/")):
        path = entry.folder / os.path.expanduser(spelling)
        if os.path.exists(path):
            return path
    return None


def _named_items(entry: Entry, open_zips: ExitStack) -> list[SubmittedItem]:
    """Return the file or folder that an entry names literally, which may be inside a zip.

    If the entry sets `entry`, also return the other files from the same sender, because `entry` may select any of them.
    """
    if is_builtin(entry):
        return []
    path = literal_path(entry)
    item = DiskItem(path) if path else find_in_zip(entry.folder / entry.path.replace("\\", "/"), open_zips)
    if item is None:
        return []
    return items_from_same_sender(item) if entry.entry else [item]


def _find_submissions(
    entry: Entry,
    named_items: list[SubmittedItem],
    game: Game,
    seen: set[Path],
    options: ReadOptions,
    open_zips: ExitStack,
) -> list[_EntryMatch]:
    """Return an entry's submissions. A glob skips the paths in `seen`, and adds its own matches to that set."""
    items = named_items or _glob_matches(entry, game)
    other_matches = len(items) - 1
    if not named_items:
        items = [item for item in items if _real_path(item.path) not in seen]
        seen.update(_real_path(item.path) for item in items)
    may_be_class_download = not (entry.staff or entry.name)
    matches = []
    single_items = []
    unowned = find_unowned_paths([item.path for item in items], options.roster) if other_matches else set()
    for item in items:
        downloaded = []
        if may_be_class_download:
            is_unowned = item.path in unowned
            downloaded = find_class_submissions(item.path, options.roster, other_matches, is_unowned, open_zips)
        if not downloaded:
            single_items.append(item)
        for submission in downloaded:
            if _real_path(submission.path) not in seen:
                matches.append(_EntryMatch(submission, in_download=True))
    matches += [_EntryMatch(submission, by_wildcard=not named_items) for submission in group_submissions(single_items)]
    return matches


def _glob_matches(entry: Entry, game: Game) -> list[SubmittedItem]:
    pattern = os.path.expanduser(entry.path.replace("\\", "/"))
    if not glob.has_magic(pattern):
        raise InputError(f"{entry.where}There is no bot at '{entry.path}'.{_path_hint(entry.folder / pattern, game)}")
    items = map(DiskItem, expand_glob(pattern, entry.folder))
    matches: list[SubmittedItem] = [item for item in items if may_be_a_bot(item)]
    if not matches:
        raise InputError(f"{entry.where}'{entry.path}' matches nothing in {entry.folder.resolve()}. Check the path.")
    if entry.name is not None:
        raise InputError(f"{entry.where}A glob cannot have a `name`. Remove it, or list the bots one by one.")
    return matches


def _origin_of(path: Path) -> str:
    """Return the absolute path with `/` separators, so that a results folder can move between systems."""
    return Path(os.path.abspath(path)).as_posix()


def _real_path(path: Path) -> Path:
    try:
        return Path(os.path.realpath(path))
    except RecursionError:  # This is a long chain of links. It is refused when it is read.
        return path


def _path_hint(path: Path, game: Game) -> str:
    if path.name in builtin.builtin_bots(game):
        return f" For the built-in bot, write {builtin.PREFIX}{path.name}."
    spelling_hint = did_you_mean(path.name, glob.glob("*", root_dir=path.parent))
    return f" Looked for {os.path.abspath(path)}.{spelling_hint or ' Check the path.'}"


def _find_author(entry: Entry, submission: PlatformSubmission[SubmittedItem], origin: str, by_glob: bool) -> Author:
    # In `*/src/bot.py`, the folder that the wildcard matches identifies the author.
    folders_up = len(list(takewhile(_has_no_wildcard, reversed(_path_parts(entry))))) if by_glob else 0
    return infer_author(origin, one_line(submission.label), one_line(submission.platform_id), folders_up)


def _find_receipt(submission: PlatformSubmission[SubmittedItem], folder_count: int) -> Receipt | None:
    """Return the receipt that a learning platform put into the name of the submission or of a folder above it.

    A path such as `*/bot.py` may lead into a folder that a platform named. That name takes priority over the file's
    name.
    """
    folder_receipts = (
        receipt_from_file_name(folder, is_folder=True) for folder in reversed(submission.path.parents[:folder_count])
    )
    return next(filter(None, folder_receipts), submission.receipt)


def _count_author_folders(entry: Entry, submission: PlatformSubmission[SubmittedItem], by_glob: bool) -> int:
    """Count the folders above a submission that may identify its author.

    These are the folders from the first wildcard on, or the folders that a relative path names.
    """
    parts = _path_parts(entry)
    if by_glob:
        start = entry.folder / os.path.expanduser(f"{PurePosixPath(*takewhile(_has_no_wildcard, parts))}/")
        return len(submission.path.relative_to(start).parts[:-1])
    if parts[:1] in (("/",), ("~",)) or os.path.isabs(entry.path):
        return 0
    return len(list(takewhile(lambda part: part not in ("..", ELSEWHERE_FOLDER), reversed(parts[:-1]))))


def _with_distinct_authors(bots: Sequence[BotSpec]) -> list[BotSpec]:
    """Add the folder's name to authors who have the same label in different folders.

    The authors of `ann/hw3.py` and `bob/hw3.py` become `ann/hw3` and `bob/hw3`, since either part could be the person.
    """
    locations = {(bot.author.label, Path(bot.origin).parent) for bot in bots if bot.author}
    folder_counts = Counter(label for label, _ in locations)
    distinct = []
    for bot in bots:
        author = bot.author
        if author and author.name == author.label and folder_counts[author.label] > 1 and not author.platform_id:
            bot = replace(bot, author=replace(author, name=f"{Path(bot.origin).parent.name}/{author.label}"))
        distinct.append(bot)
    return distinct


def _path_parts(entry: Entry) -> tuple[str, ...]:
    return PurePosixPath(entry.path.replace("\\", "/")).parts


def _has_no_wildcard(part: str) -> bool:
    return not glob.has_magic(part)


def expand_glob(pattern: str, folder: Path) -> list[Path]:
    """Expand a pattern as `glob` does, except that `**` follows only the links directly below where it starts.

    Those links belong to the league. A link inside a submission could form a loop, or lead anywhere on the host.
    """
    parts = pattern.split("/")
    if "**" not in parts:
        return [folder / match for match in glob.glob(pattern, root_dir=folder)]
    position = parts.index("**")
    prefix = "".join(f"{part}/" for part in parts[:position])
    suffix = "/".join(parts[position + 1 :])
    roots = expand_glob(prefix, folder) if prefix else [folder]
    subfolders = [subfolder for root in roots for subfolder in _list_subfolders(root, depth=0)]
    all_folders = roots + subfolders
    if suffix:
        return [match for parent in all_folders for match in expand_glob(suffix, parent)]
    folders = all_folders if prefix else subfolders
    if pattern.endswith("/"):
        return folders
    files = [match for parent in all_folders for match in expand_glob("*", parent) if not os.path.isdir(match)]
    return folders + files


def _list_subfolders(folder: Path, depth: int) -> list[Path]:
    if depth >= _MAX_GLOB_DEPTH:
        return []
    subfolders = []
    for child in expand_glob("*/", folder):
        if depth == 0 or not child.is_symlink():
            subfolders.append(child)
            subfolders += _list_subfolders(child, depth + 1)
    return subfolders
