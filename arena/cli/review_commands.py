"""replay and logs."""

from pathlib import Path

import click

from arena.cli import options
from arena.errors import InputError


@click.command()
@options.results
@click.argument("game_id", metavar="GAME", type=int)
@click.argument("page", metavar="[FILE]", type=options.PATH, required=False)
@click.option("--as", "--player", "viewer", metavar="PLAYER", help="As one player saw it: a bot's name or a number.")
@click.option("--into", metavar="BOT", help="Feed that player's messages to a path, a name or a version's id.")
@click.option("--html", is_flag=True, help="Write it as a web page, to FILE.  [default: DIR/game-GAME.html]")
@options.no_time_limit
@options.no_sandbox
def replay(
    folder: Path,
    game_id: int,
    page: Path | None,
    viewer: str | None,
    into: str | None,
    html: bool,
    no_time_limit: bool,
    no_sandbox: bool,
) -> None:
    """Show a stored game, or feed it to a bot.

    --into marks where the bot faults or chooses otherwise. A name or an id runs the stored version.

    \b
    Examples:
      arena replay results/league 12 --as my_bot
      arena replay results/league 12 --into bots/my_bot
      arena replay results/league 12 --html
    """
    from arena.cli.progress_display import ProgressDisplay
    from arena.cli.terminal import say
    from arena.store.reader import StoreReader
    from arena.workbench.replay import narrate_rerun, narrate_stored

    if (page and not html) or (html and (into or viewer)):
        raise InputError("FILE goes with --html, which takes no --into or --as: the page has its own choice of view.")
    store = StoreReader(folder).snapshot()
    game = store.game(game_id)
    if html:
        from arena.report.writing import write_replay

        say(f"Wrote {write_replay(store, game_id, page or store.folder / f'game-{game_id}.html')}")
    elif into:
        with ProgressDisplay(quiet=True) as display:
            lines = narrate_rerun(store, game, viewer, into, not no_sandbox, not no_time_limit, display)
        say(*lines)
    else:
        say(*narrate_stored(store, game, viewer))


@click.command()
@options.results
@click.argument("bot")
@click.option("--game", "game_id", type=int, metavar="ID", help="Only this game.")
@click.option("--faults", is_flag=True, help="Only the games that it forfeited.")
def logs(folder: Path, bot: str, game_id: int | None, faults: bool) -> None:
    """List a bot's faults and what it printed, by game.

    BOT is a name, or the id of any of its versions.

    \b
    Example:
      arena logs results/league my_bot --faults
    """
    from arena.cli.terminal import say, shell_word
    from arena.report.logbook import forfeits_by_version, logbook, why_left_out
    from arena.store.reader import StoreReader
    from arena.text import count

    store = StoreReader(folder).snapshot()
    stored = store.bot(bot)
    if game_id is None:
        games = store.games_of(stored)
    else:
        games = iter([game := store.game(game_id)])
        if bot in game.bots:  # Then it may have been an earlier version.
            stored = store.bot(game.versions[game.bots.index(bot)])
        if stored.version not in game.versions:
            raise InputError(
                f"{stored.name} did not play in game {game_id}. Leave out --game to see those that it did."
            )
    forfeits = forfeits_by_version(games)[stored.version]
    if stored.excluded:
        say(why_left_out(stored), "")
    shown = 0
    for entry in logbook(store, stored, forfeits):
        if game_id in (None, entry.game_id) and (entry.forfeited or not faults):
            say(entry.text, "")
            shown += 1
    where = "" if game_id is None else f" in game {game_id}"
    if forfeits:
        target = f"--as {shell_word(stored.name)} --into {stored.version if stored.program else 'BOT'}"
        command = f"arena replay {shell_word(folder)} {forfeits[0][0]} {target}"
        say(f"{count(len(forfeits), 'fault')}{where or ' in all'}. To reproduce the first: {command}")
    elif not stored.excluded:
        say(f"{stored.name} had no faults{'' if shown or faults else ' and printed nothing'}{where}.")


COMMANDS = [replay, logs]
