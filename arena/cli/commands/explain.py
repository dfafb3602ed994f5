"""Define the command `explain`."""

from dataclasses import asdict
from pathlib import Path

import click

import arena
from arena.cli import options
from arena.common.errors import InputError


@click.command()
@options.results_folder
@click.argument("bot")
@click.option("--versus", metavar="BOT", help="Compare its choices with this bot's, and not with the expert's.")
@click.option("--seats", type=int, metavar="N", help="Use only its games at tables of this size.")
@click.option("--against", metavar="BOT", help="Use only its games with this opponent.")
@click.option("--list", "listing", is_flag=True, help="List its games, and do not review them.")
@click.option("--lost-to", metavar="BOT", help="List the games in which it finished behind this opponent.")
@click.option("--beat", metavar="BOT", help="List the games in which it finished ahead of this opponent.")
@click.option("--won", is_flag=True, help="List the games that it won.")
@click.option("--lost", is_flag=True, help="List the games that it did not win.")
@click.option("--max-games", type=int, metavar="N", help="How many games to review or to list.  [default: 500, or 20]")
@options.text_or_json
@options.workers
@options.no_sandbox
def explain(
    folder: Path,
    bot: str,
    versus: str | None,
    seats: int | None,
    against: str | None,
    listing: bool,
    lost_to: str | None,
    beat: str | None,
    won: bool,
    lost: bool,
    max_games: int | None,
    output_format: str,
    workers: int | None,
    no_sandbox: bool,
) -> None:
    """Show why a bot loses: its luck, its costly choices, its games.

    BOT is a name, or the id of any of its versions.

    \b
    Examples:
      arena explain ladder v3
      arena explain ladder v3 --versus v2
      arena explain ladder v3 --lost-to greedy --seats 2
    """
    from arena.cli.progress_display import ProgressDisplay
    from arena.cli.terminal import print_json
    from arena.cli.views.explain import show_explanation, show_games
    from arena.results.game_filter import GameFilter

    if won and lost:
        raise InputError("No game is both --won and --lost. Choose one.")
    if listing or won or lost or lost_to or beat:
        if versus:
            raise InputError(
                "--versus cannot review games that were chosen by how they ended, because that would bias the "
                "review. Use no filters but --seats and --against."
            )
        won_filter = won if won or lost else None  # None selects both wins and losses.
        selection = GameFilter(seats, against=against, lost_to=lost_to, beat=beat, won=won_filter)
        show_games(folder, bot, selection, max_games, output_format)
        return
    from arena.workbench.explain.api import DEFAULT_GAMES

    with ProgressDisplay(quiet=True) as display:
        explanation = arena.explain(
            folder,
            bot,
            seats=seats,
            against=against,
            versus=versus,
            max_games=DEFAULT_GAMES if max_games is None else max_games,
            workers=workers,
            sandbox=not no_sandbox,
            progress=display,
        )
    if output_format == "json":
        print_json(asdict(explanation))
    else:
        show_explanation(explanation, folder)


COMMANDS = [explain]
