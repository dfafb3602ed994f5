"""accounts."""

import sys
from collections.abc import Mapping, Sequence
from pathlib import Path
from typing import TYPE_CHECKING

import click

from arena.cli import options

if TYPE_CHECKING:
    from arena.server.accounts import Account
    from arena.server.competition import Competition

_who = click.argument("name")


@click.group()
@options.results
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
@_who
@click.option("--staff", is_flag=True, help="They see everything, and run the competition.")
@options.text_or_json
@click.pass_obj
def add(folder: Path, name: str, staff: bool, style: str) -> None:
    """Make one account."""
    from arena.cli.terminal import warn
    from arena.server.accounts import add_staff
    from arena.server.competition import open_competition
    from arena.server.enrolment import Enrolment, enrol_one

    competition = open_competition(folder, may_be_new=True)
    done = Enrolment([add_staff(competition.database, name)]) if staff else enrol_one(competition, name)
    if competition.league_file is None:
        done.notes.append(f"No server has run in {folder} yet, so the link has the default address.")
    for note in done.notes:
        warn(note)
    _hand_out(competition, done.added[0], style)


@accounts.command()
@options.table_json_or_csv
@click.pass_obj
def roster(folder: Path, style: str) -> None:
    """Make the roster's accounts, and links for all yet to sign in."""
    from arena.cli.terminal import warn
    from arena.common.text import count
    from arena.server.competition import open_competition
    from arena.server.enrolment import enrol_roster
    from arena.server.invitations import invite, yet_to_sign_in

    competition = open_competition(folder)
    done = enrol_roster(competition)
    _show(invite(competition, yet_to_sign_in(competition.database)), style)
    for note in (f"Made {count(len(done.added), 'account')}.", *done.notes):
        warn(note)


@accounts.command()
@_who
@options.text_or_json
@click.pass_obj
def link(folder: Path, name: str, style: str) -> None:
    """Give an account another link."""
    _hand_out(*_find(folder, name), style)


@accounts.command()
@_who
@options.text_or_json
@click.pass_obj
def reset(folder: Path, name: str, style: str) -> None:
    """Sign an account out everywhere, and give it a new link."""
    from arena.server.tokens import revoke_all

    competition, account = _find(folder, name)
    revoke_all(competition.database, account)
    _hand_out(competition, account, style)


@accounts.command()
@_who
@click.argument("row", metavar="ID")
@click.pass_obj
def tie(folder: Path, name: str, row: str) -> None:
    """Say which row of the roster an account now is."""
    from arena.cli.terminal import say
    from arena.server.enrolment import tie_to_row

    competition, account = _find(folder, name)
    say(f"The account of {account.full_label} is now that of {tie_to_row(competition, account, row).full_label}.")


@accounts.command()
@_who
@click.pass_obj
def remove(folder: Path, name: str) -> None:
    """Remove an account that has sent nothing."""
    from arena.cli.terminal import say
    from arena.server.accounts import remove_account

    competition, account = _find(folder, name)
    remove_account(competition.database, account)
    say(f"The account of {account.full_label} is removed.")


@accounts.command("list")
@options.table_json_or_csv
@click.pass_obj
def list_all(folder: Path, style: str) -> None:
    """Show the accounts."""
    from arena.server.accounts import accounts_in, teams_in
    from arena.server.competition import open_competition

    database = open_competition(folder).database
    everyone, teams = accounts_in(database), teams_in(database)
    rows = [
        {
            "name": account.label,
            "id": account.student_id,
            "team": teams[account.team].on_roster if account.team else "",
            "alias": teams[account.team].alias if account.team else "",
            "staff": account.is_staff,
            "signed_in": account.signed_in is not None,
        }
        for account in everyone
    ]
    _show(rows, style)


def _find(folder: Path, name: str) -> tuple["Competition", "Account"]:
    from arena.server.accounts import account_called
    from arena.server.competition import open_competition

    competition = open_competition(folder)
    return competition, account_called(competition.database, name)


def _hand_out(competition: "Competition", account: "Account", style: str) -> None:
    """Only a script gets a token, so that none lies about in a teacher's terminal."""
    from arena.cli.terminal import print_json, say
    from arena.server import tokens

    new_link = tokens.new_link(competition, account)
    if style == "json":
        token = tokens.issue(competition.database, account, tokens.TOKEN)
        print_json({"name": account.label, "link": new_link, "token": token})
    else:
        say(f"The link for {account.full_label}, which works once:", f"  {new_link}")


def _show(rows: Sequence[Mapping[str, object]], style: str) -> None:
    from arena.cli.terminal import print_json, say, show_table
    from arena.common.text import write_csv

    if style == "json":
        print_json(rows)
    elif style == "csv":
        write_csv(rows, sys.stdout)
    elif rows and "link" in rows[0]:  # A table would fold the links.
        say(*(f"{row['link']}  {row['name']}  {row['id']}".rstrip() for row in rows))
    elif rows:
        show_table(list(rows[0]), ([*map(_cell, row.values())] for row in rows), left=list(rows[0]))


def _cell(value: object) -> object:
    if isinstance(value, bool):
        return "yes" if value else ""
    return value
