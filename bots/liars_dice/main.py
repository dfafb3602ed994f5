"""Plays Liar's Dice by the odds, and never bluffs: it takes the action that is most likely to be right."""

from math import comb
from typing import Any

from arena.sdk import run

Json = dict[str, Any]


def chance(view: Any, bid: Json) -> float:
    """The probability that a bid is true, given our own dice."""
    matching = {bid["face"], 1} if view.rules["wild_ones"] else {bid["face"]}
    needed = max(0, bid["count"] - sum(die in matching for die in view.dice))
    unseen = sum(view.dice_counts) - len(view.dice)
    hit = len(matching) / view.rules["faces"]
    return sum(comb(unseen, hits) * hit**hits * (1 - hit) ** (unseen - hits) for hits in range(needed, unseen + 1))


def choose(view: Any, legal: list[Json]) -> Json:
    return max(
        legal, key=lambda action: chance(view, action) if action["type"] == "bid" else 1 - chance(view, view.bid)
    )


if __name__ == "__main__":
    run(choose)
