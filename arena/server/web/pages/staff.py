"""Serve the staff's pages: the class, the deadlines, freezing, closing, and the reveal of the final."""

import os
import shutil
from http import HTTPStatus

from flask import Blueprint, Response, flash, redirect, request, send_from_directory
from werkzeug.wrappers import Response as AnyResponse

from arena.classroom.questions import KINDS
from arena.results.store.folder import (
    GIVEN_GRADES_FILE,
    GRADES_FILE,
    MATCHING_FILE,
    QUESTIONS_FILE,
    SIMILARITY_FILE,
    STUDENT_FEEDBACK_FOLDER,
)
from arena.server import deadlines, editions, final_grades, final_results, jobs
from arena.server.accounts import get_team
from arena.server.deadlines import Calendar
from arena.server.errors import RequestRefusedError
from arena.server.final import reopen, request_close
from arena.server.overview import class_warnings, closing_warnings, list_team_entries
from arena.server.supervisor import FINAL
from arena.server.version_choice import request_retirement
from arena.server.web.access import STAFF, get_visible_upload, open_to
from arena.server.web.context import current_competition, current_site, render_page
from arena.server.web.pages.team import STANDALONE_PAGE_POLICY, feedback_response, team_page

routes = Blueprint("staff", __name__, url_prefix="/staff")

_DOWNLOADABLE_FILES = (
    GRADES_FILE,
    QUESTIONS_FILE,
    GIVEN_GRADES_FILE,
    MATCHING_FILE,
    SIMILARITY_FILE,
    f"{STUDENT_FEEDBACK_FOLDER}.zip",
)


@routes.get("")
@open_to(STAFF)
def overview() -> Response:
    competition = current_competition()
    entries = list_team_entries(competition)
    edition = editions.newest_edition(competition)
    return render_page(
        "staff.html",
        stage=competition.stage,
        entries=entries,
        rows={row["version"]: row for row in edition.standings},
        games=edition.games,
        calendar=Calendar(competition),
        deadline_is_set_on_server=deadlines.settings_from_server(competition).deadline is not None,
        frozen_since=editions.frozen_since(competition),
        server_problems=_server_problems(),
        warnings=class_warnings(competition, entries),
        waiting_checks=sum(job.kind == jobs.CHECK for job in jobs.waiting_jobs(competition.database)),
        free_bytes=shutil.disk_usage(competition.folder).free,
        toolchains=current_site().toolchains,
        toolchain_statuses=current_site().toolchains.statuses(competition.league.setup.allow_read),
        search_path=os.get_exec_path(),
    )


@routes.post("/toolchains")
@open_to(STAFF)
def try_toolchains() -> AnyResponse:
    current_site().toolchains.start(current_competition().league.setup.allow_read)
    return redirect("/staff#toolchains", HTTPStatus.SEE_OTHER)


@routes.get("/teams/<int:number>")
@open_to(STAFF)
def team(number: int) -> Response:
    return team_page(number)


@routes.post("/teams/<int:number>/extension")
@open_to(STAFF)
def extension(number: int) -> AnyResponse:
    team = get_team(current_competition().database, number)
    until = _field_unless_removed("until")
    deadlines.set_extension(current_competition(), team, until, request.form.get("reason", ""))
    return _redirect_with_message(
        f"/staff/teams/{number}",
        _with_regrade_hint("The extension is saved." if until else "It has no extension here."),
    )


@routes.post("/versions/<version>/retire")
@open_to(STAFF)
def retire(version: str) -> AnyResponse:
    upload = get_visible_upload(version)
    request_retirement(current_competition(), upload)
    return _redirect_with_message(
        f"/staff/teams/{upload.team}", "It is being retired. The team can still send or choose another version."
    )


@routes.post("/deadline")
@open_to(STAFF)
def deadline() -> AnyResponse:
    deadlines.set_deadline(current_competition(), _field_unless_removed("when"), request.form.get("zone", ""))
    due = Calendar(current_competition()).format_deadline()
    return _redirect_with_message(
        "/staff", _with_regrade_hint(f"The deadline is {due}." if due else "There is no deadline.")
    )


@routes.post("/freeze")
@open_to(STAFF)
def freeze() -> AnyResponse:
    editions.freeze(current_competition())
    return _redirect_with_message("/staff", "The public pages are frozen. Uploads and games go on.")


@routes.post("/thaw")
@open_to(STAFF)
def thaw() -> AnyResponse:
    editions.thaw(current_competition())
    return _redirect_with_message("/staff", "The public pages are live again.")


@routes.get("/final")
@open_to(STAFF)
def final() -> Response:
    competition = current_competition()
    entries = list_team_entries(competition)
    outcome = final_results.read_outcome(competition)
    return render_page(
        "staff_final.html",
        stage=competition.stage,
        entries=entries,
        server_problems=_server_problems(),
        warnings=[*closing_warnings(competition, entries), *class_warnings(competition, entries)],
        progress=current_site().supervisor.processes[FINAL].progress,
        has_grading=competition.league.grading is not None,
        outcome=outcome,
        kinds=KINDS,
        has_given_grades=(competition.final_folder / GIVEN_GRADES_FILE).is_file(),
        is_outdated=outcome is not None and outcome.terms_digest != final_results.digest_of_grading_inputs(competition),
        grades_file_has_changed=outcome is not None
        and outcome.grades_digest != final_results.digest_of_grades(competition),
        steps_shown=len(final_results.revealed_steps(competition, outcome)) if outcome else 0,
        is_released=final_results.grades_are_released(competition),
        calendar=Calendar(competition),
        folder=competition.final_folder,
    )


@routes.post("/close")
@open_to(STAFF)
def close() -> AnyResponse:
    request_close(current_competition())
    return redirect("/staff/final", HTTPStatus.SEE_OTHER)


@routes.post("/reopen")
@open_to(STAFF)
def open_again() -> AnyResponse:
    reopen(current_competition())
    return _redirect_with_message(
        "/staff", "The competition is open again. The final's pages and the grades are hidden."
    )


@routes.post("/reveal")
@open_to(STAFF)
def reveal() -> AnyResponse:
    final_results.reveal(current_competition(), request.form.get("steps", 0, int))
    return redirect("/projector" if "on_projector" in request.form else "/staff/final#reveal", HTTPStatus.SEE_OTHER)


@routes.post("/release")
@open_to(STAFF)
def release() -> AnyResponse:
    is_released = "remove" not in request.form
    final_grades.show_grades(current_competition(), is_released)
    return _redirect_with_message(
        "/staff/final", "Each student now sees their own grade." if is_released else "The grades are hidden."
    )


@routes.post("/final/accept")
@open_to(STAFF)
def accept() -> AnyResponse:
    final_grades.accept_answers(current_competition(), request.form.get("questions", "").split())
    return _redirect_with_message("/staff/final#grades", "Your answer is saved, and the grades follow it.")


@routes.get("/final/feedback/<int:account>")
@open_to(STAFF)
def feedback(account: int) -> Response:
    return feedback_response(account, back_to="/staff/final", title="Final")


@routes.get("/final/files/<name>")
@open_to(STAFF)
def final_file(name: str) -> Response:
    if name not in _DOWNLOADABLE_FILES:
        raise RequestRefusedError("There is no such file.", HTTPStatus.NOT_FOUND)
    response = send_from_directory(current_competition().final_folder, name, as_attachment=name != SIMILARITY_FILE)
    response.headers.update({"Content-Security-Policy": STANDALONE_PAGE_POLICY, "Cache-Control": "no-store"})
    return response


def _server_problems() -> list[str]:
    """Return a message for each problem of the server that the staff should know about."""
    competition = current_competition()
    processes = current_site().supervisor.processes.values()
    problems = [
        f"The {process.name} has stopped, and will try again. {process.failure}"
        for process in processes
        if process.failure
    ]
    problems += {
        f"Work is waiting to be tried again. {job.failure}"
        for job in jobs.waiting_jobs(competition.database)
        if job.failure
    }
    if (
        competition.league.uses_aliases
        and editions.frozen_number(competition)
        and not editions.visible_edition(competition).anonymous
    ):
        problems.append("The frozen pages still have the students' names. To show aliases, thaw and freeze again.")
    if competition.config_error:
        problems.append(f"Your last edit is not in use. {competition.config_error}")
    return problems


def _field_unless_removed(field: str) -> str:
    """Return a field of the form, or an empty string if the form's button for removing was pressed."""
    return "" if "remove" in request.form else request.form.get(field, "")


def _with_regrade_hint(message: str) -> str:
    return f"{message} Grade again for it to count." if final_results.read_outcome(current_competition()) else message


def _redirect_with_message(address: str, message: str) -> AnyResponse:
    flash(message)
    return redirect(address, HTTPStatus.SEE_OTHER)
