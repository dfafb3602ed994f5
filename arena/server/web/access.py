"""Who is asking, and whether they may. A route that does not say whom it is open to is closed to everyone."""

from collections.abc import Callable
from dataclasses import dataclass
from enum import Enum
from http import HTTPStatus
from typing import TypeVar

from flask import current_app, g, request

from arena.common.errors import HostError
from arena.server import tokens
from arena.server.accounts import Account
from arena.server.refusals import Refused
from arena.server.uploads import Upload, no_such_version, upload_of
from arena.server.web.context import competition, site
from arena.server.web.listener import LOST, ROOM_FOR_A_FORM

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


_RULES: dict[object, AccessRule] = {}
"""By view."""


def open_to(audience: Audience, *, takes_files: bool = False, needs_form_token: bool = True) -> Callable[[View], View]:
    def opened(view: View) -> View:
        _RULES[view] = AccessRule(audience, takes_files, needs_form_token)
        return view

    return opened


def guard() -> None:
    """Runs before every view."""
    if request.endpoint is None:
        return  # No route fits, and Flask says so.
    token = _bearer_token()
    g.viewer = who = _by_cookie() if token is None else _by_token(token)
    if (rule := _RULES.get(current_app.view_functions[request.endpoint])) is None:
        raise Refused("This page is closed.", HTTPStatus.FORBIDDEN)
    if rule.audience is not ANYONE and who is None:
        raise Refused(_how_to_sign_in(), HTTPStatus.UNAUTHORIZED)
    if rule.audience is STAFF and not viewer().is_staff:
        raise Refused("This is for the staff.", HTTPStatus.FORBIDDEN)
    if rule.takes_files:
        request.max_content_length = competition().league.server.upload_size + ROOM_FOR_A_FORM
        if request.environ[LOST]:
            raise HostError("An upload found no room in the folder for temporary files. Free some space on its disk.")
    # Another site can make a browser send its cookie, but never a token.
    if rule.needs_form_token and token is None:
        current_app.extensions["csrf"].protect()


def viewer() -> Account:
    who: Account = g.viewer
    return who


def may_see(team: int) -> bool:
    who: Account | None = g.viewer
    return who is not None and (who.is_staff or who.team == team)


def own_upload(version: str) -> Upload:
    upload = upload_of(competition().database, version)
    if not may_see(upload.team):
        raise no_such_version()
    return upload


def home_of(team: int) -> str:
    return f"/staff/teams/{team}" if viewer().is_staff else "/me"


def session_cookie() -> str:
    """Browsers share cookies between ports, so each competition's has a name of its own."""
    return f"{current_app.config['SESSION_COOKIE_NAME']}-session"


def address_of_the_client() -> str:
    return request.remote_addr or ""


def _by_cookie() -> Account | None:
    secret = request.cookies.get(session_cookie())
    return tokens.holder_of(competition().database, secret, tokens.SESSION) if secret else None


def _bearer_token() -> str | None:
    """Any other scheme is meant for a proxy, and a browser sends it by itself."""
    scheme, _, secret = request.headers.get("Authorization", "").strip().partition(" ")
    return secret.strip() if scheme.lower() == "bearer" else None


def _by_token(secret: str) -> Account:
    if who := tokens.holder_of(competition().database, secret, tokens.TOKEN):
        return who
    site().attempts.require_one_left(address_of_the_client())
    site().attempts.note_failure(address_of_the_client())
    raise Refused(
        "That token is not valid here: it may have been reset. Get a new one on your page.", HTTPStatus.UNAUTHORIZED
    )


def _how_to_sign_in() -> str:
    if request.path.startswith("/api/"):
        return "Send your token, as `Authorization: Bearer TOKEN`."
    return "Open the sign-in link that your teacher gave you. If you have used it or lost it, ask for a new one."
