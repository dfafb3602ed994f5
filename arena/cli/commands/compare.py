"""Define the command `compare`."""

from collections.abc import Sequence
from pathlib import Path
from typing import Any

import click

import arena
from arena.cli import options


@click.command()
@click.argument("new_bot", metavar="NEW")
@click.argument("old_bot", metavar="OLD")
@options.seats
@click.option("--max-games", type=int, default=20_000, show_default=True, metavar="N", help="When to give up.")
@click.option("--margin", type=float, default=0.02, show_default=True, help="How near 0.5 a score counts as equal.")
@options.move
@click.option("--new-env", multiple=True, metavar="K=V", help="Set a variable for NEW. It may be repeated.")
@click.option("--old-env", multiple=True, metavar="K=V", help="The same for OLD.")
@click.option("--new-args", multiple=True, metavar="ARGS", help="Arguments for NEW, such as '--depth 3'.")
@click.option("--old-args", multiple=True, metavar="ARGS", help="The same for OLD.")
@click.option("--raw", is_flag=True, help="Leave the luck of the cards in. That takes several times the games.")
@click.option("--out", type=options.PATH, metavar="DIR", help="Keep the games here. Running it again goes on.")
@click.option("--fresh", is_flag=True, help="Start again, and set the old results in DIR aside.")
@options.text_or_json
@options.seed
@options.workers
@options.league
@options.game
@options.no_sandbox
def compare(
    new_bot: str,
    old_bot: str,
    new_env: Sequence[str],
    old_env: Sequence[str],
    new_args: Sequence[str],
    old_args: Sequence[str],
    seats: Sequence[str],
    out: Path | None,
    output_format: str,
    no_sandbox: bool,
    **settings: Any,
) -> None:
    """Find out whether NEW is better than OLD.

    It plays balanced seats, and stops as soon as the evidence suffices. Ctrl-C shows the result so far.
    With --league, NEW and OLD may be the names of its bots.

    \b
    Examples:
      arena compare my_bot builtin:greedy --seats 2,4
      arena compare my_bot my_bot --new-env DEPTH=3 --old-env DEPTH=2 --move 50ms
      arena compare my_bot old_bot --out results/try
    """
    from arena.cli.progress_display import ProgressDisplay
    from arena.cli.views.compare import show_comparison

    new = options.make_bot_entry(new_bot, new_env, new_args, "--new-")
    old = options.make_bot_entry(old_bot, old_env, old_args, "--old-")
    try:
        with ProgressDisplay() as display:
            result = arena.compare(
                new, old, seats=",".join(seats) or 2, out=out, sandbox=not no_sandbox, progress=display, **settings
            )
    except arena.ComparisonInterrupted as interrupt:
        if interrupt.so_far.games or output_format == "json":
            show_comparison(interrupt.so_far, output_format, out, interrupted=True)
        raise
    show_comparison(result, output_format, out, interrupted=False)
