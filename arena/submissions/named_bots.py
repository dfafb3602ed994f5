"""Find bots that are named one by one: by a path, by an entry with settings, or by their name in a league."""

import os
from collections.abc import Mapping, Sequence
from dataclasses import replace
from pathlib import Path
from typing import Any

from arena.common.document.nodes import argument_node
from arena.common.errors import InputError
from arena.common.progress import ProgressListener, progress_note
from arena.common.text import did_you_mean, one_line
from arena.league.bots.spec import BotSpec, Entry
from arena.league.loader import read_entry
from arena.league.model import League
from arena.league.setup import Setup
from arena.submissions.bot_names import with_distinct_names
from arena.submissions.discovery import find_bots_for_setup, is_builtin, literal_path

BotReference = str | os.PathLike[str] | Mapping[str, Any]


def find_named_bots(entries: Sequence[Entry], setup: Setup) -> list[BotSpec]:
    """Return one bot for each entry. Raise InputError if an entry is a glob or a whole class's download."""
    bots = find_bots_for_setup(entries, setup)
    if len(bots) != len(entries) or any(bot.by_glob for bot in bots):
        raise InputError(
            "Name each bot by its own path. A glob, or a whole class's download, belongs in a league file."
        )
    return bots


def find_bots_at_paths(paths: Sequence[str | os.PathLike[str]], setup: Setup) -> list[BotSpec]:
    return find_named_bots([Entry(os.fspath(path)) for path in paths], setup)


def find_variants(
    references: Sequence[BotReference], setup: Setup, league: League | None, listener: ProgressListener
) -> list[BotSpec]:
    """Return one bot for each reference.

    A dict is read as an entry of a league file. A path that does not exist may be the name of a bot in the league.
    """
    entries = [_as_entry(reference) for reference in references]
    league_bots = [None if league is None else _find_in_league(entry, league, setup, listener) for entry in entries]
    other_entries = [entry for entry, bot in zip(entries, league_bots, strict=True) if bot is None]
    other_bots = iter(find_named_bots(other_entries, setup))
    return with_distinct_names([bot or next(other_bots) for bot in league_bots])


def _as_entry(reference: BotReference) -> Entry:
    if isinstance(reference, Mapping):
        return read_entry(argument_node(reference, "a bot"), Path())
    return Entry(os.fspath(reference))


def _find_in_league(entry: Entry, league: League, setup: Setup, listener: ProgressListener) -> BotSpec | None:
    """Return the league's bot that the entry names, or None if the entry is a built-in bot or an existing path."""
    same_name = [league_entry for league_entry in league.entries if league_entry.name == entry.path]
    if is_builtin(entry) or literal_path(entry):
        if same_name and _is_another_bot(same_name[0], entry):
            listener(
                progress_note(
                    f"'{entry.path}' is a path here, so it is not the league's bot of that name, with its settings."
                )
            )
        return None
    bots = find_named_bots(same_name[:1], setup) if same_name else _list_league_bots(league, setup, entry.path)
    bot = next((bot for bot in bots if same_name or bot.name == entry.path), None)
    if not bot:
        hint = did_you_mean(entry.path, [bot.name for bot in bots]) or " Check the path or the name."
        raise InputError(f"There is no bot at '{one_line(entry.path)}', and the league has none of that name.{hint}")
    if entry.build or entry.run or entry.entry:
        raise InputError(
            f"{bot.name} is a bot of the league, and keeps its own `build`, `run` and `entry`. Give its path instead."
        )
    program = replace(bot.program, args=entry.args or bot.program.args, env={**bot.program.env, **entry.env})
    name = entry.name or bot.name
    return replace(bot, name=name, wanted_name=name, named_by="league", program=program, staff=False, by_glob=False)


def _list_league_bots(league: League, setup: Setup, name: str) -> list[BotSpec]:
    try:
        return find_bots_for_setup(league.entries, setup)
    except InputError as error:
        problem = f"There is no bot at '{one_line(name)}', and the league's own bots cannot be listed."
        raise InputError(f"{problem} {error}") from None


def _is_another_bot(league_entry: Entry, entry: Entry) -> bool:
    """Return whether the league's entry has another path than this entry, or has settings of its own."""
    paths = {path.resolve() if path else None for path in (literal_path(league_entry), literal_path(entry))}
    has_settings = league_entry.args or league_entry.env or league_entry.build or league_entry.run or league_entry.entry
    return len(paths) > 1 or bool(has_settings)
