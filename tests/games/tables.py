"""Set up tables by hand, and play games at random, for the tests of Le Bouffon du Roi."""

import json
from random import Random

from arena.games.bouffon.game import Bouffon
from arena.games.bouffon.pile import Pile
from arena.games.bouffon.rules import Rules
from arena.games.bouffon.state import BouffonState
from arena.games.bouffon.view import BouffonDialect, since_the_last_deal

J = 0
PASS = {"type": "pass"}
DRAW = {"type": "draw"}
LONG_DECK = {"values": 14, "copies": 4, "jokers": 4}

# Together, these sets of rules use every value of every ruling.
RULINGS = {
    "default": {},
    "long_deck": {"deck": LONG_DECK, "hand_size": 7, "orphan_lead": "last_position"},
    "free_play": {"must_beat": False, "trick": "until_all_pass", "joker_max": 6},
    "thin_pile": {"deck": {"values": 4, "copies": 4, "jokers": 1}, "hand_size": 2, "returned_cards": "bottom"},
    "capped": {"max_tricks": 2, "max_rounds": 3, "returned_cards": "bottom", "trick": "until_all_pass"},
    "swaps": {"hand_size": 1, "board": {"star": 12, "squares": {3: "bouffon", **dict.fromkeys(range(4, 13), "swap")}}},
}


def play(*cards, value=None):
    return {"type": "play", "cards": sorted(cards), "value": value or max(cards)}


def swap(player):
    return {"type": "swap", "with": player}


def table(*hands, pile=(1, 1, 1), order=None, tokens=None, **rules):
    """Return a round that is about to begin. The pile gives its cards in order, until a trick is shuffled into it."""
    state = BouffonState(Rules(rules), len(hands), b"scenario")
    state.round = 1
    state.hands = [tuple(sorted(hand)) for hand in hands]
    state.pile = Pile(b"scenario", 1, (), pile)
    state.order = order or state.order
    state.tokens = tokens or state.tokens
    state._start_trick(state.order[0])
    return state


def after(state, *actions):
    """Apply the actions to the state, and return that same state."""
    for action in actions:
        state.apply(action)
    return state


def moved(tokens, squares, macarons=None, star=40, **rules):
    """Return the table after the players have gone out in the order of `macarons`, and their tokens have moved."""
    macarons = macarons or list(range(len(tokens)))
    hands = [[macarons.index(player) + 1] for player in range(len(tokens))]
    state = table(*hands, order=macarons[:], tokens=tokens, board={"star": star, "squares": squares}, **rules)
    return after(state, *(play(value) for value in range(1, len(tokens))))


def events_of_type(state, kind):
    return [event for event in state.events if event["type"] == kind]


def typed_view(state):
    """Return the deciding player's view as a Python bot receives it."""
    view = BouffonDialect().view(json.loads(json.dumps(state.view(state.player))))
    view.rules, view.rng = state.rules, Random(0)
    return view


def view_with_history(state):
    """Return the deciding player's typed view, with the events of the round."""
    view = typed_view(state)
    view.round_events = since_the_last_deal(state.events_for(state.player, 0))
    return view


def random_game(rules, players, seed):
    """Yield the same state at each decision of a random game, and once more when the game is over."""
    state = Bouffon(rules).start(players, b"%d" % seed)
    rng = Random(seed)
    while state.player is not None:
        yield state
        state.apply(rng.choice(state.legal()))
    yield state
