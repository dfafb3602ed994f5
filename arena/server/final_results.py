"""What closing gave, and how much of it the public and the students may see so far."""

import hashlib
from dataclasses import dataclass
from functools import lru_cache
from http import HTTPStatus
from pathlib import Path
from typing import Any

import msgspec

from arena.common.errors import HostError
from arena.results.store.folder import GRADES
from arena.server.accounts import teams_in
from arena.server.competition import CLOSED, Competition
from arena.server.deadlines import set_on_server
from arena.server.membership import class_of
from arena.server.refusals import Refused

CONTENTS, SITE, FEEDBACK = "outcome.json", "site", "feedback"
PLACES_REVEALED = 10
"""One by one. The others come with the winner."""


@dataclass(frozen=True)
class Place:
    rank: int
    best: int
    worst: int
    """The ranks that luck could explain."""
    name: str
    figure: str


@dataclass(frozen=True)
class Outcome:
    places: list[Place]
    top_table: str | None
    """Its replay's label. Only these are for the public."""
    grades: list[dict[str, Any]]
    problems: list[str]
    changes: list[str]
    flagged: int
    accounts: list[int | None]
    """Whose each of the grades is."""
    grades_digest: str
    terms_digest: str

    @property
    def steps(self) -> list[int]:
        """The ranks in the order of the reveal. The last step, 0, is the top table's replay."""
        return [*sorted({place.rank for place in self.places if place.rank <= PLACES_REVEALED}, reverse=True), 0]


def folder_of(competition: Competition) -> Path:
    return competition.own_folder / "outcome"


def outcome_of(competition: Competition) -> Outcome | None:
    if competition.stage != CLOSED:
        return None
    path = folder_of(competition) / CONTENTS
    try:
        return _read(path, path.stat().st_mtime_ns)
    except (OSError, msgspec.DecodeError) as error:
        raise HostError(f"{path} cannot be read ({error}). Grade again, from the staff's page.") from None


def revealed_steps(competition: Competition, outcome: Outcome) -> list[int]:
    """Ranks, so that grading again can never give away one that was still hidden."""
    down_to = competition.database.fact("revealed")
    return [] if down_to is None else [step for step in outcome.steps if step >= down_to]


def is_public(competition: Competition) -> bool:
    """From the moment that the winner is shown."""
    return competition.stage == CLOSED and competition.database.fact("revealed", 2) <= 1


def reveal(competition: Competition, steps: int) -> None:
    """Show so many, in all. A second click on the same button then changes nothing."""
    if (outcome := outcome_of(competition)) is None:
        raise Refused("There is no final ranking yet. Close the competition first.", HTTPStatus.CONFLICT)
    shown = outcome.steps[: max(0, steps)]
    competition.database.set_fact("revealed", shown[-1] if shown else None)


def grades_are_released(competition: Competition) -> bool:
    return competition.stage == CLOSED and bool(competition.database.fact("released"))


def release_grades(competition: Competition, is_released: bool) -> None:
    competition.database.set_fact("released", is_released or None)


def hide_all(competition: Competition) -> None:
    competition.database.set_fact("revealed", None)
    release_grades(competition, False)


def feedback_page(competition: Competition, account: int) -> Path:
    return folder_of(competition) / FEEDBACK / f"{account}.html"


def digest_of_grades(competition: Competition) -> str:
    """It tells whether the file has been edited or written again since."""
    path = competition.final_folder / GRADES
    return hashlib.sha256(path.read_bytes()).hexdigest() if path.is_file() else ""


def digest_of_terms(competition: Competition) -> str:
    """Of all that the grades and the final's pages depend on, beyond the games."""
    extensions = [(team.id, team.extended_to) for team in teams_in(competition.database).values() if team.extended_to]
    league = competition.league
    terms = league.grading, league.anonymous, class_of(competition), set_on_server(competition), extensions
    return hashlib.sha256(msgspec.json.encode(terms)).hexdigest()


@lru_cache(maxsize=1)
def _read(path: Path, _changed: int) -> Outcome:
    return msgspec.json.decode(path.read_bytes(), type=Outcome)
