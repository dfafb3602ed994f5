"""Open a live competition's folder, and follow edits to its league file and roster."""

import shutil
import threading
from dataclasses import dataclass, replace
from pathlib import Path

from arena.common.errors import HostError, InputError
from arena.common.limits import MB
from arena.league.loader import load_league
from arena.league.model import League
from arena.league.roster.reader import read_optional_roster
from arena.league.roster.student import Roster
from arena.results.store.folder import (
    FINAL_FOLDER,
    OUTDATED_FILE,
    SERVER_FILE,
    SERVER_FOLDER,
    results_folder,
    store_path,
)
from arena.results.store.ladder_versions import LadderVersionsReader
from arena.results.store.reader import StoreReader
from arena.server.database import Database

DEFAULT_PORT = 8000

OPEN, CLOSING, CLOSED = "open", "closing", "closed"
"""These are the stages of a competition. The final is played while it is closing."""

PRIVATE_BY_DEFAULT = "private by default"
"""This fact is set for a competition in which `anonymous: auto` can give aliases."""

_RESERVED_BYTES = 500 * MB
_RESERVED_SHARE_OF_DISK = 0.05


@dataclass(frozen=True)
class CompetitionConfig:
    """A competition's configuration is its league file and its roster, as they were last read."""

    league: League
    roster: Roster | None


class Competition:
    """A competition gives access to the server's database, the ladder's current bots and the league's configuration."""

    def __init__(self, folder: Path) -> None:
        self.folder = folder.absolute()
        self.server_folder = self.folder / SERVER_FOLDER
        self.final_folder = self.folder / FINAL_FOLDER
        self.database = Database(self.server_folder / SERVER_FILE)
        self.ladder_versions = LadderVersionsReader(self.folder)
        self._league_file: Path | None = None
        self._config_error = ""
        self._config: CompetitionConfig | None = None
        self._loaded_stamps: object = None
        self._reload_lock = threading.Lock()

    @property
    def league_file(self) -> Path | None:
        """Return the path of the league file, or None if no server has run in this folder yet."""
        if self._league_file is None and (name := self.database.fact("league file")):
            self._league_file = Path(name)
        return self._league_file

    @property
    def config(self) -> CompetitionConfig:
        """Return the current league and roster. After an invalid edit, return the last valid ones."""
        return self._reload_if_changed()

    @property
    def config_error(self) -> str:
        """Return why the last edit of the league file or the roster cannot be used, or an empty string."""
        self._reload_if_changed()
        return self._config_error

    @property
    def roster(self) -> Roster | None:
        """Return the roster, or None. Unlike `config`, this also works before a server has run in this folder."""
        return self.config.roster if self.league_file else None

    @property
    def league(self) -> League:
        return self.config.league

    @property
    def address(self) -> str:
        """Return the URL at which people reach the server, without a slash at its end."""
        return str(self.database.fact("address", f"http://127.0.0.1:{DEFAULT_PORT}"))

    @property
    def stage(self) -> str:
        return str(self.database.fact("stage", OPEN))

    def with_anonymous_resolved(self, league: League) -> League:
        """Return the league with `anonymous: auto` replaced by what this competition shows.

        A competition that began before `auto` existed has shown names. Its scores would tie any alias to its name.
        """
        if league.anonymous is not None:
            return league
        return replace(league, anonymous=league.uses_aliases and bool(self.database.fact(PRIVATE_BY_DEFAULT)))

    def practice_file(self, account: int) -> Path:
        """Return the file that holds this account's latest practice game."""
        return self.server_folder / "practice" / f"{account}.json"

    def mark_final_outdated(self, change: str) -> None:
        """Mark the final as outdated, so that `arena grades` gives no grades from before this change.

        Call this inside the transaction that makes the change.
        """
        if self.final_folder.is_dir():
            (self.final_folder / OUTDATED_FILE).write_text(f"{change} on the server since this final was played.\n")

    def require_disk_space_for_games(self) -> None:
        """Raise HostError if the disk is nearly full. The remaining space is kept for uploads."""
        disk = shutil.disk_usage(self.folder)
        if disk.free < min(_RESERVED_BYTES, _RESERVED_SHARE_OF_DISK * disk.total):
            raise HostError(
                f"The disk of {self.folder} has only {disk.free // MB:,} MB free, which are kept for uploads. Free "
                "some space, and the server will continue by itself."
            )

    def _reload_if_changed(self) -> CompetitionConfig:
        with self._reload_lock:
            file = self.league_file
            assert file is not None
            stamps = _file_stamps(file, self._config.league.roster if self._config else None)
            if self._config is None or stamps != self._loaded_stamps:
                try:
                    config = read_config(file)
                    self._config = replace(config, league=self.with_anonymous_resolved(config.league))
                    self._config_error = ""
                except InputError as error:
                    if self._config is None:
                        raise
                    self._config_error = str(error)
                self._loaded_stamps = stamps
            return self._config


def read_config(league_file: Path) -> CompetitionConfig:
    league = load_league(league_file)
    return CompetitionConfig(league, read_optional_roster(league))


def open_competition(path: Path, may_be_new: bool = False) -> Competition:
    """Open the competition in a folder. With `may_be_new`, create its database if there is none yet."""
    folder = results_folder(path)
    competition = Competition(folder)
    if competition.database.path.is_file():
        return competition
    nearby = next(
        (server_file.parents[1] for server_file in sorted(folder.glob(f"results/*/{SERVER_FOLDER}/{SERVER_FILE}"))),
        None,
    )
    holds_a_league = store_path(folder).exists() and StoreReader(folder).settings.margin is None
    if nearby or holds_a_league or not may_be_new:
        hint = f"Did you mean {nearby}?" if nearby else "Start `arena serve` first, and name the folder that it prints."
        raise InputError(f"There is no live competition in {folder}. {hint}")
    competition.database.create()
    return competition


def _file_stamps(*files: Path | None) -> list[object]:
    """Return a value that changes whenever one of these files changes."""
    stamps: list[object] = []
    for file in filter(None, files):
        try:
            status = file.stat()
            stamps.append((file, status.st_mtime_ns, status.st_size))
        except OSError:
            stamps.append(file)
    return stamps
