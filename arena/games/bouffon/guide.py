"""Explain in a few words how to play under one league's rules.

The viewer places its pictures by these headings, so a changed heading must also change in viewer/viewer.d/7-guide.js.
"""

from arena.common.text import format_count
from arena.games.bouffon.rules import MAX_PLAY, Rules

_MAX_REALISTIC_TRICKS = 60
"""Real rounds do not have more tricks than this. A higher cap is only a safeguard, so the guide leaves it out."""


def how_to_play(rules: Rules) -> list[tuple[str, str]]:
    sections = {
        "The goal": _explain_goal(rules),
        "A round": _explain_round(rules),
        "A trick": _explain_trick(rules),
        "Jokers": _explain_jokers(rules),
        "Macarons": _explain_macarons(rules),
        "Special squares": _explain_squares(rules),
    }
    return [(heading, "\n".join(sentences)) for heading, sentences in sections.items() if sentences]


def _explain_goal(rules: Rules) -> list[str]:
    return [
        f"Be the first to move your token past the star, on square {rules.star}. Landing on it is not enough.",
        "If several tokens pass it, the first to do so wins, however far the others go. The others are placed by "
        "their squares.",
        f"If nobody has crossed after {format_count(rules.max_rounds, 'round')}, the furthest wins.",
    ]


def _explain_round(rules: Rules) -> list[str]:
    values = f"the values 1 to {rules.values}" if rules.values > 1 else "only the value 1"
    jokers = format_count(rules.jokers, "joker") if rules.jokers else "no joker"
    returned = "back into" if rules.returned_cards == "shuffled" else "under"
    return [
        f"Everyone is dealt {format_count(rules.hand_size, 'card')}. Try to run out of cards first.",
        "When you run out, you take a macaron: a marker with the number 1 for the first player, 2 for the second, "
        "and so on.",
        "The round ends as soon as only one player still has cards. That player takes the last macaron.",
        f"The deck has {values}, {rules.copies} of each, and {jokers}.",
        f"What is not dealt is the pile. Played cards go {returned} it.",
    ]


def _explain_trick(rules: Rules) -> list[str]:
    max_cards = min(MAX_PLAY, rules.copies + rules.jokers)
    opening = f"1 to {max_cards} cards of one value" if max_cards > 1 else "one card"
    turns = "The others get one turn each" if rules.trick == "one_lap" else "Turns go round until all have passed"
    obligation = "you must" if rules.must_beat else "you do so or pass"
    next_leader = "first" if rules.orphan_lead == "first_position" else "last"
    return [
        f"One player opens with {opening}. To beat that, you need the same number of cards, of a higher value.",
        f"{turns}. If you can beat the top play, {obligation}. If not, pass, or draw a card, after which you may play.",
        "Then the highest play wins the trick, and its player opens the next one. If that player has no cards left, "
        f"the {next_leader} player in the order who has cards opens.",
    ]


def _explain_jokers(rules: Rules) -> list[str]:
    if not rules.jokers:
        return []
    limit = "" if rules.joker_top == rules.values else f" up to {rules.joker_top}"
    return [f"A joker stands for any value{limit}, alone or beside other cards."]


def _explain_macarons(rules: Rules) -> list[str]:
    sentences = [
        "After the round, the tokens move in the order of the macarons.",
        "The last macaron moves 1 square, the one before it 2, and so on.",
        "They also give the next round's order: the first opens, and the last is the Bouffon, who wears the hat.",
        "If the game ends with two tokens on one square, the lower macaron is placed ahead.",
    ]
    if rules.max_tricks <= _MAX_REALISTIC_TRICKS:
        sentences.append(
            f"A round stops after {format_count(rules.max_tricks, 'trick')}, and then the fewest cards go first."
        )
    return sentences


def _explain_squares(rules: Rules) -> list[str]:
    if not rules.squares:
        return []
    return [
        "A square acts when a macaron's move ends on it, but only once a round: for the next token it is used up.",
        "A square does not act if another square puts you on it.",
    ]
