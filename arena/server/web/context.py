"""Give the views access to the competition, and render their pages."""

import secrets
from dataclasses import dataclass, field
from http import HTTPStatus
from pathlib import Path

from flask import Response, current_app, flash, g, get_flashed_messages, redirect, request
from flask_wtf.csrf import generate_csrf
from werkzeug.wrappers import Response as AnyResponse

from arena.common.limits import format_size
from arena.common.progress import ProgressListener
from arena.referee.logs import readable_parts
from arena.report.site.rendering import render
from arena.server.competition import Competition
from arena.server.rate_limit import RateLimit
from arena.server.staff_log import record_action
from arena.server.supervisor import Supervisor
from arena.server.toolchains import ToolchainCheck
from arena.server.web.forms import FormGuard
from arena.server.web.game_pages import GamePages

TEMPLATES = Path(__file__).with_name("templates")
MAX_FAILED_SIGN_INS = 10


def _sign_in_limit() -> RateLimit:
    # The wait is short, because a whole class may share one address.
    return RateLimit(MAX_FAILED_SIGN_INS, 60, "Too many sign-ins have failed from your address.")


@dataclass(frozen=True)
class SiteState:
    """A site holds the objects that all requests share."""

    competition: Competition
    supervisor: Supervisor
    archive: GamePages
    form_guard: FormGuard
    listener: ProgressListener
    failed_sign_ins: RateLimit = field(default_factory=_sign_in_limit)
    """These are counted for each network address."""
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
        "form_id": secrets.token_hex(16),
        "messages": get_flashed_messages,
        "format_size": format_size,
        "readable_parts": readable_parts,
    }
    return Response(render(template, TEMPLATES, **frame_values | values), status, mimetype="text/html")


def ask_first(question: str, consequences: list[str], button: str, back: str, **values: object) -> Response:
    """Render a page that asks before an action. Its button posts to the same path."""
    return render_page(
        "confirm.html",
        question=question,
        consequences=consequences,
        button=button,
        back=back,
        action=request.path,
        **values,
    )


def redirect_with_message(address: str, message: str) -> AnyResponse:
    flash(message)
    return redirect(address, HTTPStatus.SEE_OTHER)


def log_action(text: str) -> None:
    """Add what the viewer has just done to the staff's log."""
    record_action(current_competition().database, g.viewer.label, text)
