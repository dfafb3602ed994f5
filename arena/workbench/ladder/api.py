"""Submit versions to a ladder, and retire them. Both work whether or not the ladder is running."""

import os
from collections.abc import Mapping
from contextlib import suppress
from dataclasses import replace
from pathlib import Path

from arena.common import seeds
from arena.common.errors import InputError
from arena.common.progress import ProgressListener, ignore_progress, progress_note
from arena.league.bots.author import Author
from arena.league.bots.spec import BotSpec
from arena.referee.diagnosis import find_own_game
from arena.results.store.folder import store_path
from arena.results.store.reader import StoreReader
from arena.results.store.records import StoredBot
from arena.results.store.writer import amend_ladder
from arena.submissions.bot_names import MAX_BOT_NAME_LENGTH, normalize_name, unique_name
from arena.submissions.building.cache_cleanup import using_cache
from arena.submissions.discovery import find_bots_for_setup
from arena.submissions.named_bots import BotReference, find_variants
from arena.tournament.storage import open_writer, to_stored_bot
from arena.workbench.check import make_check_result, run_checks
from arena.workbench.ladder.folder import LadderFolder, find_ladder_folder, is_server_url, open_ladder
from arena.workbench.ladder.result import Submission


@using_cache()
def submit(
    bot: BotReference,
    to: str | os.PathLike[str],
    *,
    name: str | None = None,
    author: str | None = None,
    game: str | None = None,
    progress: ProgressListener | None = None,
) -> Submission:
    """Put a bot on the ladder in a folder or at a URL, as `arena submit` does.

    A bot that fails its check raises no error. The result then has the status "rejected". `game` is the game of a
    ladder that does not exist yet.
    """
    if not isinstance(bot, str | os.PathLike | Mapping):
        raise InputError(f"A bot to submit is a path, or an entry as in a league file, not {bot!r}.")
    listener = progress or ignore_progress
    if is_server_url(to):
        if game is not None:
            raise InputError("A server's league names its own game. Leave out --game.")
        from arena.workbench.ladder.upload import upload  # This module is slow to load.

        return upload(bot, os.fspath(to), _clean_name_option(name, "--name"), author, listener)
    target = find_ladder_folder(to, game)
    [spec] = find_variants([bot], target.setup, None, listener)
    _require_separate_folder(spec, target.folder)
    name = _clean_name_option(name, "--name")
    if not name:
        name = spec.name if spec.named_by == "league" else None
    if author := _clean_name_option(author, "--author"):
        spec = replace(spec, author=Author(author, spec.author.label if spec.author else author))

    store = StoreReader(target.folder).snapshot() if store_path(target.folder).exists() else None
    entered = store.bots() if store else []
    reserved_names = _benchmark_names(target)
    if unchanged := _find_unchanged_submission(spec, name, entered):
        listener(progress_note(f"Nothing has changed since {unchanged.name} was submitted."))
        return Submission(unchanged.version, "playing", unchanged.name, None, None)
    # A name that is taken is refused before the check, which may be slow.
    _choose_name(spec, name, entered, reserved_names)
    earlier_programs = [stored.program for stored in store.versions() if stored.program] if store else []
    [observations] = run_checks(
        [spec], target.setup, 1, trusted=True, listener=listener, earlier_programs=earlier_programs
    )
    checked_bot, failure = observations.bot, observations.failure
    if failure and failure.kind != "build":
        _say_which_game(target, failure.detail, listener)

    for file in target.create_if_missing():
        listener(progress_note(f"Made a new ladder. Its benchmarks, table sizes and limits are in {file}."))
    with open_writer(target.folder, [checked_bot]) as writer, writer.amend_ladder() as ladder:
        duplicate = next((other for other in ladder.playing if other.fingerprint == checked_bot.fingerprint), None)
        final_name = _choose_name(spec, name, ladder.entered, reserved_names)
        version = seeds.version_id(int(ladder.settings.seed), len(ladder.versions) + 1, f"sent:{spec.fingerprint}")
        stored = to_stored_bot(replace(checked_bot, name=final_name, version=version, named_by="league"), None, failure)
        stored = replace(stored, submitted=True)
        if failure:
            ladder.withdraw(stored)
        else:
            ladder.enter(stored)
    if duplicate and not failure:
        listener(progress_note(f"{final_name} is the same program as {duplicate.name}. Did you save your changes?"))
    check = replace(make_check_result(observations, target.setup), bot=final_name)
    return Submission(version, "rejected" if failure else "playing", final_name, stored.excluded, check)


def _say_which_game(target: LadderFolder, failure: str, listener: ProgressListener) -> None:
    """Name the ladder's game, in case the bot failed because it was written for another.

    Raise InputError if the bot said so itself and the ladder is new, so that no ladder is made for the wrong game.
    """
    game = target.setup.game.load().name
    if target.new_files and (own_game := find_own_game(failure)):
        raise InputError(
            f"This bot plays {own_game}, but the new ladder would play {game}. Nothing was written. "
            "Add --game with the name of the bot's game, or with its file."
        )
    listener(
        progress_note(f"This ladder plays {game}. A bot for another game needs a ladder that is made with --game.")
    )


def _clean_name_option(text: str | None, option: str) -> str | None:
    if text is None:
        return None
    if not isinstance(text, str) or not text.strip() or len(text) > MAX_BOT_NAME_LENGTH:
        raise InputError(f"{option} is {text!r}. Give a name of 1 to {MAX_BOT_NAME_LENGTH} characters.")
    return normalize_name(text)


def _require_separate_folder(bot: BotSpec, folder: Path) -> None:
    if bot.origin and folder.resolve() == Path(bot.origin).resolve():
        raise InputError(f"{folder} is the bot itself. Give --to another folder, such as `ladder`.")


def _benchmark_names(target: LadderFolder) -> set[str]:
    """Return the names of the bots in the ladder's league file, including those that no run has entered yet.

    An error in those entries is ignored here, because the next run reports it.
    """
    with suppress(InputError):
        return (
            {bot.name for bot in find_bots_for_setup(target.league.entries, target.setup)} if target.league else set()
        )
    return set()


def _find_unchanged_submission(bot: BotSpec, name: str | None, entered: list[StoredBot]) -> StoredBot | None:
    """Return the playing submission with the same program and author, and with this name if one is given."""
    author_name = bot.author.name if bot.author else None
    for stored in entered:
        stored_author_name = stored.author.name if stored.author else None
        is_same = stored.fingerprint == bot.fingerprint and stored_author_name == author_name
        if is_same and stored.submitted and not stored.excluded and name in (None, stored.name):
            return stored
    return None


def _choose_name(bot: BotSpec, requested_name: str | None, entered: list[StoredBot], reserved: set[str]) -> str:
    """Return the requested name, or an unused one if none was requested. Raise InputError if the name is taken."""
    taken = reserved | {stored.name for stored in entered}
    if requested_name is None:
        return unique_name(bot.name, taken)
    if requested_name in taken:
        is_submission = any(stored.submitted and stored.name == requested_name for stored in entered)
        retire_hint = ", or retire that one first with `arena retire`" if is_submission else ""
        raise InputError(f"The ladder already has a bot called '{requested_name}'. Choose another name{retire_hint}.")
    return requested_name


def retire(folder: str | os.PathLike[str], *versions: str) -> list[str]:
    """Take versions off a ladder, by name or id, as `arena retire` does. Return their ids.

    If one of them cannot be retired, none is. Their sources and games stay in the store, but the games stop counting.
    """
    store = open_ladder(Path(folder))
    if not all(isinstance(version, str) for version in versions):
        raise InputError("A version is its id or its name, as text. Give each as an argument of its own.")
    retiring = {bot.version: bot for bot in map(store.bot, versions)}
    for bot in retiring.values():
        if not bot.submitted:
            raise InputError(f"{bot.name} is a benchmark. Take it out of the league file, and run with --update.")
    with amend_ladder(store.folder) as ladder:
        for version in retiring:
            ladder.withdraw(ladder.versions[version])
    return list(retiring)
