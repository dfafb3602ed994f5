"""Give the views access to the competition, and render their pages."""

from dataclasses import dataclass, field
from pathlib import Path

from flask import Response, current_app, g, get_flashed_messages
from flask_wtf.csrf import generate_csrf

from arena.common.limits import format_size
from arena.common.progress import ProgressListener
from arena.report.site.rendering import render
from arena.server.competition import Competition
from arena.server.supervisor import Supervisor
from arena.server.toolchains import ToolchainCheck
from arena.server.web.game_archive import GameArchive
from arena.server.web.sign_in_limit import SignInLimiter

_TEMPLATES = Path(__file__).with_name("templates")


@dataclass(frozen=True)
class SiteState:
    """A site holds the objects that all requests share."""

    competition: Competition
    supervisor: Supervisor
    archive: GameArchive
    sign_in_limiter: SignInLimiter
    listener: ProgressListener
    toolchains: ToolchainCheck = field(default_factory=ToolchainCheck)


def current_site() -> SiteState:
    state: SiteState = current_app.extensions["arena"]
    return state


def current_competition() -> Competition:
    return current_site().competition


def render_page(template: str, status: int = 200, /, **values: object) -> Response:
    """Render a template inside the report's page frame, with the report's template engine."""
    league = current_competition().league
    frame_values = {
        "root": "/",
        "served": True,
        "league": league.name,
        "game_title": current_site().archive.heading.game_title,
        "limits": league.setup.limits,
        "games_to_play": 0,
        "unconfined": False,
        "viewer": g.get("viewer"),
        "csrf_token": generate_csrf,
        "messages": get_flashed_messages,
        "format_size": format_size,
    }
    return Response(render(template, _TEMPLATES, **frame_values | values), status, mimetype="text/html")
