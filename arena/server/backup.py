"""Copy a results folder while a server or a run is writing to it."""

import os
import secrets
import shutil
import sqlite3
from contextlib import ExitStack, closing
from pathlib import Path

from arena.common.atomic import MARKER_FILE, creating_folder
from arena.common.errors import HostError, InputError
from arena.common.progress import ProgressListener, progress_note
from arena.common.system.files import flush_to_disk, write_error
from arena.league.loader import load_league
from arena.results.store.database import check_structure
from arena.results.store.errors import DamagedStoreError
from arena.results.store.folder import FINAL_FOLDER, RESULTS_FILE, SERVER_FILE, SERVER_FOLDER, store_path
from arena.results.store.reader import StoreReader
from arena.server import editions
from arena.server.competition import Competition

LEAGUE_COPY = "league-files"

# The order matters. In the copy, a version may be on the ladder while its upload is not yet marked as checked, but an
# upload must never be marked as checked while the ladder lacks its version.
_DATABASES = (Path(SERVER_FOLDER, SERVER_FILE), Path(RESULTS_FILE), Path(FINAL_FOLDER, RESULTS_FILE))
_temporary_files = shutil.ignore_patterns("*.sqlite-*", "*.lock", "*.draft", ".*-*")


def back_up(results: Path, destination: Path, listener: ProgressListener) -> None:
    """Copy a results folder to `destination`.

    The copy is a results folder itself. It appears only when it is complete and has been checked.
    """
    folder = StoreReader(results).folder.resolve()
    if os.path.lexists(destination):
        raise InputError(f"{destination} already exists, so nothing was written. Name a new folder.")
    if destination.resolve().is_relative_to(folder):
        raise InputError(f"{destination} is inside {results}. Put the backup elsewhere, and best on another disk.")
    try:
        with creating_folder(destination, f".backup-{secrets.token_hex(4)}", private=True) as draft:
            _copy_databases(folder, draft)
            _copy_files(folder, draft, listener)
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


def _copy_files(folder: Path, draft: Path, listener: ProgressListener) -> None:
    def names_to_skip(parent: str, names: list[str]) -> set[str]:
        relative_parent = Path(parent).relative_to(folder)
        copied_separately = (*_DATABASES, Path(SERVER_FOLDER, editions.EDITIONS_FOLDER))
        temporary = _temporary_files(parent, names) - {MARKER_FILE}
        return temporary | {name for name in names if relative_parent / name in copied_separately}

    shutil.copytree(folder, draft, symlinks=True, ignore=names_to_skip, dirs_exist_ok=True)
    draft.chmod(0o700)
    if not (draft / SERVER_FOLDER / SERVER_FILE).exists():
        return
    original, copy = Competition(folder), Competition(draft)
    with closing(copy.database):
        # Only frozen public pages are copied. The server writes all the others again from the results.
        if (frozen := editions.frozen_number(copy)) is not None:
            shutil.copytree(editions.folder_of(original, frozen), editions.folder_of(copy, frozen))
        league_file = copy.league_file
    (draft / LEAGUE_COPY).mkdir(exist_ok=True)
    if league_file:
        for file in _league_files(league_file, listener):
            shutil.copyfile(file, draft / LEAGUE_COPY / file.name)


def _league_files(league_file: Path, listener: ProgressListener) -> list[Path]:
    """Return the league file and its roster. The roster is left out if the league file cannot be read."""
    try:
        roster = load_league(league_file).roster
    except InputError as error:
        listener(progress_note(f"The roster is left out, because the league cannot be read. {error}"))
        return [league_file] if league_file.is_file() else []
    return [league_file, roster] if roster else [league_file]
