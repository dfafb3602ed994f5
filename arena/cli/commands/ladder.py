"""submit and retire."""

import sys
from collections.abc import Sequence
from pathlib import Path

import click

import arena
from arena.cli import options
from arena.common.errors import InputError


@click.command()
@click.argument("bot")
@click.option("--to", "folder", required=True, metavar="DIR|URL", help="A ladder's folder, new or not, or a server.")
@click.option("--name", metavar="NAME", help="What to call this version.  [default: the bot's name, numbered]")
@click.option("--author", metavar="NAME", help="Whose it is.")
@click.option("--env", "variables", multiple=True, metavar="K=V", help="Set a variable for it. It may be repeated.")
@click.option("--args", "arguments", multiple=True, metavar="ARGS", help="Its arguments, such as '--depth 3'.")
@options.text_or_json
def submit(
    bot: str,
    folder: str,
    name: str | None,
    author: str | None,
    variables: Sequence[str],
    arguments: Sequence[str],
    style: str,
) -> None:
    """Check a bot, and add it to a ladder as a new version.

    The ladder keeps a copy, and a run that is going takes it in. The exit status is 2 if it fails its check.

    \b
    Examples:
      arena submit my_bot --to ladder --name v1 && arena run ladder/league.yaml
      arena submit my_bot --to ladder --name deep --env DEPTH=3
      arena submit my_bot --to https://arena.example.org
    """
    from arena.cli.progress_display import ProgressDisplay
    from arena.cli.terminal import print_json, say
    from arena.cli.views.check import show_check
    from arena.workbench.ladder.folder import is_a_server

    entry = options.with_settings(bot, variables, arguments, "--")
    with ProgressDisplay(quiet=True) as display:
        sent = arena.submit(entry, folder, name=name, author=author, progress=display)
    if style == "json":
        print_json({"version": sent.version, "status": sent.status, "name": sent.name, "reason": sent.reason})
    elif is_a_server(folder):
        _show_upload(sent)
    elif sent.check and not sent.check.passed:
        show_check(sent.check)
        say("", f"It was rejected, and the ladder plays on without it. Its source is kept as {sent.version}.")
    else:
        if sent.check:
            say(*sent.check.account, *(f"Warning: {text}" for text in sent.check.warnings))
        say(f"{sent.name} is on the ladder, as version {sent.version}.", *_how_to_run(Path(folder)))
    if sent.status == "rejected":
        sys.exit(InputError.exit_status)


def _show_upload(sent: "arena.Submission") -> None:
    from arena.cli.terminal import say
    from arena.cli.views.check import show_check

    if sent.check:
        show_check(sent.check)
    if sent.status == "playing":
        say("", f"Version {sent.version} now plays for {sent.name}.")
    elif sent.status == "retired":
        say("", f"Version {sent.version} passed, but another has taken its place. Your page shows which.")
    elif sent.check and sent.check.passed and sent.reason:  # The ladder has benched it already.
        say("", sent.reason)
    else:
        say("", "It was rejected, and changes nothing on the ladder.")


def _how_to_run(folder: Path) -> list[str]:
    from arena.cli.terminal import shell_word
    from arena.tournament.api import default_folder
    from arena.workbench.ladder.folder import find_home

    home = find_home(folder)
    if home.league is None or home.league.path is None:
        return []
    is_default = default_folder(home.league).resolve() == home.folder.resolve()
    out = "" if is_default else f" --out {shell_word(home.folder)}"
    return [f"Unless a run is going, play it with: arena run {shell_word(home.league.path)}{out}"]


@click.command()
@options.results
@click.argument("versions", metavar="VERSION...", nargs=-1, required=True)
def retire(folder: Path, versions: Sequence[str]) -> None:
    """Take versions off a ladder, by name or id.

    Their games no longer count. `arena versions DIR --get` still gives their source.

    \b
    Example:
      arena retire ladder v1 v2
    """
    from arena.cli.terminal import say

    retired = arena.retire(folder, *versions)
    names = {row["version"]: row["bot"] for row in arena.load(folder).versions()}
    say(*(f"{names[version]} ({version}) is retired." for version in retired))


COMMANDS = [submit, retire]
