"""Turn a simulated game into the view and the legal actions that a Python bot is given."""

from typing import Any

from arena.games.bouffon.actions import Action
from arena.games.bouffon.encoding import action_at
from arena.games.bouffon.rules import Rules
from arena.games.bouffon.view import DIALECT, View
from arena.rl.records import Record


def turn_of(game: Record, rules: Rules) -> tuple[View, list[Action]]:
    """Return the deciding player's view and legal actions. The view has no events, since the simulator keeps none."""
    view = DIALECT.view(view_fields(game, rules))
    view.rules = rules
    view.events = []
    return view, [action_at(view, number) for number in game["legal"][: game["legal_count"]]]


def view_fields(game: Record, rules: Rules) -> dict[str, Any]:
    """Return what `BouffonState.view` returns for the deciding player."""
    players, you = int(game["players"]), int(game["player"])
    order = game["order"][:players].tolist()
    top = {"player": int(game["top_player"]), "size": int(game["top_size"]), "value": int(game["top_value"])}
    return {
        "you": you,
        "phase": "board" if game["is_moving"] else "cards",
        "round": int(game["round"]),
        "hand": [card for card, count in enumerate(game["hands"][you].tolist()) for _ in range(count)],
        "hand_sizes": game["hand_sizes"][:players].tolist(),
        "pile": int(game["pile_size"]) + int(game["bottom_size"]),
        "drawn": bool(game["drawn"]),
        "top": top if top["size"] else None,
        "trick": None if game["is_moving"] else _trick_fields(game, rules, order),
        "order": order,
        "finished": game["finished"][: game["finished_count"]].tolist(),
        "tokens": game["tokens"][:players].tolist(),
        "moves": _move_fields(game, rules) if game["is_moving"] else None,
    }


def _trick_fields(game: Record, rules: Rules, order: list[int]) -> dict[str, Any]:
    position = order.index(game["player"])
    sequence = game["trick"][: game["trick_size"]].tolist()
    fields = {
        "number": int(game["trick_number"]),
        "leader": int(game["leader"]),
        "cards": sorted(sequence),
        "to_act": [player for player in order[position:] + order[:position] if game["to_act"][player]],
    }
    return fields | {"sequence": sequence} if rules.returned_cards == "bottom" else fields


def _move_fields(game: Record, rules: Rules) -> dict[str, Any]:
    players, moved = game["players"], game["moved_count"]
    finished = game["finished"][:players].tolist()
    return {
        "to_move": finished[moved:],
        "triggered": [square for square in dict.fromkeys(game["landings"][:moved].tolist()) if square in rules.squares],
        "crossed": [player for player in finished if game["crossed"][player]],
        "next_order": game["next_order"][:players].tolist(),
    }
