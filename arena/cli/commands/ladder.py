"""Define the commands for a ladder: `submit` and `retire`."""

import sys
from collections.abc import Sequence
from pathlib import Path

import click

import arena
from arena.cli import options
from arena.common.errors import InputError


@click.command()
@click.argument("bot")
@click.option(
    "--to", "folder", required=True, metavar="DIR|URL", help="A ladder's folder, a new folder, or a server's address."
)
@click.option("--name", metavar="NAME", help="What to call this version.  [default: the bot's name, numbered]")
@click.option("--author", metavar="NAME", help="The name of its author.")
@click.option("--env", "variables", multiple=True, metavar="K=V", help="Set a variable for it. It may be repeated.")
@click.option("--args", "arguments", multiple=True, metavar="ARGS", help="Its arguments, such as '--depth 3'.")
@click.option("--game", metavar="NAME", help="The game that the ladder plays, if the ladder is new.")
@options.text_or_json
def submit(
    bot: str,
    folder: str,
    name: str | None,
    author: str | None,
    variables: Sequence[str],
    arguments: Sequence[str],
    game: str | None,
    output_format: str,
) -> None:
    """Check a bot, and add it to a ladder as a new version.

    The ladder keeps a copy, and a running ladder starts to play it. The exit status is 2 if it fails its check.

    \b
    Examples:
      arena submit my_bot --to ladder --name v1 && arena run ladder/league.yaml
      arena submit my_bot --to ladder --name deep --env DEPTH=3
      arena submit my_bot --to https://arena.example.org
    """
    from arena.cli.progress_display import ProgressDisplay
    from arena.cli.terminal import print_json, print_lines
    from arena.cli.views.check import show_check
    from arena.workbench.ladder.folder import is_server_url

    entry = options.make_bot_entry(bot, variables, arguments, "--")
    with ProgressDisplay(quiet=True) as display:
        submission = arena.submit(entry, folder, name=name, author=author, game=game, progress=display)
    if output_format == "json":
        print_json(
            {
                "version": submission.version,
                "status": submission.status,
                "name": submission.name,
                "reason": submission.reason,
            }
        )
    elif is_server_url(folder):
        _show_upload(submission)
    elif submission.check and not submission.check.passed:
        show_check(submission.check)
        print_lines("", f"It was rejected, so it is not on the ladder. Its source is kept as {submission.version}.")
    else:
        if submission.check:
            print_lines(*submission.check.account, *(f"Warning: {text}" for text in submission.check.warnings))
        print_lines(f"{submission.name} is on the ladder, as version {submission.version}.", *_run_hint(Path(folder)))
    if submission.status == "rejected":
        sys.exit(InputError.exit_status)


def _show_upload(submission: "arena.Submission") -> None:
    """Print what a server did with an uploaded bot."""
    from arena.cli.terminal import print_lines
    from arena.cli.views.check import show_check

    if submission.check:
        show_check(submission.check)
    if submission.status == "playing":
        print_lines("", f"Version {submission.version} now plays for {submission.name}.")
    elif submission.status == "retired":
        print_lines("", f"Version {submission.version} passed, but another has taken its place. Your page shows which.")
    elif submission.check and submission.check.passed and submission.reason:
        # It passed its check, but the ladder has already taken it out of play.
        print_lines("", submission.reason)
    else:
        print_lines("", "It was rejected, and changes nothing on the ladder.")


def _run_hint(folder: Path) -> list[str]:
    """Return a line with the command that plays this ladder, or no line if its league file is not known."""
    from arena.common.system.programs import quote_for_shell
    from arena.tournament.api import default_folder
    from arena.workbench.ladder.folder import find_ladder_folder

    home = find_ladder_folder(folder)
    if home.league is None or home.league.path is None:
        return []
    is_default = default_folder(home.league).resolve() == home.folder.resolve()
    out = "" if is_default else f" --out {quote_for_shell(home.folder)}"
    return [f"If the ladder is not running, start it with: arena run {quote_for_shell(home.league.path)}{out}"]


@click.command()
@options.results_folder
@click.argument("versions", metavar="VERSION...", nargs=-1, required=True)
def retire(folder: Path, versions: Sequence[str]) -> None:
    """Take versions off a ladder, by name or id.

    Their games no longer count. `arena versions DIR --get` still gives their source.

    \b
    Example:
      arena retire ladder v1 v2
    """
    from arena.cli.terminal import print_lines

    retired = arena.retire(folder, *versions)
    names = {row["version"]: row["bot"] for row in arena.load(folder).versions()}
    print_lines(*(f"{names[version]} ({version}) is retired." for version in retired))


COMMANDS = [submit, retire]
