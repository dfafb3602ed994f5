"""An edition is all that is public of the ladder at one moment, as files. Freezing keeps one on show."""

import time
from dataclasses import dataclass
from functools import lru_cache
from pathlib import Path
from typing import Any

import msgspec

from arena.common.errors import HostError
from arena.server.competition import Competition

EDITIONS, CONTENTS, PAGES = "editions", "edition.json", "pages"


@dataclass(frozen=True)
class Edition:
    number: int
    anonymous: bool
    games: int
    standings: list[dict[str, Any]]
    staff: set[str]
    bot_pages: dict[str, str]
    """Both by public name."""
    tables: set[int]
    """Those that had been played, whose replays are public."""
    last_game: int

    def row_of(self, versions: set[str]) -> dict[str, Any] | None:
        return next((row for row in self.standings if row["version"] in versions), None)


def folder_of(competition: Competition, number: int) -> Path:
    return competition.own_folder / EDITIONS / str(number)


def numbers_in(competition: Competition) -> list[int]:
    folder = competition.own_folder / EDITIONS
    return sorted(int(path.name) for path in folder.glob("*") if path.name.isdecimal())


def newest_edition(competition: Competition) -> Edition:
    return _read(folder_of(competition, max(numbers_in(competition), default=0)))


def shown_edition(competition: Competition) -> Edition:
    frozen = frozen_number(competition)
    return newest_edition(competition) if frozen is None else _read(folder_of(competition, frozen))


def frozen_number(competition: Competition) -> int | None:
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
def _read(folder: Path) -> Edition:
    try:
        return msgspec.json.decode((folder / CONTENTS).read_bytes(), type=Edition)
    except (OSError, msgspec.DecodeError) as error:
        raise HostError(f"The public pages in {folder} cannot be read ({error}). If they are frozen, thaw.") from None
