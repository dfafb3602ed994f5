"""Bots that are named outright: by a path, as an entry with its settings, or by their name in a league."""

import os
from collections.abc import Mapping, Sequence
from dataclasses import replace
from pathlib import Path
from typing import Any

from arena.common.document.nodes import argument
from arena.common.errors import InputError
from arena.common.progress import Listener, note
from arena.common.text import one_line, suggestion
from arena.league.bots.spec import BotSpec, Entry
from arena.league.loader import read_entry
from arena.league.model import League
from arena.league.setup import Setup
from arena.submissions.discovery import find_for, is_builtin, named_path
from arena.submissions.names import with_distinct_names

BotReference = str | os.PathLike[str] | Mapping[str, Any]


def find_named(entries: Sequence[Entry], setup: Setup) -> list[BotSpec]:
    bots = find_for(entries, setup)
    if len(bots) != len(entries) or any(bot.by_glob for bot in bots):
        raise InputError(
            "Name each bot by its own path. A glob, or a whole class's download, belongs in a league file."
        )
    return bots


def find_paths(paths: Sequence[str | os.PathLike[str]], setup: Setup) -> list[BotSpec]:
    return find_named([Entry(os.fspath(path)) for path in paths], setup)


def find_variants(
    references: Sequence[BotReference], setup: Setup, league: League | None, listener: Listener
) -> list[BotSpec]:
    """A dict is an entry, as in a league file. A path that leads nowhere may be the name of a league's bot."""
    entries = [
        read_entry(argument(reference, "a bot"), Path())
        if isinstance(reference, Mapping)
        else Entry(os.fspath(reference))
        for reference in references
    ]
    of_league = [None if league is None else _from_league(entry, league, setup, listener) for entry in entries]
    others = iter(find_named([entry for entry, bot in zip(entries, of_league, strict=True) if bot is None], setup))
    return with_distinct_names([bot or next(others) for bot in of_league])


def _from_league(entry: Entry, league: League, setup: Setup, listener: Listener) -> BotSpec | None:
    stated = [own for own in league.entries if own.name == entry.path]
    if is_builtin(entry) or named_path(entry):
        if stated and _is_another_bot(stated[0], entry):
            listener(
                note(f"'{entry.path}' is a path here, so it is not the league's bot of that name, with its settings.")
            )
        return None
    bots = find_named(stated[:1], setup) if stated else _leagues_bots(league, setup, entry.path)
    if not (bot := next((bot for bot in bots if stated or bot.name == entry.path), None)):
        hint = suggestion(entry.path, [bot.name for bot in bots]) or " Check the path or the name."
        raise InputError(f"There is no bot at '{one_line(entry.path)}', and the league has none of that name.{hint}")
    if entry.build or entry.run or entry.entry:
        raise InputError(
            f"{bot.name} is a bot of the league, and keeps its own `build`, `run` and `entry`. Give its path instead."
        )
    program = replace(bot.program, args=entry.args or bot.program.args, env={**bot.program.env, **entry.env})
    name = entry.name or bot.name
    return replace(bot, name=name, wanted_name=name, named_by="league", program=program, staff=False, by_glob=False)


def _leagues_bots(league: League, setup: Setup, wanted: str) -> list[BotSpec]:
    try:
        return find_for(league.entries, setup)
    except InputError as error:
        problem = f"There is no bot at '{one_line(wanted)}', and the league's own bots cannot be listed."
        raise InputError(f"{problem} {error}") from None


def _is_another_bot(leagues: Entry, ours: Entry) -> bool:
    paths = {path and path.resolve() for path in map(named_path, (leagues, ours))}
    return len(paths) > 1 or bool(leagues.args or leagues.env or leagues.build or leagues.run or leagues.entry)
