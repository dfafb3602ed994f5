"""Plays at random from many scenes, and keeps steps so that a rare rule gets about as many as a common one."""

from collections import Counter
from collections.abc import Iterator
from itertools import islice
from random import Random
from typing import Any, NamedTuple

from arena.games.bouffon.actions import Action
from arena.games.bouffon.positions.format import UNORDERED, chance_in, position_of, required_of
from arena.games.bouffon.positions.scenes import scene
from arena.games.bouffon.positions.situations import situations_in, situations_under
from arena.games.bouffon.rules import Rules
from arena.games.bouffon.state import BouffonState
from arena.games.interface import PositionSource

Json = dict[str, Any]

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
            "position": position_of(self.before),
            "action": dict(self.action),
            "chance": chance_in(self.before, self.action, self.after),
            "legal": [*map(dict, self.before.legal())],
            "next": required_of(self.after),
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
            state = scene(self._rules, rng.choice(sizes), rng)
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
