"""Test the adapter for OpenSpiel's games, and check arena's results against what is known of them."""

import json
import re
from collections import Counter
from functools import cache
from random import Random
from statistics import fmean

import pytest

import arena
from arena.common.seeds import GameSeeds
from arena.games.registry import _load_installed, find_game
from arena.league.loader import load_league
from arena.referee.game import play_game
from arena.workbench.narration import narrate_game
from tests.support import ROOT, cli, league, row_of, run

pyspiel = pytest.importorskip("pyspiel")

from bench import other_games  # noqa: E402

PAGE = (ROOT / "docs/reference/openspiel.md").read_text()
LINES = [(0, 1, 2), (3, 4, 5), (6, 7, 8), (0, 3, 6), (1, 4, 7), (2, 5, 8), (0, 4, 8), (2, 4, 6)]


def load(name, **rules):
    return find_game(f"openspiel:{name}", rules).load()


class RandomSeat:
    def __init__(self):
        self.random = Random(1)

    def game_start(self, you, players, seed):
        pass

    def turn(self, view, events, legal):
        json.dumps([view, events, legal], allow_nan=False)
        return self.random.randrange(len(legal))

    def game_end(self, places, events):
        pass


@pytest.mark.slow
def test_every_game_plays_or_is_refused_as_the_manual_says():
    refused, played = set(), set()
    for game_type in pyspiel.registered_games():
        name = game_type.short_name
        try:
            game = load(name)
        except arena.InputError:
            if game_type.max_num_players > 1 and "game" not in game_type.parameter_specification:
                refused.add(name)
            continue
        assert find_game(game.name, json.loads(json.dumps(game.rules))).rules == game.rules
        assert 1 in play_game(game, [RandomSeat()] * game.min_players, GameSeeds(1, 1)).places
        played.add(name)
    table = PAGE.partition("## Games that are refused")[2].partition("For poker")[0]
    assert refused == set(re.findall(r"`(\w+)`", table)) - {"2048", "blackjack"}
    assert len(played) > 75


@pytest.mark.parametrize(
    ("name", "rules"),
    [
        ("connect_four", {}),
        ("goofspiel", {"num_cards": 4, "imp_info": True}),
        ("liars_dice", {}),
        ("snake", {"players": 4}),
        ("misere", {"game": {"name": "tic_tac_toe"}}),
        ("repeated_poker", {"max_num_hands": 3}),
    ],
)
def test_a_game_of_each_kind_passes_its_check(name, rules):
    assert arena.check_game(f"openspiel:{name}", rules, games=1)


@pytest.mark.parametrize(
    ("game", "rules", "words"),
    [
        ("leduc_poker", {}, "single hand played for stakes.*openspiel:repeated_leduc_poker"),
        ("universal_poker", {}, "openspiel:repeated_poker"),
        ("misere", {"game": {"name": "kuhn_poker"}}, "single hand played for stakes"),
        ("repeated_leduc_poker", {"num_hands": 1}, "single hand played for stakes"),
        ("hanabi", {}, "win or lose together"),
        ("2048", {}, "for one player"),
        ("conect_four", {}, "Did you mean 'connect_four'"),
        ("connect_four(rows=5)", {}, "connect_four|under `rules`"),
        ("connect_four", {"row": 5}, "no rule 'row'.*rows"),
        ("connect_four", {"rows": "many"}, "Write a whole number"),
        ("pig", {"players": 9}, "Tables seat 2 to 8"),
        ("misere", {}, "changes another"),
        ("goofspiel", {"points_order": "sideways"}, "cannot start goofspiel"),
    ],
)
def test_a_refusal_gives_its_reason(game, rules, words):
    with pytest.raises(arena.InputError, match=words):
        load_league({"game": f"openspiel:{game}", "rules": rules, "bots": ["builtin:random"]})


def test_without_the_extra_the_error_says_how_to_install_it(monkeypatch):
    monkeypatch.setattr("importlib.util.find_spec", lambda name: None)
    _load_installed.cache_clear()
    with pytest.raises(arena.InputError, match=r"bouffon-arena\[openspiel\]"):
        load("connect_four")


def test_seats_set_the_number_of_players_unless_the_rules_do():
    assert (load("pig").min_players, load("pig").max_players) == (2, 8)
    assert (load("pig", players=3).min_players, load("pig", players=3).max_players) == (3, 3)
    assert len(play_game(load("pig", winscore=10), [RandomSeat()] * 5, GameSeeds(1, 1)).places) == 5


def test_chance_comes_from_the_seed_with_the_games_probabilities():
    game = load("pig")

    def first_roll(seed):
        state = game.start(2, seed.to_bytes(32))
        state.apply(state.legal()[0])
        return next(event["id"] for event in state.events if event["type"] == "chance")

    rolls = [first_roll(seed) for seed in range(1200)]
    assert rolls[:50] == [first_roll(seed) for seed in range(50)]
    assert [150 < count < 250 for count in Counter(rolls).values()] == [True] * 6


def test_a_player_is_told_nothing_that_depends_on_what_they_cannot_see():
    game = load("liars_dice")
    told_by_dice = {}
    for seed in range(200):
        state = game.start(2, seed.to_bytes(32))
        dice = tuple(event["id"] for event in state.events if event["type"] == "chance")
        for _ in range(3):
            state.apply(state.legal()[0])
        story = narrate_game(game, state.events, ["Ann", "Ben"], player=1)
        told_by_dice[dice] = json.dumps([state.view(1), game.events_for(state, 1, 0), state.legal(), story])
        assert "By chance" in " ".join(narrate_game(game, state.events, ["Ann", "Ben"]))
    assert len(told_by_dice) > 30
    assert len(set(told_by_dice.values())) == len({(own, told) for (_, own), told in told_by_dice.items()}) == 6


@cache
def value_for_mover(board):
    if any(board[a] == board[b] == board[c] != "." for a, b, c in LINES):
        return -1
    return max((-value_for_mover(after(board, cell)) for cell in range(9) if board[cell] == "."), default=0)


def after(board, cell):
    return board[:cell] + "xo"[board.count(".") % 2 == 0] + board[cell + 1 :]


def perfect(view, legal):
    board = view.observation.replace("\n", "")
    values = [-value_for_mover(after(board, action["id"])) for action in legal]
    return view.rng.choice([index for index, value in enumerate(values) if value == max(values)])


def test_perfect_tic_tac_toe_always_draws_and_never_loses():
    def places(opponent):
        return {
            tuple(game["places"])
            for game in arena.play([opponent, perfect], games=200, game="openspiel:tic_tac_toe", seed=1)
        }

    assert places(perfect) == {(1, 1)}
    assert places("builtin:random") == {(1, 1), (2, 1)}


@pytest.mark.parametrize(("name", "rules"), other_games.EXACT_CASES.items())
def test_a_measured_score_covers_the_one_that_openspiel_computes(name, rules):
    exact = other_games.exact_score(name, rules)
    results = [other_games.measure(name, rules, games=200, seed=seed) for seed in range(20)]
    assert sum(result.interval[0] <= exact <= result.interval[1] for result in results) >= 17
    assert fmean(result.score for result in results) == pytest.approx(exact, abs=0.025)  # That is 3 standard errors.


@pytest.mark.real_workers
def test_the_search_plays_in_the_sandbox_and_beats_random(tmp_path):
    results = run(
        tmp_path, "builtin:mcts", "builtin:random", game="openspiel:connect_four", rules={}, games_per_bot=8, openings=2
    )
    row = row_of(results, "mcts")
    assert (row["wins"], row["faults"]) == (8, 0)
    assert "Returns: " in cli("replay", results.folder, 1).stdout


def test_the_search_follows_a_game_with_chance():
    games = arena.play(
        ["builtin:quick_mcts", "builtin:random"], games=10, game="openspiel:einstein_wurfelt_nicht", seed=1
    )
    assert sum(game["places"][0] == 1 for game in games) >= 7


@pytest.mark.parametrize("game", ["phantom_ttt", "goofspiel"])
def test_the_search_is_refused_where_something_is_hidden(tmp_path, game):
    with pytest.raises(arena.InputError, match="nothing is hidden"):
        arena.run(league("builtin:mcts", "builtin:random", game=f"openspiel:{game}", rules={}), tmp_path)
