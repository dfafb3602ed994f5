"""The staff's pages: the class, the dates, freezing, closing and the reveal."""

import shutil
from http import HTTPStatus

from flask import Blueprint, Response, flash, redirect, request, send_from_directory
from werkzeug.wrappers import Response as AnyResponse

from arena.results.store.folder import GRADES, MATCHING, SIMILAR, STUDENT_FEEDBACK
from arena.server import deadlines, editions, final_results, jobs
from arena.server.accounts import team_numbered
from arena.server.deadlines import Calendar
from arena.server.final import ask_to_close, reopen
from arena.server.overview import concerns_about_closing, concerns_about_the_class, entries_in
from arena.server.refusals import Refused
from arena.server.supervisor import FINAL
from arena.server.version_choice import ask_to_retire
from arena.server.web.access import STAFF, open_to, own_upload
from arena.server.web.context import competition, page, site
from arena.server.web.pages.team import STANDING_ALONE, feedback_of, team_page

routes = Blueprint("staff", __name__, url_prefix="/staff")

_FILES = (GRADES, MATCHING, SIMILAR, f"{STUDENT_FEEDBACK}.zip")


@routes.get("")
@open_to(STAFF)
def overview() -> Response:
    served = competition()
    entries, edition = entries_in(served), editions.newest_edition(served)
    return page(
        "staff.html",
        stage=served.stage,
        entries=entries,
        rows={row["version"]: row for row in edition.standings},
        games=edition.games,
        calendar=Calendar(served),
        is_set_here=deadlines.set_on_server(served).deadline is not None,
        frozen_since=editions.frozen_since(served),
        troubles=_troubles(),
        concerns=concerns_about_the_class(served, entries),
        checking=sum(job.kind == jobs.CHECK for job in jobs.waiting_jobs(served.database)),
        free=shutil.disk_usage(served.folder).free,
    )


@routes.get("/teams/<int:number>")
@open_to(STAFF)
def team(number: int) -> Response:
    return team_page(number)


@routes.post("/teams/<int:number>/extension")
@open_to(STAFF)
def extension(number: int) -> AnyResponse:
    found, until = team_numbered(competition().database, number), _unless_removed("until")
    deadlines.set_extension(competition(), found, until, request.form.get("reason", ""))
    return _done(
        f"/staff/teams/{number}", _about_grades("The extension is saved." if until else "It has no extension here.")
    )


@routes.post("/versions/<version>/retire")
@open_to(STAFF)
def retire(version: str) -> AnyResponse:
    upload = own_upload(version)
    ask_to_retire(competition(), upload)
    return _done(
        f"/staff/teams/{upload.team}", "It is being retired. The team can still send or choose another version."
    )


@routes.post("/deadline")
@open_to(STAFF)
def deadline() -> AnyResponse:
    deadlines.set_deadline(competition(), _unless_removed("when"), request.form.get("zone", ""))
    due = Calendar(competition()).shown_deadline()
    return _done("/staff", _about_grades(f"The deadline is {due}." if due else "There is no deadline."))


@routes.post("/freeze")
@open_to(STAFF)
def freeze() -> AnyResponse:
    editions.freeze(competition())
    return _done("/staff", "The public pages are frozen. Uploads and games go on.")


@routes.post("/thaw")
@open_to(STAFF)
def thaw() -> AnyResponse:
    editions.thaw(competition())
    return _done("/staff", "The public pages are live again.")


@routes.get("/final")
@open_to(STAFF)
def final() -> Response:
    served = competition()
    entries, result = entries_in(served), final_results.outcome_of(served)
    return page(
        "staff_final.html",
        stage=served.stage,
        entries=entries,
        troubles=_troubles(),
        concerns=[*concerns_about_closing(served, entries), *concerns_about_the_class(served, entries)],
        progress=site().supervisor.roles[FINAL].progress,
        has_grading=served.league.grading is not None,
        result=result,
        is_outdated=result is not None and result.terms_digest != final_results.digest_of_terms(served),
        file_has_changed=result is not None and result.grades_digest != final_results.digest_of_grades(served),
        shown=len(final_results.revealed_steps(served, result)) if result else 0,
        is_released=final_results.grades_are_released(served),
        calendar=Calendar(served),
        folder=served.final_folder,
    )


@routes.post("/close")
@open_to(STAFF)
def close() -> AnyResponse:
    ask_to_close(competition())
    return redirect("/staff/final", HTTPStatus.SEE_OTHER)


@routes.post("/reopen")
@open_to(STAFF)
def open_again() -> AnyResponse:
    reopen(competition())
    return _done("/staff", "The competition is open again. The final's pages and the grades are hidden.")


@routes.post("/reveal")
@open_to(STAFF)
def reveal() -> AnyResponse:
    final_results.reveal(competition(), request.form.get("steps", 0, int))
    return redirect("/projector" if "on_projector" in request.form else "/staff/final#reveal", HTTPStatus.SEE_OTHER)


@routes.post("/release")
@open_to(STAFF)
def release() -> AnyResponse:
    final_results.release_grades(competition(), is_released := "remove" not in request.form)
    return _done("/staff/final", "Each student now sees their own grade." if is_released else "The grades are hidden.")


@routes.get("/final/feedback/<int:account>")
@open_to(STAFF)
def feedback(account: int) -> Response:
    return feedback_of(account, back_to="/staff/final", title="Final")


@routes.get("/final/files/<name>")
@open_to(STAFF)
def final_file(name: str) -> Response:
    if name not in _FILES:
        raise Refused("There is no such file.", HTTPStatus.NOT_FOUND)
    response = send_from_directory(competition().final_folder, name, as_attachment=name != SIMILAR)
    response.headers.update({"Content-Security-Policy": STANDING_ALONE, "Cache-Control": "no-store"})
    return response


def _troubles() -> list[str]:
    served, roles = competition(), site().supervisor.roles.values()
    found = [f"The {role.name} has stopped, and will try again. {role.failure}" for role in roles if role.failure]
    found += {
        f"Work is waiting to be tried again. {job.failure}" for job in jobs.waiting_jobs(served.database) if job.failure
    }
    if served.league.anonymous and editions.frozen_number(served) and not editions.shown_edition(served).anonymous:
        found.append("The frozen pages still have the students' names. To show aliases, thaw and freeze again.")
    if served.trouble_with_terms:
        found.append(f"Your last edit is not in use. {served.trouble_with_terms}")
    return found


def _unless_removed(field: str) -> str:
    return "" if "remove" in request.form else request.form.get(field, "")


def _about_grades(message: str) -> str:
    return f"{message} Grade again for it to count." if final_results.outcome_of(competition()) else message


def _done(address: str, message: str) -> AnyResponse:
    flash(message)
    return redirect(address, HTTPStatus.SEE_OTHER)
