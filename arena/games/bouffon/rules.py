"""Define the rules that a league may change, with their defaults, their checks and their JSON form."""

from __future__ import annotations

from arena.common.errors import RuleError

TYPE_CHECKING = False
if TYPE_CHECKING:
    from collections.abc import Mapping
    from typing import Any

JOKER = 0
MAX_PLAY = 4
MAX_PLAYERS = 8
MAX_VALUES = 100
MAX_STAR = 10_000
PLAIN_EFFECTS = ("swap", "bouffon", "back", "forward")
SHORTCUTS = ("green", "purple")

DEFAULTS: dict[str, Any] = {
    "deck": {"values": 10, "copies": 5, "jokers": 10},
    "hand_size": 5,
    "joker_max": 10,
    "must_beat": True,
    "trick": "one_lap",
    "returned_cards": "shuffled",
    "orphan_lead": "first_position",
    "board": {
        "star": 40,
        "squares": {
            5: "forward",
            8: "swap",
            11: "bouffon",
            13: {"green": 19},
            18: "back",
            22: "swap",
            24: "forward",
            27: "bouffon",
            32: {"purple": 26},
            37: "back",
        },
    },
    "max_tricks": 200,
    "max_rounds": 200,
}


class Square:
    """This is a special square. `to` is where a green or purple square leads, and is None for the others."""

    __slots__ = ("effect", "to")

    def __init__(self, effect: str, to: int | None = None) -> None:
        self.effect = effect
        self.to = to


class Rules:
    """These are checked rules, from a league's `rules:` or from the `hello` message. A bad value raises RuleError."""

    def __init__(self, given: Mapping[str, Any] | None = None) -> None:
        rules = _with_defaults(given or {}, DEFAULTS)
        deck = _with_defaults(rules["deck"], DEFAULTS["deck"], "deck")
        self.values = _parse_integer(deck["values"], 1, MAX_VALUES, "deck", "values")
        self.copies = _parse_integer(deck["copies"], 1, 100, "deck", "copies")
        self.jokers = _parse_integer(deck["jokers"], 0, 100, "deck", "jokers")
        self.deck = (JOKER,) * self.jokers + tuple(sorted([*range(1, self.values + 1)] * self.copies))
        self.hand_size = _parse_integer(rules["hand_size"], 1, 1000, "hand_size")
        if self.hand_size * 2 > len(self.deck):
            raise RuleError(
                f"A deck of {len(self.deck)} cards cannot deal two hands of {self.hand_size}. "
                "Lower hand_size or enlarge the deck.",
                "hand_size" if "hand_size" in (given or {}) else "deck",
            )
        self.joker_max = _parse_integer(rules["joker_max"], 1, 1000, "joker_max")
        self.joker_top = min(self.joker_max, self.values)
        """This is the highest value that a joker can stand for."""
        if not isinstance(rules["must_beat"], bool):
            raise RuleError(f"must_beat is {rules['must_beat']!r}. Write true or false.", "must_beat")
        self.must_beat: bool = rules["must_beat"]
        self.trick = _parse_choice(rules, "trick", "one_lap", "until_all_pass")
        self.returned_cards = _parse_choice(rules, "returned_cards", "shuffled", "bottom")
        self.orphan_lead = _parse_choice(rules, "orphan_lead", "first_position", "last_position")
        self.star, self.squares = _parse_board(rules["board"])
        self.max_tricks = _parse_integer(rules["max_tricks"], 1, 10_000, "max_tricks")
        self.max_rounds = _parse_integer(rules["max_rounds"], 1, 10_000, "max_rounds")

    def to_wire(self) -> dict[str, Any]:
        """Return the rules as the JSON that bots are sent."""
        squares = []
        for number, square in sorted(self.squares.items()):
            entry: dict[str, Any] = {"square": number, "effect": square.effect}
            if square.to is not None:
                entry["to"] = square.to
            squares.append(entry)
        nested = {
            "deck": {"values": self.values, "copies": self.copies, "jokers": self.jokers},
            "board": {"star": self.star, "squares": squares},
        }
        return {key: nested[key] if key in nested else getattr(self, key) for key in DEFAULTS}


def _with_defaults(given: Any, defaults: Mapping[str, Any], *keys: str) -> dict[str, Any]:
    """Check a mapping's keys, and fill in its defaults. `keys` is the path to the mapping, for errors."""
    key_path = ".".join(keys) or "rules"
    if not isinstance(given, dict):
        raise RuleError(f"{key_path} is {given!r}. Write a mapping with the keys {', '.join(defaults)}.", *keys)
    for key in given:
        if key not in defaults:
            raise RuleError(f"{key_path} has no key '{key}'. Its keys are: {', '.join(defaults)}.", *keys, key)
    return {**defaults, **given}


def _parse_integer(value: Any, low: int, high: int, *keys: str | int) -> int:
    if isinstance(value, str) and value.isdecimal() and len(value) < 9:  # Some editors quote every value.
        value = int(value)
    if type(value) is not int or not low <= value <= high:
        key_path = ".".join(map(str, keys))
        raise RuleError(f"{key_path} is {value!r}. Write a whole number from {low} to {high}.", *keys)
    return value


def _parse_choice(rules: Mapping[str, Any], key: str, *choices: str) -> str:
    choice = str(rules[key]).lower()
    if choice not in choices:
        raise RuleError(f"{key} is {rules[key]!r}. Write {' or '.join(choices)}.", key)
    return choice


def _parse_board(given: Any) -> tuple[int, dict[int, Square]]:
    """Return the number of the star's square, and the special squares by number."""
    board = _with_defaults(given, DEFAULTS["board"], "board")
    star = _parse_integer(board["star"], 1, MAX_STAR, "board", "star")
    listed = {} if board["squares"] is None else board["squares"]
    if "squares" not in given:  # A shorter track keeps the default squares that fit on it.
        listed = {number: effect for number, effect in listed.items() if max(number, _shortcut_target(effect)) <= star}
    if isinstance(listed, list):
        listed = _squares_from_wire(listed)
    if not isinstance(listed, dict):
        raise RuleError("board.squares must map squares to effects, such as `5: forward`.", "board", "squares")
    squares = {}
    for key, effect in listed.items():
        number = int(key) if isinstance(key, str) and key.isdecimal() and len(key) < 9 else key
        keys = ("board", "squares", key)
        if type(number) is not int or not 1 <= number <= star:
            raise RuleError(f"The board has no square {key!r}. Write a number from 1 to the star, {star}.", *keys)
        if number in squares:
            raise RuleError(f"Square {number} is listed twice. Give it one effect.", *keys)
        squares[number] = _parse_square(effect, star, *keys)
    return star, squares


def _shortcut_target(effect: Any) -> int:
    """Return the square that a green or purple effect leads to, or 0 for any other effect."""
    return max(effect.values()) if isinstance(effect, dict) else 0


def _squares_from_wire(entries: list[Any]) -> dict[Any, Any]:
    """Convert the list of squares that bots are sent into the mapping that a league file has."""
    squares = {}
    for index, entry in enumerate(entries):
        if not isinstance(entry, dict) or type(entry.get("square")) is not int or entry["square"] in squares:
            message = "Each entry of board.squares needs a square of its own, such as {square: 5, effect: forward}."
            raise RuleError(message, "board", "squares", index)
        effect = str(entry.get("effect"))
        squares[entry["square"]] = {effect: entry["to"]} if "to" in entry else effect
    return squares


def _parse_square(effect: Any, star: int, *keys: str | int) -> Square:
    if isinstance(effect, str) and effect.lower() in PLAIN_EFFECTS:
        return Square(effect.lower())
    if isinstance(effect, dict) and len(effect) == 1:
        [(colour, to)] = effect.items()
        if colour in SHORTCUTS:
            return Square(colour, _parse_integer(to, 0, star, *keys, colour))
    raise RuleError(
        f"Square {keys[-1]} is {effect!r}. Write {', '.join(PLAIN_EFFECTS)}, {{green: SQUARE}} or {{purple: SQUARE}}.",
        *keys,
    )
