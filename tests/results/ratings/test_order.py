"""Test the order by TrueSkill and the order by score, in a league where they differ."""

import json
import re

import pytest

import arena
from tests.support import cli, league, run, write, write_bot

GAME = """
from arena.games import Game, State

class Claim(Game):
    name = "claim"

    def start(self, players, seed):
        return Claims(players, seed[0])

class Claims(State):
    def __init__(self, players, number):
        self.players, self.player, self.events = players, 0, []
        self.number = number  # With no chance at all, its games would only be repeats.

    def legal(self):
        return [{"type": "claim", "place": place} for place in range(4)]

    def apply(self, action):
        self.events.append({**action, "number": self.number})
        self.player = len(self.events) if len(self.events) < self.players else None

    def view(self, player):
        return {"players": self.players}

    def places(self):
        return [1 + sum(other["place"] < own["place"] for other in self.events) for own in self.events]
"""
# These are each bot's places at two seats and at four. TrueSkill weighs a large table more, and a score does not.
PLACES = {"duellist": (0, 2), "mingler": (3, 0), "third": (1, 3), "fourth": (2, 1)}


@pytest.fixture(scope="module")
def league_with_two_orders(tmp_path_factory):
    folder = tmp_path_factory.mktemp("disputed")
    bots = [
        write_bot(folder / f"{name}.py", f"reply({places}[message['view']['players'] > 2])")
        for name, places in PLACES.items()
    ]
    game = str(write(folder / "claim.py", GAME))
    config = league(*bots, game=game, rules={}, seats=[2, 4], games_per_bot=240, reuse=True)
    return arena.run(config, folder / "out"), config


def names(rows):
    return [row["bot"] for row in rows]


def test_trueskill_orders_by_default_and_a_clear_disagreement_is_reported(league_with_two_orders):
    results, _ = league_with_two_orders
    rows = results.standings()
    assert names(rows).index("mingler") < names(rows).index("duellist")
    assert [row["rating"] for row in rows] == sorted((row["rating"] for row in rows), reverse=True)
    disagreement = re.compile(r"duellist scores.*more.*mingler.*rated lower")
    output = cli("standings", results.folder).stdout
    assert disagreement.search(output)
    assert [line.split()[1] for line in output.splitlines() if "clearly behind" in line] == ["mingler"]
    assert disagreement.search(cli("standings", results.folder, "--format", "csv").stderr)
    cli("report", results.folder)
    assert 'id="disagreements"' in (results.folder / "report/index.html").read_text()


def test_by_score_orders_by_score_and_changes_no_figure(league_with_two_orders):
    results, _ = league_with_two_orders
    rows = json.loads(cli("standings", results.folder, "--by", "score", "--format", "json").stdout)
    assert (rows[0]["bot"], rows[0]["rank_range"], rows[0]["score"]) == ("duellist", [1, 1], 0.6667)
    assert {row["bot"]: row["mu"] for row in rows} == {row["bot"]: row["mu"] for row in results.standings()}
    with pytest.raises(arena.InputError, match="'trueskill' or 'score'"):
        results.standings(by="wins")


def test_a_table_that_is_ordered_by_score_shows_no_other_order(league_with_two_orders):
    results, _ = league_with_two_orders
    assert not re.search("rat(ing|ed)", cli("standings", results.folder, "--by", "score").stdout)


def test_two_copies_are_too_close_to_call_with_no_forecast_of_games(tmp_path):
    results = run(tmp_path, "builtin:random", "builtin:random", games_per_bot=20)
    [first_row] = re.findall(r"(?m)^1 .*", cli("standings", results.folder).stdout)
    assert re.search(r" 1-2 .* too close to call *$", first_row)


def test_a_league_may_change_its_order_and_keep_its_games(league_with_two_orders):
    results, config = league_with_two_orders
    by_trueskill, by_score = results.standings(), results.standings(by="score")
    try:
        arena.run(config | {"rank_by": "score"}, results.folder)
        assert (results.standings(), results.standings(by="trueskill")) == (by_score, by_trueskill)
    finally:
        arena.run(config, results.folder)
