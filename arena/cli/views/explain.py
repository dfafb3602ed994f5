"""What `arena explain` prints: an explanation, or a list of games."""

from collections.abc import Sequence
from pathlib import Path
from textwrap import wrap
from typing import Any

from arena import Explanation
from arena.cli.terminal import print_json, say, shell_word, show_table
from arena.common.errors import InputError
from arena.common.text import count
from arena.results.api import export_row
from arena.results.selection import Selection, seat_of
from arena.results.store.reader import StoreReader
from arena.results.store.records import StoredGame

Row = dict[str, Any]

_WIDTH = 80

_GAMES_SHOWN = 20


def show_explanation(found: Explanation, folder: Path) -> None:
    say(f"{found.bot}, in {count(found.games, 'game')}")
    if found.results is None:
        say("", "That is too few to say anything. `arena run` plays more.")
    else:
        _say_wrapped("", _on_results(found.results))
    if found.forfeits:
        logs = f"arena logs {shell_word(folder)} {shell_word(found.bot)} --faults"
        say("", f"It forfeited {count(found.forfeits, 'game')}. Mend that first: {logs}")
    if found.total:
        _show_choices(found, found.total)
    if found.examples:
        _show_examples(found, folder)
    if found.statistics:
        say("")
        rows = ([row["name"], _figure(row["value"]), _figure(row["field"]), _gap(row)] for row in found.statistics)
        show_table(["statistic", "it", "opponents", "gap"], rows, left=["statistic"])
    if found.total or found.statistics:
        say("", "Each ± is 95% sure. * marks what is clear even among so many rows.")
    for caution in found.cautions:
        say("", caution)


def _on_results(results: Row) -> str:
    low, high = results["play_interval"]
    text = f"It finished ahead of {results['result']:.1%} of the other players in its games"
    if results["luck"] is None:
        return f"{text} ({low:.1%} to {high:.1%})."
    text += f": {results['play']:z.1%} by its play ({low:.1%} to {high:.1%}),"
    text += f" and {100 * results['luck']:+z.1f} by luck."
    if results["share_of_luck"]:
        text += f" The cards explain {results['share_of_luck']:.0%} of why one game ends otherwise than the next."
    return text


def _show_choices(found: Explanation, total: Row) -> None:
    say("", f"Its choices in {found.reviewed:,} of those games:")
    for finding in found.findings:
        say(*wrap(finding, _WIDTH, initial_indent="- ", subsequent_indent="  "))
    if not total["differed"]:
        return
    for title, rows in (("decision", found.by_decision), ("position", found.by_position)):
        if rows:
            _show_rows(title, rows)
    if found.by_difference:
        _show_rows("where they differ, it", found.by_difference)
    if total["cost"] is not None:
        _say_wrapped("", "cost: the points of its result that it gives up in a game, on average. Below 0, it gains.")


def _show_rows(title: str, rows: Sequence[Row]) -> None:
    columns = {
        title: [row["kind"] for row in rows],
        "asked": [row["asked"] and f"{row['asked']:,}" for row in rows],
        "differed": [f"{row['differed']:,}" for row in rows],
        "cost": [*map(_cost, rows)],
    }
    shown = {header: cells for header, cells in columns.items() if any(cells)}
    say("")
    show_table(list(shown), zip(*shown.values(), strict=True), left=[title])


def _show_examples(found: Explanation, folder: Path) -> None:
    is_priced = found.examples[0]["cost"] is not None
    say("", "Costly examples, judged by what it could see:" if is_priced else "Examples:")
    for example in found.examples:
        played, other = example["in_words"]
        cost = f" (about {100 * example['cost']:.0f} points)" if is_priced else ""
        say(f"  game {example['game']}, move {example['move']}: {played}, instead of {other}{cost}")
    first = found.examples[0]
    say(f"To open one: arena replay {shell_word(folder)} {first['game']} --html --move {first['move']}")


def _cost(row: Row) -> str | None:
    if row["cost_interval"] is None:
        return None
    low, high = row["cost_interval"]
    return _with_margin(100 * row["cost"], 100 * (high - low) / 2, row["clear"], digits=1)


def _gap(row: Row) -> str | None:
    if row["gap_interval"] is None:
        return None
    low, high = row["gap_interval"]
    digits = 2 if max(abs(row["value"]), abs(row["field"])) < 10 else 1
    return _with_margin(row["value"] - row["field"], (high - low) / 2, row["clear"], digits)


def _with_margin(value: float, margin: float, is_clear: bool, digits: int) -> str:
    return f"{'* ' if is_clear else ''}{value:+.{digits}f} ±{margin:4.{digits}f}"


def _figure(value: float | None) -> str | None:
    return None if value is None else f"{value:.{2 if abs(value) < 10 else 1}f}"


def _say_wrapped(*paragraphs: str) -> None:
    for paragraph in paragraphs:
        say(*wrap(paragraph, _WIDTH) or [""])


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
