"""What `arena explain` counts in a game: macarons, jokers, draws and squares."""

from collections import Counter
from collections.abc import Sequence
from typing import Any

from arena.games.bouffon.rules import JOKER


def statistics(events: Sequence[dict[str, Any]], players: int) -> list[dict[str, tuple[float, float]]]:
    counts = [Counter[str]() for _ in range(players)]
    tokens, rounds = [0] * players, 0
    for before, event, after in zip([{}, *events], events, [*events[1:], {}], strict=False):
        kind = event["type"]
        own = counts[event.get("player", 0)]
        if kind == "round_end":
            rounds += 1
            counts[event["finished"][0]]["first"] += 1
            counts[event["finished"][-1]]["last"] += 1
        elif kind == "play":
            own["jokers"] += (jokers := event["cards"].count(JOKER))
            own["jokers to go out"] += jokers * (after.get("type") == "out")
        elif kind == "draw":
            own["draws"] += 1
            own["draws played"] += after.get("type") == "play"
        elif kind == "pass":
            own["plain passes"] += before.get("type") != "draw"
        elif kind == "move":
            tokens[event["player"]] = event["to"]
        elif kind == "square":
            tokens[event["player"]] = event["to"]
            own["forward"] += event["to"] > event["square"]
            own["back"] += event["to"] < event["square"]
        elif kind == "swap":
            player, other = event["player"], event["with"]
            own["swaps"] += 1
            own["swapped"] += tokens[other] - tokens[player]
            tokens[player], tokens[other] = tokens[other], tokens[player]
    return [
        {
            "first macaron, % of rounds": (100 * own["first"], rounds),
            "last macaron, % of rounds": (100 * own["last"], rounds),
            "jokers played, a round": (own["jokers"], rounds),
            "jokers kept for going out, %": (100 * own["jokers to go out"], own["jokers"]),
            "draws, a round": (own["draws"], rounds),
            "draws rather than passes, %": (100 * own["draws"], own["draws"] + own["plain passes"]),
            "draws that led to a play, %": (100 * own["draws played"], own["draws"]),
            "squares that sent it forward, a game": (own["forward"], 1),
            "squares that sent it back, a game": (own["back"], 1),
            "squares gained by a swap": (own["swapped"], own["swaps"]),
        }
        for own in counts
    ]
