"""Serve the HTTP API. Its routes and keys are public: see docs/reference/competition-api.md."""

import io
import time
from dataclasses import asdict
from http import HTTPStatus

from flask import Blueprint, Response, g, jsonify, request, send_file

from arena.report.logbook import log_entry
from arena.server import editions, final_results, tokens
from arena.server.class_state import list_readable_uploads, load_class
from arena.server.deadlines import Calendar, to_datetime
from arena.server.entries import compute_entries, get_team_entry
from arena.server.errors import RequestRefusedError
from arena.server.grading_summary import summarise_grading
from arena.server.uploads import CHECKING, REJECTED, Upload, read_check_result, read_uploaded_file
from arena.server.web.access import ANYONE, MEMBERS, get_visible_upload, open_to, team_for, viewer
from arena.server.web.context import current_competition
from arena.server.web.pages.sign_in import use_link
from arena.server.web.upload_request import accept_request_upload
from arena.server.web.version_history import oldest_logs

routes = Blueprint("api", __name__, url_prefix="/api")


@routes.post("/sign-in")
@open_to(ANYONE, needs_form_token=False)  # It reads no cookie and sets none.
def sign_in() -> Response:
    try:
        body = request.get_json(silent=True)
    except RecursionError:
        body = None
    link = body.get("link") if isinstance(body, dict) else None
    if not isinstance(link, str):
        raise RequestRefusedError('Send JSON such as {"link": "YOUR SIGN-IN LINK"}.')
    account, token = use_link(link.rpartition("/")[2], tokens.TOKEN)
    return jsonify(name=account.label, token=token)


@routes.post("/versions")
@open_to(MEMBERS, takes_files=True)
def upload() -> tuple[Response, int, dict[str, str]]:
    new_upload = accept_request_upload()
    return (
        jsonify(version=new_upload.version, status=new_upload.state),
        HTTPStatus.CREATED,
        {"Location": f"/api/versions/{new_upload.version}"},
    )


@routes.get("/versions")
@open_to(MEMBERS)
def versions() -> Response:
    return jsonify(_version_rows(list_readable_uploads(current_competition().database, viewer())))


@routes.get("/versions/<version>")
@open_to(MEMBERS)
def version(version: str) -> Response:
    upload = get_visible_upload(version)
    check = read_check_result(current_competition().database, upload)
    return jsonify(_version_rows([upload])[0] | {"check": check and asdict(check)})


@routes.get("/versions/<version>/source")
@open_to(MEMBERS)
def source(version: str) -> Response:
    upload = get_visible_upload(version)
    data = io.BytesIO(read_uploaded_file(current_competition().database, upload))
    response = send_file(data, "application/octet-stream", as_attachment=True, download_name=upload.file_name)
    response.headers["Cache-Control"] = "no-store"
    return response


@routes.get("/versions/<version>/logs")
@open_to(MEMBERS)
def logs(version: str) -> Response:
    upload = get_visible_upload(version)
    check = read_check_result(current_competition().database, upload)
    page = oldest_logs(upload, request.args.get("after", 0, int), faults_only=request.args.get("faults") == "1")
    entries = [log_entry(log.game_id, log.faults, log.printed) for log in page.logs]
    return jsonify(
        check="\n".join(filter(None, [check.output, check.detail])) if check else "",
        games=[{"game": entry.game_id, "forfeited": entry.forfeited, "text": entry.text} for entry in entries],
        next=page.continues_from,
    )


@routes.get("/standings")
@open_to(ANYONE)
def standings() -> Response:
    return jsonify(editions.visible_edition(current_competition()).standings)


@routes.get("/status")
@open_to(ANYONE)
def status() -> Response:
    competition = current_competition()
    return jsonify(
        stage=competition.stage,
        edition=editions.visible_edition(competition).number,
        frozen=editions.frozen_number(competition) is not None,
        revealed=final_results.is_public(competition),
        upload_size=competition.league.server.upload_size,
        **_own_grading(),
    )


def _own_grading() -> dict[str, str | None]:
    """Return what a student's page says about their grade. Everybody else gets nothing."""
    if g.viewer is None or g.viewer.is_staff:
        return {}
    competition = current_competition()
    calendar = Calendar(competition)
    entry = get_team_entry(competition, g.viewer.team, calendar)
    summary = summarise_grading(competition, entry, calendar, time.time())
    graded = entry.graded.version if entry.graded else None
    return {"graded": graded, "grading": summary.text, "late_cost": summary.cost_now}


def _version_rows(uploads: list[Upload]) -> list[dict[str, object]]:
    competition = current_competition()
    ladder = competition.ladder_versions.read()
    calendar = Calendar(competition)
    if viewer().is_staff and len(uploads) > 1:
        entries = compute_entries(load_class(competition.database), calendar)
    else:  # All the uploads are seen from one team, so the first of them is enough to find it.
        entries = {team: get_team_entry(competition, team, calendar) for team in map(team_for, uploads[:1])}
    entry_by_version = {upload.version: entry for entry in entries.values() for upload in entry.uploads}
    entry_by_version |= {entry.graded.version: entry for entry in entries.values() if entry.graded}
    rows = []
    for upload in uploads:
        entry = entry_by_version.get(upload.version) or entries[team_for(upload)]
        lateness = entry.lateness_of(upload, calendar)
        status = entry.status_of(upload, ladder)
        reason = entry.reason_for(upload, ladder)
        row: dict[str, object] = {
            "version": upload.version,
            "status": status,
            "reason": reason if status == REJECTED else None,
            "delay": reason if status == CHECKING else None,
            "bot": entry.team.name,
            "name": upload.label or None,
            "file": upload.file_name,
            "arrived": to_datetime(upload.arrived).isoformat(),
            "late": bool(lateness and lateness.days),
        }
        rows.append(row)
    return rows
