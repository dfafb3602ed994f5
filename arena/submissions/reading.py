"""Takes a snapshot of a submission's files, and works out its program."""

import hashlib
import os
import posixpath
import re
from collections.abc import Collection
from dataclasses import replace
from pathlib import Path

from arena.bots import cache
from arena.bots.spec import BotSpec, Entry, Recipe, Unusable
from arena.bots.tree import Budget, Tree
from arena.errors import HostError
from arena.languages.detection import detect
from arena.languages.registry import LANGUAGES
from arena.submissions import packing
from arena.submissions.folders import is_folder, read_file, read_folder
from arena.submissions.manifest import Manifest, read_manifest
from arena.submissions.naming import tidy_name
from arena.submissions.platforms import Submission
from arena.submissions.vetting import vet_recipe, vet_tree
from arena.text import printable

_WORD_OF_A_COMMAND = re.compile(r"""'([^']*)'|"([^"]*)"|([^\s;|&<>()'"]+)""")


def read_bot(bot: BotSpec, entry: Entry, submission: Submission, private: Collection[Path]) -> BotSpec:
    try:
        tree = _read_tree(submission, private, as_it_is=entry.run is not None)
        bot = replace(bot, program=replace(bot.program, source=cache.store_tree(tree)), has_files=True)
        manifest = read_manifest(tree)
        if entry.name is None and manifest.name and (name := tidy_name(manifest.name)) != bot.name:
            bot = replace(bot, name=name, wanted_name=name, named_by="itself")
        bot = replace(bot, program=replace(bot.program, recipe=_recipe(entry, manifest, tree)))
        # Last, so that the fingerprint of a bot refused here still comes from its files and commands.
        vet_tree(tree)
        vet_recipe(bot.program.recipe)
        return bot
    except MemoryError:
        raise HostError(f"This host ran out of memory while reading {bot.origin}. Free some, and run again.") from None
    except Unusable as problem:
        reason = printable(str(problem))
        # With no files to hash, the reason stands for them: a mended submission then counts as changed.
        source = bot.program.source or hashlib.sha256(reason.encode()).hexdigest()
        return replace(bot, program=replace(bot.program, source=source), problem=reason, blame=problem.blame)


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
        return Recipe("custom", build=build, run=run, file=_file_started_by(run, tree))
    recipe = detect(tree)
    if build and recipe.language != "custom" and not LANGUAGES[recipe.language].interpreted:
        raise Unusable("It has a `build` but no `run`. Add the command that starts it, such as `run: ./bot`.")
    return replace(recipe, build=build or recipe.build)


def _file_started_by(command: str, tree: Tree) -> str:
    """The program, if it is given by a path of the bot's own; or else the first of the bot's files that is named."""
    words = [match[1] or match[2] or match[3] or "" for match in _WORD_OF_A_COMMAND.finditer(command)]
    if words and "/" in words[0] and not words[0].startswith("/"):
        return posixpath.normpath(words[0])
    return next((path for path in map(posixpath.normpath, words) if path in tree), "")
