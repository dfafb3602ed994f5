"""State the limits that the expert and the luck model share. Checking them needs no NumPy."""

from arena.games.bouffon.rules import Rules

VALUES = 10
MAX_TABLE_STAR = 200
"""A board table grows with the square of the board's length, so a longer board has none."""


def find_deck_obstacle(rules: Rules, subject: str) -> str:
    """Return why a card network does not suit this deck, as a clause about the subject, or an empty string."""
    if rules.values != VALUES:
        return f"{subject} knows a deck of {VALUES} values, and this one has {rules.values}"
    if rules.joker_top != VALUES:
        return f"{subject} knows jokers that stand for any value, and these stop at {rules.joker_top}"
    return ""
