"""Take a snapshot of a submission's files, and work out its program."""

import hashlib
import os
from collections.abc import Collection, Sequence
from dataclasses import dataclass, field, replace
from pathlib import Path

from arena.common.errors import HostError
from arena.common.text import printable
from arena.league.bots import cache
from arena.league.bots.packages import Dependencies
from arena.league.bots.spec import BotSpec, Entry, UnusableBotError
from arena.league.bots.tree import FileBudget, Tree
from arena.league.bots.validation import validate_recipe, validate_tree
from arena.league.platforms.platform import PlatformSubmission
from arena.league.roster.student import Student
from arena.submissions import wrappers
from arena.submissions.bot_names import normalize_name
from arena.submissions.contents import BotContents, make_recipe, unpack_submission
from arena.submissions.items import SubmittedItem
from arena.submissions.manifest import read_manifest
from arena.submissions.needed_packages import applicable_dependencies
from arena.submissions.placeholders import describe_missing_contents


@dataclass(frozen=True)
class ReadOptions:
    """These options control how submissions are read."""

    dependencies: Dependencies = field(default_factory=Dependencies)
    roster: Sequence[Student] = ()
    """The roster is used to distinguish a zip of students' folders from a single bot."""


def read_bot(
    bot: BotSpec,
    entry: Entry,
    submission: PlatformSubmission[SubmittedItem],
    private: Collection[Path],
    options: ReadOptions,
) -> BotSpec:
    """Read the bot's files into the cache, and return the bot with its program.

    An unusable bot is returned with its `problem` set. The `private` paths are left out of its files.
    """
    tree: Tree = {}
    try:
        budget = FileBudget()
        tree = _read_files(submission, private, budget)
        contents = _select_contents(tree, submission, entry, budget)
        tree = contents.tree
        bot = replace(bot, program=replace(bot.program, source=cache.store_tree(tree)), has_files=True)
        manifest = read_manifest(tree)
        if entry.name is None and manifest.name:
            name = normalize_name(manifest.name)
            if name != bot.name:
                bot = replace(bot, name=name, wanted_name=name, named_by="itself")
        recipe = make_recipe(contents, entry, manifest)
        program = replace(
            bot.program, recipe=recipe, dependencies=applicable_dependencies(recipe, tree, options.dependencies)
        )
        bot = replace(bot, program=program)
        # Validate last, so that the fingerprint of a bot refused here still comes from its files and commands.
        validate_tree(tree)
        validate_recipe(recipe)
        return bot
    except MemoryError:
        raise HostError(f"This host ran out of memory while reading {bot.origin}. Free some, and run again.") from None
    except UnusableBotError as error:
        reason = printable(str(error))
        # If there are no files to hash, the reason is hashed instead, so that a fixed submission counts as changed.
        # Stores hold this hash, so rewording a reason also makes the bot count as changed.
        source = bot.program.source or hashlib.sha256(reason.encode()).hexdigest()
        bot = replace(bot, program=replace(bot.program, source=source), problem=reason, blame=error.blame)
        if missing := describe_missing_contents(tree):
            return replace(bot, problem="\n".join([*missing, reason]), blame="unclear")
        return bot


def _read_files(submission: PlatformSubmission[SubmittedItem], private: Collection[Path], budget: FileBudget) -> Tree:
    if submission.question:
        raise UnusableBotError(submission.question, "unclear")
    files: Tree = {}
    for name, item in submission.parts.items():
        if item.is_folder:
            files |= item.files(budget, private)
        else:
            files[os.fsencode(name).decode(errors="replace")] = item.data(budget)
    return files


def _select_contents(
    files: Tree, submission: PlatformSubmission[SubmittedItem], entry: Entry, budget: FileBudget
) -> BotContents:
    # The league's `run` is written for the folder as it is on the disk, so the folder is not unwrapped.
    if entry.run is not None and next(iter(submission.parts.values())).is_folder:
        return BotContents(wrappers.repair(files))
    return unpack_submission(files, entry, budget)
