"""Finds the ladder in a folder, or makes one."""

import os
from dataclasses import dataclass, replace
from pathlib import Path

from arena.common import seeds
from arena.common.errors import InputError
from arena.common.system.files import cannot_write
from arena.common.system.programs import as_typed
from arena.league.loader import load_league
from arena.league.model import LADDER, LEAGUE_FILE, League
from arena.league.setup import Setup
from arena.results.store.folder import Busy, is_served, locked, results_folder, store_path
from arena.results.store.reader import StoreReader
from arena.results.store.writer import create_store
from arena.submissions.languages.kits import KITS
from arena.tournament.api import default_folder
from arena.tournament.entrants import Entrants
from arena.tournament.stored_versions import stored_setup

_FIRST_LEAGUE = KITS / "ladder.yaml"
_SECONDS_TO_WAIT = 30


@dataclass(frozen=True)
class Home:
    folder: Path
    setup: Setup
    league: League | None
    """None if it was run from a dict, or its file has gone."""

    def ensure(self) -> list[Path]:
        """Make the ladder if there is none yet. Returns the files that this wrote for people to edit."""
        has_store = store_path(self.folder).exists
        if not has_store():
            try:
                # A run or another submission may be making it, and a run then keeps the lock.
                with locked(self.folder, _SECONDS_TO_WAIT, give_up_if=has_store):
                    return [] if has_store() else self._create()
            except Busy:
                if not has_store():
                    raise
        open_ladder(self.folder)
        return []

    def _create(self) -> list[Path]:
        file = self.folder / LEAGUE_FILE
        written = [] if file.exists() else [file]
        if written:
            try:
                file.write_bytes(_FIRST_LEAGUE.read_bytes())
            except OSError as error:
                raise cannot_write(file, error) from None
        league = load_league(file)
        secret = seeds.new_secret() if league.seed is None else league.seed
        create_store(self.folder, Entrants(league, [], None).settings(secret, ()))
        return written


def open_ladder(folder: Path) -> StoreReader:
    store = StoreReader(folder).snapshot()
    if (kind := store.settings.format) != LADDER:
        raise InputError(
            f"{store.folder} holds a {kind.replace('_', ' ')}, whose bots are fixed. Only a ladder takes and retires "
            "versions: `arena submit BOT --to NEW_FOLDER` makes one."
        )
    return store


def is_a_server(target: str | os.PathLike[str]) -> bool:
    return "://" in os.fspath(target)


def _refuse_if_served(folder: Path) -> None:
    if is_served(folder):
        raise InputError(
            f"{folder} is a live competition's, where every version is a team's. Submit to its address, and list "
            "benchmarks in its league file."
        )


def find_home(target: str | os.PathLike[str]) -> Home:
    """It writes nothing."""
    folder = results_folder(Path(target))
    _refuse_if_served(folder)
    if folder.is_file():
        raise InputError(f"{folder} is a file. Name the ladder's folder: the one that holds its results, or a new one.")
    if store_path(folder).exists():
        return _of_results(open_ladder(folder))
    file = folder / LEAGUE_FILE
    if not file.exists():
        league = load_league(_FIRST_LEAGUE)
        return Home(folder, league.setup, league)
    league = load_league(file)
    if league.format != LADDER:
        raise InputError(f"{file} is no ladder. Write `format: ladder` in it, or name a new folder.")
    elsewhere = default_folder(league)
    if store_path(elsewhere).exists() and StoreReader(elsewhere).settings.league_file == os.path.abspath(file):
        raise InputError(f"The results of {file} are in {elsewhere}. Use --to {as_typed(elsewhere)}.")
    return Home(folder, league.setup.hiding(folder), league)


def _of_results(store: StoreReader) -> Home:
    """By its league file, so that an edit counts before the next run. A ladder's folder may have been moved."""
    settings = store.settings
    for file in (store.folder / LEAGUE_FILE, Path(settings.league_file or "")):
        if file.is_file() and (league := load_league(file)).format == LADDER:
            return Home(store.folder, league.setup.hiding(store.folder), league)
    setup = replace(stored_setup(store), sandbox=settings.sandbox, dependencies=settings.dependencies)
    return Home(store.folder, setup.hiding(store.folder), None)
