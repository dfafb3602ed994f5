"""`arena.submit` and `arena.retire`, which change the versions on a ladder whether or not a run is going."""

import os
from collections.abc import Mapping
from contextlib import suppress
from dataclasses import replace
from pathlib import Path

from arena.common import seeds
from arena.common.errors import InputError
from arena.common.progress import Listener, ignore, note
from arena.league.bots.author import Author
from arena.league.bots.spec import BotSpec
from arena.results.store.folder import store_path
from arena.results.store.reader import StoreReader
from arena.results.store.records import StoredBot
from arena.results.store.writer import amending
from arena.submissions.building.cache_cleanup import using_cache
from arena.submissions.discovery import find_for
from arena.submissions.named_bots import BotReference, find_variants
from arena.submissions.names import LONGEST_NAME, name_beside, tidy_name
from arena.tournament.storage import stored_bot, writing_to
from arena.workbench.check import check_result, observe
from arena.workbench.ladder.folder import Home, find_home, is_a_server, open_ladder
from arena.workbench.ladder.result import Submission


@using_cache()
def submit(
    bot: BotReference,
    to: str | os.PathLike[str],
    *,
    name: str | None = None,
    author: str | None = None,
    progress: Listener | None = None,
) -> Submission:
    """Put a bot on the ladder in a folder or at a URL, as `arena submit` does. A failed check is no error."""
    if not isinstance(bot, str | os.PathLike | Mapping):
        raise InputError(f"A bot to submit is a path, or an entry as in a league file, not {bot!r}.")
    if is_a_server(to):
        from arena.workbench.ladder.upload import upload  # Slow to load.

        return upload(bot, os.fspath(to), _tidied(name, "--name"), author, progress or ignore)
    listener, home = progress or ignore, find_home(to)
    [found] = find_variants([bot], home.setup, None, listener)
    _require_apart(found, home.folder)
    name = _tidied(name, "--name") or (found.name if found.named_by == "league" else None)
    if author := _tidied(author, "--author"):
        found = replace(found, author=Author(author, found.author.label if found.author else author))

    store = StoreReader(home.folder).snapshot() if store_path(home.folder).exists() else None
    entered, reserved = store.bots() if store else [], _names_of_benchmarks(home)
    if same := _already_there(found, name, entered):
        listener(note(f"Nothing has changed since {same.name} was submitted."))
        return Submission(same.version, "playing", same.name, None, None)
    _free_name(found, name, entered, reserved)  # Before the check, which may take a while.
    earlier = [old.program for old in store.versions() if old.program] if store else []
    [seen] = observe([found], home.setup, 1, trusted=True, listener=listener, earlier=earlier)

    for file in home.ensure():
        listener(note(f"Made a new ladder. Its benchmarks, table sizes and limits are in {file}."))
    with writing_to(home.folder, [seen.bot]) as writer, writer.amending() as ladder:
        twin = next((old for old in ladder.playing if old.fingerprint == seen.bot.fingerprint), None)
        label = _free_name(found, name, ladder.entered, reserved)
        version = seeds.version_id(int(ladder.settings.seed), len(ladder.versions) + 1, f"sent:{found.fingerprint}")
        stored = stored_bot(replace(seen.bot, name=label, version=version, named_by="league"), None, seen.failure)
        stored = replace(stored, submitted=True)
        if seen.failure:
            ladder.withdraw(stored)
        else:
            ladder.enter(stored)
    if twin and not seen.failure:
        listener(note(f"{label} is the same program as {twin.name}. Did you save your changes?"))
    check = replace(check_result(seen, home.setup), bot=label)
    return Submission(version, "rejected" if seen.failure else "playing", label, stored.excluded, check)


def _tidied(text: str | None, option: str) -> str | None:
    if text is None:
        return None
    if not isinstance(text, str) or not text.strip() or len(text) > LONGEST_NAME:
        raise InputError(f"{option} is {text!r}. Give a name of 1 to {LONGEST_NAME} characters.")
    return tidy_name(text)


def _require_apart(bot: BotSpec, folder: Path) -> None:
    if bot.origin and folder.resolve() == Path(bot.origin).resolve():
        raise InputError(f"{folder} is the bot itself. Give --to another folder, such as `ladder`.")


def _names_of_benchmarks(home: Home) -> set[str]:
    """Those that no run has entered yet are among them. What is wrong with one is for the run to say."""
    with suppress(InputError):
        return {bot.name for bot in find_for(home.league.entries, home.setup)} if home.league else set()
    return set()


def _already_there(bot: BotSpec, name: str | None, entered: list[StoredBot]) -> StoredBot | None:
    for old in entered:
        is_same = (old.fingerprint, old.author and old.author.name) == (bot.fingerprint, bot.author and bot.author.name)
        if is_same and old.submitted and not old.excluded and name in (None, old.name):
            return old
    return None


def _free_name(bot: BotSpec, wanted: str | None, entered: list[StoredBot], reserved: set[str]) -> str:
    taken = reserved | {old.name for old in entered}
    if wanted is None:
        return name_beside(bot.name, taken)
    if wanted in taken:
        is_a_version = any(old.submitted and old.name == wanted for old in entered)
        or_retire = ", or retire that one first with `arena retire`" if is_a_version else ""
        raise InputError(f"The ladder already has a bot called '{wanted}'. Choose another name{or_retire}.")
    return wanted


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
