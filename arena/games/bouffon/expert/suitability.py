"""Say which rules the expert does not suit."""

from arena.games.bouffon.rules import Rules

VALUES = 10
_MAX_HAND_SIZE = 10
_MIN_TRICKS = 10
_MAX_STAR = 200


def find_obstacle(rules: Rules) -> str:
    """Return the reason why the expert would play badly under these rules, or an empty string if it suits them."""
    if rules.values != VALUES:
        return f"it knows a deck of {VALUES} values, and this one has {rules.values}"
    if rules.joker_top != VALUES:
        return f"it knows jokers that stand for any value, and these stop at {rules.joker_top}"
    if rules.hand_size > _MAX_HAND_SIZE:
        return f"it knows hands of up to {_MAX_HAND_SIZE} cards, and these have {rules.hand_size}"
    if rules.max_tricks < _MIN_TRICKS:
        return f"it expects room for {_MIN_TRICKS} tricks in a round, and max_tricks is {rules.max_tricks}"
    if rules.star > _MAX_STAR:
        return f"its board table covers up to {_MAX_STAR} squares, and this board has {rules.star}"
    return ""
