"""Define the command `accounts` and its subcommands, which manage the accounts of a live competition."""

import sys
from collections.abc import Mapping, Sequence
from pathlib import Path
from typing import TYPE_CHECKING

import click

from arena.cli import options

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
    from arena.server.enrolment import Enrolment, enrol_student

    competition = open_competition(folder, may_be_new=True)
    enrolment = Enrolment([add_staff(competition.database, name)]) if staff else enrol_student(competition, name)
    if competition.league_file is None:
        enrolment.notes.append(f"No server has run in {folder} yet, so the link has the default address.")
    for note in enrolment.notes:
        warn(note)
    _show_new_link(competition, enrolment.added[0], output_format)


@accounts.command()
@options.table_json_or_csv
@click.pass_obj
def roster(folder: Path, output_format: str) -> None:
    """Make the roster's accounts, and links for all yet to sign in."""
    from arena.cli.terminal import warn
    from arena.common.text import format_count
    from arena.server.competition import open_competition
    from arena.server.enrolment import enrol_roster
    from arena.server.invitations import invite, students_never_signed_in

    competition = open_competition(folder)
    enrolment = enrol_roster(competition)
    _show_rows(invite(competition, students_never_signed_in(competition.database)), output_format)
    for note in (f"Made {format_count(len(enrolment.added), 'account')}.", *enrolment.notes):
        warn(note)


@accounts.command()
@_name_argument
@options.text_or_json
@click.pass_obj
def link(folder: Path, name: str, output_format: str) -> None:
    """Give an account another link."""
    _show_new_link(*_find_account(folder, name), output_format)


@accounts.command()
@_name_argument
@options.text_or_json
@click.pass_obj
def reset(folder: Path, name: str, output_format: str) -> None:
    """Sign an account out everywhere, and give it a new link."""
    from arena.server.tokens import revoke_all

    competition, account = _find_account(folder, name)
    revoke_all(competition.database, account)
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
    print_lines(
        f"The account of {account.full_label} is now that of "
        f"{link_to_roster_row(competition, account, row).full_label}."
    )


@accounts.command()
@_name_argument
@click.pass_obj
def remove(folder: Path, name: str) -> None:
    """Remove an account that has sent nothing."""
    from arena.cli.terminal import print_lines
    from arena.server.accounts import remove_account

    competition, account = _find_account(folder, name)
    remove_account(competition.database, account)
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
            "team": teams[account.team].on_roster if account.team else "",
            "alias": teams[account.team].alias if account.team else "",
            "staff": account.is_staff,
            "signed_in": account.signed_in is not None,
        }
        for account in all_accounts
    ]
    _show_rows(rows, output_format)


def _find_account(folder: Path, name: str) -> tuple["Competition", "Account"]:
    from arena.server.accounts import find_account
    from arena.server.competition import open_competition

    competition = open_competition(folder)
    return competition, find_account(competition.database, name)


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
