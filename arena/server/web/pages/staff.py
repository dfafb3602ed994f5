"""Serve the staff's pages for a running competition: the class, the deadlines, freezing, and the staff's log."""

import os
import shutil
from http import HTTPStatus

from flask import Blueprint, Response, redirect, request
from werkzeug.wrappers import Response as AnyResponse

from arena.server import deadlines, editions, final_results, jobs
from arena.server.deadlines import Calendar
from arena.server.entries import get_team_entry, list_team_entries
from arena.server.overview import class_warnings
from arena.server.staff_log import list_actions
from arena.server.version_choice import retire_version
from arena.server.web.access import STAFF, get_visible_upload, open_to, team_for
from arena.server.web.context import (
    ask_first,
    current_competition,
    current_site,
    log_action,
    redirect_with_message,
    render_page,
)
from arena.server.web.forms import fingerprint, require_as_seen
from arena.server.web.pages.team import fingerprint_of_choice, fingerprint_of_extension, team_page

routes = Blueprint("staff", __name__, url_prefix="/staff")

_ACTIONS_PER_PAGE = 100
_MAX_FAILURES_SHOWN = 5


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
        server_problems=list_server_problems(),
        warnings=class_warnings(competition, entries),
        ladder=competition.ladder_versions.read(),
        seen_deadline=_fingerprint_of_deadline(),
        seen_freeze=_fingerprint_of_freeze(),
        is_outdated=final_results.is_marked_outdated(competition),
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
    competition = current_competition()
    entry = get_team_entry(competition, number)
    require_as_seen(fingerprint_of_extension(entry, Calendar(competition)))
    deadlines.set_extension(competition, entry.members, _field_unless_removed("until"), request.form.get("reason", ""))
    saved = Calendar(competition).server_extension(entry.members)
    if saved:
        reason = f" Reason: {saved.reason}" if saved.reason else ""
        log_action(f"Gave {entry.label} an extension until {saved.until:%Y-%m-%d %H:%M}.{reason}")
    else:
        log_action(f"Removed the extension of {entry.label}.")
    message = "The extension is saved." if saved else "It has no extension here."
    return redirect_with_message(f"/staff/teams/{number}", with_regrade_hint(message))


@routes.get("/versions/<version>/retire")
@open_to(STAFF)
def ask_to_retire(version: str) -> Response:
    upload = get_visible_upload(version)
    entry = get_team_entry(current_competition(), team_for(upload))
    return ask_first(
        f"Retire version {entry.number_of(upload)} of {entry.label}?",
        [
            "It leaves the ladder, and only the staff can bring it back.",
            "The team can send or choose another version. If it does not, the final asks you whether to give 0.",
        ],
        "Retire it",
        back=f"/staff/teams/{entry.team.id}",
        fields={"team": entry.team.id, "seen": fingerprint_of_choice(entry)},
    )


@routes.post("/versions/<version>/retire")
@open_to(STAFF)
def retire(version: str) -> AnyResponse:
    upload = get_visible_upload(version)
    entry = get_team_entry(current_competition(), team_for(upload))
    require_as_seen(fingerprint_of_choice(entry))
    retire_version(current_competition(), upload)
    log_action(f"Retired version {entry.number_of(upload)} of {entry.label} ({version}).")
    return redirect_with_message(
        f"/staff/teams/{entry.team.id}", "It is retired. The team can still send or choose another version."
    )


@routes.post("/checks/retry")
@open_to(STAFF)
def retry_checks() -> AnyResponse:
    jobs.retry_checks_now(current_competition().database)
    return redirect_with_message("/staff", "The delayed uploads are being checked again.")


@routes.post("/deadline")
@open_to(STAFF)
def deadline() -> AnyResponse:
    require_as_seen(_fingerprint_of_deadline())
    deadlines.set_deadline(current_competition(), _field_unless_removed("when"), request.form.get("zone", ""))
    due = Calendar(current_competition()).format_deadline()
    log_action(f"Changed the deadline to {due}." if due else "Removed the deadline.")
    return redirect_with_message(
        "/staff", with_regrade_hint(f"The deadline is {due}." if due else "There is no deadline.")
    )


@routes.post("/freeze")
@open_to(STAFF)
def freeze() -> AnyResponse:
    require_as_seen(_fingerprint_of_freeze())
    editions.freeze(current_competition())
    log_action("Froze the public pages.")
    return redirect_with_message("/staff", "The public pages are frozen. Uploads and games continue.")


@routes.post("/thaw")
@open_to(STAFF)
def thaw() -> AnyResponse:
    require_as_seen(_fingerprint_of_freeze())
    editions.thaw(current_competition())
    log_action("Unfroze the public pages.")
    return redirect_with_message("/staff", "The public pages are live again.")


@routes.get("/log")
@routes.get("/log/<int:before>")
@open_to(STAFF)
def log(before: int | None = None) -> Response:
    actions = list_actions(current_competition().database, _ACTIONS_PER_PAGE + 1, before)
    return render_page(
        "staff_log.html",
        actions=actions[:_ACTIONS_PER_PAGE],
        has_more=len(actions) > _ACTIONS_PER_PAGE,
        calendar=Calendar(current_competition()),
    )


def _fingerprint_of_deadline() -> str:
    return fingerprint(Calendar(current_competition()).format_deadline())


def _fingerprint_of_freeze() -> str:
    return fingerprint(editions.frozen_since(current_competition()))


def list_server_problems() -> list[str]:
    """Return a message for each problem of the server that the staff should know about."""
    competition = current_competition()
    processes = current_site().supervisor.processes.values()
    problems = [
        f"The {process.name} has stopped, and will try again. {process.failure}"
        for process in processes
        if process.failure
    ]
    failures = dict.fromkeys(job.failure for job in jobs.waiting_jobs(competition.database) if job.failure)
    problems += [f"Work is waiting to be tried again. {failure}" for failure in [*failures][:_MAX_FAILURES_SHOWN]]
    if (
        competition.league.uses_aliases
        and editions.frozen_number(competition)
        and not editions.visible_edition(competition).anonymous
    ):
        problems.append(
            "The frozen pages still have the students' names. To show aliases, unfreeze them and freeze them again."
        )
    if competition.config_error:
        problems.append(f"Your last edit is not in use. {competition.config_error}")
    return problems


def _field_unless_removed(field: str) -> str:
    """Return a field of the form, or an empty string if the form's button for removing was pressed."""
    return "" if "remove" in request.form else request.form.get(field, "")


def with_regrade_hint(message: str) -> str:
    return f"{message} Grade again for it to count." if final_results.read_outcome(current_competition()) else message
