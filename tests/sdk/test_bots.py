"""Test the built-in bots and the example bots."""

import re
import runpy
from pathlib import Path

import pytest

import arena
from arena.games.bouffon.bots import greedy, heuristic, search
from tests.games.tables import DRAW, RULINGS, J, after, moved, play, swap, table, typed_view

BOTS = Path(__file__).parents[2] / "bots"
EXAMPLES = ["cautious/main.py", "collector.py", "high_roller.py", "planner.py", "watcher.py"]


def share_of_pairings(new, old, seats, games, rules=None):
    """Return how often `new` finishes above `old`, when they take alternate seats in both orders."""
    won = []
    for first in 0, 1:
        pair = [new, old] if first == 0 else [old, new]
        bots = [f"builtin:{name}" for name in pair] * (seats // 2)
        for row in arena.play(bots, games=games // 2, seed=first, rules=rules):
            won += [ours < theirs for ours in row["places"][first::2] for theirs in row["places"][1 - first :: 2]]
    return sum(won) / len(won)


def choice(bot, state):
    return bot.choose(typed_view(state), list(state.legal()))


def load_example(name):
    return runpy.run_path(BOTS / name)[re.search(r"run\((\w+)\)", (BOTS / name).read_text())[1]]


@pytest.mark.parametrize(
    ("new", "old", "seats", "games", "at_least"),
    [
        ("greedy", "random", 2, 200, 0.62),
        ("greedy", "random", 4, 100, 0.62),
        ("heuristic", "greedy", 2, 200, 0.55),
        ("heuristic", "greedy", 4, 200, 0.52),
    ],
)
def test_each_built_in_bot_beats_the_next_weaker_one(new, old, seats, games, at_least):
    assert share_of_pairings(new, old, seats, games) >= at_least


@pytest.mark.slow
def test_search_beats_the_heuristic():
    assert share_of_pairings("search", "heuristic", 2, 40, {"board": {"star": 20}}) >= 0.55


def test_greedy_sheds_whole_sets_and_keeps_its_joker_until_it_can_go_out():
    assert choice(greedy, table([J, 2, 2, 6, 9], [1])) == play(2, 2)
    assert choice(greedy, table([J, 2, 2], [1])) == play(J, 2, 2)


def test_the_heuristic_goes_out_unless_that_leads_to_a_bad_square():
    assert choice(heuristic, table([4, 4], [1, 2], tokens=[0, 0])) == play(4, 4)
    assert choice(heuristic, table([4, 4], [1, 2], tokens=[16, 0])) == play(4)


def test_a_stalling_heuristic_draws():
    assert choice(heuristic, after(table([9, 1], [2], tokens=[0, 16]), play(9))) == DRAW


def test_search_sees_that_losing_the_round_sends_its_opponent_back():
    state = table([4, 4], [9], tokens=[29, 30])
    assert choice(heuristic, state) == play(4, 4)
    assert choice(search, state) == play(4)


@pytest.mark.parametrize("bot", [greedy, heuristic, search])
def test_a_swap_takes_a_long_lead(bot):
    assert choice(bot, moved([0, 5, 30], {3: "swap"})) == swap(2)


@pytest.mark.parametrize("rules", RULINGS.values(), ids=RULINGS)
def test_every_bot_plays_under_any_rules_and_repeats_itself(rules):
    bots = ["builtin:search", "builtin:heuristic", "builtin:greedy", *map(load_example, EXAMPLES)]
    first, again = (list(arena.play(bots, seed=1, rules={**rules, "max_rounds": 2}, events=True)) for _ in range(2))
    assert first == again and sorted(first[0]["places"]) == list(range(1, 9))


@pytest.mark.parametrize(("players", "hand_size", "searches"), [(2, 5, True), (4, 5, True), (8, 7, False)])
def test_search_keeps_to_its_budget(players, hand_size, searches, monkeypatch):
    playouts = []
    monkeypatch.setattr(search, "_play_out", lambda *plan: playouts.append(plan) or 0)
    choice(search, table(*[range(1, hand_size + 1)] * players))
    assert bool(playouts) == searches and len(playouts) <= search.MAX_PLAYOUTS


def test_the_example_bots_all_play_differently():
    bots = ["builtin:greedy", "builtin:heuristic", lambda view, legal: 0, *map(load_example, EXAMPLES)]
    games = {str(next(arena.play([bot] * 3, seed=1, events=True))["events"]) for bot in bots}
    assert len(games) == len(bots)
