"""Test that a bot can play from the views of an imagined state."""

import json
import pickle
import runpy
from copy import deepcopy
from itertools import islice
from random import Random

import pytest

from arena.games.bouffon.game import Bouffon
from arena.games.bouffon.state import BouffonState
from arena.games.bouffon.view import since_the_last_deal
from arena.games.bouffon.visibility import seen_by
from arena.sdk import State, action_at, action_mask, imagine, observation, unseen_cards
from arena.sdk.builtin import builtin_bots, load
from tests.games.tables import RULINGS, random_game, view_with_history
from tests.support import ROOT

BUILT_IN = builtin_bots(Bouffon({}))
EXAMPLES = ["cautious/main.py", "collector.py", "high_roller.py", "planner.py", "watcher.py"]


def real_view(ruling="default", decisions=14, seed=1):
    view = view_with_history(next(islice(random_game(RULINGS[ruling], 3, seed), decisions, None)))
    view.time_ms, view.bank_ms = 900, 50
    return view


def new_bot(name):
    if name in BUILT_IN:
        return load(BUILT_IN[name])
    names = runpy.run_path(ROOT / "bots" / name)
    return names["Watcher"]().choose if "Watcher" in names else names["choose"]


def play_out(state, bots, steps, collection=list):
    for _ in range(steps):
        if state.player is None:
            break
        legal = collection(state.legal())
        choice = bots[state.player](state.view(state.player), legal)
        state.apply(legal[choice] if isinstance(choice, int) else choice)
    return state


@pytest.mark.parametrize("collection", [list, tuple])
@pytest.mark.parametrize("name", [*BUILT_IN, *EXAMPLES])
def test_every_bot_plays_a_playout_and_repeats_it(name, collection):
    for ruling in "default", "swaps":
        state = imagine(real_view(ruling))
        state.apply(state.legal()[-1])  # A search applies its first action without asking a bot.
        first, second = (play_out(state.copy(), [new_bot(name) for _ in range(3)], 50, collection) for _ in range(2))
        assert first.events == second.events
        assert first.round > state.round


def test_a_view_is_still_the_protocols_dict():
    state = imagine(real_view())
    view, plain = state.view(0), BouffonState.view(state, 0)
    assert isinstance(state.copy(), State) and isinstance(view, dict) and isinstance(view["trick"], dict)
    assert view == plain and json.dumps(view) == json.dumps(plain) and [*view.items()] == [*plain.items()]
    assert view.get("rules") is None and view["trick"]["leader"] == view.trick.leader
    assert (view.time_ms, view.bank_ms) == (900, 50)
    for clone in deepcopy(view), pickle.loads(pickle.dumps(view)), pickle.loads(pickle.dumps(state)).view(0):
        assert (clone, clone.events, clone.trick.cards) == (view, view.events, view.trick.cards)
        assert clone.rng.random() == state.view(0).rng.random()


@pytest.mark.parametrize("skipped_share", [0, 0.5])
def test_each_player_gets_each_event_once(skipped_share):
    state, rng = imagine(real_view()), Random(1)
    earlier = [[*state.copy().view(player).round_events] for player in range(3)]
    received = [[], [], []]
    while (player := state.player) is not None:
        state.view((player + 1) % 3)
        if rng.random() >= skipped_share:
            view = state.view(player)
            state = state.copy()
            assert state.view(player).events == view.events
            received[player] += view.events
            assert received[player] == earlier[player] + [seen_by(event, player) for event in state.events]
            assert view.round_events == since_the_last_deal(received[player])
        state.apply(rng.choice(state.legal()))
    assert state.round > 2


@pytest.mark.parametrize("decisions", range(0, 90, 6))
def test_earlier_events_show_each_player_only_their_own_imagined_cards(decisions):
    real = real_view(decisions=decisions)
    state = imagine(real)
    assert state.view(real.you).round_events == real.round_events
    for player in range(3):
        deal, *events = state.view(player).round_events
        assert [hand is not None for hand in deal["hands"]] == [other == player for other in range(3)]
        hand = deal["hands"][player][:]
        for event in events:
            if event["type"] == "draw":
                assert (event["card"] is not None) == (event["player"] == player)
                hand += [event["card"]] * (event["player"] == player)
            elif event["type"] == "play" and event["player"] == player:
                for card in event["cards"]:
                    hand.remove(card)
        assert tuple(sorted(hand)) == state.hands[player]


@pytest.mark.parametrize("memory", [False, True])
@pytest.mark.parametrize("ruling", RULINGS)
def test_the_sdks_functions_accept_a_view_even_if_the_deal_contradicts_the_round(ruling, memory):
    def choose(view, legal):
        assert observation(view, memory=True).max() <= 1
        for nested in imagine(view), imagine(view, memory=True):
            assert nested.view(view.you) == view
            others = [card for player, hand in enumerate(nested.hands) if player != view.you for card in hand]
            assert sorted(others + nested.pile.shuffled + nested.pile.bottom) == unseen_cards(view)
        return action_at(view, view.rng.choice(action_mask(view, legal).nonzero()[0].tolist()))

    for seed in range(8):
        state = play_out(imagine(real_view(ruling, seed=seed), memory=memory), [choose] * 3, 20)
        assert state.events
