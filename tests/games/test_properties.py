"""Test what must be true at every decision of seeded random games, at every table size and under every ruling."""

from itertools import combinations, islice, zip_longest
from random import Random

import pytest

from arena.games.bouffon.game import Bouffon
from arena.games.bouffon.redeal import imagine, restore
from arena.games.bouffon.state import BouffonState
from tests.games.tables import DRAW, PASS, RULINGS, J, random_game, swap, typed_view

# This many decisions reach a second round at any table, and are few enough to check each one closely.
DECISIONS = 250


@pytest.fixture(params=RULINGS)
def rules(request):
    return RULINGS[request.param]


@pytest.fixture(params=range(2, 9))
def players(request):
    return request.param


@pytest.fixture
def decisions(rules, players):
    return (state for state in islice(random_game(rules, players, players), DECISIONS) if state.player is not None)


def snapshot(state):
    """Return every field of a state except its history, as text that can be compared."""
    pile = state.pile
    fields = {name: getattr(state, name) for name in BouffonState.__slots__ if name[0] != "_" and name != "events"}
    fields["pile"] = pile.shuffled, pile.bottom, pile._key, pile._used
    fields["top"] = state.top and (state.top.size, state.top.value)
    fields["moves"] = state.moves and state.moves.to_wire()
    if state.rules.returned_cards == "shuffled":
        fields["trick_cards"] = sorted(state.trick_cards)
    return repr(fields)


def brute_force_legal(state):
    """Return the legal actions straight from the wording of the rules, without any of the game's code."""
    view, rules = state.view(state.player), state.rules
    if view["phase"] == "board":
        others = [player for player, token in enumerate(view["tokens"]) if token <= rules.star]
        return [swap(player) for player in others if player != state.player]
    top, plays = view["top"], []
    sizes = [top["size"]] if top else [1, 2, 3, 4]
    for size in sizes:
        for cards in set(combinations(view["hand"], size)):
            for value in range(top["value"] + 1 if top else 1, rules.values + 1):
                if set(cards) <= {J, value} and (J not in cards or value <= rules.joker_max):
                    plays.append({"type": "play", "cards": list(cards), "value": value})
    plays.sort(key=lambda play: (play["value"], len(play["cards"]), play["cards"].count(J)))
    may_pass = top and (not plays or view["drawn"] or not rules.must_beat)
    may_draw = top and not plays and not view["drawn"] and view["pile"]
    if may_pass:
        plays.append(PASS)
    if may_draw:
        plays.append(DRAW)
    return plays


def test_cards_are_conserved_and_the_game_ends_with_a_place_each(rules, players):
    for state in random_game(rules, players, seed=0):
        held = [card for hand in state.hands for card in hand]
        assert tuple(sorted(held + state.trick_cards + state.pile.shuffled + state.pile.bottom)) == state.rules.deck
    assert sorted(state.places()) == list(range(1, players + 1))
    assert max(state.tokens) > state.rules.star or state.round == state.rules.max_rounds
    for draw, following in zip(state.events, state.events[1:], strict=False):
        if draw["type"] == "draw":
            assert following["type"] in ("play", "pass") and following["player"] == draw["player"]


def test_legal_matches_a_brute_force_enumeration_in_order(decisions):
    for state in decisions:
        assert list(state.legal()) == brute_force_legal(state)


def test_every_legal_action_applies_to_a_copy_and_leaves_the_original_alone(decisions):
    for state in decisions:
        before, event_count = snapshot(state), len(state.events)
        for action in state.legal():
            clone = state.copy()
            clone.apply(action)
            assert clone.events[event_count].items() >= {**action, "player": state.player}.items()
        assert (snapshot(state), len(state.events)) == (before, event_count)


def test_redealing_the_hidden_cards_changes_neither_view_nor_legal(decisions):
    rng, differed = Random(0), False
    for state in decisions:
        redealt = imagine(typed_view(state), rng)
        assert redealt.view(state.player) == state.view(state.player)
        assert redealt.legal() == state.legal()
        differed |= redealt.hands != state.hands
    assert differed


def test_a_view_and_the_hidden_cards_give_back_the_state(decisions):
    for number, state in enumerate(decisions):
        restored = restore(typed_view(state), state.hands, state.pile.copy(), state._seed)
        assert snapshot(restored) == snapshot(state)
        if state.moves or number % 25 == 0:
            assert play_on(restored, number) == play_on(state.copy(), number)


def play_on(state, seed):
    """Play on at random for about 100 events, and return those events."""
    rng, event_count = Random(seed), len(state.events)
    while state.player is not None and len(state.events) < event_count + 100:
        state.apply(rng.choice(state.legal()))
    return state.events[event_count:]


def test_the_rulings_tried_here_reach_every_kind_of_decision():
    kinds = set()
    for rules in RULINGS.values():
        for state in islice(random_game(rules, 8, 8), DECISIONS):
            kinds.add((state.drawn, *sorted({action.type for action in state.legal()})))
    assert kinds >= {
        (False, "play"),
        (False, "pass"),
        (False, "pass", "play"),
        (False, "draw", "pass"),
        (False, "swap"),
        (True, "pass"),
        (True, "pass", "play"),
    }


def test_events_for_equals_filtering_with_seen_by(rules, players):
    game, next_event = Bouffon(rules), [0] * players
    for state in islice(random_game(rules, players, seed=1), DECISIONS):
        viewers = range(players) if state.player is None else [state.player]
        for player in viewers:
            expected = [game.seen_by(event, player) for event in state.events[next_event[player] :]]
            assert game.events_for(state, player, next_event[player]) == expected
            assert game.events_for(state.copy(), player, next_event[player]) == expected
            next_event[player] = len(state.events)


def test_a_player_sees_every_event_but_not_the_cards_that_others_get(rules):
    *_, state = random_game(rules, 3, seed=2)
    for event, seen in zip_longest(state.events, Bouffon(rules).events_for(state, 1, 0)):
        if event["type"] == "deal":
            assert seen == {**event, "hands": [None, event["hands"][1], None]}
        elif event["type"] == "draw" and event["player"] != 1:
            assert seen == {**event, "card": None}
        else:
            assert seen == event
