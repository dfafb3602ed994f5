"""Read the results of the final, and control how much of them the public and the students see."""

import hashlib
from dataclasses import dataclass, field
from functools import lru_cache
from http import HTTPStatus
from pathlib import Path
from typing import Any

import msgspec

from arena.classroom.questions import ListedQuestion
from arena.common.errors import HostError
from arena.results.store.folder import GRADES_FILE, OUTDATED_FILE
from arena.results.store.grade_history import GivenGrade
from arena.server.competition import CLOSED, Competition
from arena.server.deadlines import extensions_on_server, settings_from_server
from arena.server.entries import list_team_entries
from arena.server.errors import RequestRefusedError
from arena.server.roster_matching import class_roster

DATA_FILE, SITE_FOLDER, FEEDBACK_FOLDER = "outcome.json", "site", "feedback"
PLACES_REVEALED = 10
"""This many places are revealed one by one. The others become public together with the winner."""


@dataclass(frozen=True)
class FinalPlace:
    """A final place is one student bot's line in the ranking that is revealed."""

    rank: int
    best: int
    worst: int
    """Luck could explain any rank from `best` to `worst`."""
    name: str
    figure: str
    """This is the score or the rating, formatted for display."""


@dataclass(frozen=True)
class FinalOutcome:
    """An outcome holds the results of the final. It is stored as JSON with these field names.

    Only `places` and `top_table` may be shown to the public.
    """

    places: list[FinalPlace]
    top_table: str | None
    """This is the label of the replay that ends the reveal: a game of the winner against the best bots that it met."""
    grades: list[dict[str, Any]]
    problems: list[str]
    changes: list[str]
    flagged: int
    """This many pairs of bots were flagged as possible copies."""
    accounts: list[int | None]
    """This gives the account id for each row of `grades`, or None where the student has no account."""
    grades_digest: str
    terms_digest: str
    """This is what `digest_of_grading_inputs` returned when the final was graded."""
    questions: list[ListedQuestion] = field(default_factory=list)
    notes: list[str] = field(default_factory=list)
    """The notes are about the grades, and `problems` is about the accounts."""
    records: list[GivenGrade] | None = None
    """These entries go into the grading history once the grades are shown, and the list is then emptied.

    Release 2.0 stored none.
    """

    @property
    def steps(self) -> list[int]:
        """Return the ranks in the order in which they are revealed. The last step, 0, is the top table's replay."""
        ranks = {place.rank for place in self.places if place.rank <= PLACES_REVEALED}
        return [*sorted(ranks, reverse=True), 0]


def folder_of(competition: Competition) -> Path:
    return competition.server_folder / "outcome"


def read_outcome(competition: Competition) -> FinalOutcome | None:
    """Return the results of the final, or None unless the competition is closed."""
    if competition.stage != CLOSED:
        return None
    path = folder_of(competition) / DATA_FILE
    try:
        return _read_outcome(path, path.stat().st_mtime_ns)
    except (OSError, msgspec.DecodeError) as error:
        raise HostError(f"{path} cannot be read ({error}). Grade again, from the staff's page.") from None


def is_outdated(competition: Competition, outcome: FinalOutcome) -> bool:
    """Return whether the league file, the roster, the accounts or a date has changed since the final was graded."""
    return is_marked_outdated(competition) or outcome.terms_digest != digest_of_grading_inputs(competition)


def is_marked_outdated(competition: Competition) -> bool:
    """Return whether the competition is closed, and the staff have changed something on the server since."""
    return competition.stage == CLOSED and (competition.final_folder / OUTDATED_FILE).exists()


def revealed_steps(competition: Competition, outcome: FinalOutcome) -> list[int]:
    """Return the steps of the reveal that have been shown.

    The database stores the last rank that was shown, and not a count. So grading again never shows a rank that was
    still hidden.
    """
    last_revealed = competition.database.fact("revealed")
    return [] if last_revealed is None else [step for step in outcome.steps if step >= last_revealed]


def is_public(competition: Competition) -> bool:
    """Return whether the final's pages are public. They are from the moment that the winner is revealed."""
    # Step 1 shows the winner. After it comes step 0, the top table's replay.
    return competition.stage == CLOSED and competition.database.fact("revealed") in (0, 1)


def reveal(competition: Competition, steps: int) -> None:
    """Show the first `steps` steps of the reveal.

    The number is a total, so that a second click on the same button changes nothing.
    """
    if (outcome := read_outcome(competition)) is None:
        raise RequestRefusedError("There is no final ranking yet. Close the competition first.", HTTPStatus.CONFLICT)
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
    return folder_of(competition) / FEEDBACK_FOLDER / f"{account}.html"


def digest_of_grades(competition: Competition) -> str:
    """Return a hash of the grades file, which shows whether the file has been edited or written again."""
    path = competition.final_folder / GRADES_FILE
    return hashlib.sha256(path.read_bytes()).hexdigest() if path.is_file() else ""


def digest_of_grading_inputs(competition: Competition) -> str:
    """Return a hash of all that the grades and the final's pages depend on, apart from the games."""
    teams = [
        (
            entry.team.name,
            [member.id for member in entry.members],
            [upload and (upload.version, upload.state) for upload in (entry.graded, entry.unchecked)],
        )
        for entry in list_team_entries(competition)
    ]
    league = competition.league
    dates = settings_from_server(competition), extensions_on_server(competition.database)
    inputs = league.grading, league.anonymous, class_roster(competition), dates, teams
    return hashlib.sha256(msgspec.json.encode(inputs)).hexdigest()


@lru_cache(maxsize=1)
def _read_outcome(path: Path, _modified_ns: int) -> FinalOutcome:
    """Read the file. `_modified_ns` is only a part of the cache's key."""
    return msgspec.json.decode(path.read_bytes(), type=FinalOutcome)
