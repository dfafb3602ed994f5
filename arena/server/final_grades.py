"""Write the grades of the final, take the staff's answers to its questions, and record what students were shown."""

from collections.abc import Sequence
from contextlib import AbstractContextManager
from dataclasses import replace
from http import HTTPStatus
from pathlib import Path
from typing import Any

import msgspec

from arena.classroom.api import Gradebook, add_to_history, grade
from arena.classroom.questions import ALL, KINDS
from arena.common.atomic import write_atomically
from arena.common.errors import HostError, InputError
from arena.common.system.locks import locking
from arena.results.store.grade_history import GivenGrade, StudentKey
from arena.results.store.reader import StoreReader
from arena.results.store.records import timestamp
from arena.server import final_results
from arena.server.accounts import list_accounts
from arena.server.competition import Competition
from arena.server.errors import RequestRefusedError
from arena.server.final_results import FinalOutcome
from arena.server.roster_matching import rows_by_account


def locking_outcome(competition: Competition) -> AbstractContextManager[None]:
    """Lock the final's outcome, which both the final's process and the staff's requests write."""
    return locking(competition.server_folder / "outcome.lock")


def write_grades(competition: Competition, gradebook: Gradebook, outcome: FinalOutcome, folder: Path) -> FinalOutcome:
    """Write the files that `arena grades` writes, and return the outcome with the grades.

    Each student's feedback page is copied into `folder`, under their account's id.
    """
    gradebook.write_into_results()
    feedback = gradebook.write_feedback()
    roster = StoreReader(competition.final_folder).settings.roster or ()
    account_by_row = {
        row: account for account, row in rows_by_account(list_accounts(competition.database), roster).items()
    }
    pages = folder / final_results.FEEDBACK_FOLDER
    pages.mkdir(exist_ok=True)
    for row, account in account_by_row.items():
        write_atomically(pages / f"{account}.html", feedback.pages[row].read_bytes())
    accounts = [account_by_row.get(row) for row in range(len(gradebook.rows))]
    return replace(
        outcome,
        grades=gradebook.rows,
        changes=gradebook.changes,
        accounts=accounts,
        grades_digest=final_results.digest_of_grades(competition),
        questions=gradebook.listed_questions,
        notes=gradebook.notes,
        # A student without an account is shown nothing.
        records=[
            record
            for record, account in zip(gradebook.new_history_entries(), accounts, strict=True)
            if record and account
        ],
    )


def accept_answers(competition: Competition, question_ids: Sequence[str]) -> None:
    """Accept the proposed answers to these questions, and write the grades again. No game is played.

    A page names each question by its id, so its buttons never accept evidence that the page did not show.
    """
    if not question_ids or any(choice.lower() in (ALL, *KINDS) for choice in question_ids):
        raise RequestRefusedError("Choose a question on the final's page.")
    require_current_outcome(competition)  # This avoids a long wait for the lock while the final is being played.
    with locking_outcome(competition):
        outcome = require_current_outcome(competition)
        try:
            gradebook = grade(competition.final_folder, accept=question_ids)
        except InputError as error:
            raise RequestRefusedError(str(error), HTTPStatus.CONFLICT) from None
        folder = final_results.folder_of(competition)
        outcome = write_grades(competition, gradebook, outcome, folder)
        write_atomically(folder / final_results.DATA_FILE, msgspec.json.encode(outcome))
    record_shown_grades(competition)


def require_current_outcome(competition: Competition) -> FinalOutcome:
    """Return the final's outcome. Refuse if there is none, or if something has changed since it was graded."""
    outcome = final_results.read_outcome(competition)
    if outcome is None:
        raise RequestRefusedError("There are no final grades now, so nothing was done.", HTTPStatus.CONFLICT)
    is_edited = final_results.digest_of_grades(competition) != outcome.grades_digest
    if is_edited or final_results.is_outdated(competition, outcome):
        raise RequestRefusedError(
            "Something has changed since these grades, so nothing was done. Grade again first.", HTTPStatus.CONFLICT
        )
    return outcome


def show_grades(competition: Competition, are_shown: bool) -> None:
    """Show or hide the students' grades. Each one that is or was shown is recorded as given out."""
    if are_shown:
        require_current_outcome(competition)
    record_shown_grades(competition)
    final_results.release_grades(competition, are_shown)
    record_shown_grades(competition)


def record_shown_grades(competition: Competition) -> None:
    """Add the grades that students can see now to the final's grading history, unless it has them already."""
    if not final_results.grades_are_released(competition):
        return
    with locking_outcome(competition):
        try:
            outcome = final_results.read_outcome(competition)
        except HostError:  # Grading again must stay possible, because it is what repairs the outcome.
            return
        if outcome is None or outcome.records == []:
            return
        records = outcome.records or [
            _record_from_row(row)
            for row, account in zip(outcome.grades, outcome.accounts, strict=True)
            if account and isinstance(row["grade"], int | float)
        ]
        add_to_history(
            competition.final_folder, [msgspec.structs.replace(record, date=timestamp()) for record in records]
        )
        data = msgspec.json.encode(replace(outcome, records=[]))
        write_atomically(final_results.folder_of(competition) / final_results.DATA_FILE, data)


def _record_from_row(row: dict[str, Any]) -> GivenGrade:
    """Return the history's entry for a grade that release 2.0 showed, which only its row of grades.csv describes."""
    is_set_by_teacher = row["status"] == "overridden" or row["grade"] != row["computed"]
    staff_bots = [title.removesuffix("_needed") for title in row if title.endswith("_needed")]
    parts = ["base", "rank_bonus", *(f"{staff_bot}_points" for staff_bot in staff_bots)]
    points = None if is_set_by_teacher else sum(row.get(part) or 0.0 for part in parts)
    return GivenGrade(StudentKey(row["id"], row["name"], row["bot"]), row["grade"], row["version"] or "", points)
