"""new, check, match, play and compare."""

import sys
from pathlib import Path
from typing import Any

import click

import arena
from arena.cli import options
from arena.errors import InputError

_LANGUAGES = ["python", "javascript", "java", "c", "cpp", "rust", "go"]


@click.command()
@click.argument("folder", metavar="DIR", type=options.PATH)
@click.option("--lang", type=click.Choice(_LANGUAGES, case_sensitive=False), default="python", show_default=True)
def new(folder: Path, lang: str) -> None:
    """Write a starter kit for a bot.

    \b
    Example:
      arena new my_bot --lang rust
    """
    from arena.cli.terminal import say, shell_word
    from arena.workbench.scaffold import write_kit

    written = write_kit(folder, lang)
    strategy = next(path for path in written if path.stem.lower() == "strategy")
    say(*(f"Wrote {path}" for path in written), "", f"Your strategy goes in {strategy}. Next:")
    say(f"  arena check {shell_word(folder)}", f"  arena compare {shell_word(folder)} builtin:random")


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
    from arena.cli.check_view import show_checkup, show_class
    from arena.cli.progress_display import ProgressDisplay
    from arena.workbench.bench import house_rules
    from arena.workbench.checkup import check_bot, check_league

    if bot is None and league is None:
        raise InputError("Name a bot to check, or check all of a league's with --league FILE.")
    rules = house_rules(league, game, sandbox=not no_sandbox)
    with ProgressDisplay(quiet=bot is not None) as display:
        checkups = check_league(rules, workers, display) if bot is None else [check_bot(bot, rules, display)]
    if bot is None:
        show_class(checkups, rules)
    else:
        show_checkup(checkups[0], rules)
    if any(checkup.failure for checkup in checkups):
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
    """Play one game, and tell it move by move.

    \b
    Example:
      arena match my_bot builtin:greedy builtin:random --seed 7
    """
    from arena.cli.progress_display import ProgressDisplay
    from arena.cli.terminal import say
    from arena.workbench.bench import house_rules
    from arena.workbench.single_game import play_match

    rules = house_rules(league, game, not no_sandbox, not no_time_limit)
    with ProgressDisplay(quiet=True) as display:
        lines = play_match(bots, rules, seed, display)
    say(*lines)


@click.command()
@click.argument("bots", metavar="[BOT]...", nargs=-1)
@options.seed
@options.league
@options.game
@options.no_sandbox
def play(bots: tuple[str, ...], seed: int | None, league: Path | None, game: str | None, no_sandbox: bool) -> None:
    """Play against bots yourself, to learn the game.

    \b
    Examples:
      arena play
      arena play my_bot builtin:search
    """
    from arena.cli.person import play_in_person
    from arena.workbench.bench import house_rules

    play_in_person(bots, house_rules(league, game, not no_sandbox), seed)


@click.command()
@click.argument("new_bot", metavar="NEW")
@click.argument("old_bot", metavar="OLD")
@click.option("--seats", type=int, default=2, show_default=True, metavar="N", help="Each bot takes half of them.")
@click.option("--max-games", type=int, default=20_000, show_default=True, metavar="N", help="When to give up.")
@click.option("--margin", type=float, default=0.02, show_default=True, help="How near 0.5 a score counts as equal.")
@click.option("--format", "style", type=click.Choice(["text", "json"]), default="text", show_default=True)
@options.seed
@options.workers
@options.league
@options.game
@options.no_sandbox
def compare(new_bot: str, old_bot: str, style: str, no_sandbox: bool, **settings: Any) -> None:
    """Find out whether NEW is better than OLD.

    It plays balanced seats, and stops as soon as the evidence suffices.

    \b
    Example:
      arena compare my_bot builtin:greedy --seats 4
    """
    from dataclasses import asdict

    from arena.cli.progress_display import ProgressDisplay
    from arena.cli.terminal import print_json, say

    with ProgressDisplay() as display:
        result = arena.compare(new_bot, old_bot, sandbox=not no_sandbox, progress=display, **settings)
    if style == "json":
        print_json(asdict(result))
        return
    low, high = result.interval
    meaning = {
        "better": f"{result.new} is better than {result.old}.",
        "worse": f"{result.new} is worse than {result.old}.",
        "equal": f"the score is within {100 * result.margin:g} points of 50%.",
        "undecided": "these games cannot tell. Raise --max-games.",
    }
    say(
        f"verdict  {result.verdict}: {meaning[result.verdict]}",
        f"score    {result.score:.1%} (95% interval {low:.1%} to {high:.1%}): how often {result.new} finished ahead",
        f"games    {result.games:,} at {result.seats} seats (--seed {result.seed} repeats them)",
    )
    if any(result.faults.values()):
        say(f"faults   {result.new} {result.faults['new']}, {result.old} {result.faults['old']}; they count as losses")


COMMANDS = [new, check, match, compare, play]
