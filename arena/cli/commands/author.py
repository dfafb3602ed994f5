"""Define the commands for a bot's author: `new`, `check`, `match` and `play`."""

import signal
import sys
from collections.abc import Sequence
from contextlib import ExitStack, suppress
from pathlib import Path
from typing import TYPE_CHECKING

import click

import arena
from arena.cli import options
from arena.cli.commands.check_model import check_model
from arena.cli.commands.compare import compare
from arena.common.errors import InputError
from arena.submissions.languages import KIT_LANGUAGES

if TYPE_CHECKING:
    from arena.league.setup import Setup


@click.command()
@click.argument("folder", metavar="DIR", type=options.PATH)
@click.option("--lang", type=click.Choice(KIT_LANGUAGES, case_sensitive=False), default="python", show_default=True)
@options.game
@click.option("--league", type=options.PATH, metavar="FILE", help="Write it for this league's game and rules.")
def new(folder: Path, lang: str, game: str | None, league: Path | None) -> None:
    """Write a starter kit for a bot.

    \b
    Examples:
      arena new my_bot --lang rust
      arena new my_bot --game openspiel:connect_four
    """
    from arena.cli.terminal import print_lines
    from arena.common.system.programs import quote_for_shell
    from arena.league.loader import load_setup
    from arena.workbench.scaffold import game_options, write_kit

    spec = load_setup(league, game)[0].game
    written = write_kit(folder, lang, spec, league)
    strategy = next(path for path in written if path.stem.lower() == "strategy")
    print_lines(*(f"Wrote {path}" for path in written), "", f"Your strategy goes in {strategy}. Next:")
    for command in (f"check {quote_for_shell(folder)}", f"compare {quote_for_shell(folder)} builtin:random"):
        print_lines(f"  arena {command} {game_options(spec, league)}".rstrip())


@click.command()
@click.argument("bot", required=False)
@options.league
@options.game
@options.no_sandbox
@options.workers
def check(bot: str | None, league: Path | None, game: str | None, no_sandbox: bool, workers: int | None) -> None:
    """Build a bot and try it at every kind of decision.

    With --league and no BOT, it checks every bot of the league. The exit status is 2 if one fails.

    \b
    Examples:
      arena check my_bot
      arena check my_bot --league class.yaml
      arena check --league class.yaml
    """
    from arena.cli.progress_display import ProgressDisplay
    from arena.cli.views.check import show_check, show_league_check

    if bot is not None:
        with ProgressDisplay(quiet=True) as display:
            results = [arena.check_bot(bot, league=league, game=game, sandbox=not no_sandbox, progress=display)]
        show_check(results[0])
    elif league is not None and game is None:
        with ProgressDisplay() as display:
            results = arena.check_league(league, workers=workers, sandbox=not no_sandbox, progress=display)
        show_league_check(results)
    else:
        raise InputError(
            "There is nothing to check. Name a bot, or give only --league FILE to check all the bots of a league."
        )
    if not all(result.passed for result in results):
        sys.exit(InputError.exit_status)


@click.command()
@click.argument("bots", metavar="BOT BOT...", nargs=-1, required=True)
@options.seed
@options.no_time_limit
@options.league
@options.game
@options.no_sandbox
def match(
    bots: tuple[str, ...],
    seed: int | None,
    no_time_limit: bool,
    league: Path | None,
    game: str | None,
    no_sandbox: bool,
) -> None:
    """Play one game, and show it move by move.

    \b
    Example:
      arena match my_bot builtin:greedy builtin:random --seed 7
    """
    from arena.cli.progress_display import ProgressDisplay
    from arena.cli.terminal import print_lines
    from arena.league.loader import load_setup
    from arena.workbench.match import play_match

    setup = load_setup(league, game)[0].relaxed(keep_sandbox=not no_sandbox, keep_time_limits=not no_time_limit)
    with ProgressDisplay(quiet=True) as display:
        lines = play_match(bots, setup, seed, display)
    print_lines(*lines)


@click.command()
@click.argument("bots", metavar="[BOT]...", nargs=-1)
@click.option("--web", is_flag=True, help="Play in a browser, with hints and an explanation of each rule.")
@click.option("--port", type=click.IntRange(0, 65535), metavar="N", help="With --web.  [default: a free one]")
@options.seed
@options.league
@options.game
@options.no_sandbox
def play(
    bots: tuple[str, ...],
    web: bool,
    port: int | None,
    seed: int | None,
    league: Path | None,
    game: str | None,
    no_sandbox: bool,
) -> None:
    """Play against bots yourself, to learn the game.

    With --web, `human` as a BOT seats another person at the same screen. The same command continues an unfinished
    game.

    \b
    Examples:
      arena play --web
      arena play my_bot builtin:expert --web
      arena play human human --web
      arena play my_bot
    """
    from arena.league.loader import load_setup

    if port is not None and not web:
        raise InputError("--port works only with --web. Add --web.")
    setup = load_setup(league, game)[0].relaxed(keep_sandbox=not no_sandbox)
    if web:
        _play_in_browser(bots, setup, seed, port or 0)
    else:
        from arena.cli.human_seat import play_in_person

        play_in_person(bots, setup, seed)


def _play_in_browser(bots: Sequence[str], setup: "Setup", seed: int | None, port: int) -> None:
    from arena.cli.progress_display import ProgressDisplay
    from arena.cli.terminal import print_lines
    from arena.practice.local_game import local_server

    with ExitStack() as stack:
        with ProgressDisplay(quiet=True) as display:
            server = stack.enter_context(local_server(bots, setup, seed, port, display))
        signal.signal(signal.SIGTERM, signal.default_int_handler)
        with suppress(KeyboardInterrupt):  # From here on, Ctrl-C is the normal way to stop.
            print_lines(
                "Open this address in your browser:", f"  {server.address}", "Ctrl-C stops arena. Your game is saved."
            )
            sys.stdout.flush()
            server.run()


COMMANDS = [new, check, match, compare, play, check_model]
