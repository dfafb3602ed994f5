"""Define the command `compare`."""

from collections.abc import Sequence
from pathlib import Path
from typing import Any

import click

import arena
from arena.cli import options


@click.command(cls=options.CommandWithList)
@click.argument("new_bot", metavar="NEW")
@click.argument("old_bot", metavar="OLD")
@options.seats
@click.option("--against", multiple=True, metavar="BOT...", help="Both play these opponents, instead of each other.")
@click.option("--games", type=int, metavar="N", help="Play this many games, rounded up to whole rotations.")
@click.option("--within", metavar="SHARE", help="Play until the score is known to within this, such as 2%.")
@click.option("--for", "duration", metavar="TIME", help="Play for this long, such as 10m.")
@click.option(
    "--max-games",
    type=int,
    metavar="N",
    help="Stop after this many games, even with no verdict.  [default: 20000 for a verdict]",
)
@click.option(
    "--margin", default="2%", show_default=True, metavar="SHARE", help="How near 50% a score counts as equal."
)
@options.move
@click.option("--new-env", multiple=True, metavar="K=V", help="Set a variable for NEW. It may be repeated.")
@click.option("--old-env", multiple=True, metavar="K=V", help="This does the same for OLD.")
@click.option("--new-args", multiple=True, metavar="ARGS", help="Arguments for NEW, such as '--depth 3'.")
@click.option("--old-args", multiple=True, metavar="ARGS", help="This does the same for OLD.")
@click.option("--raw", is_flag=True, help="Leave luck in the score. That takes several times the games.")
@click.option("--openings", type=int, metavar="N", help="Start each game with N random moves.")
@click.option("--out", type=options.PATH, metavar="DIR", help="Keep the games here. Run it again to continue.")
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
    """Find out whether NEW is better than OLD, and by how much.

    It plays balanced seats, and stops as soon as it can tell which bot is better. To learn by how much, give
    --within, --games or --for. Ctrl-C shows the result so far. With --league, a bot may be the name of one of its bots.

    \b
    Examples:
      arena compare my_bot builtin:greedy --seats 2,4
      arena compare my_bot old_bot --within 2%
      arena compare my_bot old_bot --games 2000 --against builtin:greedy builtin:heuristic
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
                new, old, seats=",".join(seats) or None, out=out, sandbox=not no_sandbox, progress=display, **settings
            )
    except arena.ComparisonInterrupted as interrupt:
        if interrupt.so_far.games or output_format == "json":
            show_comparison(interrupt.so_far, output_format, out)
        raise
    show_comparison(result, output_format, out)
