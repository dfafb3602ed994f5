"""Define the `arena` command line, which is a thin layer over the Python API.

Commands import the engine only when they run, so that `--help` is fast.
"""

import atexit
import gc
import io
import os
import sys
from typing import Any, NoReturn

import click

import arena
from arena.cli.commands import accounts, author, classroom, explain, host, ladder, league, replay, server, similar, tune
from arena.common.errors import ArenaError, wrap_unexpected_error
from arena.common.text import printable

_INTERRUPTED_EXIT_STATUS = 130
_SECTIONS = {
    "Leagues": league.COMMANDS,
    "Writing a bot": author.COMMANDS + replay.COMMANDS,
    "Improving a bot": ladder.COMMANDS + explain.COMMANDS + tune.COMMANDS,
    "Teaching": classroom.COMMANDS + similar.COMMANDS,
    "A live competition": [
        server.serve,
        accounts.accounts,
        server.backup,
        server.login,
    ],
    "Checking the set-up": host.COMMANDS,
}


class _ArenaGroup(click.Group):
    """This group lists its commands in sections, and turns errors and Ctrl-C into a message and an exit status."""

    def format_commands(self, ctx: click.Context, formatter: click.HelpFormatter) -> None:
        for title, commands in _SECTIONS.items():
            with formatter.section(title):
                formatter.write_dl([(f"{command.name:<11}", command.get_short_help_str(70)) for command in commands])

    def main(self, *arguments: Any, **options: Any) -> Any:
        try:
            return super().main(*arguments, **options)
        except ArenaError as error:
            _exit_with_message(f"Error: {error}", error.exit_status)
        except Exception as error:
            if os.environ.get("ARENA_DEBUG"):
                raise
            _exit_with_message(f"Error: {wrap_unexpected_error(error)}", 1)

    def invoke(self, ctx: click.Context) -> object:
        try:
            return super().invoke(ctx)
        except KeyboardInterrupt:  # Click would turn it into status 1.
            resume_hint = " Run the same command again to continue." if ctx.invoked_subcommand == "run" else ""
            _exit_with_message(f"\nInterrupted.{resume_hint}", _INTERRUPTED_EXIT_STATUS)


@click.group(
    cls=_ArenaGroup,
    commands=[command for commands in _SECTIONS.values() for command in commands],
    context_settings={"help_option_names": ["-h", "--help"], "max_content_width": 100},
)
@click.version_option(arena.__version__, "--version", prog_name="arena", message="%(prog)s %(version)s")
def cli() -> None:
    """Tournaments for bots that play Le Bouffon du Roi or another game, in any language.

    \b
    Examples:
      arena init class && arena run class/league.yaml
      arena new my_bot --lang c && arena check my_bot
      arena compare my_bot builtin:greedy

    A BOT is a source file, a folder, a zip, or builtin:NAME. Every game has builtin:random. Le Bouffon du Roi
    also has greedy, heuristic, search and expert.
    """


def main() -> None:
    for stream in (sys.stdout, sys.stderr):
        if isinstance(stream, io.TextIOWrapper):
            stream.reconfigure(errors="replace")
            if not stream.isatty():  # A file or a pipe gets the same bytes on every system.
                stream.reconfigure(encoding="utf-8", errors="replace", newline="\n")
    if isinstance(sys.stdin, io.TextIOWrapper):
        sys.stdin.reconfigure(errors="replace")
    os.environ.setdefault("OPENBLAS_NUM_THREADS", "1")  # The matrices are small, and idle threads would waste CPU.
    gc.set_threshold(50_000)  # Loading the engine makes many objects and no garbage.
    atexit.register(gc.freeze)  # This skips the search of those objects for garbage at exit.
    cli(prog_name="arena")


def _exit_with_message(message: str, status: int) -> NoReturn:
    click.echo(printable(message), err=True)
    sys.exit(status)
