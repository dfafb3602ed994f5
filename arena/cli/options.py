"""Define the arguments and options that several commands share."""

from collections.abc import Sequence
from pathlib import Path
from typing import Any

import click

from arena.common.errors import InputError
from arena.common.system.programs import split_words
from arena.common.text import quote

PATH = click.Path(path_type=Path)

results_folder = click.argument("folder", metavar="DIR", type=PATH)
workers = click.option(
    "--workers", type=int, metavar="N", help="How many tables to play at once.  [default: one for each core]"
)
seed = click.option("--seed", type=int, metavar="N", help="Play the same games again.")
league = click.option("--league", type=PATH, metavar="FILE", help="Use this league's game, rules, limits and sandbox.")
game = click.option("--game", metavar="NAME", help="Another game: an installed one, a Python file, or openspiel:NAME.")
text_or_json = click.option(
    "--format", "output_format", type=click.Choice(["text", "json"]), default="text", show_default=True
)
table_json_or_csv = click.option(
    "--format", "output_format", type=click.Choice(["table", "json", "csv"]), default="table", show_default=True
)
seats = click.option(
    "--seats",
    multiple=True,
    metavar="N",
    help="Table sizes: 4, or 2,4,8. Each bot takes half.  [default: the smallest]",
)
move = click.option("--move", metavar="TIME", help="The time for a move, such as 50ms.  [default: the league's, or 1s]")
cluster = click.option("--cluster", metavar="ADDRESS", help="Play on this Dask scheduler's workers.")
no_sandbox = click.option(
    "--no-sandbox", is_flag=True, help="Run the bots without the sandbox. Use it only for bots that you trust."
)
no_time_limit = click.option("--no-time-limit", is_flag=True, help="Wait for bots for ever, as a debugger needs.")


class CommandWithList(click.Command):
    """This command has one option that takes a list, and whose metavar ends with three dots.

    Click gives an option only one value, so `--against A B` is read as `--against A --against B`.
    """

    def parse_args(self, ctx: click.Context, args: list[str]) -> list[str]:
        [option] = [param.opts[0] for param in self.params if param.multiple and str(param.metavar).endswith("...")]
        try:
            return super().parse_args(ctx, _repeat_option(option, args))
        except click.MissingParameter:  # The option came first, as in `--against A NEW OLD`.
            pass
        try:
            return super().parse_args(ctx, args)
        except click.MissingParameter:
            raise
        except click.UsageError:
            raise click.UsageError(
                f"{option} takes all the words that follow it. Put it after the others.", ctx
            ) from None


def _repeat_option(option: str, words: Sequence[str]) -> list[str]:
    """Put the option before each further word that follows its value, up to the next option."""
    repeated: list[str] = []
    for word in words:
        follows_value = repeated[-2:-1] == [option] or (repeated and repeated[-1].startswith(f"{option}="))
        repeated += [option, word] if follows_value and not word.startswith("-") else [word]
    return repeated


def make_bot_entry(bot: str, variables: Sequence[str], arguments: Sequence[str], prefix: str) -> str | dict[str, Any]:
    """Return a bot with its environment variables and arguments, in the form of a league file's entry.

    `prefix` is the start of the two options' names in error messages, such as "--new-" for `--new-env` and
    `--new-args`.
    """
    if not variables and not arguments:
        return bot
    env = {}
    for variable in variables:
        name, equals, value = variable.partition("=")
        if not equals:
            raise InputError(f"{prefix}env is {quote(variable)}. Write a name and its value, such as DEPTH=3.")
        env[name] = value
    try:
        return {"path": bot, "env": env, "args": [word for line in arguments for word in split_words(line)]}
    except ValueError:
        raise InputError(f"{prefix}args has a quote that is not closed. Close it.") from None
