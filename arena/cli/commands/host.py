"""Define the commands `doctor` and `check-game`."""

import sys

import click

import arena


@click.command()
def doctor() -> None:
    """Try this host's protections and toolchains.

    It plays a small league, then builds a sample bot for each language and build system, and plays a game with it. For
    whatever is missing or fails, it says why. The exit status is 1 if the league fails.
    """
    from arena.cli.progress_display import ProgressDisplay
    from arena.cli.views.doctor import show_host
    from arena.workbench.doctor import examine_host

    with ProgressDisplay(quiet=True) as display:
        report = examine_host(display)
    show_host(report)
    if report.failure:
        sys.exit(arena.HostError.exit_status)


@click.command("check-game")
@click.argument("game")
def check_game(game: str) -> None:
    """Check that a game follows the engine's interface.

    \b
    Examples:
      arena check-game my_game.py
      arena check-game liars_dice
    """
    from arena.cli.terminal import print_lines

    print_lines(*(f"ok  {finding}" for finding in arena.check_game(game)))


COMMANDS = [doctor, check_game]
