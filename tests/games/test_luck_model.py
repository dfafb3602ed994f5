"""Test that the luck model of Le Bouffon du Roi has no bias, and cuts the variance as much as the manual says."""

import hashlib
from collections import Counter
from itertools import pairwise
from random import Random

import numpy as np
import pytest

from arena.games.bouffon.board import Moves
from arena.games.bouffon.game import Bouffon
from arena.games.bouffon.learning.board_table import default_tables
from arena.games.bouffon.learning.network import decode_networks
from arena.games.bouffon.learning.track import Track
from arena.games.bouffon.luck.board_network import BoardModel
from arena.games.bouffon.luck.history import read_history
from arena.games.bouffon.luck.meter import LuckMeter
from arena.games.bouffon.luck.model import BOARD_WEIGHTS, CARD_WEIGHTS
from arena.games.bouffon.rules import Rules
from bench.luck import mean_luck, play, variance_cut

OTHER_CARD_RULES = [
    {"returned_cards": "bottom", "deck": {"copies": 3, "jokers": 2}},
    {"trick": "until_all_pass", "must_beat": False},
    {"hand_size": 7, "max_tricks": 3, "orphan_lead": "last_position"},
]


def random_steps(game, seats, seed):
    """Play a random game, and yield the state before each action together with that action."""
    state, rng = game.start(seats, b"%d" % seed), Random(seed)
    while state.player is not None:
        yield state, (action := rng.choice(state.legal()))
        state.apply(action)


def random_game_events(game, seats, seed):
    *_, (state, _) = random_steps(game, seats, seed)
    return state.events


def luck_of(game, events, seats, seed=0):
    return np.array(game.luck_model().measure([events], seats, b"", seed)[0])


@pytest.mark.parametrize(
    ("seats", "rules"), [*((seats, {}) for seats in (2, 3, 4, 8)), *((5, rules) for rules in OTHER_CARD_RULES)]
)
def test_over_all_the_cards_in_the_real_pile_a_draw_is_worth_exactly_nothing(seats, rules):
    game = Bouffon(rules)
    rng = Random(seats)
    spreads = []
    draws = [
        (state.events[:], state.player, Counter(state.pile.shuffled or state.pile.bottom[:1]))
        for state, action in random_steps(game, seats, 3)
        if action.type == "draw"
    ]
    for events, player, pile in rng.sample(draws, min(3, len(draws))):
        before = luck_of(game, events, seats)
        gains = [
            luck_of(game, [*events, {"type": "draw", "player": player, "card": card}], seats) - before for card in pile
        ]
        assert np.average(gains, axis=0, weights=[*pile.values()]) == pytest.approx([0] * seats, abs=1e-9)
        spreads.append(np.ptp(gains))
    assert max(spreads) > 1e-3


@pytest.mark.parametrize("seats", [2, 4, 7])
def test_a_deal_is_worth_nothing_on_average(seats):
    game = Bouffon({})
    model = game.luck_model()
    last_deal = {"round": 20, "tokens": [38 - player for player in range(seats)]}
    deals = [[game.start(seats, b"%d" % seed).events[0] | last_deal] for seed in range(1000)]
    luck = np.vstack(
        [model.measure(deals[start : start + 20], seats, b"", start) for start in range(0, len(deals), 20)]
    )
    assert luck.std(axis=0).min() > 0.03
    assert (np.abs(luck.mean(axis=0)) < 3.5 * luck.std(axis=0) / len(deals) ** 0.5).all()


@pytest.mark.parametrize(("seats", "rules"), [(2, {}), (4, {}), (8, {}), *((5, rules) for rules in OTHER_CARD_RULES)])
def test_nothing_that_happens_later_changes_the_luck_so_far(seats, rules):
    game, parsed = Bouffon(rules), Rules(rules)
    events, other_game = random_game_events(game, seats, 1), random_game_events(game, seats, 2)
    networks, board_networks = (decode_networks(path.read_bytes()) for path in (CARD_WEIGHTS, BOARD_WEIGHTS))

    def by_round(*games):
        meter = LuckMeter(parsed, networks, BoardModel(default_tables()[seats], board_networks[seats]))
        return sum(meter.luck_by_round(read_history(games, seats, parsed), np.random.RandomState(0)))

    whole = by_round(events, other_game)
    chances = [index for index, event in enumerate(events) if event["type"] in ("deal", "draw")]
    last_of_each_round = [earlier for earlier, later in pairwise(chances) if events[later]["type"] == "deal"]
    for rounds, index in enumerate(last_of_each_round, 1):
        assert by_round(events[: index + 1]) == pytest.approx(whole[:rounds], abs=1e-9)


def test_the_array_moves_equal_the_real_moves_on_any_board():
    rng = Random(0)
    for _ in range(60):
        star, seats = rng.randint(1, 25), rng.randint(2, 8)
        effects = ["swap", "swap", "bouffon", "back", "forward", {"green": rng.randint(0, star)}]
        squares = {square: rng.choice(effects) for square in range(1, star + 1) if rng.random() < 0.6}
        rules = Rules({"board": {"star": star, "squares": squares}})
        starts = [[rng.randint(0, star) for _ in range(seats)] for _ in range(20)]
        orders = [rng.sample(range(seats), seats) for _ in starts]
        after = Track(rules).after_round(np.array(starts), np.ones(len(starts), int), np.array(orders))
        for row, (tokens, order) in enumerate(zip(starts, orders, strict=True)):
            moves = Moves(order, [], [], order)
            while (player := moves.advance(tokens, rules, [])) is not None:
                partner = max(moves.swap_partners(player), key=tokens.__getitem__)
                tokens[player], tokens[partner] = tokens[partner], tokens[player]
            assert after.tokens[row].tolist() == tokens
            assert after.positions[row].argsort().tolist() == moves.next_order
            assert after.over[row] == bool(moves.crossed)
            assert (1 + (-after.precedence[row]).argsort().argsort()).tolist() == moves.places(tokens, order)


@pytest.mark.slow
@pytest.mark.parametrize(
    ("pair", "seats", "games", "rules", "min_cut"),
    [
        (("planner", "watcher"), 2, 128, {}, 3),
        (("heuristic", "greedy"), 4, 128, {}, 1.8),
        (("heuristic", "greedy"), 2, 128, {"board": {"star": 12}}, 3),
        (("expert", "expert"), 2, 96, {}, 2.4),
        (("greedy", "random"), 2, 128, {}, 1.2),
        (("random", "random"), 8, 32, {}, 0.97),
        (("quitter", "greedy"), 4, 64, {}, 0.97),
    ],
)
def test_taking_luck_out_cuts_the_variance(pair, seats, games, rules, min_cut):
    assert variance_cut(play(*pair, seats, games, rules)) >= min_cut


@pytest.mark.slow
def test_a_bot_that_sees_its_luck_and_stops_when_it_is_low_gains_nothing():
    games = play("exploiter", "greedy", 2, 32)
    mean, margin = mean_luck(games)
    assert 5 < sum(bool(game.faults) for game in games) < 30
    assert abs(mean) < 1.5 * margin


def test_fitting_is_repeatable_and_the_default_board_needs_none():
    assert [Bouffon({"must_beat": False}).luck_model().fitting_steps(seats) for seats in (2, 8)] == [0, 0]
    model, steps = Bouffon({"board": {"star": 3}}).luck_model(), []
    assert model.fit(5, lambda: steps.append(1)) == model.fit(5, lambda: None)
    assert len(steps) == model.fitting_steps(5) > 0


@pytest.mark.parametrize(
    "rules",
    [
        {"board": {"star": 1}, "hand_size": 1},
        {"board": {"star": 10_000}, "max_rounds": 3},
        {"board": {"star": 9, "squares": {square: {"green": 0} for square in range(1, 10)}}, "max_rounds": 12},
        {"deck": {"copies": 31, "jokers": 31}, "max_tricks": 1, "max_rounds": 1},
        {"deck": {"copies": 1, "jokers": 0}, "board": {"star": 5}},
    ],
)
def test_odd_rules_get_a_finite_luck_that_adds_up_to_nothing(rules):
    game = Bouffon(rules)
    model, seats = game.luck_model(), min(game.max_players, 6)
    games = [[], *(random_game_events(game, seats, seed) for seed in range(4))]
    luck = np.array(model.measure(games, seats, model.fit(seats, lambda: None), 0))
    assert np.abs(luck).max() < 2
    assert luck.sum(axis=1) == pytest.approx([0] * 5, abs=1e-9)
    assert not luck[0].any()


def test_games_that_were_forfeited_before_the_first_deal_have_no_luck():
    assert Bouffon({}).luck_model().measure([[], []], 2, b"", 0) == [[0, 0], [0, 0]]


def test_the_same_version_gives_the_same_luck_on_every_host():
    """With new weights or a new method, raise `BouffonLuck.version`, and record the digest for it here."""
    game = Bouffon({})
    luck = [luck_of(game, random_game_events(game, seats, 0), seats).round(4).tolist() for seats in range(2, 9)]
    assert {game.luck_model().version: hashlib.sha256(repr(luck).encode()).hexdigest()[:16]} == {3: "7b4345a41cb2ea13"}
