"""Takes a snapshot of a submission's files, and works out its program."""

import hashlib
import os
from collections.abc import Collection, Sequence
from dataclasses import dataclass, field, replace
from pathlib import Path

from arena.common.errors import HostError
from arena.common.text import printable
from arena.league.bots import cache
from arena.league.bots.packages import Dependencies
from arena.league.bots.spec import BotSpec, Entry, Recipe, Unusable
from arena.league.bots.tree import Budget, Tree
from arena.league.bots.validation import vet_recipe, vet_tree
from arena.league.platforms.platform import Submission
from arena.league.roster.student import Student
from arena.submissions import wrappers
from arena.submissions.contents import Contents, file_started_by, recipe_of, unpacked
from arena.submissions.items import Sent
from arena.submissions.languages.first_release import recipe_then
from arena.submissions.manifest import Manifest, read_manifest
from arena.submissions.names import tidy_name
from arena.submissions.needed_packages import concerning


@dataclass(frozen=True)
class Reading:
    """How submissions are read."""

    dependencies: Dependencies = field(default_factory=Dependencies)
    first_release: bool = False
    """As release 1.0 did, whose results know a bot by the hash that it gave."""
    roster: Sequence[Student] = ()
    """It tells a zip of students' folders from one bot."""


def read_bot(
    bot: BotSpec, entry: Entry, submission: Submission[Sent], private: Collection[Path], how: Reading
) -> BotSpec:
    try:
        contents = _read(submission, entry, private, how.first_release)
        tree = contents.tree
        bot = replace(bot, program=replace(bot.program, source=cache.store_tree(tree)), has_files=True)
        manifest = read_manifest(tree)
        if entry.name is None and manifest.name and (name := tidy_name(manifest.name)) != bot.name:
            bot = replace(bot, name=name, wanted_name=name, named_by="itself")
        recipe = _recipe_then(tree, entry, manifest) if how.first_release else recipe_of(contents, entry, manifest)
        program = replace(bot.program, recipe=recipe, dependencies=concerning(recipe, tree, how.dependencies))
        bot = replace(bot, program=program)
        # Last, so that the fingerprint of a bot refused here still comes from its files and commands.
        vet_tree(tree)
        vet_recipe(recipe)
        return bot
    except MemoryError:
        raise HostError(f"This host ran out of memory while reading {bot.origin}. Free some, and run again.") from None
    except Unusable as problem:
        reason = printable(str(problem))
        # With no files to hash, the reason stands for them: a mended submission then counts as changed.
        source = bot.program.source or hashlib.sha256(reason.encode()).hexdigest()
        return replace(bot, program=replace(bot.program, source=source), problem=reason, blame=problem.blame)


def _read(submission: Submission[Sent], entry: Entry, private: Collection[Path], first_release: bool) -> Contents:
    if submission.question:
        raise Unusable(submission.question, "unclear")
    budget = Budget()
    files: Tree = {}
    for name, item in submission.parts.items():
        if item.is_folder:
            files |= item.files(budget, private, first_release)
        else:
            files[os.fsencode(name).decode(errors="replace")] = item.data(budget)
    # A league's own `run` is written for the folder as the league's author sees it.
    if entry.run is not None and next(iter(submission.parts.values())).is_folder:
        return Contents(wrappers.repair(files, first_release))
    if first_release:
        return Contents(wrappers.repair(wrappers.unwrap(files, budget, first_release), first_release))
    return unpacked(files, entry, budget)


def _recipe_then(tree: Tree, entry: Entry, manifest: Manifest) -> Recipe:
    build, run = entry.build or manifest.build, entry.run or manifest.run
    recipe = Recipe("custom", run=run, file=file_started_by(run, tree)) if run else recipe_then(tree)
    if recipe is None or (build and recipe.language not in ("custom", "python", "javascript")):
        raise Unusable("Release 1.0 refused it.")
    return replace(recipe, build=build or recipe.build, chosen=entry.entry or "")
