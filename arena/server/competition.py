"""A competition's folder, with its league as the file is now."""

import shutil
import threading
from dataclasses import dataclass
from pathlib import Path

from arena.common.errors import HostError, InputError
from arena.common.limits import MB
from arena.league.loader import load_league
from arena.league.model import League
from arena.league.roster.reader import filled_roster
from arena.league.roster.student import Roster
from arena.results.store.folder import FINAL, OUTDATED, SERVER, SERVER_FILE, results_folder, store_path
from arena.results.store.lineup import LineupReader
from arena.results.store.reader import StoreReader
from arena.server.database import Database

DEFAULT_PORT = 8000

OPEN, CLOSING, CLOSED = "open", "closing", "closed"

_SPARE_BYTES, _SPARE_SHARE = 500 * MB, 0.05


@dataclass(frozen=True)
class Terms:
    league: League
    roster: Roster | None


class Competition:
    def __init__(self, folder: Path) -> None:
        self.folder = folder.absolute()
        self.own_folder, self.final_folder = self.folder / SERVER, self.folder / FINAL
        self.database = Database(self.own_folder / SERVER_FILE)
        self.lineup = LineupReader(self.folder)
        self._league_file: Path | None = None
        self._trouble = ""
        self._terms: Terms | None = None
        self._read_at: object = None
        self._reading = threading.Lock()

    @property
    def league_file(self) -> Path | None:
        """None until a server has run."""
        if self._league_file is None and (name := self.database.fact("league file")):
            self._league_file = Path(name)
        return self._league_file

    @property
    def terms(self) -> Terms:
        """If an edit cannot be used, the last that could be still hold."""
        return self._read_again()

    @property
    def trouble_with_terms(self) -> str:
        self._read_again()
        return self._trouble

    @property
    def roster(self) -> Roster | None:
        """Also before a server has named the league."""
        return self.terms.roster if self.league_file else None

    @property
    def league(self) -> League:
        return self.terms.league

    @property
    def address(self) -> str:
        """As people reach the server. It has no slash at its end."""
        return str(self.database.fact("address", f"http://127.0.0.1:{DEFAULT_PORT}"))

    @property
    def stage(self) -> str:
        return str(self.database.fact("stage", OPEN))

    def outdate_final(self, change: str) -> None:
        """So that `arena grades` gives none from before it. Call it within the change's transaction."""
        if self.final_folder.is_dir():
            (self.final_folder / OUTDATED).write_text(f"{change} on the server since this final was played.\n")

    def require_room_for_games(self) -> None:
        """The last of the disk is kept for uploads."""
        disk = shutil.disk_usage(self.folder)
        if disk.free < min(_SPARE_BYTES, _SPARE_SHARE * disk.total):
            raise HostError(
                f"The disk of {self.folder} has only {disk.free // MB:,} MB free, which are kept for uploads. Free "
                "some space, and it goes on by itself."
            )

    def _read_again(self) -> Terms:
        with self._reading:
            file = self.league_file
            assert file is not None
            stamp = _stamps(file, self._terms.league.roster if self._terms else None)
            if self._terms is None or stamp != self._read_at:
                try:
                    self._terms, self._trouble = read_terms(file), ""
                except InputError as error:
                    if self._terms is None:
                        raise
                    self._trouble = str(error)
                self._read_at = stamp
            return self._terms


def read_terms(league_file: Path) -> Terms:
    league = load_league(league_file)
    return Terms(league, filled_roster(league))


def open_competition(path: Path, may_be_new: bool = False) -> Competition:
    folder = results_folder(path)
    competition = Competition(folder)
    if competition.database.path.is_file():
        return competition
    nearby = next((found.parents[1] for found in sorted(folder.glob(f"results/*/{SERVER}/{SERVER_FILE}"))), None)
    holds_a_league = store_path(folder).exists() and StoreReader(folder).settings.margin is None
    if nearby or holds_a_league or not may_be_new:
        hint = f"Did you mean {nearby}?" if nearby else "Start `arena serve` first, and name the folder that it prints."
        raise InputError(f"There is no live competition in {folder}. {hint}")
    competition.database.create()
    return competition


def _stamps(*files: Path | None) -> list[object]:
    found: list[object] = []
    for file in filter(None, files):
        try:
            status = file.stat()
            found.append((file, status.st_mtime_ns, status.st_size))
        except OSError:
            found.append(file)
    return found
