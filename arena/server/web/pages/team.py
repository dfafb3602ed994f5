"""Serve a team's own page, and the uploads, kits, grades and unrated games that it offers."""

import io
import time
import zipfile
from contextlib import suppress
from http import HTTPStatus

from flask import Blueprint, Response, redirect, request, send_file
from werkzeug.wrappers import Response as AnyResponse

from arena.classroom.handout import PRACTICE_FILE, practice_files
from arena.league.bots.tree import JUNK_NAMES
from arena.results.store.records import StoredGame
from arena.server import editions, final_results, jobs
from arena.server.accounts import list_accounts
from arena.server.class_state import list_readable_uploads
from arena.server.deadlines import Calendar
from arena.server.entries import TeamEntry, get_team_entry
from arena.server.errors import RequestRefusedError
from arena.server.grading_summary import summarise_grading
from arena.server.unrated_games import read_unrated_game, request_unrated_game
from arena.server.uploads import read_check_result
from arena.server.web.access import MEMBERS, get_visible_upload, open_to, team_for, team_page_path, viewer
from arena.server.web.context import current_competition, current_site, render_page
from arena.server.web.forms import fingerprint
from arena.server.web.upload_request import accept_request_upload
from arena.submissions.folders import GENERATED_FOLDER_MARKERS
from arena.submissions.languages import KIT_LANGUAGES
from arena.submissions.languages.registry import LANGUAGES
from arena.workbench.scaffold import FIRST_BOT_NAME
from arena.workbench.starter_kit import starter_kit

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
    calendar = Calendar(competition)
    entry = get_team_entry(competition, team_id, calendar)
    uploads = entry.uploads
    edition = editions.visible_edition(competition)
    names = current_site().archive.names()
    team_versions = {upload.version for upload in uploads}
    unrated = jobs.latest_jobs(database, jobs.UNRATED, team_versions, _MAX_UNRATED_GAMES_SHOWN)
    readable = [] if viewer().is_staff else list_readable_uploads(database, viewer())
    extension = calendar.server_extension(entry.members)
    return render_page(
        "team.html",
        entry=entry,
        ladder=competition.ladder_versions.read(),
        calendar=calendar,
        summary=summarise_grading(competition, entry, calendar, time.time()),
        stage=competition.stage,
        rules=competition.league.server,
        address=competition.address,
        teams_ahead=jobs.teams_ahead_of(database, team_id),
        check=read_check_result(database, uploads[-1]) if uploads else None,
        senders={account.id: account for account in list_accounts(database)},
        left_behind=[upload for upload in readable if upload.version not in team_versions],
        extension=extension,
        seen_choice=fingerprint_of_choice(entry),
        seen_extension=fingerprint_of_extension(entry, calendar),
        edition=edition,
        row=(entry.chosen and edition.row_of({entry.chosen.version})) or edition.row_of(team_versions),
        is_frozen=editions.frozen_number(competition) is not None,
        opponents=sorted(
            (row for row in edition.standings if not row["excluded"]), key=lambda row: row["bot"].casefold()
        ),
        unrated=[(job, read_unrated_game(competition, job)) for job in unrated],
        public_name=names.name,
        has_grade=final_results.grades_are_released(competition)
        and final_results.feedback_page(competition, viewer().id).is_file(),
        is_revealed=final_results.is_public(competition),
        kits={key: LANGUAGES[key] for key in KIT_LANGUAGES},
        ignored_files={"names": sorted(JUNK_NAMES), "marks": GENERATED_FOLDER_MARKERS},
    )


def fingerprint_of_choice(entry: TeamEntry) -> str:
    """Return a value that changes when a teammate sends or chooses a version."""
    return fingerprint([upload.version for upload in entry.by_priority[:1]])


def fingerprint_of_extension(entry: TeamEntry, calendar: Calendar) -> str:
    zone = calendar.deadline and calendar.deadline.zone
    return fingerprint([member.id for member in entry.members], calendar.server_extension(entry.members), zone)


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
    league = current_competition().league
    buffer = io.BytesIO()
    with zipfile.ZipFile(buffer, "w", zipfile.ZIP_DEFLATED) as archive:
        for name, data in starter_kit(league.setup.game.load(), language, f"--league ../{PRACTICE_FILE}").items():
            archive.writestr(f"{FIRST_BOT_NAME}/{name}", data)
        for name, data in practice_files(league).items():
            archive.writestr(name, data)
    return send_file(io.BytesIO(buffer.getvalue()), as_attachment=True, download_name=f"{language}-kit.zip")


@routes.post("/unrated")
@open_to(MEMBERS)
def ask_for_unrated() -> AnyResponse:
    upload = get_visible_upload(request.form.get("version", ""))
    team = team_for(upload)
    edition = editions.visible_edition(current_competition())
    request_unrated_game(current_competition(), team, upload, request.form.get("opponent", ""), edition)
    return redirect(f"{team_page_path(team)}#unrated", HTTPStatus.SEE_OTHER)


@routes.get("/unrated/<int:number>.html")
@open_to(MEMBERS)
def unrated_replay(number: int) -> Response:
    job = jobs.get_job(current_competition().database, number)
    played = None
    if job and job.kind == jobs.UNRATED:
        with suppress(RequestRefusedError):  # Another team's game gets the same answer as one that does not exist.
            get_visible_upload(job.version)
            played = read_unrated_game(current_competition(), job)
    if played is None:
        raise RequestRefusedError("You have no such game.", HTTPStatus.NOT_FOUND)
    game = StoredGame(number, number, [], played.bots, played.places, played.faults)
    bot_pages = editions.visible_edition(current_competition()).bot_pages
    page = current_site().archive.replay(game, played.decoded_events(), bot_pages, played.logs, label="(unrated)")
    return Response(page, mimetype="text/html")
