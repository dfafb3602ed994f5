"""One version's pages: its check, its games, its logs and its review."""

from http import HTTPStatus

from flask import Blueprint, Response, redirect, request
from werkzeug.wrappers import Response as AnyResponse

from arena.report.site.names import labels
from arena.server import jobs
from arena.server.accounts import team_numbered
from arena.server.deadlines import Calendar
from arena.server.reviews import ask_for_a_review, review_from
from arena.server.uploads import Upload, check_of, uploads_in
from arena.server.version_choice import ask_to_choose
from arena.server.web.access import MEMBERS, home_of, open_to, own_upload, viewer
from arena.server.web.context import competition, page, site
from arena.server.web.version_history import game_page, log_page

routes = Blueprint("versions", __name__, url_prefix="/versions/<version>")


@routes.get("")
@open_to(MEMBERS)
def check(version: str) -> Response:
    upload = own_upload(version)
    return _page("version.html", upload, check=check_of(competition().database, upload))


@routes.post("/choose")
@open_to(MEMBERS)
def choose(version: str) -> AnyResponse:
    upload = own_upload(version)
    ask_to_choose(competition(), viewer(), upload)
    return redirect(f"{home_of(upload.team)}#versions", HTTPStatus.SEE_OTHER)


@routes.get("/games")
@open_to(MEMBERS)
def games(version: str) -> Response:
    upload, against = own_upload(version), request.args.get("against", "")
    shown = game_page(upload, against, request.args.get("before", type=int))
    return _page("version_games.html", upload, shown=shown, against=against, public_name=site().archive.names().name)


@routes.get("/logs")
@open_to(MEMBERS)
def logs(version: str) -> Response:
    upload, faults_only = own_upload(version), request.args.get("faults") == "1"
    shown = log_page(upload, request.args.get("after", 0, int), faults_only)
    return _page("version_logs.html", upload, shown=shown, faults_only=faults_only)


@routes.get("/explain")
@open_to(MEMBERS)
def explain(version: str) -> Response:
    upload = own_upload(version)
    job = next(iter(jobs.latest_jobs(competition().database, upload.team, jobs.EXPLAIN, 1, version)), None)
    review = review_from(competition(), job) if job else None
    cards = review.cards if review else {}
    stored = competition().lineup.read().versions.get(version)
    return _page(
        "version_explain.html",
        upload,
        job=job,
        explanation=review and review.explanation,
        kept=cards,
        labels=labels({name for card in cards.values() for name in card.bots}),
        bot=stored and {"name": site().archive.names().name(stored.name)},
        format="ladder",
    )


@routes.post("/explain")
@open_to(MEMBERS)
def ask_to_explain(version: str) -> AnyResponse:
    upload = own_upload(version)
    ask_for_a_review(competition(), upload)
    return redirect(f"/versions/{upload.version}/explain", HTTPStatus.SEE_OTHER)


def _page(template: str, upload: Upload, **values: object) -> Response:
    database = competition().database
    return page(
        template,
        upload=upload,
        number=sum(other.number <= upload.number for other in uploads_in(database, upload.team)),
        team=team_numbered(database, upload.team),
        home=home_of(upload.team),
        lineup=competition().lineup.read(),
        calendar=Calendar(competition()),
        **values,
    )
