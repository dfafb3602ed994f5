"""Define the command `accounts` and its subcommands, which manage the accounts of a live competition."""

import sys
from collections.abc import Mapping, Sequence
from pathlib import Path
from typing import TYPE_CHECKING

import click

from arena.cli import options
from arena.common.errors import InputError

if TYPE_CHECKING:
    from arena.server.accounts import Account
    from arena.server.competition import Competition

_name_argument = click.argument("name")


@click.group()
@options.results_folder
@click.pass_context
def accounts(context: click.Context, folder: Path) -> None:
    """Make a live competition's accounts, and their sign-in links.

    It works while the server runs. NAME is a whole name, or an id on the roster.

    \b
    Examples:
      arena accounts results/league roster --format csv > links.csv
      arena accounts results/league add "Ann Lee"
      arena accounts results/league reset "Ann Lee"
    """
    context.obj = folder


@accounts.command()
@_name_argument
@click.option("--staff", is_flag=True, help="They see everything, and run the competition.")
@options.text_or_json
@click.pass_obj
def add(folder: Path, name: str, staff: bool, output_format: str) -> None:
    """Make one account."""
    from arena.cli.terminal import warn
    from arena.server.accounts import add_staff
    from arena.server.competition import open_competition
    from arena.server.enrolment import enrol_student

    competition = open_competition(folder, may_be_new=True)
    account, notes = (add_staff(competition.database, name), []) if staff else enrol_student(competition, name)
    _log(competition, f"Made {'a staff account' if staff else 'an account'} for {account.full_label}.")
    if competition.league_file is None:
        notes.append(f"No server has run in {folder} yet, so the link has the default address.")
    for note in notes:
        warn(note)
    _show_new_link(competition, account, output_format)


@accounts.command()
@click.option("--dry-run", is_flag=True, help="Show what would change, and change nothing.")
@click.option("--yes", is_flag=True, help="Continue even if somebody gains or loses an upload.")
@options.table_json_or_csv
@click.pass_obj
def roster(folder: Path, dry_run: bool, yes: bool, output_format: str) -> None:
    """Make the accounts match the roster, and make links for all who need one.

    If somebody would gain or lose access to an upload, this shows a preview and stops, unless you add --yes.
    """
    from arena.cli.terminal import print_lines, warn
    from arena.common.system.programs import quote_for_shell
    from arena.common.text import format_count
    from arena.server.class_changes import save_roster_change
    from arena.server.competition import open_competition
    from arena.server.enrolment import plan_roster
    from arena.server.invitations import invite, students_never_signed_in
    from arena.server.staff_log import COMMAND_LINE

    competition = open_competition(folder)
    if dry_run:
        change = plan_roster(competition)
        if output_format == "table":
            print_lines(*(change.lines or ["The accounts already match the roster."]), *change.notes)
        else:
            _show_rows(change.rows, output_format)
        return
    with competition.database.transaction():
        change = plan_roster(competition)
        if change.needs_confirmation and not yes:
            preview = "\n".join(f"  {line}" for line in change.lines)
            raise InputError(
                f"This roster changes who can read an upload, or whose bot it is, so nothing was done.\n{preview}\n"
                "If all of that is right, run the command again with --yes."
            )
        save_roster_change(competition, change, COMMAND_LINE)
    _show_rows(invite(competition, students_never_signed_in(competition.database)), output_format)
    for note in (*change.lines_about_existing, f"Made {format_count(len(change.added), 'account')}.", *change.notes):
        warn(note)
    if change.lines_about_existing:
        warn(f"To undo this: arena accounts {quote_for_shell(folder)} undo")
    _warn_if_grades_are_outdated(competition)


@accounts.command()
@click.pass_obj
def undo(folder: Path) -> None:
    """Undo the last change of teams or access that came from the roster."""
    from arena.cli.terminal import print_lines
    from arena.server.class_changes import plan_undo, save_undo
    from arena.server.competition import open_competition
    from arena.server.staff_log import COMMAND_LINE

    competition = open_competition(folder)
    with competition.database.transaction():
        change = plan_undo(competition)
        save_undo(competition, change, COMMAND_LINE)
    print_lines("The last change is undone.", *change.lines, *change.notes)
    _warn_if_grades_are_outdated(competition)


@accounts.command()
@_name_argument
@options.text_or_json
@click.pass_obj
def link(folder: Path, name: str, output_format: str) -> None:
    """Give an account another link."""
    competition, account = _find_account(folder, name)
    _log(competition, f"Made a link for {account.full_label}.")
    _show_new_link(competition, account, output_format)


@accounts.command()
@_name_argument
@options.text_or_json
@click.pass_obj
def reset(folder: Path, name: str, output_format: str) -> None:
    """Sign an account out everywhere, and give it a new link."""
    from arena.server.tokens import revoke_all

    competition, account = _find_account(folder, name)
    revoke_all(competition.database, account)
    _log(competition, f"Reset the account of {account.full_label}.")
    _show_new_link(competition, account, output_format)


@accounts.command()
@_name_argument
@click.argument("row", metavar="ID")
@click.pass_obj
def tie(folder: Path, name: str, row: str) -> None:
    """Say which row of the roster an account now is."""
    from arena.cli.terminal import print_lines
    from arena.server.enrolment import link_to_roster_row

    competition, account = _find_account(folder, name)
    student = link_to_roster_row(competition, account, row)
    _log(competition, f"Tied the account of {account.full_label} to {student.full_label}.")
    print_lines(f"The account of {account.full_label} is now that of {student.full_label}.")
    _warn_if_grades_are_outdated(competition)


@accounts.command()
@_name_argument
@click.pass_obj
def remove(folder: Path, name: str) -> None:
    """Remove an account that has sent nothing."""
    from arena.cli.terminal import print_lines
    from arena.server.enrolment import remove_account

    competition, account = _find_account(folder, name)
    remove_account(competition, account)
    _log(competition, f"Removed the account of {account.full_label}.")
    print_lines(f"The account of {account.full_label} is removed.")


@accounts.command("list")
@options.table_json_or_csv
@click.pass_obj
def list_all(folder: Path, output_format: str) -> None:
    """Show the accounts."""
    from arena.server.accounts import list_accounts, teams_by_id
    from arena.server.competition import open_competition

    database = open_competition(folder).database
    all_accounts = list_accounts(database)
    teams = teams_by_id(database)
    rows = [
        {
            "name": account.label,
            "id": account.student_id,
            "team": teams[account.team].on_roster if account.team and not account.is_dropped else "",
            "alias": teams[account.team].alias if account.team else "",
            "staff": account.is_staff,
            "signed_in": account.signed_in is not None,
            "closed": account.is_dropped,
        }
        for account in all_accounts
    ]
    _show_rows(rows, output_format)


def _find_account(folder: Path, name: str) -> tuple["Competition", "Account"]:
    from arena.server.accounts import find_account
    from arena.server.competition import open_competition

    competition = open_competition(folder)
    return competition, find_account(competition.database, name)


def _log(competition: "Competition", text: str) -> None:
    from arena.server.staff_log import COMMAND_LINE, record_action

    record_action(competition.database, COMMAND_LINE, text)


def _warn_if_grades_are_outdated(competition: "Competition") -> None:
    from arena.cli.terminal import warn
    from arena.server.final_results import is_marked_outdated

    if is_marked_outdated(competition):
        warn("The final's grades are from before this change. Grade again, on the server's Final page.")


def _show_new_link(competition: "Competition", account: "Account", output_format: str) -> None:
    """Create a sign-in link for the account, and print it.

    An API token is issued only with `--format json`, which is for scripts, so that none is left in a teacher's
    terminal.
    """
    from arena.cli.terminal import print_json, print_lines
    from arena.server import tokens

    new_link = tokens.new_link(competition, account)
    if output_format == "json":
        token = tokens.issue(competition.database, account, tokens.TOKEN)
        print_json({"name": account.label, "link": new_link, "token": token})
    else:
        print_lines(f"The link for {account.full_label}, which works once:", f"  {new_link}")


def _show_rows(rows: Sequence[Mapping[str, object]], output_format: str) -> None:
    from arena.cli.terminal import print_json, print_lines, show_table
    from arena.common.text import write_csv

    if output_format == "json":
        print_json(rows)
    elif output_format == "csv":
        write_csv(rows, sys.stdout)
    elif rows and "link" in rows[0]:  # A table would break the links over several lines.
        print_lines(*(f"{row['link']}  {row['name']}  {row['id']}".rstrip() for row in rows))
    elif rows:
        headers = list(rows[0])
        cells = [list(map(_format_cell, row.values())) for row in rows]
        show_table(headers, cells, text_columns=headers)


def _format_cell(value: object) -> object:
    if isinstance(value, bool):
        return "yes" if value else ""
    return value
