"""Define the commands for a live competition: `serve`, `backup` and `login`."""

import os
import sys
from contextlib import suppress
from importlib.util import find_spec
from pathlib import Path
from typing import TYPE_CHECKING

import click

from arena.cli import options
from arena.common.errors import HostError

if TYPE_CHECKING:
    from arena.common.progress import Progress
    from arena.server.web.serve import StartupDetails


@click.command()
@click.argument("league", type=options.PATH)
@click.option(
    "--out", type=options.PATH, metavar="DIR", help="The folder for all its data.  [default: results/<file's stem>]"
)
@click.option("--host", default="127.0.0.1", show_default=True, metavar="HOST", help="The address to listen on.")
@click.option(
    "--port",
    type=click.IntRange(0, 65535),
    default=8000,
    metavar="N",
    help="The port. 0 chooses a free one.  [default: 8000]",
)
@click.option("--url", metavar="URL", help="The address that students use, if there is a proxy.")
@click.option(
    "--workers", type=int, metavar="N", help="How many tables to play at once.  [default: the cores, minus one]"
)
@options.cluster
@click.option("--fresh", is_flag=True, help="Set the games aside, after a change of rules. Accounts and uploads stay.")
def serve(
    league: Path,
    out: Path | None,
    host: str,
    port: int,
    url: str | None,
    workers: int | None,
    cluster: str | None,
    fresh: bool,
) -> None:
    """Run a live competition that a class uploads to.

    It prints a link for the teacher to sign in with. Ctrl-C stops it, and the same command continues.

    \b
    Examples:
      arena init class --classroom && cd class && arena serve league.yaml
      arena serve league.yaml --url https://arena.example.org
    """
    from arena.common.extras import extra_advice

    if not all(map(find_spec, ("flask", "flask_wtf", "waitress"))):
        raise HostError(f"`arena serve` needs Flask and Waitress. {extra_advice('serve')}")
    from arena.server.web.http_server import ListenAddress
    from arena.server.web.serve import serve
    from arena.tournament.run import RunOptions

    serve(
        league,
        out,
        ListenAddress(host, port, url),
        RunOptions(workers, cluster, fresh=fresh),
        _show_notes,
        _show_startup_message,
    )


def _show_startup_message(started: "StartupDetails") -> None:
    from arena.cli.terminal import print_lines
    from arena.common.system.programs import quote_for_shell

    folder = os.path.relpath(started.folder) if started.folder.is_relative_to(Path.cwd()) else started.folder
    proxy_clause = "" if started.address == started.direct_url else f", through a proxy to {started.direct_url}"
    print_lines(
        f"The competition is at {started.address}{proxy_clause}", f"It is kept in {folder}. Ctrl-C stops it.", ""
    )
    if started.link:
        print_lines("Sign in as the teacher, with this link. It works once:", f"  {started.link}")
    else:
        print_lines(f"For another sign-in link: arena accounts {quote_for_shell(folder)} link NAME")
    sys.stdout.flush()


def _show_notes(progress: "Progress") -> None:
    from arena.cli.terminal import warn

    if progress.stage == "note":
        with suppress(OSError):  # The server must keep running if its log's disk is full or its reader has gone.
            warn(progress.message)


@click.command()
@options.results_folder
@click.argument("destination", metavar="DEST", type=options.PATH)
def backup(folder: Path, destination: Path) -> None:
    """Copy a results folder safely, even while it is being served.

    DEST is a new folder. For a live competition, this prints the command that serves the copy.

    \b
    Example:
      arena backup results/league /backups/week-3
    """
    from arena.cli.terminal import print_lines
    from arena.common.system.programs import quote_for_shell
    from arena.server.backup import back_up

    league_file = back_up(folder, destination, _show_notes)
    print_lines(f"Wrote and checked {destination}. It holds the secrets and everyone's source, so keep it private.")
    if league_file:
        print_lines(
            f"To serve this copy: arena serve {quote_for_shell(league_file)} --out {quote_for_shell(destination)}"
        )


@click.command()
@click.argument("link")
def login(link: str) -> None:
    """Sign in to a live competition, for `arena submit --to URL`.

    LINK is a sign-in link, which this uses up. Your page on the server makes more.

    \b
    Example:
      arena login https://arena.example.org/sign-in/3f9a...
    """
    from arena.cli.terminal import print_lines
    from arena.workbench.ladder.client import log_in

    server, name = log_in(link)
    print_lines(f"You are signed in as {name}. Send a bot with: arena submit BOT --to {server}")
