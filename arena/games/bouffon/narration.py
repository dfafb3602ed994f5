"""Describe the game to people, in words and text drawings."""

from collections.abc import Sequence

from arena.common.types import Json
from arena.games.bouffon.rules import JOKER, Rules

_MARKS = {"swap": "s", "bouffon": "b", "back": "<", "forward": ">", "green": "g", "purple": "p"}
_LEGEND = "s swap, b bouffon, < back 4, > forward 5, g green, p purple, * star; J is a joker"
_EFFECTS = {
    "swap": "must swap tokens",
    "bouffon": "takes the Bouffon's position",
    "back": "goes back to {to}",
    "forward": "goes forward to {to}",
    "green": "goes to the green square {to}",
    "purple": "goes to the purple square {to}",
}
_COUNT_WORDS = {2: "two", 3: "three", 4: "four"}
_MAX_DRAWN_SQUARES = 60


def narrate(events: Sequence[Json], names: Sequence[str], rules: Rules) -> list[str]:
    hands: list[list[int] | None] = [None] * len(names)
    texts = []
    for event in events:
        text = _describe_event(event, names, rules)
        if event["type"] == "deal":
            hands = [None if hand is None else list(hand) for hand in event["hands"]]
        elif event["type"] in ("play", "draw"):
            hand = hands[event["player"]]
            if hand is not None:
                hand[:] = _hand_after(hand, event)
            if hand:
                text = f"{text:<44} holds {_format_cards(hand)}"
        texts.append(text)
    return texts


def show_view(view: Json, names: Sequence[str], rules: Rules) -> str:
    lines = [_draw_board(view["tokens"], names, rules), ""]
    if view["phase"] == "cards":
        counts = ", ".join(f"{names[player]} {view['hand_sizes'][player]}" for player in view["order"])
        lines.append(f"Cards held: {counts}. Pile: {view['pile']}.")
        if top := view["top"]:
            lines.append(f"To beat: {top['size']} x {top['value']}, played by {names[top['player']]}.")
        else:
            lines.append("You lead: play 1 to 4 cards of one value.")
        lines.append(f"Your hand: {_format_cards(view['hand'])}")
    else:
        lines.append("You landed on a swap square: choose whose square to take.")
    return "\n".join(lines)


def show_action(action: Json, names: Sequence[str]) -> str:
    match action["type"]:
        case "play":
            return f"play {_play_in_words(action['cards'], action['value'])}"
        case "swap":
            return f"swap with {names[action['with']]}"
        case "draw":
            return "draw a card"
    return "pass"


def _play_in_words(cards: Sequence[int], value: int) -> str:
    jokers = cards.count(JOKER)
    if jokers == len(cards):
        return f"{_cards_in_words(jokers, JOKER)} as {_cards_in_words(jokers, value)}"
    return _cards_in_words(len(cards), value) + (f", with {_cards_in_words(jokers, JOKER)}" if jokers else "")


def _cards_in_words(count: int, card: int) -> str:
    name = "joker" if card == JOKER else str(card)
    if count > 1:
        return f"{_COUNT_WORDS[count]} {name}s"
    return f"an {name}" if name.startswith("8") or card in (11, 18) else f"a {name}"


def _hand_after(hand: list[int], event: Json) -> list[int]:
    if event["type"] == "draw":
        return sorted([*hand, event["card"]])
    remaining = hand[:]
    for card in event["cards"]:
        remaining.remove(card)
    return remaining


def _describe_event(event: Json, names: Sequence[str], rules: Rules) -> str:
    name = names[event["player"]] if "player" in event else ""
    match event["type"]:
        case "deal":
            return _describe_deal(event, names, rules)
        case "play":
            return f"  {name} plays {_format_play(event)}"
        case "pass":
            return f"  {name} passes"
        case "draw":
            return f"  {name} draws {'a card' if event['card'] is None else _format_cards([event['card']])}"
        case "trick_won":
            return f"  -- {name} wins the trick"
        case "out":
            return f"  ** {name} is out, with macaron {event['macaron']}"
        case "round_end":
            return f"Macarons: {', '.join(names[player] for player in event['finished'])} (the Bouffon)"
        case "move":
            return f"  {name} moves from {event['from']} to {event['to']}"
        case "square":
            return f"  {name} triggers square {event['square']} and {_EFFECTS[event['effect']].format(**event)}"
        case "swap":
            return f"  {name} swaps with {names[event['with']]}"
        case "end":
            return f"\nThe game is over\n{_draw_board(event['tokens'], names, rules)}"
    return ""


def _describe_deal(event: Json, names: Sequence[str], rules: Rules) -> str:
    width = max(map(len, names))
    lines = [f"\nRound {event['round']}", _draw_board(event["tokens"], names, rules)]
    for position, player in enumerate(event["order"], 1):
        hand = event["hands"][player]
        seat = "Bouffon" if position == len(names) else f"position {position}"
        lines.append(f"  {names[player]:<{width}}  {seat:<10}  {'(hidden)' if hand is None else _format_cards(hand)}")
    return "\n".join(lines)


def _draw_board(tokens: Sequence[int], names: Sequence[str], rules: Rules) -> str:
    width = max(5, *map(len, names))
    if rules.star > _MAX_DRAWN_SQUARES:
        return "\n".join(
            f"  {name:<{width}}  {token} of {rules.star}" for name, token in zip(names, tokens, strict=True)
        )
    squares = [rules.squares.get(number) for number in range(rules.star)]
    marks = "".join(_MARKS[square.effect] if square else "." for square in squares)
    lines = [f"  {'board':<{width}}  {marks}*"]
    lines += [f"  {name:<{width}}  {'-' * token}o {token}" for name, token in zip(names, tokens, strict=True)]
    if not any(tokens):
        lines.append(f"  ({_LEGEND})")
    return "\n".join(lines)


def _format_play(play: Json) -> str:
    return _format_cards(play["cards"]) + (f" as {play['value']}" if JOKER in play["cards"] else "")


def _format_cards(cards: Sequence[int]) -> str:
    return " ".join("J" if card == JOKER else str(card) for card in cards)
