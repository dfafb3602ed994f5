"""Serve a team's own page, and the uploads, kits, grades and unrated games that it offers."""

import io
import time
import zipfile
from http import HTTPStatus

from flask import Blueprint, Response, redirect, request, send_file
from werkzeug.wrappers import Response as AnyResponse

from arena.classroom.handout import PRACTICE_FILE, practice_league
from arena.games.registry import DEFAULT_GAME
from arena.league.bots.tree import JUNK_NAMES
from arena.results.store.records import StoredGame
from arena.server import editions, final_results, jobs
from arena.server.accounts import get_team, list_members
from arena.server.competition import OPEN
from arena.server.deadlines import Calendar
from arena.server.errors import RequestRefusedError
from arena.server.overview import TeamEntry
from arena.server.unrated_games import read_unrated_game, request_unrated_game
from arena.server.uploads import list_uploads, read_check_result
from arena.server.web.access import MEMBERS, get_visible_upload, may_see, open_to, team_page_path, viewer
from arena.server.web.context import current_competition, current_site, render_page
from arena.server.web.upload_request import accept_request_upload
from arena.submissions.folders import GENERATED_FOLDER_MARKERS
from arena.submissions.languages import KIT_LANGUAGES
from arena.submissions.languages.kits import kit_files
from arena.submissions.languages.registry import LANGUAGES
from arena.workbench.scaffold import FIRST_BOT_NAME

routes = Blueprint("team", __name__)

STANDALONE_PAGE_POLICY = (
    "sandbox allow-scripts; default-src 'none'; style-src 'unsafe-inline'; script-src 'unsafe-inline'; img-src data:"
)
"""This content security policy is for a page that is one self-contained file.

Such a page gets its own origin, with no cookies and no network.
"""

_MAX_UNRATED_GAMES_SHOWN = 10


@routes.get("/me")
@open_to(MEMBERS)
def own_page() -> AnyResponse:
    team = viewer().team
    return redirect("/staff", HTTPStatus.SEE_OTHER) if team is None else team_page(team)


def team_page(team_id: int) -> Response:
    competition = current_competition()
    database = competition.database
    now = time.time()
    # The jobs are read first. A job that ends in between then looks unfinished, and never as if it had no effect.
    waiting = jobs.waiting_jobs(database, team_id)
    uploads = list_uploads(database, team_id)
    entry = TeamEntry(get_team(database, team_id), list_members(database, team_id), uploads, competition.lineup.read())
    calendar = Calendar(competition)
    edition = editions.visible_edition(competition)
    names = current_site().archive.names()
    lateness = calendar.lateness(entry.team, now)
    team_versions = {upload.version for upload in uploads}
    unrated = jobs.latest_jobs(database, team_id, jobs.UNRATED, _MAX_UNRATED_GAMES_SHOWN)
    game_has_kits = competition.league.setup.game.name == DEFAULT_GAME
    return render_page(
        "team.html",
        entry=entry,
        calendar=calendar,
        lateness=lateness,
        stage=competition.stage,
        may_change=competition.stage == OPEN and not calendar.is_too_late(lateness),
        rules=competition.league.server,
        address=competition.address,
        waiting=waiting,
        checks_ahead=jobs.checks_ahead_of(database, waiting),
        check=read_check_result(database, uploads[-1]) if uploads else None,
        edition=edition,
        row=edition.row_of(team_versions),
        is_frozen=editions.frozen_number(competition) is not None,
        opponents=sorted(
            (row for row in edition.standings if not row["excluded"]), key=lambda row: row["bot"].casefold()
        ),
        unrated=[(job, read_unrated_game(competition, job)) for job in unrated],
        public_name=names.name,
        has_grade=final_results.grades_are_released(competition)
        and final_results.feedback_page(competition, viewer().id).is_file(),
        is_revealed=final_results.is_public(competition),
        kits={key: LANGUAGES[key] for key in KIT_LANGUAGES} if game_has_kits else {},
        ignored_files={"names": sorted(JUNK_NAMES), "marks": GENERATED_FOLDER_MARKERS},
    )


@routes.post("/me/uploads")
@open_to(MEMBERS, takes_files=True)
def upload() -> AnyResponse:
    """Take an upload from a browser without JavaScript. With JavaScript, the form posts to the API instead."""
    accept_request_upload()
    return redirect("/me", HTTPStatus.SEE_OTHER)


@routes.get("/me/grade")
@open_to(MEMBERS)
def own_grade() -> Response:
    if not final_results.grades_are_released(current_competition()):
        raise RequestRefusedError("The grades have not been released.", HTTPStatus.NOT_FOUND)
    return feedback_response(viewer().id, back_to="/me", title="My page")


def feedback_response(account: int, back_to: str, title: str) -> Response:
    """Serve an account's feedback page, with a link back to the server's pages.

    The link is added here, because the same file is also handed out where there is no server.
    """
    path = final_results.feedback_page(current_competition(), account)
    if not path.is_file():
        raise RequestRefusedError("This account has no grade. Ask the staff.", HTTPStatus.NOT_FOUND)
    link = f'<nav><p><a href="{back_to}">← {title}</a></p></nav>'
    html = path.read_bytes().replace(b"<body>", f"<body>{link}".encode(), 1)
    return Response(html, mimetype="text/html", headers={"Content-Security-Policy": STANDALONE_PAGE_POLICY})


@routes.get("/kits/<language>.zip")
@open_to(MEMBERS)
def kit(language: str) -> Response:
    if language not in KIT_LANGUAGES:
        raise RequestRefusedError(f"There are kits for {', '.join(KIT_LANGUAGES)}.", HTTPStatus.NOT_FOUND)
    buffer = io.BytesIO()
    with zipfile.ZipFile(buffer, "w", zipfile.ZIP_DEFLATED) as archive:
        for name, file in kit_files(language).items():
            archive.writestr(f"{FIRST_BOT_NAME}/{name}", file.read_bytes())
        archive.writestr(PRACTICE_FILE, practice_league(current_competition().league))
    return send_file(io.BytesIO(buffer.getvalue()), as_attachment=True, download_name=f"{language}-kit.zip")


@routes.post("/unrated")
@open_to(MEMBERS)
def ask_for_unrated() -> AnyResponse:
    upload = get_visible_upload(request.form.get("version", ""))
    request_unrated_game(
        current_competition(), upload, request.form.get("opponent", ""), editions.visible_edition(current_competition())
    )
    return redirect(f"{team_page_path(upload.team)}#unrated", HTTPStatus.SEE_OTHER)


@routes.get("/unrated/<int:number>.html")
@open_to(MEMBERS)
def unrated_replay(number: int) -> Response:
    job = jobs.get_job(current_competition().database, number)
    played = (
        read_unrated_game(current_competition(), job)
        if job and job.kind == jobs.UNRATED and may_see(job.team)
        else None
    )
    if played is None:
        raise RequestRefusedError("You have no such game.", HTTPStatus.NOT_FOUND)
    game = StoredGame(number, number, [], played.bots, played.places, played.faults)
    bot_pages = editions.visible_edition(current_competition()).bot_pages
    return Response(
        current_site().archive.replay(game, played.decoded_events(), bot_pages, "(unrated)"), mimetype="text/html"
    )
