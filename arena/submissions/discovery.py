"""Turns a league's entries into bots: follows paths and globs, and takes a snapshot of each bot's files."""

import glob
import hashlib
import os
import re
from collections.abc import Collection, Sequence
from dataclasses import replace
from pathlib import Path

from arena.bots import cache
from arena.bots.spec import BotSpec, Entry, Program, Recipe, Unusable
from arena.bots.tree import RESULTS_FILE, Budget, Tree, is_litter
from arena.errors import HostError, InputError
from arena.games.interface import Game
from arena.languages.detection import detect
from arena.languages.registry import LANGUAGES
from arena.sdk import builtin
from arena.submissions import packing
from arena.submissions.builtin_versions import builtin_source
from arena.submissions.folders import is_folder, read_file, read_folder
from arena.submissions.globbing import matching
from arena.submissions.manifest import Manifest, read_manifest
from arena.submissions.naming import tidy_name, with_distinct_names
from arena.submissions.platforms import Submission, group_submissions
from arena.submissions.vetting import vet_recipe, vet_tree
from arena.text import one_line, printable, suggestion

MAX_BOTS = 2000

_NEVER_A_BOT = re.compile(r"readme.*|index\.html?|__init__\.py|.*\.(csv|ya?ml)", re.IGNORECASE)


def find_bots(entries: Sequence[Entry], game: Game, private: Collection[Path] = ()) -> list[BotSpec]:
    """A wrong path is an error. A bot that is there but unusable comes back with its `problem`."""
    hidden = {path.resolve() for path in private}
    named = {path.resolve() for entry in entries if (path := _named_path(entry))}
    seen = named | hidden
    matches = [[] if _is_builtin(entry) else _submissions(entry, seen) for entry in entries]
    if sum(len(submissions) or 1 for submissions in matches) > MAX_BOTS:
        raise InputError(f"The league has more than {MAX_BOTS:,} bots. Check its globs, or split it.")
    found = []
    for entry, submissions in zip(entries, matches, strict=True):
        if _is_builtin(entry):
            found.append((entry, _builtin_bot(entry, game)))
        found += [(entry, _read_bot(entry, submission, seen)) for submission in submissions]
    return with_distinct_names(found)


def _is_builtin(entry: Entry) -> bool:
    return entry.path.lower().startswith(builtin.PREFIX)


def _builtin_bot(entry: Entry, game: Game) -> BotSpec:
    try:
        target = builtin.builtin_target(game, entry.path)
    except InputError as error:
        raise InputError(f"{entry.where}{error}") from None
    if entry.build or entry.run:
        raise InputError(f"{entry.where}A built-in bot takes no `build` or `run`. Remove them, or give a folder.")
    name = entry.path.partition(":")[2].strip().lower()
    return BotSpec(
        name=tidy_name(entry.name or name),
        program=Program(Recipe("builtin", target), builtin_source(game, name, target), entry.args, entry.env),
        staff=entry.staff,
    )


def _named_path(entry: Entry) -> Path | None:
    """The one existing path that an entry names, even if it has brackets or Windows separators in it."""
    if not _is_builtin(entry):
        for spelling in (entry.path, entry.path.replace("\\", "/")):
            if os.path.exists(path := entry.folder / os.path.expanduser(spelling)):
                return path
    return None


def _submissions(entry: Entry, seen: set[Path]) -> list[Submission]:
    if path := _named_path(entry):
        return group_submissions([path])
    pattern = os.path.expanduser(entry.path.replace("\\", "/"))
    if not glob.has_magic(pattern):
        raise InputError(f"{entry.where}There is no bot at '{entry.path}'.{_path_hint(entry.folder / pattern)}")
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


def _path_hint(path: Path) -> str:
    if path.name in ("random", "greedy", "heuristic", "search"):
        return f" For the built-in bot, write {builtin.PREFIX}{path.name}."
    close = suggestion(path.name, glob.glob("*", root_dir=path.parent))
    return f" Looked for {os.path.abspath(path)}.{close or ' Check the path.'}"


def _read_bot(entry: Entry, submission: Submission, private: Collection[Path]) -> BotSpec:
    bot = BotSpec(
        name=tidy_name(entry.name or submission.label),
        program=Program(Recipe("unknown"), "", entry.args, entry.env),
        origin=one_line(os.path.abspath(submission.path)),
        by_glob=_named_path(entry) is None,
        commands_from_league=bool(entry.build or entry.run),
        staff=entry.staff,
        identities=tuple(one_line(part) for part in (submission.platform_id, submission.label) if part),
    )
    try:
        tree = _read_tree(submission, private, as_it_is=entry.run is not None)
        bot = replace(bot, program=replace(bot.program, source=cache.store_tree(tree)))
        manifest = read_manifest(tree)
        if entry.name is None and manifest.name:
            bot = replace(bot, name=tidy_name(manifest.name))
        bot = replace(bot, program=replace(bot.program, recipe=_recipe(entry, manifest, tree)))
        # Last, so that the version of a bot refused here still comes from its files and commands.
        vet_tree(tree)
        vet_recipe(bot.program.recipe)
        return bot
    except MemoryError:
        raise HostError(f"This host ran out of memory while reading {bot.origin}. Free some, and run again.") from None
    except Unusable as problem:
        # With no files to hash, the reason stands for the version: a mended submission then counts as changed.
        source = bot.program.source or hashlib.sha256(printable(str(problem)).encode()).hexdigest()
        return replace(
            bot, program=replace(bot.program, source=source), problem=printable(str(problem)), blame=problem.blame
        )


def _read_tree(submission: Submission, private: Collection[Path], as_it_is: bool) -> Tree:
    budget = Budget()
    tree: Tree = {}
    for name, path in submission.parts.items():
        if is_folder(path):
            tree |= read_folder(path, budget, private)
        else:
            tree[os.fsencode(name).decode(errors="replace")] = read_file(path, budget)
    # A league's own `run` is written for the folder as the league's author sees it.
    return packing.repair(tree if as_it_is and is_folder(submission.path) else packing.unwrap(tree, budget))


def _recipe(entry: Entry, manifest: Manifest, tree: Tree) -> Recipe:
    build, run = entry.build or manifest.build, entry.run or manifest.run
    if run:
        return Recipe("custom", build=build, run=run)
    recipe = detect(tree)
    if build and recipe.language != "custom" and not LANGUAGES[recipe.language].interpreted:
        raise Unusable("It has a `build` but no `run`. Add the command that starts it, such as `run: ./bot`.")
    return replace(recipe, build=build or recipe.build)
