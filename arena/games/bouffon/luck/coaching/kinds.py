"""Name the kinds of positions, and the ways in which two choices can differ."""

from typing import Any

from arena.common.types import Json
from arena.games.bouffon.board import square_after_effect
from arena.games.bouffon.bots.heuristic import should_race
from arena.games.bouffon.expert.bot import values_for
from arena.games.bouffon.learning.board_table import BoardTable
from arena.games.bouffon.learning.track import racing_weights
from arena.games.bouffon.rules import Rules
from arena.games.bouffon.view import DIALECT


def position_kind(rules: Rules, table: BoardTable, view: Json) -> str:
    if view["phase"] == "board":
        return "on a swap square"
    tokens = view["tokens"]
    you = view["you"]
    macarons_taken = len(view["finished"])
    if not should_race(rules, tokens, you, macarons_taken):
        return "finishing later reaches a better square"
    if not _table_favours_racing(table, view):
        return "finishing later is better in the long run"
    if max(tokens) + len(tokens) > rules.star:
        return "the star is within reach"
    landings = range(tokens[you] + 1, tokens[you] + len(tokens) - macarons_taken + 1)
    if any(square_after_effect(rules, landing) != landing or _is_swap_square(rules, landing) for landing in landings):
        return "finishing early reaches a better square"
    return "plain squares ahead"


def difference_kind(view: Json, played: Any, other: Any) -> str:
    if played.type == "swap":
        gain = view["tokens"][played.target] - view["tokens"][other.target]
        if gain == 0:
            return "swaps for an equal square"
        return "swaps for a worse square" if gain < 0 else "swaps for a better square"
    goes_out, other_goes_out = (action.size == len(view["hand"]) for action in (played, other))
    if goes_out != other_goes_out:
        return "goes out instead of waiting" if goes_out else "waits instead of going out"
    if played.type != other.type:
        verbs = {"play": "plays", "pass": "passes", "draw": "draws"}
        return f"{verbs[played.type]} instead of a {other.type}"
    if played.jokers != other.jokers:
        return "spends more jokers" if played.jokers > other.jokers else "spends fewer jokers"
    if played.size != other.size:
        return "leads more cards" if played.size > other.size else "leads fewer cards"
    verb = "leads" if view["top"] is None else "beats with"
    return f"{verb} a higher value" if played.value > other.value else f"{verb} a lower value"


def _table_favours_racing(table: BoardTable, view: Json) -> bool:
    values = values_for(table, DIALECT.view(view))[0]
    you = [player for player in view["order"] if player not in view["finished"]].index(view["you"])
    return bool((values[you, :, you] @ racing_weights(len(values))[0]).round(6) >= 0)


def _is_swap_square(rules: Rules, number: int) -> bool:
    return number in rules.squares and rules.squares[number].effect == "swap"
