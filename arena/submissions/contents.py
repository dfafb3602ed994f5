"""Select the bot's files in a submission, and work out its recipe from `entry`, from its commands or by detection."""

import posixpath
import re
from dataclasses import dataclass, replace

from arena.common.text import format_list, one_line
from arena.league.bots.spec import Entry, Recipe, UnusableBotError
from arena.league.bots.tree import FileBudget, Tree, resolve_existing_path, subtree
from arena.submissions import wrappers
from arena.submissions.archives import unpack
from arena.submissions.languages import names
from arena.submissions.languages.detection import RAR_REFUSAL, detect_recipe
from arena.submissions.languages.entry_point import AmbiguousBotError
from arena.submissions.languages.kits import is_unchanged_kit_file
from arena.submissions.languages.recipes import with_build_command, with_unused_files
from arena.submissions.languages.scanner import scan_files
from arena.submissions.languages.survey import FileRole, Survey
from arena.submissions.manifest import Manifest, read_manifest
from arena.submissions.paths import suffix_of
from arena.submissions.placeholders import describe_missing_contents

_COMMAND_WORD = re.compile(r"""'([^']*)'|"([^"]*)"|([^\s;|&<>()'"]+)""")

_MAX_ARCHIVES_OPENED = 3


@dataclass(frozen=True)
class BotContents:
    """These are the bot's files after unpacking, with notes for its author about how they were selected."""

    tree: Tree
    entry: str | None = None
    """This is the entry point that the league file or the bot.yaml names, if any."""
    notes: tuple[str, ...] = ()


def unpack_submission(files: Tree, entry: Entry, budget: FileBudget) -> BotContents:
    """Unpack a submission and select the bot's files. Raise UnusableBotError if that fails."""
    try:
        tree = wrappers.unwrap(files, budget)
    except wrappers.SeveralArchivesError as error:
        if entry.entry is None:
            raise
        tree = error.tree
    tree = wrappers.repair(tree)
    try:
        manifest = read_manifest(tree)
    except UnusableBotError:  # A bad bot.yaml is refused later, after the bot's files are stored.
        return BotContents(tree)
    if entry_path := entry.entry or manifest.entry:
        return _contents_at(entry_path, tree)
    if entry.run or manifest.run or "run.sh" in tree:
        return BotContents(tree)
    chosen_tree, notes = _choose_files_or_archive(tree)
    return BotContents(chosen_tree, None if chosen_tree is tree else read_manifest(chosen_tree).entry, notes)


def make_recipe(contents: BotContents, entry: Entry, manifest: Manifest) -> Recipe:
    """Return the recipe for a bot. If the league sets `entry`, the commands in the bot's manifest are ignored."""
    tree = contents.tree
    if entry.entry and contents.entry:
        manifest = Manifest()
    build = entry.build or manifest.build
    run = entry.run or manifest.run
    if run:
        file = contents.entry or file_started_by(run, tree)
        recipe = with_unused_files(Recipe("custom", build=build, run=run, file=file), tree)
    else:
        recipe = detect_recipe(tree, contents.entry)
        if build:
            recipe = with_build_command(build, recipe)
    return _annotate_with_fallbacks(recipe, entry.entry or "", (*contents.notes, *describe_missing_contents(tree)))


def file_started_by(command: str, tree: Tree) -> str:
    """Return the bot's file that a command starts, or "" if it names none.

    That is the command's first word if it is a relative path. Otherwise it is the first word that names a file in the
    tree.
    """
    words = [match[1] or match[2] or match[3] or "" for match in _COMMAND_WORD.finditer(command)]
    if words and "/" in words[0] and not words[0].startswith("/"):
        return posixpath.normpath(words[0])
    return next((path for path in map(posixpath.normpath, words) if path in tree), "")


def _annotate_with_fallbacks(recipe: Recipe, league_entry: str, notes: tuple[str, ...]) -> Recipe:
    """Record the league's `entry` and the notes in a recipe and in all its fallbacks."""
    fallback = _annotate_with_fallbacks(recipe.fallback, league_entry, notes) if recipe.fallback else None
    return replace(recipe.with_notes(*notes), chosen=league_entry, fallback=fallback)


def _contents_at(entry_path: str, tree: Tree) -> BotContents:
    """Return the contents that an `entry` path selects. A folder or an archive becomes the whole bot.

    The path may start with folders that unwrapping has removed.
    """
    parts = posixpath.normpath(entry_path.replace("\\", "/")).split("/")[-10:]
    paths = ["/".join(parts[start:]) for start in range(len(parts))]
    path = next((path for path in paths if resolve_existing_path(tree, path)), paths[0])
    target = resolve_existing_path(tree, path)
    if not target or (target in tree and not unpack.is_archive(target)):
        return BotContents(tree, path)
    if target in tree:
        inner = wrappers.unpack_as_bot(target, tree)
    else:
        inner = wrappers.repair(wrappers.unwrap(subtree(tree, target), FileBudget()))
    return BotContents(
        inner, read_manifest(inner).entry, (f"Only what is in {one_line(path)} is used, as `entry` says.",)
    )


def _choose_files_or_archive(tree: Tree) -> tuple[Tree, tuple[str, ...]]:
    """Choose between loose source files and an archive beside them, which may hold the real bot.

    Return the bot's files, and what to tell its author. Raise UnusableBotError if the choice is unclear.
    """
    archives = [path for path, data in sorted(tree.items()) if isinstance(data, bytes) and _may_hold_a_bot(path)]
    if not archives:
        return tree, ()
    loose = scan_files(tree)
    if not loose.roles:
        return tree, ()
    authored_files = _authored_files(loose)
    archives = [path for path in archives[:20] if not _is_loaded_by(authored_files, path, loose)]
    bots = {}
    unopened = archives[_MAX_ARCHIVES_OPENED:]
    for path in archives[:_MAX_ARCHIVES_OPENED]:
        try:
            if suffix_of(path) == ".rar":
                raise UnusableBotError(RAR_REFUSAL)
            files = wrappers.unpack_as_bot(path, tree)
        except UnusableBotError as error:
            if not authored_files:
                raise UnusableBotError(f"Its bot seems to be in {one_line(path)}. {error}", error.blame) from None
            unopened.append(path)
        else:
            if _holds_another_bot(scan_files(files), loose):
                bots[path] = files
    if not bots:
        notes = (f"{format_list(unopened)} was not opened.",) if unopened else ()
        return tree, notes
    if authored_files or len(bots) > 1:
        alternative = f", or the files beside it ({format_list(authored_files, 3)})" if authored_files else ""
        raise AmbiguousBotError(f"Which is the bot: {format_list(list(bots))}{alternative}? They differ.", max(bots))
    [(path, files)] = bots.items()
    return files, (
        f"It was taken from {one_line(path)}. These files beside it are not used: {format_list(list(loose.roles))}.",
    )


def _may_hold_a_bot(path: str) -> bool:
    is_packed = unpack.is_archive(path) or suffix_of(path) == ".rar"
    return is_packed and path.count("/") <= 1 and "node_modules/" not in path and not names.count_secondary_words(path)


def _authored_files(loose: Survey) -> list[str]:
    """Return the files that are part of a bot, or are named like one, and do not come from a starter kit."""
    bots = [path for path, role in loose.roles.items() if role >= FileRole.PERHAPS_BOT]
    named_like_bots = [
        path for path in loose.roles if names.entry_rank(path) is not None or names.has_strategy_name(path)
    ]
    return sorted(
        path
        for path in loose.files_used_by(*bots, *named_like_bots)
        if not is_unchanged_kit_file(path, loose.code[path])
    )


def _is_loaded_by(files: list[str], archive: str, loose: Survey) -> bool:
    return any(posixpath.basename(archive).encode() in loose.analysed_code.get(file, b"") for file in files)


def _holds_another_bot(packed: Survey, loose: Survey) -> bool:
    """Return whether an archive holds a bot that is neither a copy of the loose files nor an unchanged starter kit."""
    loose_sources = set(loose.code.values())
    is_a_bot = FileRole.BOT in packed.roles.values() or any(map(names.has_strategy_name, packed.roles))
    return is_a_bot and any(
        data not in loose_sources and not is_unchanged_kit_file(path, data) for path, data in packed.code.items()
    )
