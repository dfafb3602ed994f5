"""Define the commands `replay` and `logs`."""

import sys
from pathlib import Path
from typing import TYPE_CHECKING

import click

from arena.cli import options
from arena.common.errors import InputError

if TYPE_CHECKING:
    from arena.results.store.reader import StoreReader
    from arena.results.store.records import StoredGame


@click.command()
@options.results_folder
@click.argument("game_id", metavar="GAME", type=int)
@click.argument("page", metavar="[FILE]", type=options.PATH, required=False)
@click.option(
    "--as", "--player", "viewer", metavar="PLAYER", help="Show it as this player saw it. Give a bot's name or a number."
)
@click.option(
    "--into", metavar="BOT", help="Send that player's messages to this bot: a path, a name or a version's id."
)
@click.option(
    "--stdin", "stdin_file", metavar="FILE", help="Write the exact input of that player's process. - is stdout."
)
@click.option("--html", is_flag=True, help="Write it as a web page, to FILE.  [default: DIR/game-GAME.html]")
@click.option("--logs", "with_logs", is_flag=True, help="With --html: add what the bots printed. The page is private.")
@click.option("--move", type=int, metavar="N", help="With --html: also give the address of that move.")
@options.no_time_limit
@options.no_sandbox
def replay(
    folder: Path,
    game_id: int,
    page: Path | None,
    viewer: str | None,
    into: str | None,
    stdin_file: str | None,
    html: bool,
    with_logs: bool,
    move: int | None,
    no_time_limit: bool,
    no_sandbox: bool,
) -> None:
    """Show a stored game, or send it to a bot.

    --into marks where the bot faults or chooses otherwise. A name or an id runs the stored version.
    --stdin writes a file for `./bot < FILE`, to reproduce a crash under a debugger.

    \b
    Examples:
      arena replay results/league 12 --as my_bot
      arena replay results/league 12 --into bots/my_bot
      arena replay results/league 12 --as my_bot --stdin game.jsonl
      arena replay results/league 12 --html
      arena replay results/league 12 --html --logs --as my_bot
    """
    from arena.cli.progress_display import ProgressDisplay
    from arena.cli.terminal import print_lines
    from arena.results.store.reader import StoreReader
    from arena.workbench.replay.replay import narrate_rerun, narrate_stored, stored_logs

    if stdin_file is not None and (page or html or into or no_time_limit or no_sandbox):
        raise InputError("--stdin can be used only with --as. Leave out the other options.")
    if (page and not html) or (html and (into or (viewer and not with_logs))):
        raise InputError(
            "FILE needs --html, and --html cannot be used with --into or --as. Choose the player's view in the page."
        )
    if with_logs and not html:
        raise InputError("--logs works only with --html. Leave it out, because the text already shows the logs.")
    if move is not None and not html:
        raise InputError("--move works only with --html. Add --html.")
    store = StoreReader(folder).snapshot()
    game = store.game(game_id)
    if html:
        from arena.report.api import write_replay

        default_page = store.folder / f"game-{game_id}{'-private' if with_logs else ''}.html"
        printed = stored_logs(store, game, viewer) if with_logs else None
        written = write_replay(store, game_id, page or default_page, printed)
        print_lines(f"Wrote {written}")
        if printed is not None:
            print_lines("It holds logs, so do not publish it." if printed else "Nothing was printed in this game.")
        if move is not None:
            print_lines(f"Open {written.absolute().as_uri()}#move={move}")
    elif stdin_file is not None:
        _write_stdin(store, game, viewer, stdin_file)
    elif into:
        with ProgressDisplay(quiet=True) as display:
            lines = narrate_rerun(store, game, viewer, into, not no_sandbox, not no_time_limit, display)
        print_lines(*lines)
    else:
        print_lines(*narrate_stored(store, game, viewer))


def _write_stdin(store: "StoreReader", game: "StoredGame", viewer: str | None, file: str) -> None:
    """Write the exact input that a player's process received to `file`, or to stdout if that is "-"."""
    from arena.cli.terminal import print_lines, warn
    from arena.common.system.files import write_error
    from arena.common.system.programs import quote_for_shell
    from arena.workbench.replay.transcript import transcribe, write_transcript

    transcript = transcribe(store, game, viewer)
    first_game = transcript.games[0]
    games = f"game {game.id}" if first_game == game.id else f"games {first_game} to {game.id}"
    if transcript.games != list(range(first_game, game.id + 1)):
        games = f"the {len(transcript.games):,} games that its process had played, up to game {game.id}"
    description = f"what {game.player_names[transcript.player]} was sent in {games}"
    if file == "-":
        try:
            # This bypasses sys.stdout, which would retry a failed write when Python exits.
            with open(sys.stdout.fileno(), "wb", closefd=False) as stdout:
                stdout.write(transcript.stdin)
        except BrokenPipeError:
            return  # A bot that crashes stops reading.
        except OSError as error:
            raise write_error(Path("stdout"), error) from None
        warn(f"That is {description}. Pipe it into the bot, or name a file for a debugger.")
    else:
        write_transcript(transcript, store, Path(file))
        redirection = f"< {quote_for_shell(file)}"
        print_lines(
            f"Wrote {file}: {description}.",
            f"Send it to the bot: `./bot {redirection}`, or `run {redirection}` in `gdb ./bot`.",
        )
    for caution in transcript.cautions:
        warn(caution)


@click.command()
@options.results_folder
@click.argument("bot")
@click.option("--game", "game_id", type=int, metavar="ID", help="Show only this game.")
@click.option("--faults", is_flag=True, help="Show only the games that it forfeited.")
def logs(folder: Path, bot: str, game_id: int | None, faults: bool) -> None:
    """List a bot's faults and what it printed, by game.

    BOT is a name, or the id of any of its versions.

    \b
    Example:
      arena logs results/league my_bot --faults
    """
    from arena.cli.terminal import print_lines
    from arena.common.system.programs import quote_for_shell
    from arena.common.text import format_count
    from arena.report.logbook import describe_exclusion, forfeits_by_version, logbook
    from arena.results.store.reader import StoreReader

    store = StoreReader(folder).snapshot()
    stored = store.bot(bot)
    if game_id is None:
        games = store.games_of(stored)
    else:
        game = store.game(game_id)
        games = iter([game])
        if bot in game.bots:  # An earlier version may have played this game under that name.
            stored = store.bot(game.versions[game.bots.index(bot)])
        if stored.version not in game.versions:
            raise InputError(f"{stored.name} did not play in game {game_id}. Leave out --game to see all its games.")
    forfeits = forfeits_by_version(games)[stored.version]
    if stored.excluded:
        print_lines(describe_exclusion(stored), "")
    last_shown = None
    for entry in logbook(store, stored, forfeits):
        if game_id in (None, entry.game_id) and (entry.forfeited or not faults):
            print_lines(entry.text, "")
            last_shown = entry.game_id
    if last_shown and not forfeits:
        command = f"arena replay {quote_for_shell(folder)} {last_shown} --as {stored.version}"
        print_lines(f"To see a log beside its moves (add --html --logs for a page): {command}")
    where = "" if game_id is None else f" in game {game_id}"
    if forfeits:
        target = f"--as {quote_for_shell(stored.name)} --into {stored.version if stored.program else 'BOT'}"
        command = f"arena replay {quote_for_shell(folder)} {forfeits[0][0]} {target}"
        print_lines(f"{format_count(len(forfeits), 'fault')}{where or ' in all'}. To reproduce the first: {command}")
    elif not stored.excluded:
        output_clause = "" if last_shown or faults else " and printed nothing"
        print_lines(f"{stored.name} had no faults{output_clause}{where}.")


COMMANDS = [replay, logs]
