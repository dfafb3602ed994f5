"""Serve the pages of one version: its check, its games, its logs and its review."""

from http import HTTPStatus

from flask import Blueprint, Response, redirect, request
from werkzeug.wrappers import Response as AnyResponse

from arena.report.site.names import labels
from arena.server.deadlines import Calendar
from arena.server.entries import get_team_entry
from arena.server.reviews import latest_review_job, read_review, request_review
from arena.server.uploads import REJECTED, Upload, read_check_result
from arena.server.version_choice import choose_version
from arena.server.web.access import MEMBERS, get_visible_upload, open_to, team_for, team_page_path, viewer
from arena.server.web.context import current_competition, current_site, log_action, render_page
from arena.server.web.forms import require_as_seen
from arena.server.web.pages.team import fingerprint_of_choice
from arena.server.web.version_history import game_page, logs_by_move, newest_logs

routes = Blueprint("versions", __name__, url_prefix="/versions/<version>")


@routes.get("")
@open_to(MEMBERS)
def check(version: str) -> Response:
    upload = get_visible_upload(version)
    return _version_page("version.html", upload, check=read_check_result(current_competition().database, upload))


@routes.post("/choose")
@open_to(MEMBERS)
def choose(version: str) -> AnyResponse:
    upload = get_visible_upload(version)
    entry = get_team_entry(current_competition(), team_for(upload))
    require_as_seen(fingerprint_of_choice(entry))
    choose_version(current_competition(), viewer(), entry.team.id, version)
    if viewer().is_staff:
        action = "Asked for a new check of" if upload.state == REJECTED else "Chose"
        log_action(f"{action} version {entry.number_of(upload)} of {entry.label} ({version}).")
    return redirect(f"{team_page_path(entry.team.id)}#versions", HTTPStatus.SEE_OTHER)


@routes.get("/games")
@open_to(MEMBERS)
def games(version: str) -> Response:
    upload = get_visible_upload(version)
    against = request.args.get("against", "")
    listing = game_page(upload, against, request.args.get("before", type=int))
    return _version_page(
        "version_games.html",
        upload,
        listing=listing,
        against=against,
        public_name=current_site().archive.names().name,
    )


@routes.get("/logs")
@open_to(MEMBERS)
def logs(version: str) -> Response:
    upload = get_visible_upload(version)
    faults_only = request.args.get("faults") == "1"
    before = request.args.get("before", type=int)
    listing = newest_logs(upload, before, faults_only)
    return _version_page(
        "version_logs.html",
        upload,
        listing=listing,
        logs_by_move=logs_by_move(upload, listing),
        before=before,
        faults_only=faults_only,
        check=read_check_result(current_competition().database, upload),
    )


@routes.get("/explain")
@open_to(MEMBERS)
def explain(version: str) -> Response:
    upload = get_visible_upload(version)
    job = latest_review_job(current_competition(), version)
    review = read_review(current_competition(), job) if job else None
    cards = review.cards if review else {}
    stored = current_competition().ladder_versions.read().versions.get(version)
    return _version_page(
        "version_explain.html",
        upload,
        job=job,
        explanation=review and review.explanation,
        game_cards=cards,
        labels=labels({name for card in cards.values() for name in card.bots}),
        bot=stored and {"name": current_site().archive.names().name(stored.name)},
        format="ladder",
    )


@routes.post("/explain")
@open_to(MEMBERS)
def ask_to_explain(version: str) -> AnyResponse:
    upload = get_visible_upload(version)
    request_review(current_competition(), team_for(upload), upload)
    return redirect(f"/versions/{upload.version}/explain", HTTPStatus.SEE_OTHER)


def _version_page(template: str, upload: Upload, **values: object) -> Response:
    calendar = Calendar(current_competition())
    entry = get_team_entry(current_competition(), team_for(upload), calendar)
    return render_page(
        template,
        upload=upload,
        entry=entry,
        home=team_page_path(entry.team.id),
        ladder=current_competition().ladder_versions.read(),
        calendar=calendar,
        **values,
    )
