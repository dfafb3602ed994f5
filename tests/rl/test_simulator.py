"""Hold the compiled simulator equal to the Python rules, which are the reference."""

from random import Random

import numpy as np
import pytest

from arena.games.bouffon import encoding
from arena.games.bouffon.actions import DRAW, action_from_wire
from arena.games.bouffon.bots import greedy, heuristic
from arena.games.bouffon.game import Bouffon
from arena.games.bouffon.pile import Pile
from arena.games.bouffon.rules import Rules
from arena.games.bouffon.state import BouffonState
from arena.games.bouffon.view import DIALECT, since_the_last_deal
from arena.games.bouffon.visibility import seen_by

pytest.importorskip("numba")

from arena.rl.compiled_bots import COMPILED_BOTS, choose_as_bot
from arena.rl.compiling import compiled_for_python
from arena.rl.observing import write_mask, write_observation
from arena.rl.records import NOBODY, game_records, rules_record
from arena.rl.simulator import apply_action, list_legal_actions, start_game
from arena.rl.views import turn_of, view_fields

pytestmark = pytest.mark.slow

RULE_SETS = [{}, *Bouffon({}).position_source().other_rules]
LARGEST_DECK = {
    "deck": {"values": 100, "copies": 100, "jokers": 100},
    "hand_size": 150,
    "joker_max": 60,
    "max_tricks": 9,
}
STEPS = 1500
START, LIST_ONLY = -1, -2


@compiled_for_python
def play(games, rules, action, observation, mask, choices):
    """Play one action and no forced ones. Then write the observation, the mask, and each compiled bot's choice."""
    game = games[0]
    if action == START:
        start_game(game, rules[0])
    elif action == LIST_ONLY:
        list_legal_actions(game, rules[0])
    else:
        apply_action(game, rules[0], action)
    if game.player != NOBODY:
        write_observation(game, rules[0], observation)
        write_mask(game, mask)
        for bot in range(len(choices)):
            choices[bot] = choose_as_bot(game, rules[0], bot)


class Simulated:
    def __init__(self, rules, record, players, seed=0):
        self.rules = rules
        self.record = record
        self.games = game_records(rules, 1, players, np.random.default_rng(seed))
        self.game = self.games[0]
        self.observation = np.ones(encoding.observation_size(rules, memory=True), np.float32)
        self.mask = np.ones(encoding.action_count(rules), np.int8)
        self.choices = np.zeros(len(COMPILED_BOTS), np.int64)

    def play(self, action):
        play(self.games, self.record, action, self.observation, self.mask, self.choices)

    def hands(self):
        counts = self.game["hands"][: self.game["players"]]
        return [np.repeat(np.arange(len(hand)), hand).tolist() for hand in counts]

    def position(self):
        """Return the game in the form of docs/reference/simulate.md."""
        game = self.game
        players = game["players"]
        if game["player"] == NOBODY:
            return {
                "player": None,
                "tokens": game["tokens"][:players].tolist(),
                "places": game["places"][:players].tolist(),
            }
        return view_fields(game, self.rules) | {
            "player": game["player"],
            "hands": self.hands(),
            "pile": sorted(game["pile"][: game["pile_size"]].tolist()),
            "bottom": game["bottom"][: game["bottom_size"]].tolist(),
        }

    def set_position(self, position):
        game = self.game
        for name in ("player", "round", "drawn"):
            game[name] = position[name]
        self._set_list("order", position["order"])
        self._set_list("positions", np.argsort(position["order"]))
        self._set_list("tokens", position["tokens"])
        self._set_list("finished", position["finished"], "finished_count")
        self._set_list("pile", position["pile"], "pile_size")
        self._set_list("bottom", position["bottom"], "bottom_size")
        game["macarons"][position["finished"]] = range(1, len(position["finished"]) + 1)
        for player, hand in enumerate(position["hands"]):
            np.add.at(game["hands"][player], hand, 1)
            game["hand_sizes"][player] = len(hand)
        if top := position["top"]:
            game["top_player"], game["top_size"], game["top_value"] = top["player"], top["size"], top["value"]
        if trick := position["trick"]:
            game["trick_number"], game["leader"] = trick["number"], trick["leader"]
            game["to_act"][trick["to_act"]] = 1
            self._set_list("trick", trick.get("sequence", trick["cards"]), "trick_size")
            np.add.at(game["trick_counts"], trick["cards"], 1)
        if moves := position["moves"]:
            game["is_moving"] = True
            game["moved_count"] = game["players"] - len(moves["to_move"])
            self._set_list("landings", moves["triggered"])
            self._set_list("next_order", moves["next_order"])
            game["crossed"][moves["crossed"]] = 1
        self.play(LIST_ONLY)

    def _set_list(self, name, items, length_name=None):
        self.game[name][: len(items)] = items
        if length_name:
            self.game[length_name] = len(items)


def position_after(step, rules, record):
    """Return the simulator's position after a step. Try seeds until it draws the card that the step names."""
    before = step["position"]
    for seed in range(5000):
        simulated = Simulated(rules, record, len(before["order"]), seed)
        simulated.set_position(before)
        view, legal = turn_of(simulated.game, rules)
        assert legal == step["legal"]
        simulated.play(encoding.action_number(view, action_from_wire(step["action"])))
        after = simulated.position()
        if step["chance"]["card"] is None or after["hands"] == step["next"]["hands"]:
            break
    return after


@pytest.mark.parametrize("changes", RULE_SETS, ids=lambda changes: ",".join(changes) or "defaults")
def test_the_simulator_agrees_on_the_positions_of_check_model(changes):
    rules = Rules(changes)
    record = rules_record(rules)
    source = Bouffon(changes).position_source()
    reached = set()
    for step in source.steps(STEPS, seed=1):
        reached.update(step["situations"])
        expected = dict(step["next"])
        after = position_after(step, rules, record)
        if expected.get("round", 0) > step["position"]["round"]:  # The simulator has made a deal of its own.
            assert sorted(sum(after["hands"], after["pile"])) == list(rules.deck)
            assert {len(hand) for hand in after["hands"]} == {rules.hand_size}
            del expected["hands"], expected["pile"]
        assert {key: after[key] for key in expected} == expected, step
    assert reached >= set(source.situations)


def copy_the_deal(state, simulated):
    """Give the Python state the hands that the simulator has dealt, and the same pile."""
    hands = simulated.hands()
    state.hands = [*map(tuple, hands)]
    state.events[-1]["hands"] = hands
    state.pile = Pile(b"", 0, simulated.position()["pile"])


def apply_with_the_same_luck(state, action, simulated):
    this_round = state.round
    if action is DRAW and state.pile.shuffled:
        old_hand = np.bincount(state.hands[state.player], minlength=len(simulated.game["trick_counts"]))
        card = int(np.argmax(simulated.game["hands"][state.player] - old_hand))
        others = state.pile.shuffled[:]
        others.remove(card)
        state.pile.shuffled = [card]
        state.apply(action)
        state.pile.shuffled = others
    else:
        state.apply(action)
    if state.round > this_round:
        copy_the_deal(state, simulated)


def assert_same_turn(state, simulated):
    """Compare all that a player is shown, and return the view."""
    assert view_fields(simulated.game, state.rules) == state.view(state.player)
    view = DIALECT.view(state.view(state.player))
    view.rules = state.rules
    view.round_events = [seen_by(event, state.player) for event in since_the_last_deal(state.events)]
    legal = list(state.legal())
    assert simulated.observation.tolist() == encoding.observation(view, memory=True).tolist()
    assert simulated.mask.tolist() == encoding.action_mask(view, legal).tolist()
    random_choice, *others = (encoding.action_at(view, number) for number in simulated.choices)
    assert random_choice in legal
    assert others == [greedy.choose(view, legal), heuristic.choose(view, legal)]
    return view


@pytest.mark.parametrize("changes", [*RULE_SETS, LARGEST_DECK], ids=lambda changes: ",".join(changes) or "defaults")
def test_whole_games_have_the_same_observations_masks_and_choices_of_bots(changes):
    rules = Rules(changes)
    record = rules_record(rules)
    rng = Random(1)
    for players in (2, 5, 8) if changes else range(2, 9):
        simulated = Simulated(rules, record, players, seed=players)
        simulated.play(START)
        state = BouffonState(rules, players, b"")
        state.deal()
        copy_the_deal(state, simulated)
        while state.player is not None:
            view = assert_same_turn(state, simulated)
            action = rng.choice([rng.choice(state.legal()), encoding.action_at(view, simulated.choices[-1])])
            simulated.play(encoding.action_number(view, action))
            apply_with_the_same_luck(state, action, simulated)
        assert simulated.position() == {"player": None, "tokens": state.tokens, "places": state.places()}


def test_every_card_is_as_likely_in_each_hand():
    rules = Rules()
    simulated = Simulated(rules, rules_record(rules), 8)
    deals = 20_000
    counts = np.zeros((8, rules.values + 1))
    for _ in range(deals):
        simulated.play(START)
        counts += simulated.game["hands"][:, : rules.values + 1]
    expected = deals * rules.hand_size * np.bincount(rules.deck) / len(rules.deck)
    assert (abs(counts - expected) < 4 * np.sqrt(expected)).all()
