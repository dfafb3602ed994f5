"""Takes versions off a ladder."""

import os
from pathlib import Path

from arena.common.errors import InputError
from arena.results.store.writer import amending
from arena.workbench.ladder.folder import open_ladder


def retire(folder: str | os.PathLike[str], *versions: str) -> list[str]:
    """All of these, by name or id, or none, as `arena retire` does. Returns their ids.

    Their sources and games stay stored, and no longer count.
    """
    store = open_ladder(Path(folder))
    if not all(isinstance(version, str) for version in versions):
        raise InputError("A version is its id or its name, as text. Give each as an argument of its own.")
    leaving = {bot.version: bot for bot in map(store.bot, versions)}
    for bot in leaving.values():
        if not bot.submitted:
            raise InputError(f"{bot.name} is a benchmark. Take it out of the league file, and run with --update.")
    with amending(store.folder) as ladder:
        for version in leaving:
            ladder.withdraw(ladder.versions[version])
    return list(leaving)
