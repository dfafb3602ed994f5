"""Test what a round's events show about the hands, and the deals that `imagine` makes from that."""

from collections import Counter
from itertools import combinations, islice
from math import comb, prod
from random import Random

import pytest

from arena.games.bouffon.game import Bouffon
from arena.games.bouffon.memory import read_memory
from arena.games.bouffon.redeal import imagine, unseen_cards
from arena.games.bouffon.view import since_the_last_deal
from arena.sdk.bot import Session
from tests.games.tables import DRAW, PASS, RULINGS, J, after, play, random_game, table, typed_view, view_with_history

EVERY_TABLE = pytest.mark.parametrize(("ruling", "players"), [(name, n) for name in RULINGS for n in (2, 4, 8)])


def dealt(*hands, **options):
    """Return a table that was set up by hand, with the event of its deal."""
    state = table(*hands, hand_size=len(hands[0]), **options)
    state._record_event({"type": "deal", "round": 1, "hands": [None] * len(hands)})
    return state


def decisions(ruling, players, step):
    states = islice(random_game(RULINGS[ruling], players, players), 0, 400, step)
    return (state for state in states if state.player is not None)


def memory_of(state, player):
    return read_memory(view_with_history(state))[player]


def is_under(hand, ceilings, rules):
    ranks = sorted(card or rules.joker_top for card in hand)
    return all(rank <= ceiling for rank, ceiling in zip(ranks, ceilings, strict=True))


def can_beat(hand, top, rules):
    return any(
        hand.count(value) + hand.count(J) * (value <= rules.joker_top) >= len(top["cards"])
        for value in range(top["value"] + 1, rules.values + 1)
    )


def with_unbeaten_plays(view):
    """Return each event of the round, with the play that it shows its player could not beat, or with None."""
    pairs, top, previous = [], None, None
    for event in view.round_events:
        kind = event["type"]
        top = event if kind == "play" else top
        shows = kind == "draw" or (kind == "pass" and view.rules.must_beat and previous != "draw")
        pairs.append((event, top if shows else None))
        previous = kind
    return pairs


def is_possible(view, player, hand):
    """Go back through the round, and try every card for each draw."""
    hands = {tuple(hand)}
    for event, unbeaten in reversed(with_unbeaten_plays(view)):
        if event.get("player") != player:
            continue
        if event["type"] == "play":
            hands = {tuple(sorted([*hand, *event["cards"]])) for hand in hands}
        elif event["type"] == "draw":
            hands = {earlier for hand in hands for earlier in combinations(hand, len(hand) - 1)}
        if unbeaten:
            hands = {hand for hand in hands if not can_beat(hand, unbeaten, view.rules)}
    return bool(hands)


def test_a_pass_on_one_card_limits_the_whole_hand():
    state = after(dealt([6, 1, 1], [2, 3, 4]), play(6), PASS)
    assert memory_of(state, 1).ceilings == [6, 6, 6]
    assert memory_of(state, 0).ceilings == [10, 10]


def test_a_drawn_card_is_free_and_a_pass_after_it_shows_nothing():
    state = after(dealt([6, 1, 1], [2, 3, 4], pile=[9]), play(6), DRAW, PASS)
    assert (memory_of(state, 1).ceilings, memory_of(state, 1).draws) == ([6, 6, 6, 10], 1)
    assert memory_of(after(state, play(1), play(9)), 1).ceilings == [6, 6, 6]


@pytest.mark.parametrize(("actions", "ceilings"), [([PASS], [10, 10, 10]), ([DRAW, PASS], [6, 6, 6, 10])])
def test_without_must_beat_only_a_draw_shows_anything(actions, ceilings):
    state = after(dealt([6, 1, 1], [2, 3, 4], must_beat=False), play(6), *actions)
    assert memory_of(state, 1).ceilings == ceilings


def test_the_lowest_unbeaten_pair_is_kept_with_the_draws_since():
    state = after(dealt([3, 3, 7, 7, 9], [1, 2, 4, 5, 6]), play(3, 3), DRAW, PASS, play(7, 7), DRAW, PASS)
    memory = memory_of(state, 1)
    assert (memory.unbeaten_pair, memory.draws_since_pair, memory.ceilings) == (3, 2, [10] * 7)


def test_a_view_without_events_shows_nothing():
    view = typed_view(next(random_game({}, 3, 1)))
    assert [memory.ceilings for memory in read_memory(view)] == [[10] * 5] * 3
    assert imagine(view, Random(1), memory=True).hands == imagine(view, Random(1)).hands


@pytest.mark.parametrize("ruling", RULINGS)
def test_a_session_keeps_the_events_of_the_round_across_rounds_and_games(ruling):
    views = []
    session = Session(lambda view, legal: views.append(view) or 0, "bouffon", Bouffon(RULINGS[ruling]).rules)
    for seed, max_rounds in enumerate([1, 1, 200]):  # A game that ends in round 1 is followed by another round 1.
        session.game_start(0, 3, seed)
        start = 0
        for state in random_game(RULINGS[ruling] | {"max_rounds": max_rounds}, 3, seed):
            if state.player == 0 and len(state.legal()) > 1:
                session.turn(state.view(0), state.events_for(0, start), list(state.legal()), 1000)
                start = len(state.events)
                assert views[-1].round_events == since_the_last_deal(state.events_for(0, 0))
                assert views[-1].round_events[0]["round"] == state.round
    assert views[-1].round > 1


@EVERY_TABLE
def test_the_true_and_the_imagined_hands_agree_with_the_round(ruling, players):
    rng = Random(1)
    for state in decisions(ruling, players, step=5):
        view = view_with_history(state)
        imagined = imagine(view, rng, memory=True)
        assert imagined.view(view.you) == state.view(view.you)
        assert imagined.pile.bottom == state.pile.bottom
        cards = [*sum(imagined.hands, ()), *imagined.pile.shuffled, *imagined.pile.bottom, *imagined.trick_cards]
        assert tuple(sorted(cards)) == state.rules.deck
        for player, memory in enumerate(read_memory(view)):
            for hand in state.hands[player], imagined.hands[player]:
                assert is_under(hand, memory.ceilings, state.rules)
                assert is_possible(view, player, hand)


@pytest.mark.parametrize("returned_cards", ["shuffled", "bottom"])
@pytest.mark.parametrize("players", [2, 3])
def test_the_true_hands_are_never_ruled_out(players, returned_cards):
    # The deck is so small that every possible deal soon comes up.
    rules = {"deck": {"values": 4, "copies": 2, "jokers": 2}, "hand_size": 3, "joker_max": 3}
    rng = Random(1)
    for state in islice(random_game(rules | {"returned_cards": returned_cards}, players, 1), 150):
        view = view_with_history(state)
        assert any(imagine(view, rng, memory=True).hands == state.hands for _ in range(5000))


def test_memory_guesses_the_true_hands_better():
    rng = Random(1)
    right = Counter()
    for state in decisions("default", 4, step=1):
        for memory in False, True:
            guess = imagine(view_with_history(state), rng, memory)
            for player in set(range(4)) - {state.player}:
                right[memory] += (Counter(guess.hands[player]) & Counter(state.hands[player])).total()
    assert right[True] > 1.1 * right[False]


def replay_with_random_cards(view, rng):
    """Replay a round of two players. Return the other's hand, and the likelihood of the events with those cards."""
    pile, hand, trick, weight = [*view.rules.deck], [], [], 1
    for event, unbeaten in with_unbeaten_plays(view):
        kind, is_other = event["type"], event.get("player") == 1 - view.you
        if is_other and unbeaten and can_beat(hand, unbeaten, view.rules):
            return [], 0
        if kind == "deal":
            for card in event["hands"][view.you]:
                pile.remove(card)
            hand = [pile.pop(rng.randrange(len(pile))) for _ in range(view.rules.hand_size)]
        elif kind == "draw" and is_other:
            hand.append(pile.pop(rng.randrange(len(pile))))
        elif kind == "draw":
            weight *= pile.count(event["card"])
            pile = [*(Counter(pile) - Counter([event["card"]])).elements()]
        elif kind == "play":
            trick += event["cards"]
            if is_other:
                weight *= prod(comb(hand.count(card), n) for card, n in Counter(event["cards"]).items())
                hand = [*(Counter(hand) - Counter(event["cards"])).elements()]
        elif kind == "trick_won":
            pile, trick = pile + trick, []
        if not weight:
            break
    return hand, weight


@pytest.mark.parametrize(
    "actions",
    [
        [play(3, 3), PASS],
        [play(3, 3), DRAW, PASS, play(7), DRAW, PASS],
        [play(7), DRAW, PASS, play(3), play(5), play(2)],
    ],
)
def test_each_card_is_about_as_likely_as_in_an_exact_replay(actions):
    mine, other = [3, 3, 7, 8, 9], [1, 2, 4, 5, 6]
    state = dealt(mine, other, pile=[1] * 50)
    state.events[0]["hands"] = [mine, None]
    view, rng = view_with_history(after(state, *actions)), Random(1)
    expected = Counter()
    for _ in range(30_000):
        hand, weight = replay_with_random_cards(view, rng)
        for card in hand:
            expected[card] += weight
    found = Counter(card for _ in range(1500) for card in imagine(view, rng, memory=True).hands[1])
    distance = sum(abs(found[card] / found.total() - expected[card] / expected.total()) for card in range(11)) / 2
    assert distance < 0.05


def test_without_memory_the_generator_gives_one_number_for_each_card_and_then_a_seed():
    view = view_with_history(next(islice(random_game({}, 2, 1), 3, None)))
    rng, expected, cards = Random(1), Random(1), unseen_cards(view)
    hand = [cards.pop(int(expected.random() * len(cards))) for _ in range(view.hand_sizes[1 - view.you])]
    expected.randbytes(16)
    assert imagine(view, rng).hands[1 - view.you] == tuple(sorted(hand))
    assert rng.getstate() == expected.getstate()
