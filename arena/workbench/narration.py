"""Describe a game in lines of text."""

from collections import defaultdict
from collections.abc import Iterable, Sequence
from textwrap import indent

from arena.common.types import Json
from arena.games.interface import Game, describe_plainly
from arena.games.registry import blaming_game, describe_opening
from arena.referee.faults import Fault
from arena.referee.logs import GameLogs, parts_with_latest_move
from arena.sandbox.output import NO_MOVE


def narrate_game(
    game: Game | None,
    events: Sequence[Json],
    names: Sequence[str],
    player: int | None = None,
    remarks: Iterable[tuple[int, str]] = (),
) -> list[str]:
    """Return the text of the events, as `player` saw them or with nothing hidden.

    A remark is an event's index and a text to put before that event. `game` is None if the game cannot be loaded, for
    example because its plug-in is gone. The events are then listed in a generic form.
    """
    if game is None:
        texts: Sequence[str | None] = [describe_plainly(event, names) for event in events]
    else:
        with blaming_game(game.name):
            seen = [event if player is None else game.seen_by(event, player) for event in events]
            texts = narrate_visible(game, seen, names)
    remarks_before = defaultdict(list)
    for index, remark in remarks:
        remarks_before[min(index, len(events))].append(remark)
    lines: list[str | None] = [describe_opening(game) if game else None]
    for index, text in enumerate([*texts, None]):  # A remark may also come after the last event.
        lines += remarks_before[index]
        lines.append(text)
    return [line for line in lines if line]


def narrate_visible(game: Game, events: Sequence[Json | None], names: Sequence[str]) -> list[str | None]:
    """Return the text of each event, or None for an event that is hidden or has no text."""
    visible = {index: event for index, event in enumerate(events) if event is not None}
    texts = dict(zip(visible, game.narrate(list(visible.values()), names), strict=True))
    return [texts.get(index) or None for index in range(len(events))]


def forfeit_remarks(faults: Iterable[Fault], names: Sequence[str]) -> list[tuple[int, str]]:
    """Return a remark about each forfeit, in the form that `narrate_game` takes."""
    return [
        (fault.event, f"!! {names[fault.player]} forfeits ({fault.kind}); the referee now plays random moves for it")
        for fault in faults
    ]


def log_remarks(logs: GameLogs, names: Sequence[str]) -> list[tuple[int, str]]:
    """Return what the bots printed as remarks. What was printed during a turn goes just before that turn's move."""
    remarks = []
    for player, latest_move, (move, text) in parts_with_latest_move(logs):
        index = latest_move if move == NO_MOVE else move - 1
        remarks.append((index, indent(text, f"  | {names[player]} printed: ", lambda _: True)))
    return remarks


def narrate_result(places: Sequence[int], faults: Sequence[Fault], names: Sequence[str]) -> list[str]:
    ranking = sorted(range(len(places)), key=places.__getitem__)
    lines = ["", "Result", *(f"  {places[player]}. {names[player]} (player {player})" for player in ranking)]
    return lines + [f"\n{names[fault.player]} forfeited ({fault.kind}). {fault.detail}" for fault in faults]
