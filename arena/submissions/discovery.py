"""Turns a league's entries into bots: follows its paths and globs."""

import glob
import os
import re
from collections.abc import Collection, Sequence
from pathlib import Path

from arena.bots.spec import BotSpec, Entry, Program, Recipe
from arena.bots.tree import is_litter
from arena.errors import InputError
from arena.games.interface import Game
from arena.league.setup import Setup
from arena.sdk import builtin
from arena.store.folder import RESULTS_FILE
from arena.submissions.authors import find_author, own_folders, with_distinct_authors
from arena.submissions.builtin_versions import builtin_source
from arena.submissions.globbing import matching
from arena.submissions.naming import require_distinct_names, tidy_name, with_distinct_names
from arena.submissions.platforms import Submission, group_submissions, sent_with
from arena.submissions.reading import Reading, read_bot
from arena.text import one_line, suggestion

MAX_BOTS = 2000

_NEVER_A_BOT = re.compile(r"readme.*|index\.html?|__init__\.py|.*\.(csv|ya?ml)", re.IGNORECASE)


def find_bots(
    entries: Sequence[Entry], game: Game, private: Collection[Path] = (), how: Reading | None = None
) -> list[BotSpec]:
    """A wrong path is an error. A bot that is there but unusable comes back with its `problem`."""
    hidden = {path.resolve() for path in private}
    named = {path.resolve() for entry in entries for path in _named_paths(entry)}
    seen = named | hidden
    matches = [[] if is_builtin(entry) else _submissions(entry, game, seen) for entry in entries]
    if sum(len(submissions) or 1 for submissions in matches) > MAX_BOTS:
        raise InputError(f"The league has more than {MAX_BOTS:,} bots. Check its globs, or split it.")
    require_distinct_names(entries)
    found = []
    for entry, submissions in zip(entries, matches, strict=True):
        if is_builtin(entry):
            found.append(_builtin_bot(entry, game))
        found += [read_bot(_unread_bot(entry, each), entry, each, seen, how or Reading()) for each in submissions]
    return with_distinct_names(with_distinct_authors(found))


def find_for(entries: Sequence[Entry], setup: Setup, first_release: bool = False) -> list[BotSpec]:
    return find_bots(entries, setup.game.load(), setup.private, Reading(setup.dependencies, first_release))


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


def _unread_bot(entry: Entry, submission: Submission) -> BotSpec:
    """All that is known of a bot before its files are opened."""
    name, origin = tidy_name(entry.name or submission.label), one_line(os.path.abspath(submission.path))
    by_glob = named_path(entry) is None
    return BotSpec(
        name=name,
        program=Program(Recipe("unknown"), "", entry.args, entry.env),
        author=find_author(entry, submission, origin, by_glob),
        wanted_name=name,
        named_by="league" if entry.name else "file",
        origin=origin,
        own_folders=own_folders(entry, submission, by_glob),
        by_glob=by_glob,
        commands_from_league=bool(entry.build or entry.run),
        staff=entry.staff,
    )


def named_path(entry: Entry) -> Path | None:
    """The one existing path that an entry names, even if it has brackets or Windows separators in it."""
    if not is_builtin(entry):
        for spelling in (entry.path, entry.path.replace("\\", "/")):
            if os.path.exists(path := entry.folder / os.path.expanduser(spelling)):
                return path
    return None


def _named_paths(entry: Entry) -> list[Path]:
    """`entry` chooses among all that a person sent."""
    if (path := named_path(entry)) is None:
        return []
    return sent_with(path) if entry.entry else [path]


def _submissions(entry: Entry, game: Game, seen: set[Path]) -> list[Submission]:
    if paths := _named_paths(entry):
        return group_submissions(paths)
    pattern = os.path.expanduser(entry.path.replace("\\", "/"))
    if not glob.has_magic(pattern):
        raise InputError(f"{entry.where}There is no bot at '{entry.path}'.{_path_hint(entry.folder / pattern, game)}")
    matches = [path for path in matching(pattern, entry.folder) if _may_be_a_bot(path)]
    if not matches:
        raise InputError(f"{entry.where}'{entry.path}' matches nothing in {entry.folder.resolve()}. Check the path.")
    if entry.name is not None:
        raise InputError(f"{entry.where}A glob cannot have a `name`. Remove it, or list the bots one by one.")
    new = [path for path in matches if _real_path(path) not in seen]
    seen.update(_real_path(path) for path in new)
    return group_submissions(new)


def _real_path(path: Path) -> Path:
    try:
        return Path(os.path.realpath(path))
    except RecursionError:  # A chain of links, which is refused when it is read.
        return path


def _may_be_a_bot(path: Path) -> bool:
    if os.path.isdir(path):
        return not (is_litter(path.name) or path.name == "results" or os.path.exists(path / RESULTS_FILE))
    return not is_litter(path.name) and not _NEVER_A_BOT.fullmatch(path.name)


def _path_hint(path: Path, game: Game) -> str:
    if path.name in builtin.builtin_bots(game):
        return f" For the built-in bot, write {builtin.PREFIX}{path.name}."
    close = suggestion(path.name, glob.glob("*", root_dir=path.parent))
    return f" Looked for {os.path.abspath(path)}.{close or ' Check the path.'}"
