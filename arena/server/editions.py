"""Find, read and freeze the editions of the public pages.

An edition is a folder with all that is public of the ladder at one moment. Visitors see the newest edition, unless the
staff have frozen the pages at an older one.
"""

import time
from dataclasses import dataclass, field
from functools import lru_cache
from pathlib import Path
from typing import Any

import msgspec

from arena.common.errors import HostError
from arena.server.competition import Competition

EDITIONS_FOLDER, DATA_FILE, PAGES_FOLDER = "editions", "edition.json", "pages"


@dataclass(frozen=True)
class Edition:
    """An edition's data is stored beside its pages, as JSON with these field names."""

    number: int
    anonymous: bool
    games: int
    standings: list[dict[str, Any]]
    staff: set[str]
    """These are the public names of the staff's bots."""
    bot_pages: dict[str, str]
    """This maps each bot's public name to the path of its page."""
    last_game: int
    """No game with a higher id had been played."""
    planned_tables: set[int] = field(default_factory=set)
    """These tables were still to be played. Each is given by the id of its first game."""
    tables: set[int] | None = None
    """An edition that release 2.0 wrote lists the tables that had been played instead."""

    def includes_table(self, table: int) -> bool:
        """Return whether this played table is old enough for its replays to be public."""
        if self.tables is not None:
            return table in self.tables
        return table <= self.last_game and table not in self.planned_tables

    def row_of(self, versions: set[str]) -> dict[str, Any] | None:
        """Return the first row of the standings that belongs to one of these versions, or None."""
        return next((row for row in self.standings if row["version"] in versions), None)


def folder_of(competition: Competition, number: int) -> Path:
    return competition.server_folder / EDITIONS_FOLDER / str(number)


def edition_numbers(competition: Competition) -> list[int]:
    folder = competition.server_folder / EDITIONS_FOLDER
    return sorted(int(path.name) for path in folder.glob("*") if path.name.isdecimal())


def newest_edition(competition: Competition) -> Edition:
    return _read_edition(folder_of(competition, max(edition_numbers(competition), default=0)))


def visible_edition(competition: Competition) -> Edition:
    """Return the edition that visitors see: the frozen one if there is one, and otherwise the newest."""
    frozen = frozen_number(competition)
    return newest_edition(competition) if frozen is None else _read_edition(folder_of(competition, frozen))


def frozen_number(competition: Competition) -> int | None:
    """Return the number of the frozen edition, or None if the pages are live."""
    frozen = competition.database.fact("frozen")
    return int(frozen["edition"]) if frozen else None


def frozen_since(competition: Competition) -> float | None:
    frozen = competition.database.fact("frozen")
    return float(frozen["since"]) if frozen else None


def freeze(competition: Competition) -> None:
    with competition.database.transaction():
        if frozen_number(competition) is None:
            number = newest_edition(competition).number
            competition.database.set_fact("frozen", {"edition": number, "since": time.time()})


def thaw(competition: Competition) -> None:
    competition.database.set_fact("frozen", None)


@lru_cache(maxsize=3)
def _read_edition(folder: Path) -> Edition:
    try:
        return msgspec.json.decode((folder / DATA_FILE).read_bytes(), type=Edition)
    except (OSError, msgspec.DecodeError) as error:
        raise HostError(
            f"The public pages in {folder} cannot be read ({error}). If they are frozen, unfreeze them."
        ) from None
