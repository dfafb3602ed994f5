"""Sign people in with a link.

Opening a link only shows a button, so that a visit by a mail scanner does not use up the link.
"""

from http import HTTPStatus

from flask import Blueprint, current_app, g, redirect
from werkzeug.wrappers import Response as AnyResponse

from arena.server import tokens
from arena.server.accounts import Account
from arena.server.errors import RequestRefusedError
from arena.server.web.access import ANYONE, client_address, open_to, session_cookie_name, viewer
from arena.server.web.context import current_competition, current_site, redirect_with_message, render_page

routes = Blueprint("signing_in", __name__)


@routes.get("/sign-in/<link>")
@open_to(ANYONE)
def sign_in_page(link: str) -> AnyResponse:
    if account := tokens.account_for_secret(current_competition().database, link, tokens.LINK):
        account.require_not_dropped()
        return render_page("sign_in.html", account=account)
    if g.viewer:
        return _go_to_own_page()
    raise _record_invalid_link()


@routes.post("/sign-in/<link>")
@open_to(ANYONE)
def sign_in(link: str) -> AnyResponse:
    if g.viewer and not tokens.account_for_secret(current_competition().database, link, tokens.LINK):
        return _go_to_own_page()
    account, secret = use_link(link, tokens.SESSION)
    response = redirect("/staff" if account.is_staff else "/me", HTTPStatus.SEE_OTHER)
    is_secure = current_app.config["SESSION_COOKIE_SECURE"]
    max_age_seconds = tokens.LIFETIME_DAYS[tokens.SESSION] * 86_400
    response.set_cookie(session_cookie_name(), secret, max_age_seconds, secure=is_secure, httponly=True, samesite="Lax")
    return response


def use_link(link: str, kind: str) -> tuple[Account, str]:
    """Exchange a sign-in link for a session or a token, and return the account and the new secret."""
    database = current_competition().database
    if account := tokens.account_for_secret(database, link, tokens.LINK):
        account.require_not_dropped()
        if signed_in := tokens.exchange(database, link, kind):
            return signed_in
    raise _record_invalid_link()


def _go_to_own_page() -> AnyResponse:
    """Answer a used link from somebody who is signed in. Many people keep their first link as a bookmark."""
    return redirect_with_message(
        "/staff" if viewer().is_staff else "/me", f"That link was used already. You are signed in as {viewer().label}."
    )


def _record_invalid_link() -> RequestRefusedError:
    """Count a failed sign-in for the client's address, and return the error to raise.

    A valid link is never held up, because a whole class may share one address.
    """
    current_site().failed_sign_ins.count(client_address())
    return RequestRefusedError(
        "This link has been used, has expired, or is incomplete. If you are signed in on another device, make a new "
        "link there. Otherwise ask your teacher for one.",
        HTTPStatus.FORBIDDEN,
    )
