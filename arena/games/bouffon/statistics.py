"""Count what `arena explain` reports about a game: macarons, jokers, draws and squares."""

from collections import Counter
from collections.abc import Sequence
from typing import Any

from arena.games.bouffon.rules import JOKER


def statistics(events: Sequence[dict[str, Any]], players: int) -> list[dict[str, tuple[float, float]]]:
    """Return each player's statistics by name, as an amount and the number of occasions to divide it by."""
    tallies = [Counter[str]() for _ in range(players)]
    tokens = [0] * players
    rounds = 0
    for index, event in enumerate(events):
        previous_kind = events[index - 1]["type"] if index else None
        next_kind = events[index + 1]["type"] if index + 1 < len(events) else None
        kind = event["type"]
        tally = tallies[event.get("player", 0)]
        if kind == "round_end":
            rounds += 1
            tallies[event["finished"][0]]["first"] += 1
            tallies[event["finished"][-1]]["last"] += 1
        elif kind == "play":
            jokers = event["cards"].count(JOKER)
            tally["jokers"] += jokers
            if next_kind == "out":
                tally["jokers to go out"] += jokers
        elif kind == "draw":
            tally["draws"] += 1
            tally["draws played"] += next_kind == "play"
        elif kind == "pass":
            tally["plain passes"] += previous_kind != "draw"
        elif kind == "move":
            tokens[event["player"]] = event["to"]
        elif kind == "square":
            tokens[event["player"]] = event["to"]
            tally["forward"] += event["to"] > event["square"]
            tally["back"] += event["to"] < event["square"]
        elif kind == "swap":
            player, other = event["player"], event["with"]
            tally["swaps"] += 1
            tally["swapped"] += tokens[other] - tokens[player]
            tokens[player], tokens[other] = tokens[other], tokens[player]
    return [
        {
            "first macaron, % of rounds": (100 * tally["first"], rounds),
            "last macaron, % of rounds": (100 * tally["last"], rounds),
            "jokers played per round": (tally["jokers"], rounds),
            "jokers kept for going out, %": (100 * tally["jokers to go out"], tally["jokers"]),
            "draws per round": (tally["draws"], rounds),
            "draws rather than passes, %": (100 * tally["draws"], tally["draws"] + tally["plain passes"]),
            "draws that led to a play, %": (100 * tally["draws played"], tally["draws"]),
            "squares that sent it forward, per game": (tally["forward"], 1),
            "squares that sent it back, per game": (tally["back"], 1),
            "squares gained by a swap": (tally["swapped"], tally["swaps"]),
        }
        for tally in tallies
    ]
