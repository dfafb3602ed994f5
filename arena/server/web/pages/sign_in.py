"""Sign people in with a link, and sign them out.

Opening a link only shows a button, so that a visit by a mail scanner does not use up the link.
"""

from http import HTTPStatus

from flask import Blueprint, Response, current_app, redirect, request
from werkzeug.wrappers import Response as AnyResponse

from arena.server import tokens
from arena.server.accounts import Account
from arena.server.errors import RequestRefusedError
from arena.server.web.access import ANYONE, MEMBERS, client_address, open_to, session_cookie_name, viewer
from arena.server.web.context import current_competition, current_site, render_page

routes = Blueprint("signing_in", __name__)


@routes.get("/sign-in/<link>")
@open_to(ANYONE)
def sign_in_page(link: str) -> Response:
    current_site().sign_in_limiter.require_attempt_left(client_address())
    if (account := tokens.account_for_secret(current_competition().database, link, tokens.LINK)) is None:
        raise _record_invalid_link()
    return render_page("sign_in.html", account=account)


@routes.post("/sign-in/<link>")
@open_to(ANYONE)
def sign_in(link: str) -> AnyResponse:
    account, secret = use_link(link, tokens.SESSION)
    response = redirect("/staff" if account.is_staff else "/me", HTTPStatus.SEE_OTHER)
    is_secure = current_app.config["SESSION_COOKIE_SECURE"]
    max_age_seconds = tokens.LIFETIME_DAYS[tokens.SESSION] * 86_400
    response.set_cookie(session_cookie_name(), secret, max_age_seconds, secure=is_secure, httponly=True, samesite="Lax")
    return response


@routes.post("/sign-out")
@open_to(MEMBERS)
def sign_out() -> AnyResponse:
    tokens.revoke(current_competition().database, request.cookies.get(session_cookie_name(), ""))
    response = redirect("/", HTTPStatus.SEE_OTHER)
    response.delete_cookie(session_cookie_name())
    return response


@routes.post("/me/link")
@open_to(MEMBERS)
def create_link() -> Response:
    return render_page(
        "secret.html",
        link=tokens.new_link(current_competition(), viewer()),
        token=None,
        address=current_competition().address,
    )


@routes.post("/me/token")
@open_to(MEMBERS)
def create_token() -> Response:
    token = tokens.issue(current_competition().database, viewer(), tokens.TOKEN)
    return render_page("secret.html", link=None, token=token, address=current_competition().address)


def use_link(link: str, kind: str) -> tuple[Account, str]:
    """Exchange a sign-in link for a session or a token, and return the account and the new secret."""
    current_site().sign_in_limiter.require_attempt_left(client_address())
    if (signed_in := tokens.exchange(current_competition().database, link, kind)) is None:
        raise _record_invalid_link()
    return signed_in


def _record_invalid_link() -> RequestRefusedError:
    """Count a failed sign-in for the client's address, and return the error to raise."""
    current_site().sign_in_limiter.record_failure(client_address())
    return RequestRefusedError(
        "This link has been used, has expired, or is not whole. Where you are signed in, your page gives you another. "
        "Or ask your teacher for a new one.",
        HTTPStatus.FORBIDDEN,
    )
