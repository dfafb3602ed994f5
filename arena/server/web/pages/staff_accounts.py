"""Serve the staff's page of accounts. A sign-in link is shown only once, because only its hash is stored."""

import io
from http import HTTPStatus

from flask import Blueprint, Response, flash, redirect, request, send_file
from werkzeug.wrappers import Response as AnyResponse

from arena.common.text import csv_bytes, format_count
from arena.server import tokens
from arena.server.accounts import Account, add_staff, get_account, list_accounts, remove_account, teams_by_id
from arena.server.enrolment import enrol_roster, enrol_student
from arena.server.errors import RequestRefusedError
from arena.server.invitations import invite, students_never_signed_in
from arena.server.web.access import STAFF, open_to, viewer
from arena.server.web.context import current_competition, render_page

routes = Blueprint("staff_accounts", __name__, url_prefix="/staff/accounts")

_ACCOUNT_PATH = "/<int:number>"


@routes.get("")
@open_to(STAFF)
def accounts() -> Response:
    database = current_competition().database
    roster = current_competition().config.roster
    return render_page(
        "staff_accounts.html",
        accounts=list_accounts(database),
        teams=teams_by_id(database),
        on_roster=len(roster.students) if roster else 0,
        yet_to_sign_in=len(students_never_signed_in(database)),
    )


@routes.post("")
@open_to(STAFF)
def add() -> Response:
    name = request.form.get("name", "").strip()
    if "staff" in request.form:
        return _new_links_page([add_staff(current_competition().database, name)], [])
    enrolment = enrol_student(current_competition(), name)
    return _new_links_page(enrolment.added, enrolment.notes)


@routes.post("/roster")
@open_to(STAFF)
def from_roster() -> Response:
    enrolment = enrol_roster(current_competition())
    return _new_links_page(
        enrolment.added, [f"Made {format_count(len(enrolment.added), 'account')}.", *enrolment.notes]
    )


@routes.post("/links")
@open_to(STAFF)
def download_links() -> Response:
    if not (waiting := students_never_signed_in(current_competition().database)):
        raise RequestRefusedError("Every student has signed in.", HTTPStatus.CONFLICT)
    response = send_file(
        io.BytesIO(csv_bytes(invite(current_competition(), waiting))), as_attachment=True, download_name="links.csv"
    )
    response.headers["Cache-Control"] = "no-store"
    return response


@routes.post(f"{_ACCOUNT_PATH}/link")
@open_to(STAFF)
def link(number: int) -> Response:
    return _new_links_page([get_account(current_competition().database, number)], [])


@routes.post(f"{_ACCOUNT_PATH}/reset")
@open_to(STAFF)
def reset(number: int) -> Response:
    account = get_account(current_competition().database, number)
    with current_competition().database.transaction():
        tokens.revoke_all(current_competition().database, account)
        return _new_links_page(
            [account], [f"{account.label} is signed out everywhere, and earlier links and tokens are void."]
        )


@routes.post(f"{_ACCOUNT_PATH}/remove")
@open_to(STAFF)
def remove(number: int) -> AnyResponse:
    if number == viewer().id:
        raise RequestRefusedError("You cannot remove your own account.")
    account = get_account(current_competition().database, number)
    remove_account(current_competition().database, account)
    flash(f"The account of {account.label} is removed.")
    return redirect("/staff/accounts", HTTPStatus.SEE_OTHER)


def _new_links_page(people: list[Account], notes: list[str]) -> Response:
    return render_page(
        "staff_links.html",
        rows=invite(current_competition(), people),
        notes=notes,
        days=tokens.LIFETIME_DAYS[tokens.LINK],
    )
