"""Copy a results folder while a server or a run is writing to it."""

import os
import shutil
import sqlite3
from contextlib import ExitStack, closing, suppress
from pathlib import Path

from arena.common.atomic import MARKER_FILE, creating_private_folder
from arena.common.errors import ArenaError, HostError, InputError
from arena.common.progress import ProgressListener, progress_note
from arena.common.system.files import flush_to_disk, remove_tree, write_error
from arena.common.text import format_list
from arena.league.loader import load_league
from arena.league.model import League
from arena.results.store.database import check_structure
from arena.results.store.errors import DamagedStoreError
from arena.results.store.folder import FINAL_FOLDER, RESULTS_FILE, SERVER_FILE, SERVER_FOLDER, store_path
from arena.results.store.reader import StoreReader
from arena.server import editions
from arena.server.competition import Competition, read_config
from arena.server.ladder import listed_bots
from arena.server.league_copy import copy_league
from arena.submissions.building.cache_cleanup import using_cache

LEAGUE_COPY = "league-files"

# The order matters. In the copy, a version may be on the ladder while its upload is not yet marked as checked, but an
# upload must never be marked as checked while the ladder lacks its version.
_DATABASES = (Path(SERVER_FOLDER, SERVER_FILE), Path(RESULTS_FILE), Path(FINAL_FOLDER, RESULTS_FILE))
_temporary_files = shutil.ignore_patterns("*.sqlite-*", "*.lock", "*.draft", ".*-*")


def back_up(results: Path, destination: Path, listener: ProgressListener) -> Path | None:
    """Copy a results folder to `destination`.

    The copy is a results folder itself. It appears only when it is complete and has been checked. If it is a live
    competition that can be served by itself, return the path of its league file.
    """
    folder = StoreReader(results).folder.resolve()
    if os.path.lexists(destination):
        raise InputError(f"{destination} already exists, so nothing was written. Name a new folder.")
    if destination.resolve().is_relative_to(folder):
        raise InputError(
            f"{destination} is inside {results}. Put the backup somewhere else, if possible on another disk."
        )
    try:
        with creating_private_folder(destination, "backup") as draft:
            _copy_databases(folder, draft)
            _copy_files(folder, draft)
            league_file = None
            if (draft / SERVER_FOLDER / SERVER_FILE).exists():
                league_file = _copy_competition(folder, draft, destination, listener)
            for copy in (draft, draft / FINAL_FOLDER):
                if store_path(copy).exists():
                    StoreReader(copy).verify()
            flush_to_disk(draft)
    except shutil.Error as errors:
        raise HostError(f"Cannot back up {results}: {errors.args[0][0][2]}. Nothing was written.") from None
    except sqlite3.Error as error:
        raise HostError(f"Cannot back up {results}: {error}. Check the free space. Nothing was written.") from None
    except OSError as error:
        raise write_error(destination, error) from None
    return league_file


def _copy_databases(folder: Path, draft: Path) -> None:
    """Copy all the databases as they were at one moment, by opening a read transaction on each one first."""
    with ExitStack() as connections:
        sources = {}
        for name in _DATABASES:
            if not (folder / name).is_file():
                continue
            source = sqlite3.connect(f"{(folder / name).as_uri()}?mode=rw", uri=True, timeout=30, isolation_level=None)
            sources[name] = connections.enter_context(closing(source))
        for source in sources.values():
            source.execute("BEGIN")
            source.execute("SELECT count(*) FROM sqlite_master").fetchall()
        for name, source in sources.items():
            (draft / name).parent.mkdir(mode=0o700, exist_ok=True)
            (draft / name).touch(mode=0o600)
            with closing(sqlite3.connect(draft / name)) as copy:
                source.backup(copy)
                try:
                    check_structure(copy, "quick_check")
                except DamagedStoreError as damage:
                    raise InputError(f"{folder / name} is damaged ({damage}). Keep your last backup.") from None


def _copy_files(folder: Path, draft: Path) -> None:
    copied_separately = [*_DATABASES, Path(SERVER_FOLDER, editions.EDITIONS_FOLDER)]
    if (draft / SERVER_FOLDER / SERVER_FILE).exists():
        copied_separately.append(Path(LEAGUE_COPY))

    def names_to_skip(parent: str, names: list[str]) -> set[str]:
        relative_parent = Path(parent).relative_to(folder)
        temporary = _temporary_files(parent, names) - {MARKER_FILE}
        return temporary | {name for name in names if relative_parent / name in copied_separately}

    shutil.copytree(folder, draft, symlinks=True, ignore=names_to_skip, dirs_exist_ok=True)
    draft.chmod(0o700)


def _copy_competition(folder: Path, draft: Path, destination: Path, listener: ProgressListener) -> Path | None:
    """Copy what only a live competition has. Return the league file that will serve the backup, if there is one."""
    copy = Competition(draft)
    with closing(copy.database):
        # Only frozen public pages are copied. The server writes all the others again from the results.
        if (frozen := editions.frozen_number(copy)) is not None:
            shutil.copytree(editions.folder_of(Competition(folder), frozen), editions.folder_of(copy, frozen))
        league_file = copy.league_file
        if league_file is None:
            return None
        earlier_copy = folder / LEAGUE_COPY / league_file.name
        if not league_file.exists() and earlier_copy.exists():  # The folder is itself a backup, and was moved.
            league_file = earlier_copy
        if not _copy_league_files(league_file, folder, draft, listener):
            return None
        new_league_file = destination / LEAGUE_COPY / league_file.name
        copy.database.set_fact("league file", os.path.abspath(new_league_file))
        return new_league_file


def _copy_league_files(league_file: Path, folder: Path, draft: Path, listener: ProgressListener) -> bool:
    """Copy the league and its files, and return whether the copy can be served.

    A problem with the league only gives a note, because the uploads must be backed up in any case.
    """
    try:
        league = load_league(league_file)
        copy = read_config(copy_league(league, draft / LEAGUE_COPY)).league
        with using_cache():
            changed = sorted({name for name, _ in _bot_programs(league, folder) ^ _bot_programs(copy, draft)})
    except (ArenaError, PermissionError, FileNotFoundError) as error:
        _keep_league_file(league_file, folder, draft)
        cause = f"Cannot copy {error.filename}: {error.strerror}." if isinstance(error, OSError) else error
        listener(
            progress_note(
                f"The backup has all the results and uploads, but it cannot be served by itself. {cause} "
                "Fix that, and make another backup."
            )
        )
        return False
    if changed:
        listener(
            progress_note(
                f"These bots are not the same in the backup, so keep their files too: {format_list(changed)}. "
                "Replace their links with copies, and make another backup."
            )
        )
    if league.setup.allow_read:
        listener(
            progress_note(
                f"The backup does not hold what `allow_read` names: {format_list(list(league.setup.allow_read))}. "
                "That must exist on the machine that serves the backup."
            )
        )
    return True


def _bot_programs(league: League, results: Path) -> set[tuple[str, str]]:
    """Return the name and the fingerprint of each bot that a server would find for the league."""
    return {(bot.name, bot.fingerprint) for bot in listed_bots(league, results).bots}


def _keep_league_file(league_file: Path, folder: Path, draft: Path) -> None:
    """Copy a league file that cannot be used as it is, with the files of an earlier backup if the folder has any."""
    if (folder / LEAGUE_COPY).is_dir():
        remove_tree(draft / LEAGUE_COPY)
        shutil.copytree(folder / LEAGUE_COPY, draft / LEAGUE_COPY, symlinks=True)
    (draft / LEAGUE_COPY).mkdir(exist_ok=True)
    with suppress(PermissionError, FileNotFoundError):
        shutil.copyfile(league_file, draft / LEAGUE_COPY / league_file.name)
