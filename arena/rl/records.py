"""Lay out games and rules as NumPy records, which the compiled simulator reads and changes in place.

The fields have the names and the meanings of `BouffonState` and `Rules`, except where a comment says otherwise. The
integers are signed, because Numba turns a sum of a signed and an unsigned one into a float.
"""

from typing import Any

import numpy as np
from numpy.typing import NDArray

from arena.games.bouffon.board import square_after_effect
from arena.games.bouffon.encoding import EFFECTS, FIRST_PLAY, PLAY_SHAPES
from arena.games.bouffon.rules import MAX_PLAYERS, MAX_STAR, MAX_VALUES, Rules

Record = Any
Records = NDArray[np.void]

NOBODY = -1
NO_EFFECT = -1

# Numba compiles the simulator again for each layout. So there are only two: one for usual decks, and one for any deck.
_USUAL_VALUES = 15
_USUAL_CARDS = 64
_MAX_CARDS = 10_100
_SQUARES = MAX_STAR + 3 * MAX_PLAYERS

_RULES = np.dtype(
    [
        *((name, "i4") for name in ("values", "copies", "jokers", "deck_size", "hand_size", "joker_top")),
        *((name, "i4") for name in ("star", "max_tricks", "max_rounds")),
        *((name, "?") for name in ("must_beat", "one_lap", "returns_to_bottom", "last_position_leads")),
        ("deck", "i1", _MAX_CARDS),
        ("effects", "i1", _SQUARES),  # Each is an index into EFFECTS, or NO_EFFECT.
        ("leads_to", "i2", _SQUARES),
    ],
    align=True,
)


def rules_record(rules: Rules) -> Records:
    """Return an array that holds the rules as its only record."""
    record = np.zeros(1, _RULES)
    for name in ("values", "copies", "jokers", "hand_size", "joker_top", "star", "max_tricks", "max_rounds"):
        record[name] = getattr(rules, name)
    record["must_beat"] = rules.must_beat
    record["one_lap"] = rules.trick == "one_lap"
    record["returns_to_bottom"] = rules.returned_cards == "bottom"
    record["last_position_leads"] = rules.orphan_lead == "last_position"
    record["deck_size"] = len(rules.deck)
    record["deck"][0, : len(rules.deck)] = rules.deck
    record["effects"] = NO_EFFECT
    record["leads_to"] = np.arange(_SQUARES)
    for number, square in rules.squares.items():
        record["effects"][0, number] = EFFECTS.index(square.effect)
        record["leads_to"][0, number] = square_after_effect(rules, number)
    return record


def game_records(rules: Rules, count: int, players: int, rng: np.random.Generator) -> Records:
    """Return games that have not started. Each has its own stream of random numbers."""
    is_usual = rules.values <= _USUAL_VALUES and len(rules.deck) <= _USUAL_CARDS
    layout = _game_layout(_USUAL_VALUES, _USUAL_CARDS) if is_usual else _game_layout(MAX_VALUES, _MAX_CARDS)
    games = np.zeros(count, layout)
    games["players"] = players
    games["random_state"] = rng.integers(2**64, size=count, dtype=np.uint64)
    return games


def _game_layout(values: int, cards: int) -> np.dtype[np.void]:
    """Return the layout of one game. An array has an item for each player, unless it lists players or cards."""
    count = "i1" if cards < 128 else "i2"
    fields = [
        ("random_state", "u8"),
        ("players", "i1"),
        ("player", "i1"),
        ("learner", "i1"),  # This player is the one that `vector_env` trains, if it has opponents.
        ("round", "i2"),
        ("order", "i1", MAX_PLAYERS),
        ("positions", "i1", MAX_PLAYERS),  # This is each player's index in `order`.
        ("tokens", "i2", MAX_PLAYERS),
        ("finished", "i1", MAX_PLAYERS),
        ("finished_count", "i1"),
        ("macarons", "i1", MAX_PLAYERS),  # A player who still holds cards has 0.
        ("hand_sizes", count, MAX_PLAYERS),
        # The trick.
        ("trick_number", "i2"),
        ("leader", "i1"),
        ("to_act", "i1", MAX_PLAYERS),
        ("top_player", "i1"),
        ("top_size", "i1"),  # It is 0 until the leader has played.
        ("top_value", "i1"),
        ("drawn", "?"),
        ("trick_counts", "i1", values + 1),
        # The board's moves.
        ("is_moving", "?"),
        ("moved_count", "i1"),  # This many of the players in `finished` have moved.
        ("landings", "i2", MAX_PLAYERS),  # These are the squares that they landed on, in that order.
        ("crossed", "i1", MAX_PLAYERS),  # This says whether each player has crossed the star.
        ("next_order", "i1", MAX_PLAYERS),
        ("places", "i1", MAX_PLAYERS),
        # The fields of `HandMemory`, with the ceilings below.
        ("unbeaten_pairs", "i1", MAX_PLAYERS),
        ("draws_since_pair", "i4", MAX_PLAYERS),
        ("draws", "i4", MAX_PLAYERS),
        # The lengths of the lists of cards, and then those lists.
        ("pile_size", count),
        ("bottom_size", count),
        ("trick_size", count),
        ("pile", "i1", cards),
        ("trick", "i1", cards),
        ("bottom", "i1", cards),
        # For each player and value, these count the cards of that value, and those whose ceiling is above it.
        ("hands", "i1", (MAX_PLAYERS, values + 1)),
        ("ceilings_above", count, (MAX_PLAYERS, values + 1)),
        # These are the numbers of the legal actions, in the order of `BouffonState.legal`.
        ("legal_count", "i2"),
        ("legal", "i2", FIRST_PLAY + values * len(PLAY_SHAPES)),
    ]
    return np.dtype(fields, align=True)
