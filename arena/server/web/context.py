"""What every view shares."""

from dataclasses import dataclass
from pathlib import Path

from flask import Response, current_app, g, get_flashed_messages
from flask_wtf.csrf import generate_csrf

from arena.common.limits import show_size
from arena.common.progress import Listener
from arena.report.site.rendering import render
from arena.server.competition import Competition
from arena.server.supervisor import Supervisor
from arena.server.web.game_archive import Archive
from arena.server.web.sign_in_limit import Attempts

_TEMPLATES = Path(__file__).with_name("templates")


@dataclass(frozen=True)
class Site:
    competition: Competition
    supervisor: Supervisor
    archive: Archive
    attempts: Attempts
    listener: Listener


def site() -> Site:
    found: Site = current_app.extensions["arena"]
    return found


def competition() -> Competition:
    return site().competition


def page(template: str, status: int = 200, /, **values: object) -> Response:
    """In the report's frame, and through its template engine."""
    league = competition().league
    frame = {
        "root": "/",
        "served": True,
        "league": league.name,
        "game_title": site().archive.heading.game_title,
        "limits": league.setup.limits,
        "games_to_play": 0,
        "unconfined": False,
        "viewer": g.get("viewer"),
        "csrf_token": generate_csrf,
        "messages": get_flashed_messages,
        "show_size": show_size,
    }
    return Response(render(template, _TEMPLATES, **frame | values), status, mimetype="text/html")
