"""Describe a game in lines of text."""

from collections import defaultdict
from collections.abc import Iterable, Mapping, Sequence
from textwrap import indent

from arena.common.types import Json
from arena.games.interface import Game, describe_plainly
from arena.games.registry import blaming_game, describe_opening
from arena.referee.faults import Fault
from arena.referee.logs import GameLogs, readable_parts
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
        texts: Mapping[int, str] = dict(enumerate(describe_plainly(event, names) for event in events))
    else:
        with blaming_game(game.name):
            views = (event if player is None else game.seen_by(event, player) for event in events)
            visible_events = {index: event for index, event in enumerate(views) if event is not None}
            texts = dict(zip(visible_events, game.narrate(list(visible_events.values()), names), strict=True))
    remarks_before = defaultdict(list)
    for index, remark in remarks:
        remarks_before[min(index, len(events))].append(remark)
    lines = [describe_opening(game) if game else ""]
    for index in range(len(events) + 1):  # A remark may also come after the last event.
        lines += remarks_before[index]
        lines.append(texts.get(index, ""))
    return [line for line in lines if line]


def forfeit_remarks(faults: Iterable[Fault], names: Sequence[str]) -> list[tuple[int, str]]:
    """Return a remark about each forfeit, in the form that `narrate_game` takes."""
    return [
        (fault.event, f"!! {names[fault.player]} forfeits ({fault.kind}); the referee plays on for it at random")
        for fault in faults
    ]


def log_remarks(logs: GameLogs, names: Sequence[str]) -> list[tuple[int, str]]:
    """Return what the bots printed as remarks. What was printed during a turn goes just before that turn's move."""
    remarks = []
    for player, parts in logs.items():
        last_move = 0
        for move, text in readable_parts(parts):
            index = last_move if move == NO_MOVE else move - 1
            remarks.append((index, indent(text, f"  | {names[player]} printed: ", lambda _: True)))
            last_move = max(last_move, move)
    return remarks


def narrate_result(places: Sequence[int], faults: Sequence[Fault], names: Sequence[str]) -> list[str]:
    ranking = sorted(range(len(places)), key=places.__getitem__)
    lines = ["", "Result", *(f"  {places[player]}. {names[player]} (player {player})" for player in ranking)]
    return lines + [f"\n{names[fault.player]} forfeited ({fault.kind}). {fault.detail}" for fault in faults]
