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
from arena.league.bots.spec import BotSpec, Entry, Unusable
from arena.league.bots.tree import Budget, Tree
from arena.league.bots.validation import vet_recipe, vet_tree
from arena.league.platforms.platform import Submission
from arena.league.roster.student import Student
from arena.submissions import wrappers
from arena.submissions.contents import Contents, recipe_of, unpacked
from arena.submissions.items import Sent
from arena.submissions.manifest import read_manifest
from arena.submissions.names import tidy_name
from arena.submissions.needed_packages import concerning


@dataclass(frozen=True)
class Reading:
    """How submissions are read."""

    dependencies: Dependencies = field(default_factory=Dependencies)
    roster: Sequence[Student] = ()
    """It tells a zip of students' folders from one bot."""


def read_bot(
    bot: BotSpec, entry: Entry, submission: Submission[Sent], private: Collection[Path], how: Reading
) -> BotSpec:
    try:
        contents = _read(submission, entry, private)
        tree = contents.tree
        bot = replace(bot, program=replace(bot.program, source=cache.store_tree(tree)), has_files=True)
        manifest = read_manifest(tree)
        if entry.name is None and manifest.name and (name := tidy_name(manifest.name)) != bot.name:
            bot = replace(bot, name=name, wanted_name=name, named_by="itself")
        recipe = recipe_of(contents, entry, manifest)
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
        # With no files to hash, the reason stands for them, so that a fixed submission counts as changed.
        # Stores hold this hash: a reason in new words also makes the bot count as changed.
        source = bot.program.source or hashlib.sha256(reason.encode()).hexdigest()
        return replace(bot, program=replace(bot.program, source=source), problem=reason, blame=problem.blame)


def _read(submission: Submission[Sent], entry: Entry, private: Collection[Path]) -> Contents:
    if submission.question:
        raise Unusable(submission.question, "unclear")
    budget = Budget()
    files: Tree = {}
    for name, item in submission.parts.items():
        if item.is_folder:
            files |= item.files(budget, private)
        else:
            files[os.fsencode(name).decode(errors="replace")] = item.data(budget)
    # A league's own `run` is written for the folder as the league's author sees it.
    if entry.run is not None and next(iter(submission.parts.values())).is_folder:
        return Contents(wrappers.repair(files))
    return unpacked(files, entry, budget)
