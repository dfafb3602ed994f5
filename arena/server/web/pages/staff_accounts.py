"""Serve the staff's page of accounts. A sign-in link is shown only once, because only its hash is stored."""

import io
from http import HTTPStatus

from flask import Blueprint, Response, request, send_file
from werkzeug.wrappers import Response as AnyResponse

from arena.common.text import csv_bytes, format_count
from arena.server import tokens
from arena.server.accounts import Account, add_staff, get_account, list_accounts, teams_by_id
from arena.server.class_changes import ClassChange, can_undo, plan_undo, save_roster_change, save_undo
from arena.server.enrolment import enrol_student, plan_roster, remove_account
from arena.server.errors import RequestRefusedError
from arena.server.invitations import invite, students_never_signed_in
from arena.server.web.access import STAFF, open_to, viewer
from arena.server.web.context import ask_first, current_competition, log_action, redirect_with_message, render_page
from arena.server.web.forms import fingerprint, require_as_seen
from arena.server.web.pages.staff import with_regrade_hint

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
        can_undo=can_undo(current_competition()),
        yet_to_sign_in=len(students_never_signed_in(database)),
    )


@routes.post("")
@open_to(STAFF)
def add() -> Response:
    name = request.form.get("name", "").strip()
    if "staff" in request.form:
        account, notes = add_staff(current_competition().database, name), list[str]()
    else:
        account, notes = enrol_student(current_competition(), name)
    log_action(f"Made {'a staff account' if account.is_staff else 'an account'} for {account.full_label}.")
    return _new_links_page([account], notes)


@routes.get("/roster")
@open_to(STAFF)
def preview_roster() -> Response:
    return _preview_page(plan_roster(current_competition()), is_undo=False)


@routes.post("/roster")
@open_to(STAFF)
def apply_roster() -> Response:
    competition = current_competition()
    with competition.database.transaction():
        change = plan_roster(competition)
        if not _is_confirmed(change):
            return _preview_page(change, is_undo=False)
        save_roster_change(competition, change, viewer().label)
    made = f"The accounts now match the roster. Made {format_count(len(change.added), 'account')}."
    return _new_links_page(change.added, [with_regrade_hint(made) if change.lines else made, *change.notes])


@routes.get("/undo")
@open_to(STAFF)
def preview_undo() -> Response:
    return _preview_page(plan_undo(current_competition()), is_undo=True)


@routes.post("/undo")
@open_to(STAFF)
def undo() -> AnyResponse:
    competition = current_competition()
    with competition.database.transaction():
        change = plan_undo(competition)
        if not _is_confirmed(change):
            return _preview_page(change, is_undo=True)
        save_undo(competition, change, viewer().label)
    return redirect_with_message("/staff/accounts", with_regrade_hint("The last change is undone."))


@routes.post("/links")
@open_to(STAFF)
def download_links() -> Response:
    if not (waiting := students_never_signed_in(current_competition().database)):
        raise RequestRefusedError("Every student has signed in.", HTTPStatus.CONFLICT)
    response = send_file(
        io.BytesIO(csv_bytes(invite(current_competition(), waiting))), as_attachment=True, download_name="links.csv"
    )
    response.headers["Cache-Control"] = "no-store"
    log_action(f"Downloaded links for {format_count(len(waiting), 'student')}.")
    return response


@routes.post(f"{_ACCOUNT_PATH}/link")
@open_to(STAFF)
def link(number: int) -> Response:
    account = get_account(current_competition().database, number)
    log_action(f"Made a link for {account.full_label}.")
    return _new_links_page([account], [])


@routes.get(f"{_ACCOUNT_PATH}/reset")
@open_to(STAFF)
def ask_to_reset(number: int) -> Response:
    account = get_account(current_competition().database, number)
    return ask_first(
        f"Reset the account of {account.full_label}?",
        [
            "It is signed out everywhere, and its links and tokens stop working.",
            "You get a new link for it. No upload is lost.",
        ],
        "Reset it",
        back="/staff/accounts",
        fields={"seen": _fingerprint_of_sign_ins(account)},
    )


@routes.post(f"{_ACCOUNT_PATH}/reset")
@open_to(STAFF)
def reset(number: int) -> Response:
    account = get_account(current_competition().database, number)
    with current_competition().database.transaction():
        require_as_seen(_fingerprint_of_sign_ins(account))
        tokens.revoke_all(current_competition().database, account)
        log_action(f"Reset the account of {account.full_label}.")
        return _new_links_page(
            [account], [f"{account.label} is signed out everywhere, and its earlier links and tokens no longer work."]
        )


@routes.post(f"{_ACCOUNT_PATH}/remove")
@open_to(STAFF)
def remove(number: int) -> AnyResponse:
    if number == viewer().id:
        raise RequestRefusedError("You cannot remove your own account.")
    account = get_account(current_competition().database, number)
    require_as_seen("signed in" if account.signed_in else "never signed in")
    remove_account(current_competition(), account)
    log_action(f"Removed the account of {account.full_label}.")
    return redirect_with_message("/staff/accounts", f"The account of {account.label} is removed.")


def _fingerprint_of_sign_ins(account: Account) -> str:
    """Return a value that changes with a reset, but not when whoever holds the account makes more tokens."""
    return fingerprint(tokens.list_secrets(current_competition().database, account)[-1:])


def _fingerprint_of_change(change: ClassChange) -> str:
    return fingerprint(change.lines, change.added)


def _is_confirmed(change: ClassChange) -> bool:
    """Return whether the form was sent from a preview of exactly this change, or the change needs no preview."""
    seen = request.form.get("seen")
    return seen == _fingerprint_of_change(change) if seen else not change.needs_confirmation


def _preview_page(change: ClassChange, is_undo: bool) -> Response:
    has_changed = "seen" in request.form
    status = HTTPStatus.CONFLICT if has_changed else HTTPStatus.OK
    return render_page(
        "staff_preview.html",
        status,
        change=change,
        is_undo=is_undo,
        has_changed=has_changed,
        seen=_fingerprint_of_change(change),
    )


def _new_links_page(people: list[Account], notes: list[str]) -> Response:
    return render_page(
        "staff_links.html",
        rows=invite(current_competition(), people),
        notes=notes,
        days=tokens.LIFETIME_DAYS[tokens.LINK],
    )
