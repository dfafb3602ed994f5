"""doctor and check-game."""

import click

import arena


@click.command()
def doctor() -> None:
    """Show this host's protections and toolchains.

    For each one that is missing, it says how to get it.
    """
    from arena.cli.doctor_view import show_diagnosis

    show_diagnosis()


@click.command("check-game")
@click.argument("game")
def check_game(game: str) -> None:
    """Check that a game keeps to the engine's interface.

    \b
    Examples:
      arena check-game my_game.py
      arena check-game liars_dice
    """
    from arena.cli.terminal import say

    say(*(f"ok  {finding}" for finding in arena.check_game(game)))


COMMANDS = [doctor, check_game]
