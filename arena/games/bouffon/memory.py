"""Work out what the passes and draws of this round have shown about each player's hand.

A player may draw only if they cannot beat the top play. Under `must_beat`, the same holds for a pass, unless it follows
a draw.
"""

from __future__ import annotations

from bisect import bisect_left

from arena.games.bouffon.rules import JOKER

TYPE_CHECKING = False
if TYPE_CHECKING:
    from arena.games.bouffon.view import View


class HandMemory:
    """This is what everyone at the table can know about one player's hand."""

    __slots__ = ("ceilings", "draws", "draws_since_pair", "unbeaten_pair")

    def __init__(self, hand_size: int, highest_value: int) -> None:
        self.ceilings = [highest_value] * hand_size
        """Each card of the hand, from the lowest, has at most this value. A joker counts as `rules.joker_top`."""
        self.unbeaten_pair = highest_value
        """This is the lowest pair that the player could not beat."""
        self.draws_since_pair = 0
        self.draws = 0


def read_memory(view: View) -> list[HandMemory]:
    """Return what this round has shown about each player's hand."""
    rules = view.rules
    if not view.round_events:
        return [HandMemory(size, rules.values) for size in view.hand_sizes]
    hands = [HandMemory(rules.hand_size, rules.values) for _ in view.hand_sizes]
    top_size = top_value = 0
    has_drawn = False
    for event in view.round_events:
        kind = event["type"]
        if kind == "play":
            top_size, top_value = len(event["cards"]), event["value"]
            ceilings = hands[event["player"]].ceilings
            for card in event["cards"]:
                # The card may have been any that was allowed to be so high. Removing the lowest of them assumes least.
                index = bisect_left(ceilings, rules.joker_top if card == JOKER else card)
                # In a playout that was dealt without memory, the card can be above every ceiling.
                del ceilings[min(index, len(ceilings) - 1)]
        elif kind == "draw":
            hand = hands[event["player"]]
            _note_unbeaten(hand, top_size, top_value)
            hand.ceilings.append(rules.values)
            hand.draws += 1
            hand.draws_since_pair += 1
        elif kind == "pass" and rules.must_beat and not has_drawn:
            _note_unbeaten(hands[event["player"]], top_size, top_value)
        has_drawn = kind == "draw"
    return hands


def _note_unbeaten(hand: HandMemory, size: int, value: int) -> None:
    if size == 1 and value < hand.ceilings[-1]:
        hand.ceilings = [ceiling if ceiling < value else value for ceiling in hand.ceilings]
    elif size == 2 and value <= hand.unbeaten_pair:
        hand.unbeaten_pair = value
        hand.draws_since_pair = 0
