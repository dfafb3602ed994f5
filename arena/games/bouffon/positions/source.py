"""Plays at random from many scenes, and keeps steps so that a rare rule gets about as many as a common one."""

from collections import Counter
from collections.abc import Iterator
from itertools import islice
from random import Random
from typing import NamedTuple

from arena.common.types import Json
from arena.games.bouffon.actions import DRAW, Action
from arena.games.bouffon.pile import Pile
from arena.games.bouffon.positions.situations import situations_in, situations_under
from arena.games.bouffon.rules import Rules
from arena.games.bouffon.state import BouffonState
from arena.games.interface import PositionSource

_STEPS_IN_A_SCENE = 16
_TRIES_FOR_EACH_KEPT = 150
"""After so many more steps, each situation may have one more kept."""
_SORTED_TOGETHER = 2000

_CROWDED_BOARD = {
    "star": 14,
    "squares": {
        2: "back", 3: "forward", 4: "swap", 5: "bouffon", 6: {"green": 12}, 8: "back", 9: {"purple": 0}, 11: "forward",
        12: "swap", 14: "bouffon",
    },
}  # fmt: skip

UNORDERED = ("hands[]", "pile", "trick.cards", "moves.triggered")

_AS_IN_A_VIEW = ("drawn", "top", "trick", "order", "finished", "tokens", "moves")
_MATTERS_AT_A_SWAP = ("player", "phase", "round", "finished", "tokens", "moves")


class _Step(NamedTuple):
    before: BouffonState
    action: Action
    after: BouffonState
    situations: list[str]

    def intricacy(self) -> tuple[int, int, int]:
        cards = sum(map(len, self.before.hands))
        return len(self.situations) + cards // 10, len(self.before.order), cards

    def to_wire(self) -> Json:
        return {
            "position": _position_of(self.before),
            "action": dict(self.action),
            "chance": _chance_in(self.before, self.action, self.after),
            "legal": [*map(dict, self.before.legal())],
            "next": _required_of(self.after),
            "situations": self.situations,
        }


class BouffonPositions(PositionSource):
    unordered = UNORDERED

    def __init__(self, rules: Rules, max_players: int) -> None:
        self._rules, self._max_players = rules, max_players
        self.situations = situations_under(rules, max_players)
        self.other_rules = _other_rules(rules)

    def steps(self, count: int, seed: int) -> Iterator[Json]:
        kept = islice(self._rationed(Random(f"positions:{seed}")), count)
        while batch := list(islice(kept, _SORTED_TOGETHER)):
            yield from (step.to_wire() for step in sorted(batch, key=_Step.intricacy))

    def _rationed(self, rng: Random) -> Iterator[_Step]:
        kept = Counter[str]()
        for tries, step in enumerate(self._random_steps(rng)):
            # A step with only a table size and a kind of action shows a basic mistake best, so those get a ration too.
            rations = step.situations if len(step.situations) > 2 else [*step.situations, "plain"]
            if min(kept[name] for name in rations) <= tries // _TRIES_FOR_EACH_KEPT:
                kept.update(rations)
                yield step

    def _random_steps(self, rng: Random) -> Iterator[_Step]:
        sizes = [2, 2, *range(2, self._max_players + 1)]  # A few rules come up only between two players.
        while True:
            state = _scene(self._rules, rng.choice(sizes), rng)
            first_round = state.round
            for _ in range(_STEPS_IN_A_SCENE):
                legal, after = state.legal(), state.copy()
                after.apply(action := rng.choice(legal))
                yield _Step(state, action, after, situations_in(state, legal, action, after))
                state = after
                if state.player is None or state.round > first_round:
                    break


def _other_rules(rules: Rules) -> list[Json]:
    """Each ruling by itself, so that a difference points at it, and then all at once."""
    switches: Json = {
        "must_beat": not rules.must_beat,
        "trick": "until_all_pass" if rules.trick == "one_lap" else "one_lap",
        "returned_cards": "bottom" if rules.returned_cards == "shuffled" else "shuffled",
        "orphan_lead": "last_position" if rules.orphan_lead == "first_position" else "first_position",
    }
    # A deck comes with a hand size, because it may be unable to deal the league's.
    long_deck = {"deck": {"values": 14, "copies": 4, "jokers": 4}, "hand_size": 7}
    short_deck = {"deck": {"values": 6, "copies": 3, "jokers": 0}, "hand_size": 2}
    joker_max = {"joker_max": 1000 if rules.joker_max < rules.values else max(1, rules.values // 2)}
    caps = {"max_tricks": 3, "max_rounds": 4}
    board = {"board": _CROWDED_BOARD}
    each = [*({key: value} for key, value in switches.items()), joker_max, long_deck, short_deck, board, caps]
    return [*each, switches | long_deck | {"joker_max": 20} | board | caps]


def _scene(rules: Rules, players: int, rng: Random) -> BouffonState:
    """Set up a table at the start of a trick, close to the rules that play from the first deal seldom meets."""
    seed = rng.randbytes(16)
    state = BouffonState(rules, players, seed)
    if rng.random() < 0.1:
        state.deal()
        return state
    state.round = _number_up_to(rules.max_rounds, rng)
    state.trick_number = _number_up_to(rules.max_tricks, rng)
    state.tokens = _tokens(rules, players, rng)
    rng.shuffle(state.order)
    state.finished = rng.sample(state.order, rng.randint(0, players - 2))
    holders = [player for player in state.order if player not in state.finished]

    cards = rng.sample(rules.deck, len(rules.deck))
    for player, size in zip(holders, _hand_sizes(rules, len(holders), rng), strict=True):
        state.hands[player] = tuple(sorted(cards.pop() for _ in range(size)))
    shuffled = len(cards)
    if rules.returned_cards == "bottom":
        shuffled = rng.choice([0, 1, rng.randint(0, len(cards))])
    state.pile = Pile(seed, state.round, cards[:shuffled], cards[shuffled:])

    leader = rng.randrange(len(holders))
    state.player = state.leader = holders[leader]
    state.to_act = holders[leader + 1 :] + holders[:leader]
    return state


def _number_up_to(cap: int, rng: Random) -> int:
    """Of a round or a trick: mostly an early one, and now and then the last or the one before."""
    return max(1, cap - rng.randint(0, 1)) if rng.random() < 0.3 else min(cap, rng.randint(2, 9))


def _tokens(rules: Rules, players: int, rng: Random) -> list[int]:
    """Each is within one move of a few shared landmarks, so that they meet, tie and cross."""
    landmarks = rng.choices([*rules.squares, rng.randint(0, rules.star)], k=rng.randint(1, 2))
    swaps = [number for number, square in rules.squares.items() if square.effect == "swap"]
    if swaps and rng.random() < 0.3:
        landmarks = [rng.choice(swaps)]
    if rng.random() < 0.4:
        landmarks.append(rules.star + 1)
    rng.shuffle(landmarks)
    return [max(0, landmarks[player % len(landmarks)] - rng.randint(1, players)) for player in range(players)]


def _hand_sizes(rules: Rules, holders: int, rng: Random) -> list[int]:
    deck, kind = len(rules.deck), rng.random()
    if kind < 0.1:  # Nearly all the deck is in hand, so the pile runs out.
        held = max(holders, deck - rng.randint(0, 2))
        cuts = [0, *sorted(rng.sample(range(1, held), holders - 1)), held]
        return [cuts[index + 1] - cuts[index] for index in range(holders)]
    most = rules.hand_size + 3 if kind < 0.3 else rng.randint(1, 2)
    return [rng.randint(1, min(most, deck // holders)) for _ in range(holders)]


def _position_of(state: BouffonState) -> Json:
    """Return a state as the JSON of docs/reference/simulate.md."""
    view = state.view(0)
    return {
        "player": state.player,
        "phase": view["phase"],
        "round": state.round,
        "hands": [*map(list, state.hands)],
        "pile": sorted(state.pile.shuffled),
        "bottom": state.pile.bottom[:],
        **{key: view[key] for key in _AS_IN_A_VIEW},
    }


def _required_of(state: BouffonState) -> Json:
    """What a simulator must get right. Cards that can no longer be played are left out."""
    if state.player is None:
        return {"player": None, "tokens": state.tokens[:], "places": state.places()}
    position = _position_of(state)
    if state.moves is not None:
        return {key: position[key] for key in _MATTERS_AT_A_SWAP}
    del position["moves"]
    return position


def _chance_in(before: BouffonState, action: Action, after: BouffonState) -> Json:
    """It always has a deal, so that it does not give away whether the round ends."""
    if after.round > before.round:
        dealt = after
    else:
        dealt = before.copy()
        dealt.deal()
    card = after.events[-1]["card"] if action is DRAW and before.pile.shuffled else None
    return {"card": card, "deal": [*map(list, dealt.hands)]}
