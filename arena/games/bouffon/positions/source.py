"""Generate test steps by random play from many set-up positions.

Steps are selected so that a rare situation gets about as many as a common one.
"""

from collections import Counter
from collections.abc import Iterator
from itertools import islice
from random import Random
from typing import NamedTuple

from arena.common.types import Json
from arena.games.bouffon.actions import DRAW, Action
from arena.games.bouffon.pile import Pile
from arena.games.bouffon.positions.situations import possible_situations, situations_in_step
from arena.games.bouffon.rules import Rules
from arena.games.bouffon.state import BouffonState
from arena.games.interface import PositionSource

_STEPS_PER_SETUP = 16
_TRIES_PER_QUOTA_STEP = 150
"""Each time that this many more steps have been tried, the quota of every situation grows by one."""
_SORT_BATCH_SIZE = 2000

_CROWDED_BOARD = {
    "star": 14,
    "squares": {
        2: "back", 3: "forward", 4: "swap", 5: "bouffon", 6: {"green": 12}, 8: "back", 9: {"purple": 0}, 11: "forward",
        12: "swap", 14: "bouffon",
    },
}  # fmt: skip

UNORDERED_FIELDS = ("hands[]", "pile", "trick.cards", "moves.triggered")

_FIELDS_FROM_VIEW = ("drawn", "top", "trick", "order", "finished", "tokens", "moves")
_FIELDS_REQUIRED_AT_SWAP = ("player", "phase", "round", "finished", "tokens", "moves")


class _Step(NamedTuple):
    before: BouffonState
    action: Action
    after: BouffonState
    situations: list[str]

    def complexity(self) -> tuple[int, int, int]:
        """Return a sort key that puts simple steps first."""
        cards = sum(map(len, self.before.hands))
        return len(self.situations) + cards // 10, len(self.before.order), cards

    def to_wire(self) -> Json:
        return {
            "position": _position_json(self.before),
            "action": dict(self.action),
            "chance": _chance_outcomes(self.before, self.action, self.after),
            "legal": [dict(action) for action in self.before.legal()],
            "next": _required_fields(self.after),
            "situations": self.situations,
        }


class BouffonPositions(PositionSource):
    unordered = UNORDERED_FIELDS

    def __init__(self, rules: Rules, max_players: int) -> None:
        self._rules = rules
        self._max_players = max_players
        self.situations = possible_situations(rules, max_players)
        self.other_rules = _other_rules(rules)

    def steps(self, count: int, seed: int) -> Iterator[Json]:
        kept = islice(self._select_steps(Random(f"positions:{seed}")), count)
        while batch := list(islice(kept, _SORT_BATCH_SIZE)):
            yield from (step.to_wire() for step in sorted(batch, key=_Step.complexity))

    def _select_steps(self, rng: Random) -> Iterator[_Step]:
        """Yield each random step that has a situation whose quota is not used up."""
        kept = Counter[str]()
        for tries, step in enumerate(self._random_steps(rng)):
            # A step with only a table size and a kind of action shows a basic mistake best, so these get a quota too.
            quota_names = step.situations if len(step.situations) > 2 else [*step.situations, "plain"]
            if min(kept[name] for name in quota_names) <= tries // _TRIES_PER_QUOTA_STEP:
                kept.update(quota_names)
                yield step

    def _random_steps(self, rng: Random) -> Iterator[_Step]:
        sizes = [2, 2, *range(2, self._max_players + 1)]  # A few rules come up only between two players.
        while True:
            state = _random_setup(self._rules, rng.choice(sizes), rng)
            first_round = state.round
            for _ in range(_STEPS_PER_SETUP):
                legal = state.legal()
                after = state.copy()
                action = rng.choice(legal)
                after.apply(action)
                yield _Step(state, action, after, situations_in_step(state, legal, action, after))
                state = after
                if state.player is None or state.round > first_round:
                    break


def _other_rules(rules: Rules) -> list[Json]:
    """Return a change of each rule alone, so that a difference points to that rule, and then one of all at once."""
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
    single_switches = [{key: value} for key, value in switches.items()]
    everything = switches | long_deck | {"joker_max": 20} | board | caps
    return [*single_switches, joker_max, long_deck, short_deck, board, caps, everything]


def _random_setup(rules: Rules, players: int, rng: Random) -> BouffonState:
    """Set up a table at the start of a trick, close to situations that play from the first deal seldom reaches."""
    seed = rng.randbytes(16)
    state = BouffonState(rules, players, seed)
    if rng.random() < 0.1:
        state.deal()
        return state
    state.round = _random_number_up_to(rules.max_rounds, rng)
    state.trick_number = _random_number_up_to(rules.max_tricks, rng)
    state.tokens = _random_tokens(rules, players, rng)
    rng.shuffle(state.order)
    state.finished = rng.sample(state.order, rng.randint(0, players - 2))
    holders = [player for player in state.order if player not in state.finished]

    cards = rng.sample(rules.deck, len(rules.deck))
    for player, size in zip(holders, _random_hand_sizes(rules, len(holders), rng), strict=True):
        state.hands[player] = tuple(sorted(cards.pop() for _ in range(size)))
    shuffled = len(cards)
    if rules.returned_cards == "bottom":
        shuffled = rng.choice([0, 1, rng.randint(0, len(cards))])
    state.pile = Pile(seed, state.round, cards[:shuffled], cards[shuffled:])

    leader = rng.randrange(len(holders))
    state.player = state.leader = holders[leader]
    state.to_act = holders[leader + 1 :] + holders[:leader]
    return state


def _random_number_up_to(cap: int, rng: Random) -> int:
    """Return a random number for a round or a trick: usually an early one, and sometimes one of the last two."""
    return max(1, cap - rng.randint(0, 1)) if rng.random() < 0.3 else min(cap, rng.randint(2, 9))


def _random_tokens(rules: Rules, players: int, rng: Random) -> list[int]:
    """Return random squares that are within one move of a few shared landmarks, so that tokens meet, tie and cross."""
    landmarks = rng.choices([*rules.squares, rng.randint(0, rules.star)], k=rng.randint(1, 2))
    swaps = [number for number, square in rules.squares.items() if square.effect == "swap"]
    if swaps and rng.random() < 0.3:
        landmarks = [rng.choice(swaps)]
    if rng.random() < 0.4:
        landmarks.append(rules.star + 1)
    rng.shuffle(landmarks)
    return [max(0, landmarks[player % len(landmarks)] - rng.randint(1, players)) for player in range(players)]


def _random_hand_sizes(rules: Rules, holders: int, rng: Random) -> list[int]:
    deck_size = len(rules.deck)
    roll = rng.random()
    if roll < 0.1:  # Nearly all the deck is in hand, so the pile runs out.
        held = max(holders, deck_size - rng.randint(0, 2))
        cuts = [0, *sorted(rng.sample(range(1, held), holders - 1)), held]
        return [cuts[index + 1] - cuts[index] for index in range(holders)]
    max_size = rules.hand_size + 3 if roll < 0.3 else rng.randint(1, 2)
    return [rng.randint(1, min(max_size, deck_size // holders)) for _ in range(holders)]


def _position_json(state: BouffonState) -> Json:
    """Return a state as the JSON of docs/reference/simulate.md."""
    view = state.view(0)
    return {
        "player": state.player,
        "phase": view["phase"],
        "round": state.round,
        "hands": [list(hand) for hand in state.hands],
        "pile": sorted(state.pile.shuffled),
        "bottom": state.pile.bottom[:],
        **{key: view[key] for key in _FIELDS_FROM_VIEW},
    }


def _required_fields(state: BouffonState) -> Json:
    """Return the fields of a state that a simulator must get right, without the cards that cannot be played."""
    if state.player is None:
        return {"player": None, "tokens": state.tokens[:], "places": state.places()}
    position = _position_json(state)
    if state.moves is not None:
        return {key: position[key] for key in _FIELDS_REQUIRED_AT_SWAP}
    del position["moves"]
    return position


def _chance_outcomes(before: BouffonState, action: Action, after: BouffonState) -> Json:
    """Return the random outcomes of a step: the card that is drawn, if any, and the next deal.

    There is always a deal, so that its presence does not reveal whether the round ends.
    """
    if after.round > before.round:
        dealt = after
    else:
        dealt = before.copy()
        dealt.deal()
    card = after.events[-1]["card"] if action is DRAW and before.pile.shuffled else None
    return {"card": card, "deal": [list(hand) for hand in dealt.hands]}
