"""Define the command `tune`."""

from collections.abc import Sequence
from typing import Any

import click

import arena
from arena.cli import options


@click.command(cls=options.CommandWithList)
@click.argument("bot")
@click.option(
    "--param",
    "params",
    multiple=True,
    required=True,
    metavar="NAME=START:LOW:HIGH",
    help="An environment variable that BOT reads. Repeat it for each.",
)
@click.option("--against", multiple=True, required=True, metavar="BOT...", help="One or more opponents.")
@click.option(
    "--max-games",
    type=int,
    metavar="N",
    help="The most games, including the final test.  [default: 12000, or none with --for]",
)
@click.option("--for", "duration", metavar="TIME", help="End after about this long, such as 10m, with the final test.")
@options.seats
@options.move
@click.option("--out", type=options.PATH, metavar="DIR", help="Keep the tuning here.  [default: in results/tuning]")
@click.option("--fresh", is_flag=True, help="Start again, and set the old tuning aside.")
@options.text_or_json
@options.cluster
@options.seed
@options.workers
@options.league
@options.game
@options.no_sandbox
def tune(
    bot: str,
    params: Sequence[str],
    against: Sequence[str],
    seats: Sequence[str],
    output_format: str,
    no_sandbox: bool,
    **settings: Any,
) -> None:
    """Search for better values of a bot's parameters, and test them.

    Each parameter reaches BOT as an environment variable. It is a whole number if START, LOW and HIGH are all written
    as whole numbers, and otherwise a real one. At the end, the values found play the starting ones in new games.
    The same command continues after Ctrl-C, or with a larger budget.

    \b
    Examples:
      arena tune my_bot --param GREED=0.5:-1:1 --param DEPTH=2:1:6 --against builtin:greedy
      arena tune my_bot --param RISK=1.0:0:4 --against builtin:heuristic --seats 2,4 --for 10m
    """
    from arena.cli.progress_display import ProgressDisplay
    from arena.cli.views.tune import show_tuning
    from arena.workbench.tune.parameters import split_param_options

    ranges = split_param_options(params)
    try:
        with ProgressDisplay() as display:
            result = arena.tune(
                bot,
                ranges,
                against,
                seats=",".join(seats) or None,
                sandbox=not no_sandbox,
                progress=display,
                **settings,
            )
    except arena.TuningInterrupted as interrupt:
        if interrupt.so_far.games or output_format == "json":
            show_tuning(interrupt.so_far, output_format, bot, interrupted=True, fresh=settings["fresh"])
        raise
    show_tuning(result, output_format, bot, interrupted=False, fresh=settings["fresh"])


COMMANDS = [tune]
