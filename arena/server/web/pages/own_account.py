"""Let people list, create and revoke their own links and tokens, and sign out."""

from http import HTTPStatus

from flask import Blueprint, Response, g, redirect, request
from werkzeug.wrappers import Response as AnyResponse

from arena.server import tokens
from arena.server.deadlines import Calendar
from arena.server.web.access import MEMBERS, open_to, session_cookie_name, viewer
from arena.server.web.context import current_competition, redirect_with_message, render_page

routes = Blueprint("own_account", __name__)


@routes.get("/me/account")
@open_to(MEMBERS)
def account() -> Response:
    return render_page(
        "account.html",
        secrets=tokens.list_secrets(current_competition().database, viewer()),
        this_browser=tokens.id_of(_session_secret()),
        calendar=Calendar(current_competition()),
    )


@routes.post("/me/revoke")
@open_to(MEMBERS)
def revoke() -> AnyResponse:
    tokens.revoke_by_id(current_competition().database, viewer(), request.form.get("id", ""))
    return redirect_with_message("/me/account", "It no longer works.")


@routes.post("/me/link")
@open_to(MEMBERS)
def create_link() -> Response:
    return _secret_page(link=tokens.new_link(current_competition(), viewer()))


@routes.post("/me/token")
@open_to(MEMBERS)
def create_token() -> Response:
    return _secret_page(token=tokens.issue(current_competition().database, viewer(), tokens.TOKEN))


@routes.get("/sign-out")
@open_to(MEMBERS)
def ask_to_sign_out() -> Response:
    return render_page("sign_out.html", days=tokens.LIFETIME_DAYS[tokens.LINK])


@routes.post("/sign-out")
@open_to(MEMBERS)
def sign_out() -> AnyResponse:
    link = tokens.new_link(current_competition(), viewer()) if "with_link" in request.form else None
    tokens.revoke(current_competition().database, _session_secret())
    g.viewer = None
    response = _secret_page(link=link) if link else redirect("/", HTTPStatus.SEE_OTHER)
    response.delete_cookie(session_cookie_name())
    return response


def _session_secret() -> str:
    return request.cookies.get(session_cookie_name(), "")


def _secret_page(link: str | None = None, token: str | None = None) -> Response:
    secret_id = tokens.id_of(token) if token else None
    return render_page(
        "secret.html", link=link, token=token, secret_id=secret_id, address=current_competition().address
    )
