"""What `arena explain` prints when it lists games."""

from pathlib import Path

from arena.cli.terminal import print_json, say, shell_word, show_table
from arena.common.errors import InputError
from arena.common.text import count
from arena.results.api import export_row
from arena.results.selection import Selection, seat_of
from arena.results.store.reader import StoreReader
from arena.results.store.records import StoredGame

_GAMES_SHOWN = 20


def show_games(folder: Path, reference: str, selection: Selection, most: int | None, style: str) -> None:
    if most is not None and most < 1:
        raise InputError(f"--max-games is {most}. Give 1 or more.")
    store = StoreReader(folder).snapshot()
    bot = store.bot(reference)
    games = list(selection.games(store, bot))
    if style == "json":
        print_json([export_row(game) | {"luck": game.luck} for game in games[:most]])
        return
    if not games:
        say(f"{bot.name} has no such game.")
        return
    games.sort(key=lambda game: _play(game, seat_of(bot.version, game)))
    shown = games[: most or _GAMES_SHOWN]
    part = f" These are the {len(shown):,} in which" if len(shown) < len(games) else " First come those in which"
    say(f"{bot.name} has {count(len(games), 'such game')}.{part} it made least of its cards.", "")
    headers = ["game", "place", "luck", "in order of finish"]
    show_table(headers, (_row(game, seat_of(bot.version, game)) for game in shown), left=headers[-1:])
    command = f"arena replay {shell_word(folder)} {shown[0].id}"
    say("", "luck: what the deals and draws added to its result, in points.")
    say(f"To watch one: {command} --as {shell_word(bot.name)}, or {command} --html")


def _play(game: StoredGame, player: int) -> float:
    return (len(game.places) - game.places[player]) / (len(game.places) - 1) - (game.luck[player] if game.luck else 0)


def _row(game: StoredGame, player: int) -> list[object]:
    forfeits = {fault.player: f" ({fault.kind})" for fault in game.faults}
    order = sorted(range(len(game.places)), key=game.places.__getitem__)
    return [
        game.id,
        f"{game.places[player]} of {len(game.places)}",
        f"{100 * game.luck[player]:+.0f}" if game.luck else None,
        ", ".join(game.bots[each] + forfeits.get(each, "") for each in order),
    ]
