"""Arguments and options that several commands share."""

from pathlib import Path

import click

PATH = click.Path(path_type=Path)

results = click.argument("folder", metavar="DIR", type=PATH)
workers = click.option("--workers", type=int, metavar="N", help="Tables played at once.  [default: one a core]")
seed = click.option("--seed", type=int, metavar="N", help="Play the same deals again.")
league = click.option("--league", type=PATH, metavar="FILE", help="Use this league's game, rules, limits and sandbox.")
game = click.option("--game", metavar="NAME", help="Another game: an installed one, or a Python file.")
no_sandbox = click.option("--no-sandbox", is_flag=True, help="Run the bots unconfined. Only for bots that you trust.")
no_time_limit = click.option("--no-time-limit", is_flag=True, help="Wait for bots for ever, as a debugger needs.")
