"""Print the results of `arena explain`: an explanation of a bot's play, or a list of its games."""

from collections.abc import Sequence
from pathlib import Path
from textwrap import wrap
from typing import Any

from arena import Explanation
from arena.cli.terminal import print_json, print_lines, show_table
from arena.common.errors import InputError
from arena.common.system.programs import quote_for_shell
from arena.common.text import format_count
from arena.results.api import export_row
from arena.results.game_filter import GameFilter, seat_of
from arena.results.store.reader import StoreReader
from arena.results.store.records import StoredGame

Row = dict[str, Any]

_TEXT_WIDTH = 80

_DEFAULT_GAMES_SHOWN = 20


def show_explanation(explanation: Explanation, folder: Path) -> None:
    print_lines(f"{explanation.bot}, in {format_count(explanation.games, 'game')}")
    if explanation.results is None:
        print_lines("", "That is too few to say anything. `arena run` plays more.")
    else:
        _print_wrapped("", _describe_results(explanation.results))
    if explanation.forfeits:
        logs = f"arena logs {quote_for_shell(folder)} {quote_for_shell(explanation.bot)} --faults"
        print_lines("", f"It forfeited {format_count(explanation.forfeits, 'game')}. Fix that first: {logs}")
    if explanation.total:
        _show_choices(explanation, explanation.total)
    if explanation.examples:
        _show_examples(explanation, folder)
    if explanation.statistics:
        print_lines("")
        rows = (
            [row["name"], _format_number(row["value"]), _format_number(row["field"]), _format_gap(row)]
            for row in explanation.statistics
        )
        show_table(["statistic", "it", "opponents", "gap"], rows, text_columns=["statistic"])
    if explanation.total or explanation.statistics:
        print_lines("", "Each ± is a 95% interval. A gap is shown only if it is clear.")
    for caution in explanation.cautions:
        print_lines("", caution)


def _describe_results(results: Row) -> str:
    low, high = results["play_interval"]
    text = f"It finished ahead of {results['result']:.1%} of the other players in its games"
    if results["luck"] is None:
        return f"{text} ({low:.1%} to {high:.1%})."
    text += f": {results['play']:z.1%} by its play ({low:.1%} to {high:.1%}),"
    text += f" and {100 * results['luck']:+z.1f} by luck."
    if results["share_of_luck"]:
        text += f" Luck explains {results['share_of_luck']:.0%} of the differences between its results."
    return text


def _show_choices(explanation: Explanation, total: Row) -> None:
    print_lines("", f"Its choices in {explanation.reviewed:,} of those games:")
    for finding in explanation.findings:
        print_lines(*wrap(finding, _TEXT_WIDTH, initial_indent="- ", subsequent_indent="  "))
    if not total["differed"]:
        return
    is_priced = total["cost"] is not None
    splits = {
        "decision": explanation.by_decision,
        "position": explanation.by_position,
        "habit": explanation.by_difference,
    }
    shown = {title: [row for row in rows if row["clear"] or not is_priced] for title, rows in splits.items()}
    for title, rows in shown.items():
        if rows:
            _show_rows(title, rows)
    if is_priced and any(shown.values()):
        _print_wrapped(
            "",
            "cost: how many percentage points of its result it loses in a game, on average. A cost below 0 is a "
            "gain. Only the clear rows are shown, and --format json has them all.",
        )


def _show_rows(title: str, rows: Sequence[Row]) -> None:
    """Print a table of the choices in which two bots differed. Leave out any column that is empty."""
    columns = {
        title: [row["kind"] for row in rows],
        "asked": [f"{row['asked']:,}" if row["asked"] else row["asked"] for row in rows],
        "differed": [f"{row['differed']:,}" for row in rows],
        "cost": [_format_cost(row) for row in rows],
    }
    non_empty_columns = {header: cells for header, cells in columns.items() if any(cells)}
    print_lines("")
    show_table(list(non_empty_columns), zip(*non_empty_columns.values(), strict=True), text_columns=[title])


def _show_examples(explanation: Explanation, folder: Path) -> None:
    has_costs = explanation.examples[0]["cost"] is not None
    print_lines("", "Costly examples, judged by what it could see:" if has_costs else "Examples:")
    for example in explanation.examples:
        played, other = example["in_words"]
        cost = f" (about {100 * example['cost']:.0f} points)" if has_costs else ""
        print_lines(f"  game {example['game']}, move {example['move']}: {played}, instead of {other}{cost}")
    first = explanation.examples[0]
    print_lines(f"To open one: arena replay {quote_for_shell(folder)} {first['game']} --html --move {first['move']}")


def _format_cost(row: Row) -> str | None:
    if row["cost_interval"] is None:
        return None
    low, high = row["cost_interval"]
    return _format_with_margin(100 * row["cost"], 100 * (high - low) / 2, digits=1)


def _format_gap(row: Row) -> str | None:
    if not row["clear"]:
        return None
    low, high = row["gap_interval"]
    digits = 2 if max(abs(row["value"]), abs(row["field"])) < 10 else 1
    return _format_with_margin(row["value"] - row["field"], (high - low) / 2, digits)


def _format_with_margin(value: float, margin: float, digits: int) -> str:
    return f"{value:+.{digits}f} ±{margin:4.{digits}f}"


def _format_number(value: float | None) -> str | None:
    if value is None:
        return None
    digits = 2 if abs(value) < 10 else 1
    return f"{value:.{digits}f}"


def _print_wrapped(*paragraphs: str) -> None:
    for paragraph in paragraphs:
        lines = wrap(paragraph, _TEXT_WIDTH) or [""]  # An empty paragraph is printed as a blank line.
        print_lines(*lines)


def show_games(folder: Path, reference: str, selection: GameFilter, max_games: int | None, output_format: str) -> None:
    """List the selected games of a bot. The text format starts with those in which it did worst for its luck."""
    if max_games is not None and max_games < 1:
        raise InputError(f"--max-games is {max_games}. Give 1 or more.")
    store = StoreReader(folder).snapshot()
    bot = store.bot(reference)
    games = list(selection.games(store, bot))
    if output_format == "json":
        print_json([export_row(game) | {"luck": game.luck} for game in games[:max_games]])
        return
    if not games:
        print_lines(f"{bot.name} has no such game.")
        return
    games.sort(key=lambda game: _result_without_luck(game, seat_of(bot.version, game)))
    listed_games = games[: max_games or _DEFAULT_GAMES_SHOWN]
    order_clause = (
        f" These are the {len(listed_games):,} in which"
        if len(listed_games) < len(games)
        else " The first are those in which"
    )
    print_lines(
        f"{bot.name} has {format_count(len(games), 'such game')}.{order_clause} it did worst, given its luck.", ""
    )
    headers = ["game", "place", "luck", "in order of finish"]
    show_table(
        headers, (_game_row(game, seat_of(bot.version, game)) for game in listed_games), text_columns=headers[-1:]
    )
    command = f"arena replay {quote_for_shell(folder)} {listed_games[0].id}"
    print_lines("", "luck: what chance added to its result, in points.")
    print_lines(f"To watch one: {command} --as {quote_for_shell(bot.name)}, or {command} --html")


def _result_without_luck(game: StoredGame, player: int) -> float:
    """Return the player's result, from 0 for last place to 1 for first place, with its luck subtracted."""
    result = (len(game.places) - game.places[player]) / (len(game.places) - 1)
    luck = game.luck[player] if game.luck else 0
    return result - luck


def _game_row(game: StoredGame, player: int) -> list[object]:
    forfeits = {fault.player: f" ({fault.kind})" for fault in game.faults}
    order = sorted(range(len(game.places)), key=game.places.__getitem__)
    return [
        game.id,
        f"{game.places[player]} of {len(game.places)}",
        f"{100 * game.luck[player]:+.0f}" if game.luck else None,
        ", ".join(game.bots[finisher] + forfeits.get(finisher, "") for finisher in order),
    ]
