"""Identify who sent a request, and check that they may use its route.

A route without the `open_to` decorator is closed to everyone.
"""

from collections.abc import Callable, Mapping
from dataclasses import dataclass
from enum import Enum
from http import HTTPStatus
from typing import TypeVar

from flask import Flask, current_app, g, request

from arena.server import tokens
from arena.server.accounts import Account
from arena.server.class_state import list_readable_uploads, teams_holding
from arena.server.errors import RequestRefusedError
from arena.server.uploads import Upload, get_upload, unknown_version_error
from arena.server.web.context import current_competition, current_site
from arena.server.web.http_server import FORM_OVERHEAD_BYTES, require_kept_body

View = TypeVar("View", bound=Callable[..., object])


class Audience(Enum):
    ANYONE = "anyone"
    MEMBERS = "whoever has signed in"
    STAFF = "staff"


ANYONE, MEMBERS, STAFF = Audience.ANYONE, Audience.MEMBERS, Audience.STAFF


@dataclass(frozen=True)
class AccessRule:
    audience: Audience
    takes_files: bool
    needs_form_token: bool


_RULES_BY_VIEW: dict[object, AccessRule] = {}


def open_to(audience: Audience, *, takes_files: bool = False, needs_form_token: bool = True) -> Callable[[View], View]:
    """Return a decorator that says who may use a view."""

    def register(view: View) -> View:
        _RULES_BY_VIEW[view] = AccessRule(audience, takes_files, needs_form_token)
        return view

    return register


def check_access() -> None:
    """Identify the viewer, and refuse a request that the route's rule does not allow. This runs before every view."""
    if request.endpoint is None:
        return  # No route matches, and Flask reports that itself.
    token = _bearer_token()
    account = _account_from_cookie() if token is None else _account_from_token(token)
    g.viewer = account
    rule = _RULES_BY_VIEW.get(current_app.view_functions[request.endpoint])
    if rule is None:
        raise RequestRefusedError("This page is closed.", HTTPStatus.FORBIDDEN)
    if rule.audience is not ANYONE and account is None:
        raise RequestRefusedError(_sign_in_instructions(), HTTPStatus.UNAUTHORIZED)
    if rule.audience is not ANYONE:
        viewer().require_not_dropped()
    elif account and account.is_dropped:
        g.viewer = None
    if rule.audience is STAFF and not viewer().is_staff:
        raise RequestRefusedError("This is for the staff.", HTTPStatus.FORBIDDEN)
    if rule.takes_files:
        request.max_content_length = current_competition().league.server.upload_size + FORM_OVERHEAD_BYTES
        require_kept_body(request.environ)
    # Another site can make a browser send its cookie, but never a token.
    if rule.needs_form_token and token is None:
        current_app.extensions["csrf"].protect()


def viewer() -> Account:
    """Return the account that sent the request. Use this only in a view that requires a sign-in."""
    account: Account = g.viewer
    return account


def get_visible_upload(version: str) -> Upload:
    """Return an upload that the viewer may read."""
    database = current_competition().database
    if not (viewer().is_staff or any(own.version == version for own in list_readable_uploads(database, viewer()))):
        raise unknown_version_error()
    return get_upload(database, version)


def team_for(upload: Upload) -> int:
    """Return the team for which the viewer looks at an upload, or acts on it.

    For a student, that is their own. After a split, two teams may hold an upload, so the staff's pages name the team.
    """
    holders = teams_holding(current_competition().database, upload.version)
    named = request.values.get("team", type=int)
    return viewer().team or (named if named and named in holders else holders[0])


def team_page_path(team: int) -> str:
    """Return the path at which the viewer sees this team's page."""
    return f"/staff/teams/{team}" if viewer().is_staff else "/me"


def session_cookie_name() -> str:
    """Return the name of the session cookie.

    Browsers share cookies between ports, so each competition uses a different name.
    """
    return f"{current_app.config['SESSION_COOKIE_NAME']}-session"


def client_address() -> str:
    return request.remote_addr or ""


def find_sender(app: Flask, headers: Mapping[str, str]) -> int | None:
    """Return the id of the account that is sending a request, or None. This needs only waitress's parsed headers."""
    environment = {f"HTTP_{name}": headers.get(name, "") for name in ("AUTHORIZATION", "COOKIE")}
    with app.request_context(
        environment | {"REQUEST_METHOD": "POST", "SERVER_NAME": "arena", "wsgi.url_scheme": "http"}
    ):
        if (token := _bearer_token()) is None:
            account = _account_from_cookie()
        else:
            account = tokens.account_for_secret(current_competition().database, token, tokens.TOKEN)
    return account.id if account else None


def _account_from_cookie() -> Account | None:
    secret = request.cookies.get(session_cookie_name())
    return tokens.account_for_secret(current_competition().database, secret, tokens.SESSION) if secret else None


def _bearer_token() -> str | None:
    """Return the request's bearer token, or None if it has none.

    Any other scheme of authorization is ignored. It is meant for a proxy, and a browser sends it automatically.
    """
    scheme, _, secret = request.headers.get("Authorization", "").strip().partition(" ")
    return secret.strip() if scheme.lower() == "bearer" else None


def _account_from_token(secret: str) -> Account:
    if account := tokens.account_for_secret(current_competition().database, secret, tokens.TOKEN):
        return account
    current_site().failed_sign_ins.count(client_address())
    raise RequestRefusedError(
        "That token is not valid here: it may have been reset. Get a new one on your page.", HTTPStatus.UNAUTHORIZED
    )


def _sign_in_instructions() -> str:
    if request.path.startswith("/api/"):
        return "Send your token, as `Authorization: Bearer TOKEN`."
    return "Open the sign-in link that your teacher gave you. If you have used it or lost it, ask for a new one."
