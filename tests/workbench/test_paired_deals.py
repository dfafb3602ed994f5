"""Test that a comparison pairs its deals where that helps, and that no process sees a deal twice."""

import json
from collections import defaultdict

import pytest

import arena
from tests.support import cli, run, transcript, write, write_bot
from tests.support.games import HIGH_CARD, write_game

KEEPS_ABOVE = """
import os
from arena.sdk import run

token = os.urandom(8).hex()

def choose(view, legal):
    print(token)
    return int(view.card <= {limit})

run(choose, {promise})
"""
LATE_LUCK = HIGH_CARD.replace(
    "for card in self.cards]", "for card in self.cards][:: Random(str(self.events)).choice([1, -1])]"
)
"""In this game each choice draws the result anew, so the same deal does not give the same luck."""


def write_pair(folder, promise="reusable=True"):
    return [write(folder / f"above_{limit}.py", KEEPS_ABOVE.format(limit=limit, promise=promise)) for limit in (10, 7)]


def deals(results):
    return [str(game["events"][: len(game["bots"])]) for game in results.games(events=True)]


@pytest.fixture
def high_card(tmp_path):
    return write_game(tmp_path, HIGH_CARD)["game"]


@pytest.mark.parametrize(("seats", "promise"), [(2, "reusable=True"), (3, "parallel=4"), (2, "")])
def test_each_game_of_a_rotation_has_the_same_deal_and_other_processes(tmp_path, high_card, seats, promise):
    bots = write_pair(tmp_path, promise)
    result = arena.compare(*bots, game=high_card, games=36, seats=seats, seed=1, out=tmp_path / "out", workers=1)
    results = arena.load(tmp_path / "out")
    dealt = deals(results)
    assert result.paired_games == 36
    assert all(dealt[shift::seats] == dealt[::seats] for shift in range(seats))
    assert len(set(dealt)) > 8
    rotations_by_process = defaultdict(list)
    for game in results.games():
        for token in set(cli("logs", results.folder, "above_10", "--game", game["id"]).stdout.split()):
            if len(token) == 16:
                rotations_by_process[token].append((game["id"] - 1) // seats)
    assert len(rotations_by_process) >= seats
    assert all(len(set(rotations)) == len(rotations) for rotations in rotations_by_process.values())


def test_a_paired_game_is_replayed_with_what_its_process_was_sent(tmp_path, high_card):
    bots = write_pair(tmp_path, "")
    arena.compare(*bots, game=high_card, games=4, seed=1, out=tmp_path / "out")
    for game in range(1, 5):
        sent = transcript(tmp_path / "out", game, "--as", "above_10").stdout.splitlines()
        assert [json.loads(line)["type"] for line in sent].count("game_start") == (game + 1) // 2
        assert (
            "chose differently on 0 of"
            in cli("replay", tmp_path / "out", game, "--as", "above_10", "--into", bots[0]).stdout
        )


def test_pairing_goes_on_where_it_helps_and_narrows_the_interval(tmp_path, high_card):
    bots = write_pair(tmp_path)
    paired, raw = (arena.compare(*bots, game=high_card, games=600, seed=1, raw=raw) for raw in (False, True))
    assert (paired.paired_games, raw.paired_games) == (600, 0)
    assert paired.interval[1] - paired.interval[0] < 0.6 * (raw.interval[1] - raw.interval[0])


@pytest.mark.slow
def test_pairing_ends_after_its_trial_where_it_does_not_help(tmp_path):
    game = write_game(tmp_path, LATE_LUCK)["game"]
    bots = write_bot(tmp_path / "keep.py"), write_bot(tmp_path / "exchange.py", "reply(1)")
    whole = arena.compare(*bots, game=game, games=400, seed=1, workers=3)
    assert 256 <= whole.paired_games < 300
    arena.compare(*bots, game=game, games=80, seed=1, out=tmp_path / "out", workers=1)
    resumed = arena.compare(*bots, game=game, games=400, seed=1, out=tmp_path / "out", workers=1)
    assert (resumed.games, resumed.paired_games, resumed.score) == (400, whole.paired_games, whole.score)


def test_a_league_and_a_game_with_a_luck_model_never_pair(tmp_path, high_card):
    dealt = deals(run(tmp_path, "builtin:random", "builtin:random", game=high_card, rules={}, games_per_bot=20))
    assert dealt[::2] != dealt[1::2]
    assert arena.compare("builtin:greedy", "builtin:random", games=4).paired_games == 0
