"""Create the Flask application, with the access check, the headers and the error pages that all views share."""

import hashlib
import os
import traceback
from http import HTTPStatus
from math import ceil

from flask import Flask, Response, g, jsonify, request
from flask.typing import ResponseReturnValue
from flask_wtf.csrf import CSRFError, CSRFProtect
from werkzeug.exceptions import HTTPException
from werkzeug.routing import IntegerConverter

from arena.common.errors import EngineError, as_arena_error
from arena.common.progress import ProgressListener, progress_note
from arena.league.bots.tree import MAX_FILES
from arena.report.site.rendering import CONTENT_SECURITY_POLICY
from arena.server.competition import Competition
from arena.server.errors import RequestRefusedError
from arena.server.supervisor import Supervisor
from arena.server.uploads import upload_too_large_error
from arena.server.web import access, api
from arena.server.web.context import SiteState, current_competition, current_site, render_page
from arena.server.web.forms import FormGuard
from arena.server.web.game_pages import GamePages
from arena.server.web.http_server import MAX_FORM_BYTES
from arena.server.web.pages import (
    own_account,
    practice,
    projector,
    public,
    sign_in,
    staff,
    staff_accounts,
    staff_final,
    team,
    versions,
)

_MODULES_WITH_ROUTES = (
    public, projector, sign_in, own_account, team, versions, practice, staff, staff_accounts, staff_final, api,
)  # fmt: skip
_ERROR_TITLES = {
    401: "Sign in",
    403: "Not allowed",
    404: "Not found",
    409: "Nothing was done",
    413: "Too large",
    429: "Too many requests",
}


class _ShortIntegerConverter(IntegerConverter):
    """This converter accepts only numbers that fit in SQLite and in a file's name."""

    regex = "[0-9]{1,18}"


class _Application(Flask):
    def dispatch_request(self) -> ResponseReturnValue:
        if request.method == "POST" and request.endpoint:
            return current_site().form_guard.act_once(super().dispatch_request)
        return super().dispatch_request()


def create_app(competition: Competition, supervisor: Supervisor, listener: ProgressListener) -> Flask:
    app = _Application(__name__, static_folder=None)
    key = competition.database.fact("key")
    app.config.update(
        SECRET_KEY=key,
        SESSION_COOKIE_NAME=f"arena-{hashlib.sha256(key.encode()).hexdigest()[:8]}",
        SESSION_COOKIE_SAMESITE="Lax",
        SESSION_COOKIE_SECURE=competition.address.startswith("https:"),
        MAX_CONTENT_LENGTH=MAX_FORM_BYTES,
        MAX_FORM_PARTS=MAX_FILES,
        WTF_CSRF_CHECK_DEFAULT=False,  # `access.check_access` makes this check where a route needs it.
        WTF_CSRF_TIME_LIMIT=None,  # A page that was left open for long can still upload just before the deadline.
    )
    app.url_map.converters["int"] = _ShortIntegerConverter
    app.json.sort_keys = False  # type: ignore[attr-defined]
    app.extensions["arena"] = SiteState(
        competition, supervisor, GamePages(competition), FormGuard(competition.database), listener
    )
    CSRFProtect(app)
    app.before_request(access.check_access)
    app.after_request(_add_security_headers)
    app.register_error_handler(Exception, _error_response)
    for module in _MODULES_WITH_ROUTES:
        app.register_blueprint(module.routes)
    return app


def _add_security_headers(response: Response) -> Response:
    response.headers.setdefault("Content-Security-Policy", CONTENT_SECURITY_POLICY)
    response.headers.setdefault("Cache-Control", "no-store")
    response.headers["X-Content-Type-Options"] = "nosniff"
    response.headers["Referrer-Policy"] = "same-origin"
    response.headers["X-Robots-Tag"] = "noindex"
    return response


def _error_response(error: Exception) -> Response:
    refusal = _as_refusal(error)
    if request.path.startswith("/api/") or request.accept_mimetypes.best == "application/json":
        response = jsonify(error=str(refusal))
        response.status_code = refusal.status
    else:
        title = _ERROR_TITLES.get(refusal.status, "That did not work")
        response = render_page("refusal.html", refusal.status, title=title, reason=str(refusal))
    if refusal.retry_after is not None:
        response.headers["Retry-After"] = str(ceil(refusal.retry_after))
    if refusal.status == HTTPStatus.UNAUTHORIZED:
        response.headers["WWW-Authenticate"] = "Bearer"
    if methods := getattr(error, "valid_methods", None):
        response.headers["Allow"] = ", ".join(methods)
    return response


def _as_refusal(error: Exception) -> RequestRefusedError:
    """Convert any error to one that the viewer may see. Only the staff see the cause of an unexpected error."""
    if isinstance(error, RequestRefusedError):
        return error
    if isinstance(error, CSRFError):
        return RequestRefusedError(
            "That form is out of date, or came from another site. Allow cookies, reload the page, and try again."
        )
    if isinstance(error, HTTPException):
        status = error.code or HTTPStatus.BAD_REQUEST
        if status == HTTPStatus.REQUEST_ENTITY_TOO_LARGE:
            return _request_too_large_error()
        return RequestRefusedError(
            "There is no such page." if status == HTTPStatus.NOT_FOUND else str(error.description), status
        )
    if os.environ.get("ARENA_DEBUG"):
        traceback.print_exception(error)
    cause = as_arena_error(error)
    # The log names the route's pattern and not the path, because the path may hold a sign-in link.
    current_site().listener(progress_note(f"{request.method} {request.url_rule} failed. {cause}"))
    status = HTTPStatus.INTERNAL_SERVER_ERROR if isinstance(cause, EngineError) else HTTPStatus.SERVICE_UNAVAILABLE
    if g.get("viewer") and g.viewer.is_staff:
        return RequestRefusedError(str(cause), status)
    action = "keep your upload" if _route_takes_files() else "do that"
    return RequestRefusedError(
        f"The server could not {action}. Its disk may be full. Tell your teacher, and try again.", status
    )


def _request_too_large_error() -> RequestRefusedError:
    status = HTTPStatus.REQUEST_ENTITY_TOO_LARGE
    max_bytes = current_competition().league.server.upload_size
    if not _route_takes_files():
        return RequestRefusedError("What you sent is too long for this form.", status)
    if (request.content_length or 0) > max_bytes:
        return upload_too_large_error(max_bytes)
    return RequestRefusedError(
        f"An upload may have at most {MAX_FILES:,} files, and a short name. Leave out libraries.", status
    )


def _route_takes_files() -> bool:
    """Return whether the current route takes files. The access check raises the size limit only for such routes."""
    return request.max_content_length != MAX_FORM_BYTES
