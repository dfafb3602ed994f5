"""Play the board half of a round: the tokens' moves, the special squares and the final places.

A macaron is a numbered piece that records the order in which a player ran out of cards. It decides how far the player's
token moves.
"""

from __future__ import annotations

TYPE_CHECKING = False
if TYPE_CHECKING:
    from typing import Any

    from arena.games.bouffon.rules import Rules

    Events = list[dict[str, Any]]

STEPS = {"back": -4, "forward": 5}


def square_after_effect(rules: Rules, landing: int) -> int:
    """Return where a token that lands on this square ends up, if swaps are ignored."""
    square = rules.squares.get(landing)
    if square is None:
        return landing
    return max(0, landing + STEPS.get(square.effect, 0)) if square.to is None else square.to


class Moves:
    """This is the state of one round's moves, which pause whenever a player has to choose a swap.

    `to_move` lists the players who have yet to move, `triggered` the squares that have acted in this round, `crossed`
    the players who have passed the star, and `next_order` the order of play in the next round.
    """

    __slots__ = ("crossed", "next_order", "to_move", "triggered")

    def __init__(self, to_move: list[int], triggered: list[int], crossed: list[int], next_order: list[int]) -> None:
        self.to_move = list(to_move)
        self.triggered = list(triggered)
        self.crossed = list(crossed)
        self.next_order = list(next_order)

    def copy(self) -> Moves:
        return Moves(self.to_move, self.triggered, self.crossed, self.next_order)

    def to_wire(self) -> dict[str, list[int]]:
        return {
            "to_move": self.to_move[:],
            "triggered": self.triggered[:],
            "crossed": self.crossed[:],
            "next_order": self.next_order[:],
        }

    def swap_partners(self, player: int) -> list[int]:
        return [other for other in range(len(self.next_order)) if other != player and other not in self.crossed]

    def advance(self, tokens: list[int], rules: Rules, events: Events) -> int | None:
        """Move tokens until a player has to choose a swap, and return that player. Return None when all have moved."""
        while self.to_move:
            steps = len(self.to_move)  # Macaron k of n moves n-k+1 squares.
            player = self.to_move.pop(0)
            landing = tokens[player] + steps
            events.append({"type": "move", "player": player, "from": tokens[player], "to": landing})
            tokens[player] = landing
            if landing in rules.squares and landing not in self.triggered:
                events.append(self._trigger(player, tokens, rules))
                if rules.squares[landing].effect == "swap" and self.swap_partners(player):
                    return player
            if tokens[player] > rules.star:
                self.crossed.append(player)
        return None

    def _trigger(self, player: int, tokens: list[int], rules: Rules) -> dict[str, Any]:
        """Apply the effect of the square that the player stands on, and return the event."""
        number = tokens[player]
        square = rules.squares[number]
        self.triggered.append(number)
        tokens[player] = square_after_effect(rules, number)
        event = {"type": "square", "player": player, "square": number, "effect": square.effect, "to": tokens[player]}
        if square.effect == "bouffon":
            order = self.next_order
            position = order.index(player)
            order[position], order[-1] = order[-1], player
            event["next_order"] = order[:]
        return event

    def places(self, tokens: list[int], macarons: list[int]) -> list[int]:
        # The sort is stable, so equal squares stay in macaron order.
        others = sorted(
            (player for player in macarons if player not in self.crossed), key=lambda player: -tokens[player]
        )
        ranking = self.crossed + others
        return [ranking.index(player) + 1 for player in range(len(tokens))]
