"""Tells a game in words."""

from collections import defaultdict
from collections.abc import Iterable, Mapping, Sequence

from arena.common.types import Json
from arena.games.interface import Game, describe_plainly
from arena.games.registry import blaming_game
from arena.referee.faults import Fault


def narrate_game(
    game: Game | None,
    events: Sequence[Json],
    names: Sequence[str],
    player: int | None = None,
    remarks: Iterable[tuple[int, str]] = (),
) -> list[str]:
    """From all sides, or as `player` saw it. Each remark goes before the event with its index.

    Without the game, which may be a plug-in that is no longer there, the events are listed plainly.
    """
    if game is None:
        texts: Mapping[int, str] = dict(enumerate(describe_plainly(event, names) for event in events))
    else:
        with blaming_game(game.name):
            views = (event if player is None else game.seen_by(event, player) for event in events)
            seen = {index: event for index, event in enumerate(views) if event is not None}
            texts = dict(zip(seen, game.narrate(list(seen.values()), names), strict=True))
    before = defaultdict(list)
    for index, remark in remarks:
        before[index].append(remark)
    return [text for index in range(len(events) + 1) for text in (*before[index], texts.get(index, "")) if text]


def forfeit_remarks(faults: Iterable[Fault], names: Sequence[str]) -> list[tuple[int, str]]:
    return [
        (fault.event, f"!! {names[fault.player]} forfeits ({fault.kind}); the referee plays on for it at random")
        for fault in faults
    ]


def narrate_result(places: Sequence[int], faults: Sequence[Fault], names: Sequence[str]) -> list[str]:
    ranking = sorted(range(len(places)), key=places.__getitem__)
    lines = ["", "Result", *(f"  {places[player]}. {names[player]} (player {player})" for player in ranking)]
    return lines + [f"\n{names[fault.player]} forfeited ({fault.kind}). {fault.detail}" for fault in faults]
