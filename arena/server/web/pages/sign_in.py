"""Signing in by a link, and out. Opening a link only shows a button, so a mail scanner's visit does not use it up."""

from http import HTTPStatus

from flask import Blueprint, Response, current_app, redirect, request
from werkzeug.wrappers import Response as AnyResponse

from arena.server import tokens
from arena.server.accounts import Account
from arena.server.refusals import Refused
from arena.server.web.access import ANYONE, MEMBERS, address_of_the_client, open_to, session_cookie, viewer
from arena.server.web.context import competition, page, site

routes = Blueprint("signing_in", __name__)


@routes.get("/sign-in/<link>")
@open_to(ANYONE)
def offer(link: str) -> Response:
    site().attempts.require_one_left(address_of_the_client())
    if (account := tokens.holder_of(competition().database, link, tokens.LINK)) is None:
        raise _spent()
    return page("sign_in.html", account=account)


@routes.post("/sign-in/<link>")
@open_to(ANYONE)
def sign_in(link: str) -> AnyResponse:
    account, secret = use_link(link, tokens.SESSION)
    response = redirect("/staff" if account.is_staff else "/me", HTTPStatus.SEE_OTHER)
    is_secure, seconds = current_app.config["SESSION_COOKIE_SECURE"], tokens.DAYS[tokens.SESSION] * 86_400
    response.set_cookie(session_cookie(), secret, seconds, secure=is_secure, httponly=True, samesite="Lax")
    return response


@routes.post("/sign-out")
@open_to(MEMBERS)
def sign_out() -> AnyResponse:
    tokens.revoke(competition().database, request.cookies.get(session_cookie(), ""))
    response = redirect("/", HTTPStatus.SEE_OTHER)
    response.delete_cookie(session_cookie())
    return response


@routes.post("/me/link")
@open_to(MEMBERS)
def own_link() -> Response:
    return page("secret.html", link=tokens.new_link(competition(), viewer()), token=None, address=competition().address)


@routes.post("/me/token")
@open_to(MEMBERS)
def own_token() -> Response:
    token = tokens.issue(competition().database, viewer(), tokens.TOKEN)
    return page("secret.html", link=None, token=token, address=competition().address)


def use_link(link: str, kind: str) -> tuple[Account, str]:
    site().attempts.require_one_left(address_of_the_client())
    if (signed_in := tokens.exchange(competition().database, link, kind)) is None:
        raise _spent()
    return signed_in


def _spent() -> Refused:
    site().attempts.note_failure(address_of_the_client())
    return Refused(
        "This link has been used, has expired, or is not whole. Where you are signed in, your page gives you another. "
        "Or ask your teacher for a new one.",
        HTTPStatus.FORBIDDEN,
    )
