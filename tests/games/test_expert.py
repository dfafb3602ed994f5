"""Test builtin:expert: how it plays, that it plays the same everywhere, and how it gets a table for another board."""

import shutil

import numpy as np
import pytest

import arena
from arena.games.bouffon.encoding import action_mask, observation
from arena.games.bouffon.expert import bot as expert
from arena.games.bouffon.expert import weights
from arena.games.bouffon.expert.card_play import Choices
from arena.games.bouffon.learning.board_table import CERTAIN, decode_tables, encode_tables, fit_board_table
from arena.games.bouffon.learning.macaron_values import macaron_values, wishes_of
from arena.games.bouffon.learning.track import Track
from arena.games.bouffon.rules import Rules
from arena.league.bots.cache import cache_folder
from arena.results.store.reader import StoreReader
from tests import support
from tests.games.tables import moved, play, swap, table, typed_view
from tests.sdk.test_bots import choice, share_of_pairings
from tests.support import cli

TRAP_BOARD = {"board": {"star": 9, "squares": {4: "swap", 7: {"purple": 0}}}}
TWO_BOTS = ("builtin:expert", "builtin:greedy")


@pytest.mark.slow
@pytest.mark.parametrize(("seats", "games", "at_least"), [(2, 40, 0.85), (4, 30, 0.62)])
def test_it_beats_the_heuristic(seats, games, at_least):
    assert share_of_pairings("expert", "heuristic", seats, games) >= at_least


def test_it_beats_the_heuristic_on_another_board():
    assert share_of_pairings("expert", "heuristic", 2, 100, TRAP_BOARD) >= 0.65


def test_it_goes_out_to_win_and_stalls_to_avoid_a_bad_square():
    assert choice(expert, table([4, 4], [1, 2], tokens=[39, 39])) == play(4, 4)
    assert choice(expert, table([4, 4], [9], tokens=[30, 29])) == play(4)


def test_a_swap_takes_a_long_lead():
    assert choice(expert, moved([0, 2, 8], {3: "swap"}, star=12)) == swap(2)


@pytest.mark.parametrize("players", range(2, 9))
def test_it_plays_at_every_table_size_and_uses_no_chance(players):
    def expert_without_chance(view, legal):
        view.rng = None
        return expert.choose(view, legal)

    [game] = arena.play([expert_without_chance] + ["builtin:random"] * (players - 1), seed=players)
    assert game["places"][0] <= players // 2


@pytest.mark.parametrize("holders", range(2, 9))
def test_its_predictions_are_exact_so_no_processor_can_round_them_differently(holders):
    state = table(*[[0, 2, 2, 7, 10]] * holders)
    view = typed_view(state)
    values = np.random.RandomState(0).randint(-9999, 9999, (1, holders, holders, holders)).astype(float)
    choices = Choices(view.rules, observation(view, memory=True)[None], action_mask(view, state.legal())[None], values)
    network = weights.CARD_NETWORKS[holders]
    sums = np.hstack([choices.action_inputs, choices.shared_inputs[choices.decisions]]).astype(np.int64)
    scale = 32
    for depth, layer in enumerate(network.layers):
        whole_layer = (layer * 512).astype(np.int64)
        sums = (sums.clip(0) if depth else sums) @ whole_layer[:-1] + whole_layer[-1] * scale
        scale *= 512
    assert (choices.predictions(network) * scale == sums).all()
    # Every input is from -1 to 1, so no sum can be too large for the precision of its layer.
    largest = np.ones(len(network.layers[0]) - 1)
    for depth, layer in enumerate(network.layers, 1):
        largest = largest @ abs(layer[:-1]) + abs(layer[-1])
        assert largest.max() * 32 * 512**depth < 2 ** np.finfo(layer.dtype).nmant


def test_a_fitted_table_knows_the_trap_and_survives_encoding():
    track = Track(Rules({"board": {"star": 9, "squares": {7: {"purple": 0}}}}))
    fitted = fit_board_table(track, 2, 60, lambda: None)
    assert (fitted.entries == -fitted.entries.T).all() and abs(fitted.entries).max() <= CERTAIN
    assert (decode_tables(encode_tables({2: fitted}), track)[2].entries == fitted.entries).all()
    nobody = np.zeros((1, 0), int)
    values = macaron_values(fitted, np.array([[5, 1]]), np.array([3]), nobody, np.array([[0, 1]]))
    # From square 5, the first macaron leads into the trap. So each player wants the other to go out first.
    assert wishes_of(values)[0].round(1).tolist() == [[-0.5, 0.5], [-0.5, 0.5]]


def stages_and_games(league, out):
    updates = []
    results = arena.run(league, out, progress=updates.append)
    return {update.stage for update in updates}, list(results.games(events=True))


@pytest.mark.real_workers
@pytest.mark.parametrize("rules", [{}, TRAP_BOARD], ids=["default", "fitted"])
def test_as_a_process_it_makes_the_same_moves(rules, tmp_path):
    league = support.league(*TWO_BOTS, "builtin:heuristic", seats=[2, 3], games_per_bot=4) | {"rules": rules}
    for game in arena.run(league, tmp_path).games(events=True):
        bots = [f"builtin:{name}" for name in game["bots"]]
        [again] = arena.play(bots, seed=league["seed"], first_id=game["id"], rules=rules, events=True)
        assert (game["faults"], game["events"]) == ([], again["events"])


@pytest.mark.slow
@pytest.mark.real_workers
def test_its_table_is_fitted_once_kept_with_the_results_and_handed_to_it(tmp_path, monkeypatch):
    monkeypatch.setenv("ARENA_CACHE", str(tmp_path / "cache"))
    # These weights make the expert want to lose. It could not have fitted them by itself.
    fit = weights.fit_board_table

    def fit_backwards(*arguments):
        fitted = fit(*arguments)
        fitted.entries[:] *= -1
        return fitted

    league = support.league(*TWO_BOTS, seats=2, games_per_bot=8) | {"rules": TRAP_BOARD}
    with monkeypatch.context() as patch:
        patch.setattr(weights, "fit_board_table", fit_backwards)
        stages, games = stages_and_games(league, tmp_path / "first")
    assert "fitting" in stages
    [usual] = arena.play(
        [f"builtin:{name}" for name in games[0]["bots"]], seed=league["seed"], rules=TRAP_BOARD, events=True
    )
    assert games[0]["events"] != usual["events"]

    stages, from_the_cache = stages_and_games(league, tmp_path / "second")
    assert "fitting" not in stages and from_the_cache == games

    shutil.rmtree(cache_folder("weights"))
    stages, more_games = stages_and_games(league | {"games_per_bot": 16}, tmp_path / "first")
    assert "fitting" not in stages and more_games[:8] == games and len(more_games) == 16
    [version] = (bot.version for bot in StoreReader(tmp_path / "first").playing() if bot.name == "expert")
    cli("replay", tmp_path / "first", 1, "--as", "expert", "--into", version)
    assert not any(cache_folder("weights").iterdir())


@pytest.mark.parametrize(
    ("rules", "cause"),
    [
        ({"deck": {"values": 14}}, "a deck of 10 values, and this one has 14"),
        ({"joker_max": 5}, "these stop at 5"),
        ({"hand_size": 12}, "these have 12"),
        ({"max_tricks": 3}, "max_tricks is 3"),
        ({"board": {"star": 5000}}, "this board has 5000"),
    ],
)
def test_it_says_which_rules_it_does_not_suit(rules, cause, tmp_path):
    message = f"builtin:expert does not suit these rules: .*{cause}. Choose from: .*builtin:search\\."
    with pytest.raises(arena.InputError, match=message):
        arena.run(support.league(*TWO_BOTS) | {"rules": rules}, tmp_path)
    with pytest.raises(arena.InputError, match=message):
        arena.play(TWO_BOTS, rules=rules)
    with pytest.raises(arena.InputError, match=f"The expert does not suit these rules: .*{cause}"):
        weights.board_table(Rules(rules), 2)


@pytest.mark.slow
def test_a_moment_of_self_play_already_beats_greedy(monkeypatch):
    pytest.importorskip("numba")
    from tools.train_expert.__main__ import train

    networks, _ = train((2,), rounds=512, passes=40)
    monkeypatch.setattr(weights, "CARD_NETWORKS", networks)
    assert share_of_pairings("expert", "greedy", 2, 30) >= 0.7
