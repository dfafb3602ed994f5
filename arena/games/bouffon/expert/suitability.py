"""Say which rules the expert does not suit."""

from arena.games.bouffon.learning.limits import MAX_TABLE_STAR, find_deck_obstacle
from arena.games.bouffon.rules import Rules

_MAX_HAND_SIZE = 10
_MIN_TRICKS = 10


def find_obstacle(rules: Rules) -> str:
    """Return the reason why the expert would play badly under these rules, or an empty string if it suits them."""
    if obstacle := find_deck_obstacle(rules, "it"):
        return obstacle
    if rules.hand_size > _MAX_HAND_SIZE:
        return f"it knows hands of up to {_MAX_HAND_SIZE} cards, and these have {rules.hand_size}"
    if rules.max_tricks < _MIN_TRICKS:
        return f"it expects room for {_MIN_TRICKS} tricks in a round, and max_tricks is {rules.max_tricks}"
    if rules.star > MAX_TABLE_STAR:
        return f"its board table covers up to {MAX_TABLE_STAR} squares, and this board has {rules.star}"
    return ""
