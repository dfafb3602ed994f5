"""The staff's page of accounts. A link is shown once, since only its hash is kept."""

import io
from http import HTTPStatus

from flask import Blueprint, Response, flash, redirect, request, send_file
from werkzeug.wrappers import Response as AnyResponse

from arena.common.text import count, csv_bytes
from arena.server import tokens
from arena.server.accounts import Account, account_numbered, accounts_in, add_staff, remove_account, teams_in
from arena.server.enrolment import enrol_one, enrol_roster
from arena.server.invitations import invite, yet_to_sign_in
from arena.server.refusals import Refused
from arena.server.web.access import STAFF, open_to, viewer
from arena.server.web.context import competition, page

routes = Blueprint("staff_accounts", __name__, url_prefix="/staff/accounts")

_ONE = "/<int:number>"


@routes.get("")
@open_to(STAFF)
def accounts() -> Response:
    database, roster = competition().database, competition().terms.roster
    return page(
        "staff_accounts.html",
        accounts=accounts_in(database),
        teams=teams_in(database),
        on_roster=len(roster.students) if roster else 0,
        yet_to_sign_in=len(yet_to_sign_in(database)),
    )


@routes.post("")
@open_to(STAFF)
def add() -> Response:
    name = request.form.get("name", "").strip()
    if "staff" in request.form:
        return _links([add_staff(competition().database, name)], [])
    done = enrol_one(competition(), name)
    return _links(done.added, done.notes)


@routes.post("/roster")
@open_to(STAFF)
def from_roster() -> Response:
    done = enrol_roster(competition())
    return _links(done.added, [f"Made {count(len(done.added), 'account')}.", *done.notes])


@routes.post("/links")
@open_to(STAFF)
def links_as_a_file() -> Response:
    if not (waiting := yet_to_sign_in(competition().database)):
        raise Refused("Every student has signed in.", HTTPStatus.CONFLICT)
    response = send_file(
        io.BytesIO(csv_bytes(invite(competition(), waiting))), as_attachment=True, download_name="links.csv"
    )
    response.headers["Cache-Control"] = "no-store"
    return response


@routes.post(f"{_ONE}/link")
@open_to(STAFF)
def link(number: int) -> Response:
    return _links([account_numbered(competition().database, number)], [])


@routes.post(f"{_ONE}/reset")
@open_to(STAFF)
def reset(number: int) -> Response:
    account = account_numbered(competition().database, number)
    with competition().database.transaction():
        tokens.revoke_all(competition().database, account)
        return _links([account], [f"{account.label} is signed out everywhere, and earlier links and tokens are void."])


@routes.post(f"{_ONE}/remove")
@open_to(STAFF)
def remove(number: int) -> AnyResponse:
    if number == viewer().id:
        raise Refused("You cannot remove your own account.")
    remove_account(competition().database, account := account_numbered(competition().database, number))
    flash(f"The account of {account.label} is removed.")
    return redirect("/staff/accounts", HTTPStatus.SEE_OTHER)


def _links(people: list[Account], notes: list[str]) -> Response:
    return page("staff_links.html", rows=invite(competition(), people), notes=notes, days=tokens.DAYS[tokens.LINK])
