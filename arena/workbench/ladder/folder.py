"""Find the ladder in a folder, or create one there."""

import os
import tempfile
from collections.abc import Mapping
from contextlib import suppress
from dataclasses import dataclass, field, replace
from pathlib import Path

from arena.common import seeds
from arena.common.errors import InputError
from arena.common.system.programs import quote_for_shell
from arena.games.registry import DEFAULT_GAME, GameSpec, find_game
from arena.league.loader import load_league, require_same_game
from arena.league.model import LADDER, LEAGUE_FILE, League
from arena.league.setup import Setup
from arena.results.store.folder import FolderBusyError, is_competition_folder, lock_folder, results_folder, store_path
from arena.results.store.reader import StoreReader
from arena.results.store.writer import create_store
from arena.tournament.api import default_folder
from arena.tournament.entrants import Entrants
from arena.tournament.stored_versions import stored_setup
from arena.workbench.scaffold import league_files, write_new_files

_LOCK_TIMEOUT_SECONDS = 30


@dataclass(frozen=True)
class LadderFolder:
    """A ladder folder is where submitted versions are stored. The ladder in it may not exist yet."""

    folder: Path
    setup: Setup
    league: League | None
    """The league is None if the ladder was run from a dict, or if its league file is gone."""
    new_files: Mapping[str, bytes] = field(default_factory=dict)
    """A ladder that has no league file yet gets these files."""

    def create_if_missing(self) -> list[Path]:
        """Create the ladder if it does not exist yet. Return the new files that people may want to edit."""
        store_exists = store_path(self.folder).exists
        if not store_exists():
            try:
                # A run or another submission may be creating the store. A run keeps the lock afterwards, so the wait
                # ends as soon as the store exists.
                with lock_folder(self.folder, _LOCK_TIMEOUT_SECONDS, give_up_if=store_exists):
                    return [] if store_exists() else self._create()
            except FolderBusyError:
                if not store_exists():
                    raise
        open_ladder(self.folder)
        return []

    def _create(self) -> list[Path]:
        file = self.folder / LEAGUE_FILE
        written = [] if file.exists() else write_new_files(self.folder, self.new_files)[:1]
        league = load_league(file)
        secret = seeds.new_secret() if league.seed is None else league.seed
        create_store(self.folder, Entrants(league, [], None).settings(secret, ()))
        return written


def open_ladder(folder: Path) -> StoreReader:
    """Return a snapshot of the store in the folder. Raise InputError if it does not hold a ladder."""
    store = StoreReader(folder).snapshot()
    if (kind := store.settings.format) != LADDER:
        raise InputError(
            f"{store.folder} holds a {kind.replace('_', ' ')}, whose bots are fixed. Only a ladder takes and retires "
            "versions: `arena submit BOT --to NEW_FOLDER` makes one."
        )
    return store


def is_server_url(target: str | os.PathLike[str]) -> bool:
    return "://" in os.fspath(target)


def _refuse_if_served(folder: Path) -> None:
    """Raise InputError if the folder belongs to the server of a live competition."""
    if is_competition_folder(folder):
        raise InputError(f"{folder} belongs to a live competition. Submit to the server's address instead.")


def find_ladder_folder(target: str | os.PathLike[str], game: str | None = None) -> LadderFolder:
    """Return the ladder folder that `target` names, with its setup and league. This writes nothing there.

    If the ladder is new, it plays `game`. If it is not, and `game` is given, that must be its game.
    """
    folder = results_folder(Path(target))
    _refuse_if_served(folder)
    if folder.is_file():
        raise InputError(f"{folder} is a file. Name the ladder's folder: the one that holds its results, or a new one.")
    if store_path(folder).exists():
        ladder = _ladder_folder_of_store(open_ladder(folder))
    elif (folder / LEAGUE_FILE).exists():
        ladder = _ladder_folder_of_file(folder)
    else:
        return _new_ladder_folder(folder, find_game(game or DEFAULT_GAME))
    require_same_game(game, ladder.setup.game, folder)
    return ladder


def _new_ladder_folder(folder: Path, game: GameSpec) -> LadderFolder:
    files = league_files("ladder.yaml", game)
    with tempfile.TemporaryDirectory() as scratch:
        write_new_files(Path(scratch), files)
        league = load_league(Path(scratch, LEAGUE_FILE))
    setup = replace(league.setup, game=replace(game, openings=league.setup.game.openings), private=())
    return LadderFolder(folder, setup, league, files)


def _ladder_folder_of_file(folder: Path) -> LadderFolder:
    file = folder / LEAGUE_FILE
    league = load_league(file)
    if league.format != LADDER:
        raise InputError(f"{file} is not a ladder. Write `format: ladder` in it, or name a new folder.")
    default_results = default_folder(league)
    if _holds_results_of(default_results, file):
        raise InputError(
            f"The results of {file} are in {default_results}. Use --to {quote_for_shell(default_results)}."
        )
    return LadderFolder(folder, league.setup.with_private_file(folder), league)


def _holds_results_of(folder: Path, league_file: Path) -> bool:
    with suppress(InputError):  # The folder may be missing, or hold the damaged results of another league.
        return StoreReader(folder).settings.league_file == os.path.abspath(league_file)
    return False


def _ladder_folder_of_store(store: StoreReader) -> LadderFolder:
    """Describe an existing ladder, with the setup from its league file if that file still exists.

    The file comes before the stored settings, so that an edit takes effect before the next run. The file in the
    ladder's folder is tried first, because the folder may have been moved.
    """
    settings = store.settings
    for file in (store.folder / LEAGUE_FILE, Path(settings.league_file or "")):
        if file.is_file() and (league := load_league(file)).format == LADDER:
            return LadderFolder(store.folder, league.setup.with_private_file(store.folder), league)
    setup = replace(stored_setup(store), sandbox=settings.sandbox, dependencies=settings.dependencies)
    return LadderFolder(store.folder, setup.with_private_file(store.folder), None)
