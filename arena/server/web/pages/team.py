"""A team's own page, and what is asked for from it."""

import io
import time
import zipfile
from http import HTTPStatus

from flask import Blueprint, Response, redirect, request, send_file
from werkzeug.wrappers import Response as AnyResponse

from arena.classroom.handout import PRACTICE, practice_league
from arena.games.registry import DEFAULT_GAME
from arena.league.bots.tree import LITTER
from arena.results.store.records import StoredGame
from arena.server import editions, final_results, jobs
from arena.server.accounts import members_of, team_numbered
from arena.server.competition import OPEN
from arena.server.deadlines import Calendar
from arena.server.overview import TeamEntry
from arena.server.refusals import Refused
from arena.server.unrated_games import ask_for_a_game, unrated_game
from arena.server.uploads import check_of, uploads_in
from arena.server.web.access import MEMBERS, home_of, may_see, open_to, own_upload, viewer
from arena.server.web.context import competition, page, site
from arena.server.web.upload_request import received_upload
from arena.submissions.folders import MARKS_OF_GENERATED
from arena.submissions.languages.kits import kit_files
from arena.submissions.languages.registry import LANGUAGES
from arena.workbench.scaffold import FIRST_BOT

routes = Blueprint("team", __name__)

STANDING_ALONE = (
    "sandbox allow-scripts; default-src 'none'; style-src 'unsafe-inline'; script-src 'unsafe-inline'; img-src data:"
)
"""For a page that was written as one file. It gets an origin of its own, with no cookies and no network."""

_UNRATED_SHOWN = 10


@routes.get("/me")
@open_to(MEMBERS)
def own_page() -> AnyResponse:
    team = viewer().team
    return redirect("/staff", HTTPStatus.SEE_OTHER) if team is None else team_page(team)


def team_page(number: int) -> Response:
    served, database, now = competition(), competition().database, time.time()
    # In this order, so that a job that ends meanwhile shows as still going on, and never as without effect.
    waiting, uploads = jobs.waiting_jobs(database, number), uploads_in(database, number)
    entry = TeamEntry(team_numbered(database, number), members_of(database, number), uploads, served.lineup.read())
    calendar, edition, names = Calendar(served), editions.shown_edition(served), site().archive.names()
    lateness, own = calendar.lateness(entry.team, now), {upload.version for upload in uploads}
    unrated = jobs.latest_jobs(database, number, jobs.UNRATED, _UNRATED_SHOWN)
    return page(
        "team.html",
        entry=entry,
        calendar=calendar,
        lateness=lateness,
        stage=served.stage,
        may_change=served.stage == OPEN and not calendar.is_too_late(lateness),
        rules=served.league.server,
        address=served.address,
        waiting=waiting,
        ahead=jobs.checks_ahead_of(database, waiting),
        check=check_of(database, uploads[-1]) if uploads else None,
        edition=edition,
        row=edition.row_of(own),
        is_frozen=editions.frozen_number(served) is not None,
        opponents=sorted(
            (row for row in edition.standings if not row["excluded"]), key=lambda row: row["bot"].casefold()
        ),
        unrated=[(job, unrated_game(served, job)) for job in unrated],
        public_name=names.name,
        has_grade=final_results.grades_are_released(served)
        and final_results.feedback_page(served, viewer().id).is_file(),
        is_revealed=final_results.is_public(served),
        kits=LANGUAGES if served.league.setup.game.name == DEFAULT_GAME else {},
        litter={"names": sorted(LITTER), "marks": MARKS_OF_GENERATED},
    )


@routes.post("/me/uploads")
@open_to(MEMBERS, takes_files=True)
def upload() -> AnyResponse:
    """For a browser without scripts. With them, the form posts to the API."""
    received_upload()
    return redirect("/me", HTTPStatus.SEE_OTHER)


@routes.get("/me/grade")
@open_to(MEMBERS)
def own_grade() -> Response:
    if not final_results.grades_are_released(competition()):
        raise Refused("The grades have not been released.", HTTPStatus.NOT_FOUND)
    return feedback_of(viewer().id, back_to="/me", title="My page")


def feedback_of(account: int, back_to: str, title: str) -> Response:
    """The link back is added here, since the same file is handed out where there is no server."""
    if not (path := final_results.feedback_page(competition(), account)).is_file():
        raise Refused("This account has no grade. Ask the staff.", HTTPStatus.NOT_FOUND)
    link = f'<nav><p><a href="{back_to}">← {title}</a></p></nav>'
    html = path.read_bytes().replace(b"<body>", f"<body>{link}".encode(), 1)
    return Response(html, mimetype="text/html", headers={"Content-Security-Policy": STANDING_ALONE})


@routes.get("/kits/<language>.zip")
@open_to(MEMBERS)
def kit(language: str) -> Response:
    if language not in LANGUAGES:
        raise Refused(f"There are kits for {', '.join(LANGUAGES)}.", HTTPStatus.NOT_FOUND)
    packed = io.BytesIO()
    with zipfile.ZipFile(packed, "w", zipfile.ZIP_DEFLATED) as archive:
        for name, file in kit_files(language).items():
            archive.writestr(f"{FIRST_BOT}/{name}", file.read_bytes())
        archive.writestr(PRACTICE, practice_league(competition().league))
    return send_file(io.BytesIO(packed.getvalue()), as_attachment=True, download_name=f"{language}-kit.zip")


@routes.post("/unrated")
@open_to(MEMBERS)
def ask_for_unrated() -> AnyResponse:
    own = own_upload(request.form.get("version", ""))
    ask_for_a_game(competition(), own, request.form.get("opponent", ""), editions.shown_edition(competition()))
    return redirect(f"{home_of(own.team)}#unrated", HTTPStatus.SEE_OTHER)


@routes.get("/unrated/<int:number>.html")
@open_to(MEMBERS)
def unrated_replay(number: int) -> Response:
    job = jobs.job_numbered(competition().database, number)
    played = unrated_game(competition(), job) if job and job.kind == jobs.UNRATED and may_see(job.team) else None
    if played is None:
        raise Refused("You have no such game.", HTTPStatus.NOT_FOUND)
    game = StoredGame(number, number, [], played.bots, played.places, played.faults)
    bot_pages = editions.shown_edition(competition()).bot_pages
    return Response(site().archive.replay(game, played.decoded_events(), bot_pages, "(unrated)"), mimetype="text/html")
