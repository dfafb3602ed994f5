"""The HTTP API. Its routes and keys are public: see docs/reference/competition-api.md."""

import io
from dataclasses import asdict
from http import HTTPStatus

from flask import Blueprint, Response, jsonify, request, send_file

from arena.server import editions, final_results, tokens
from arena.server.accounts import team_numbered
from arena.server.deadlines import Calendar, moment
from arena.server.refusals import Refused
from arena.server.uploads import REJECTED, Upload, check_of, file_of, uploads_in
from arena.server.web.access import ANYONE, MEMBERS, open_to, own_upload, viewer
from arena.server.web.context import competition
from arena.server.web.pages.sign_in import use_link
from arena.server.web.upload_request import received_upload
from arena.server.web.version_history import log_page

routes = Blueprint("api", __name__, url_prefix="/api")


@routes.post("/sign-in")
@open_to(ANYONE, needs_form_token=False)  # It reads no cookie and sets none.
def sign_in() -> Response:
    try:
        body = request.get_json(silent=True)
    except RecursionError:
        body = None
    if not (isinstance(body, dict) and isinstance(link := body.get("link"), str)):
        raise Refused('Send JSON such as {"link": "YOUR SIGN-IN LINK"}.')
    account, token = use_link(link.rpartition("/")[2], tokens.TOKEN)
    return jsonify(name=account.label, token=token)


@routes.post("/versions")
@open_to(MEMBERS, takes_files=True)
def upload() -> tuple[Response, int, dict[str, str]]:
    taken = received_upload()
    return (
        jsonify(version=taken.version, status=taken.state),
        HTTPStatus.CREATED,
        {"Location": f"/api/versions/{taken.version}"},
    )


@routes.get("/versions")
@open_to(MEMBERS)
def versions() -> Response:
    return jsonify(_rows(uploads_in(competition().database, viewer().team)))


@routes.get("/versions/<version>")
@open_to(MEMBERS)
def version(version: str) -> Response:
    found = own_upload(version)
    check = check_of(competition().database, found)
    return jsonify(_rows([found])[0] | {"check": check and asdict(check)})


@routes.get("/versions/<version>/source")
@open_to(MEMBERS)
def source(version: str) -> Response:
    found = own_upload(version)
    data = io.BytesIO(file_of(competition().database, found))
    response = send_file(data, "application/octet-stream", as_attachment=True, download_name=found.file_name)
    response.headers["Cache-Control"] = "no-store"
    return response


@routes.get("/versions/<version>/logs")
@open_to(MEMBERS)
def logs(version: str) -> Response:
    found = own_upload(version)
    check = check_of(competition().database, found)
    shown = log_page(found, request.args.get("after", 0, int), faults_only=request.args.get("faults") == "1")
    return jsonify(
        check="\n".join(filter(None, [check.output, check.detail])) if check else "",
        games=[{"game": entry.game_id, "forfeited": entry.forfeited, "text": entry.text} for entry in shown.entries],
        next=shown.more_after,
    )


@routes.get("/standings")
@open_to(ANYONE)
def standings() -> Response:
    return jsonify(editions.shown_edition(competition()).standings)


@routes.get("/status")
@open_to(ANYONE)
def status() -> Response:
    served = competition()
    return jsonify(
        stage=served.stage,
        edition=editions.shown_edition(served).number,
        frozen=editions.frozen_number(served) is not None,
        revealed=final_results.is_public(served),
        upload_size=served.league.server.upload_size,
    )


def _rows(uploads: list[Upload]) -> list[dict[str, object]]:
    lineup, calendar, rows = competition().lineup.read(), Calendar(competition()), []
    for each in uploads:
        team = team_numbered(competition().database, each.team)
        lateness, status = calendar.lateness(team, each.arrived), each.status(lineup)
        row: dict[str, object] = {
            "version": each.version,
            "status": status,
            "reason": each.why_rejected(lineup) if status == REJECTED else None,
            "bot": team.name,
            "name": each.label or None,
            "file": each.file_name,
            "arrived": moment(each.arrived).isoformat(),
            "late": bool(lateness and lateness.days),
        }
        rows.append(row)
    return rows
