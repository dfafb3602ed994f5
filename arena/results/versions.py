"""List the versions that a results folder holds, and write out their source files."""

import os
import shutil
from collections import Counter
from pathlib import Path
from typing import Any

from arena.common.errors import InputError
from arena.common.system.files import require_valid_path, write_error
from arena.league.bots.cache import decode_tree
from arena.league.bots.description import describe_build
from arena.league.bots.spec import Program, Recipe, UnusableBotError
from arena.league.bots.tree import Tree, is_outside_link
from arena.league.bots.tree_writer import write_tree
from arena.league.bots.validation import validate_tree
from arena.results.store.database import PLAYED, SET_ASIDE
from arena.results.store.reader import StoreReader
from arena.results.store.records import StoredBot

Row = dict[str, Any]


def version_rows(store: StoreReader) -> list[Row]:
    """Return a row for each version, sorted by name and then oldest first.

    The keys of the rows are public. See docs/reference/results.md.
    """
    store = store.snapshot()
    entered = {bot.version for bot in store.bots()}
    counted = games_by_version(store, PLAYED)
    set_aside = games_by_version(store, SET_ASIDE)
    rows = []
    for bot in sorted(store.versions(), key=lambda bot: bot.name):
        program = bot.program
        recipe = program.recipe if program else Recipe(bot.language)
        rows.append(
            {
                "version": bot.version,
                "bot": bot.name,
                "author": bot.author.name if bot.author else None,
                "entry": entry_file(bot),
                "language": bot.language,
                "status": _status(bot, entered, has_played=set_aside[bot.version] > 0),
                "games": counted[bot.version],
                "games_set_aside": set_aside[bot.version],
                "source_kept": bot.source_kept,
                "added": bot.added,
                "origin": bot.origin or None,
                "platform_id": (bot.author.platform_id or None) if bot.author else None,
                "build": recipe.build,
                "run": recipe.run,
                "args": list(program.args) if program else None,
                "env": dict(program.env) if program else None,
                "built_with": (describe_build(program) or None) if program else None,
                "unused": list(recipe.unused),
                "notes": list(recipe.notes),
                "packages": _packages(program),
            }
        )
    return rows


def entry_file(bot: StoredBot) -> str | None:
    """Return the name of the file that runs, or None if it is not known."""
    return (bot.program.recipe.file or None) if bot.program else None


def write_source(store: StoreReader, reference: str, destination: Path) -> list[str]:
    """Write all of a version's files into a new or empty folder, or write nothing.

    Links that lead outside the bot are not written. Return their paths.
    """
    bot = store.bot(reference)
    if not bot.source_kept:
        raise InputError(explain_missing_source(bot))
    tree = decode_tree(store.source(bot))
    # A link that leads out of the bot would hand this host's files to whoever is sent the folder.
    files: Tree = {path: content for path, content in tree.items() if not is_outside_link(content)}
    try:
        validate_tree(files)
        _write_all_or_nothing(files, destination)
    except UnusableBotError as error:
        raise InputError(f"The source of {bot.name} cannot be written out. {error}") from None
    return sorted(tree.keys() - files.keys())


def explain_missing_source(bot: StoredBot) -> str:
    if bot.language == "builtin":
        return f"{bot.name} is a built-in bot. Its source is part of arena."
    if bot.program is None:
        return (
            f"The source of {bot.name} ({bot.version}) was not kept: release 1.0 kept none. `arena run` stores it "
            "when it finds the same files again."
        )
    return f"The source of {bot.name} ({bot.version}) was not kept, because it could not be read. {bot.excluded}"


def _packages(program: Program | None) -> list[Row]:
    if program is None or program.environments is None:
        return []
    return [
        {"name": package.name, "version": package.version, "ecosystem": environment.ecosystem, "sha256": package.sha256}
        for environment in program.environments
        for package in environment.packages
    ]


def _status(bot: StoredBot, entered: set[str], has_played: bool) -> str:
    if bot.version not in entered:
        return "rejected" if bot.submitted and bot.excluded and not has_played else "retired"
    return "rejected" if bot.excluded else "playing"


def games_by_version(store: StoreReader, state: str) -> Counter[str]:
    games = Counter[str]()
    for table in store.tables(state):
        games.update(dict.fromkeys(table.bots, table.games))
    return games


def _write_all_or_nothing(files: Tree, destination: Path) -> None:
    require_valid_path(destination)
    try:
        if os.path.lexists(destination) and not (destination.is_dir() and not any(destination.iterdir())):
            raise InputError(f"{destination} already exists, so nothing was written. Choose a new or empty folder.")
        destination.mkdir(parents=True, exist_ok=True)
        try:
            write_tree(files, destination)
        except BaseException:
            shutil.rmtree(destination, ignore_errors=True)  # An incomplete folder would look complete.
            raise
    except OSError as error:
        raise write_error(destination, error) from None
