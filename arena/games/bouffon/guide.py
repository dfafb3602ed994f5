"""How to play, in a few words, under one league's rules. The viewer finds its pictures' places by these headings."""

from arena.games.bouffon.rules import MAX_PLAY, Rules
from arena.text import count

_LONGEST_REAL_ROUND = 60
"""In tricks. A higher cap is a safeguard that nobody will see at work."""


def how_to_play(rules: Rules) -> list[tuple[str, str]]:
    sections = {
        "The goal": _goal(rules),
        "A round": _round(rules),
        "A trick": _trick(rules),
        "Jokers": _jokers(rules),
        "Macarons": _macarons(rules),
        "Special squares": _squares(rules),
    }
    return [(heading, " ".join(sentences)) for heading, sentences in sections.items() if sentences]


def _goal(rules: Rules) -> list[str]:
    return [
        f"Be the first to move your token past the star, on square {rules.star}. Landing on it is not enough.",
        "Those who cross are placed in the order they did, however far they went. The others go by their squares.",
        f"If nobody has crossed after {count(rules.max_rounds, 'round')}, the furthest token wins.",
    ]


def _round(rules: Rules) -> list[str]:
    values = f"values 1 to {rules.values}" if rules.values > 1 else "the value 1"
    jokers = count(rules.jokers, "joker") if rules.jokers else "no joker"
    return [
        f"Everyone is dealt {count(rules.hand_size, 'card')}. The sooner you are rid of yours, the further you move.",
        f"The deck has {rules.copies} of each card, with {values}, and {jokers}.",
    ]


def _trick(rules: Rules) -> list[str]:
    most = min(MAX_PLAY, rules.copies + rules.jokers)
    opening = f"1 to {most} cards of one value" if most > 1 else "one card"
    if rules.trick == "one_lap":
        turns = "Each of the others gets one turn"
    else:
        turns = "Turns go round until everyone has passed"
    duty = "must" if rules.must_beat else "may, or else passes"
    orphan = "first" if rules.orphan_lead == "first_position" else "last"
    return [
        f"One player opens with {opening}. {turns}, and whoever can play as many cards of a higher value {duty}.",
        "Whoever cannot passes, or draws a card and may then play.",
        f"The top play opens the next trick or, if that player is out, the {orphan} in the order who has cards.",
        f"Played cards go {'back into' if rules.returned_cards == 'shuffled' else 'under'} the pile.",
    ]


def _jokers(rules: Rules) -> list[str]:
    if not rules.jokers:
        return []
    limit = "" if rules.joker_top == rules.values else f" up to {rules.joker_top}"
    return [f"A joker stands for any value{limit}, alone or beside other cards."]


def _macarons(rules: Rules) -> list[str]:
    sentences = [
        "Players take macarons 1, 2, 3… as they run out of cards, and then their tokens move in that order.",
        "The last macaron moves 1 square, the one before it 2, and so on.",
        "That is also the next round's order: the first opens, and the last is the Bouffon, who wears the hat.",
    ]
    if rules.max_tricks <= _LONGEST_REAL_ROUND:
        sentences.append(f"A round stops after {count(rules.max_tricks, 'trick')}, and then the fewest cards go first.")
    return sentences


def _squares(rules: Rules) -> list[str]:
    if not rules.squares:
        return []
    return [
        "A square acts when a macaron's move ends on it, but only once a round: for the next token it is used up.",
        "A token that a square has moved sets off nothing more.",
    ]
