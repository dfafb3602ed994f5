"""Define the command `check-model`."""

import sys
from dataclasses import asdict
from typing import Any

import click

import arena
from arena.cli import options
from arena.common.errors import InputError


@click.command("check-model")
@click.argument("program")
@click.option(
    "--positions",
    type=int,
    default=2000,
    show_default=True,
    metavar="N",
    help="How many positions to try under each set of rules.",
)
@click.option("--all-rules", is_flag=True, help="Also try the other values of every ruling.")
@click.option("--seed", type=int, metavar="N", help="Try other positions.  [default: the same each time]")
@options.text_or_json
@options.league
@options.game
@options.no_sandbox
def check_model(program: str, output_format: str, no_sandbox: bool, **settings: Any) -> None:
    """Check your own simulator of the game against the real rules.

    PROGRAM is built and run as a bot is, in any language, and answers the `simulate` message of
    docs/reference/simulate.md. The first difference is shown, and the exit status is then 2.

    \b
    Examples:
      arena new my_bot --lang cpp && arena check-model my_bot
      arena check-model my_bot --all-rules
      arena check-model simulator.rs --league class.yaml --positions 20000
    """
    from arena.cli.progress_display import ProgressDisplay
    from arena.cli.terminal import print_json
    from arena.cli.views.check_model import show_model_check

    with ProgressDisplay(quiet=True) as display:
        result = arena.check_model(program, sandbox=not no_sandbox, progress=display, **settings)
    if output_format == "json":
        print_json(asdict(result))
    else:
        show_model_check(result)
    if not result.passed:
        sys.exit(InputError.exit_status)
