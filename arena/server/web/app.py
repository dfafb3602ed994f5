"""Puts the views together behind the guard, with the headers and the errors that they all share."""

import hashlib
import os
import traceback
from http import HTTPStatus
from math import ceil

from flask import Flask, Response, g, jsonify, request
from flask_wtf.csrf import CSRFError, CSRFProtect
from werkzeug.exceptions import HTTPException
from werkzeug.routing import IntegerConverter

from arena.common.errors import EngineError, explained
from arena.common.progress import Listener, note
from arena.league.bots.tree import MAX_FILES
from arena.server.competition import Competition
from arena.server.refusals import Refused
from arena.server.supervisor import Supervisor
from arena.server.uploads import too_large
from arena.server.web import access, api
from arena.server.web.context import Site, competition, page, site
from arena.server.web.game_archive import Archive
from arena.server.web.pages import projector, public, sign_in, staff, staff_accounts, team, versions
from arena.server.web.sign_in_limit import Attempts

POLICY = (
    "default-src 'none'; script-src 'self'; style-src 'self'; img-src 'self' data:; connect-src 'self'; "
    "frame-src 'self'; frame-ancestors 'self'; form-action 'self'; base-uri 'none'"
)

_LARGEST_FORM = 16 * 1024
_TITLES = {401: "Sign in", 403: "Not allowed", 404: "Not found", 413: "Too large", 429: "Not so fast"}


class _Number(IntegerConverter):
    """One that fits in SQLite and in a file's name."""

    regex = "[0-9]{1,18}"


def create_app(served: Competition, supervisor: Supervisor, listener: Listener) -> Flask:
    app, key = Flask(__name__, static_folder=None), served.database.fact("key")
    app.config.update(
        SECRET_KEY=key,
        SESSION_COOKIE_NAME=f"arena-{hashlib.sha256(key.encode()).hexdigest()[:8]}",
        SESSION_COOKIE_SAMESITE="Lax",
        SESSION_COOKIE_SECURE=served.address.startswith("https:"),
        MAX_CONTENT_LENGTH=_LARGEST_FORM,
        MAX_FORM_PARTS=MAX_FILES,
        WTF_CSRF_CHECK_DEFAULT=False,  # The guard asks for it.
        WTF_CSRF_TIME_LIMIT=None,  # A page that was left open still uploads, in the last minute.
    )
    app.url_map.converters["int"] = _Number
    app.json.sort_keys = False  # type: ignore[attr-defined]
    app.extensions["arena"] = Site(served, supervisor, Archive(served), Attempts(), listener)
    CSRFProtect(app)
    app.before_request(access.guard)
    app.after_request(_with_headers)
    app.register_error_handler(Exception, _answer_to)
    for module in (public, projector, sign_in, team, versions, staff, staff_accounts, api):
        app.register_blueprint(module.routes)
    return app


def _with_headers(response: Response) -> Response:
    response.headers.setdefault("Content-Security-Policy", POLICY)
    response.headers.setdefault("Cache-Control", "no-store")
    response.headers["X-Content-Type-Options"] = "nosniff"
    response.headers["Referrer-Policy"] = "same-origin"
    response.headers["X-Robots-Tag"] = "noindex"
    return response


def _answer_to(error: Exception) -> Response:
    refusal = _as_refusal(error)
    if request.path.startswith("/api/") or request.accept_mimetypes.best == "application/json":
        response = jsonify(error=str(refusal))
        response.status_code = refusal.status
    else:
        title = _TITLES.get(refusal.status, "That did not work")
        response = page("refusal.html", refusal.status, title=title, reason=str(refusal))
    if refusal.retry_after is not None:
        response.headers["Retry-After"] = str(ceil(refusal.retry_after))
    if refusal.status == HTTPStatus.UNAUTHORIZED:
        response.headers["WWW-Authenticate"] = "Bearer"
    if methods := getattr(error, "valid_methods", None):
        response.headers["Allow"] = ", ".join(methods)
    return response


def _as_refusal(error: Exception) -> Refused:
    if isinstance(error, Refused):
        return error
    if isinstance(error, CSRFError):
        return Refused(
            "That form is out of date, or came from another site. Allow cookies, reload the page, and try again."
        )
    if isinstance(error, HTTPException):
        status = error.code or HTTPStatus.BAD_REQUEST
        if status == HTTPStatus.REQUEST_ENTITY_TOO_LARGE:
            return _too_much()
        return Refused("There is no such page." if status == HTTPStatus.NOT_FOUND else str(error.description), status)
    if os.environ.get("ARENA_DEBUG"):
        traceback.print_exception(error)
    cause = explained(error)
    # By its rule, since the path may hold a sign-in link.
    site().listener(note(f"{request.method} {request.url_rule} failed. {cause}"))
    status = HTTPStatus.INTERNAL_SERVER_ERROR if isinstance(cause, EngineError) else HTTPStatus.SERVICE_UNAVAILABLE
    if g.get("viewer") and g.viewer.is_staff:
        return Refused(str(cause), status)
    what = "keep your upload" if _takes_files() else "do that"
    return Refused(f"The server could not {what}. Its disk may be full. Tell your teacher, and try again.", status)


def _too_much() -> Refused:
    status, most = HTTPStatus.REQUEST_ENTITY_TOO_LARGE, competition().league.server.upload_size
    if not _takes_files():
        return Refused("What you sent is too long for this form.", status)
    if (request.content_length or 0) > most:
        return too_large(most)
    return Refused(f"An upload may have at most {MAX_FILES:,} files, and a short name. Leave out libraries.", status)


def _takes_files() -> bool:
    """Only for those does the guard raise the limit."""
    return request.max_content_length != _LARGEST_FORM
