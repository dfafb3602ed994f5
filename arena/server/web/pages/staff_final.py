"""Serve the staff's pages for closing the competition: the final, its questions, the reveal and the grades."""

from contextlib import suppress
from http import HTTPStatus

from flask import Blueprint, Response, redirect, request, send_from_directory
from werkzeug.wrappers import Response as AnyResponse

from arena.classroom.questions import KINDS
from arena.common.errors import HostError
from arena.common.text import format_count, format_list
from arena.results.store.folder import (
    GIVEN_GRADES_FILE,
    GRADES_FILE,
    MATCHING_FILE,
    QUESTIONS_FILE,
    SIMILARITY_FILE,
    STUDENT_FEEDBACK_FOLDER,
)
from arena.server import final_grades, final_results
from arena.server.competition import CLOSED, OPEN
from arena.server.entries import TeamEntry, list_team_entries
from arena.server.errors import RequestRefusedError
from arena.server.final import reopen, request_close
from arena.server.overview import class_warnings, closing_warnings
from arena.server.supervisor import FINAL
from arena.server.web.access import STAFF, open_to
from arena.server.web.context import (
    ask_first,
    current_competition,
    current_site,
    log_action,
    redirect_with_message,
    render_page,
)
from arena.server.web.forms import fingerprint, require_as_seen
from arena.server.web.pages.staff import list_server_problems
from arena.server.web.pages.team import STANDALONE_PAGE_POLICY, feedback_response

routes = Blueprint("staff_final", __name__, url_prefix="/staff")

_FILES_WITH_GRADES = (GRADES_FILE, f"{STUDENT_FEEDBACK_FOLDER}.zip")
_DOWNLOADABLE_FILES = (*_FILES_WITH_GRADES, QUESTIONS_FILE, GIVEN_GRADES_FILE, MATCHING_FILE, SIMILARITY_FILE)


@routes.get("/final")
@open_to(STAFF)
def final() -> Response:
    competition = current_competition()
    entries = list_team_entries(competition)
    try:
        outcome = final_results.read_outcome(competition)
    except HostError as error:  # Grading again writes a new outcome.
        return render_page(
            "confirm.html",
            question="Grade again?",
            consequences=[str(error)],
            button="Grade again",
            action="/staff/close",
            back="/staff",
            fields={"seen": _fingerprint_of_final()},
        )
    return render_page(
        "staff_final.html",
        stage=competition.stage,
        bots=_count_bots(entries),
        server_problems=list_server_problems(),
        warnings=_warnings_before_closing(entries),
        progress=current_site().supervisor.processes[FINAL].progress,
        has_grading=competition.league.grading is not None,
        outcome=outcome,
        kinds=KINDS,
        has_given_grades=(competition.final_folder / GIVEN_GRADES_FILE).is_file(),
        is_outdated=outcome is not None and final_results.is_outdated(competition, outcome),
        grades_file_has_changed=outcome is not None
        and outcome.grades_digest != final_results.digest_of_grades(competition),
        steps_shown=len(final_results.revealed_steps(competition, outcome)) if outcome else 0,
        is_released=final_results.grades_are_released(competition),
        seen_final=_fingerprint_of_final(),
        seen_places=fingerprint(outcome and outcome.places),
        folder=competition.final_folder,
    )


@routes.get("/close")
@open_to(STAFF)
def ask_to_close() -> AnyResponse:
    if current_competition().stage != OPEN:
        return redirect("/staff/final", HTTPStatus.SEE_OTHER)
    entries = list_team_entries(current_competition())
    return ask_first(
        "Close the competition?",
        [
            "Students can then no longer send or choose a version, and the ladder stops.",
            f"The final is played with {format_count(_count_bots(entries), 'bot')}. You can reopen later.",
        ],
        "Close it",
        back="/staff/final",
        warnings=_warnings_before_closing(entries),
        fields={"seen": _fingerprint_of_final()},
    )


@routes.post("/close")
@open_to(STAFF)
def close() -> AnyResponse:
    require_as_seen(_fingerprint_of_final())
    was_open = current_competition().stage == OPEN
    request_close(current_competition())
    log_action("Closed the competition." if was_open else "Graded again.")
    return redirect("/staff/final", HTTPStatus.SEE_OTHER)


@routes.get("/reopen")
@open_to(STAFF)
def ask_to_reopen() -> AnyResponse:
    if current_competition().stage == OPEN:
        return redirect("/staff/final", HTTPStatus.SEE_OTHER)
    return ask_first(
        "Reopen the competition?",
        [
            "Students can then send and choose versions again, as far as the deadline allows.",
            "The final's pages and the grades are hidden. The next close plays only the games that are missing.",
        ],
        "Reopen it",
        back="/staff/final",
        fields={"seen": _fingerprint_of_final()},
    )


@routes.post("/reopen")
@open_to(STAFF)
def open_again() -> AnyResponse:
    require_as_seen(_fingerprint_of_final())
    reopen(current_competition())
    log_action("Reopened the competition.")
    return redirect_with_message(
        "/staff", "The competition is open again. The final's pages and the grades are hidden."
    )


@routes.post("/reveal")
@open_to(STAFF)
def reveal() -> AnyResponse:
    competition = current_competition()
    outcome = final_results.read_outcome(competition)
    require_as_seen(fingerprint(outcome and outcome.places))
    was_public = final_results.is_public(competition)
    final_results.reveal(competition, request.form.get("steps", 0, int))
    if final_results.is_public(competition) != was_public:
        log_action("Hid the final's pages." if was_public else "Revealed the winner, and the final's pages.")
    return redirect("/projector" if "on_projector" in request.form else "/staff/final#reveal", HTTPStatus.SEE_OTHER)


@routes.post("/release")
@open_to(STAFF)
def release() -> AnyResponse:
    is_released = "remove" not in request.form
    if is_released:
        require_as_seen(_fingerprint_of_final())
    final_grades.show_grades(current_competition(), is_released)
    log_action("Showed each student their grade." if is_released else "Hid the grades.")
    return redirect_with_message(
        "/staff/final", "Each student now sees their own grade." if is_released else "The grades are hidden."
    )


@routes.post("/final/accept")
@open_to(STAFF)
def accept() -> AnyResponse:
    question_ids = request.form.get("questions", "").split()
    outcome = final_results.read_outcome(current_competition())
    final_grades.accept_answers(current_competition(), question_ids)
    for question in outcome.questions if outcome else ():
        if not set(question.ids).isdisjoint(question_ids):
            log_action(f"Accepted an answer for {format_list(question.students, 20)}: {question.proposed}")
    return redirect_with_message("/staff/final#grades", "Your answer is saved, and the grades follow it.")


@routes.get("/final/feedback/<int:account>")
@open_to(STAFF)
def feedback(account: int) -> Response:
    return feedback_response(account, back_to="/staff/final", title="Final")


@routes.get("/final/files/<name>")
@open_to(STAFF)
def final_file(name: str) -> Response:
    competition = current_competition()
    if name not in _DOWNLOADABLE_FILES or not (competition.final_folder / name).is_file():
        raise RequestRefusedError("There is no such file.", HTTPStatus.NOT_FOUND)
    if name in _FILES_WITH_GRADES:
        outcome = final_results.read_outcome(competition)
        if outcome is None or final_results.is_outdated(competition, outcome):
            raise RequestRefusedError(
                "Something has changed since these grades, so they may be wrong. Grade again, on the final's page.",
                HTTPStatus.CONFLICT,
            )
    response = send_from_directory(competition.final_folder, name, as_attachment=name != SIMILARITY_FILE)
    response.headers.update({"Content-Security-Policy": STANDALONE_PAGE_POLICY, "Cache-Control": "no-store"})
    return response


def _count_bots(entries: list[TeamEntry]) -> int:
    return len({entry.graded.version for entry in entries if entry.graded})


def _warnings_before_closing(entries: list[TeamEntry]) -> list[str]:
    return [*closing_warnings(current_competition(), entries), *class_warnings(current_competition(), entries)]


def _fingerprint_of_final() -> str:
    """Return a value that changes with the stage and with the grades. No upload changes it."""
    competition = current_competition()
    grades = None
    with suppress(HostError):  # Grading again must stay possible, because it is what repairs the outcome.
        if competition.stage == CLOSED and (outcome := final_results.read_outcome(competition)):
            grades = outcome.grades_digest, outcome.terms_digest
    return fingerprint(competition.stage, grades)
