"""Test the random decisions that the referee makes before the bots play."""

import pytest

import arena
from arena.common.seeds import table_seeds
from arena.games.registry import find_game
from arena.referee.game import GameInProgress
from arena.referee.openings import only_bots_vary
from tests.support import cli, league, run, write_bot
from tests.support.games import BIDS, RACE, write_game

SECRET_RACE = RACE.replace(
    "    def start",
    "    def seen_by(self, event, player):\n"
    '        return event if event["player"] == player else None\n\n    def start',
)


class Idle:
    def game_start(self, you, players, seed):
        pass


def states_after_opening(folder, source, openings, players=2, games=60):
    game = find_game(write_game(folder, source)["game"], openings=openings).load()
    seeds = table_seeds(7, range(1, games + 1), players)
    return [GameInProgress(game, [Idle()] * players, game_seeds).state for game_seeds in seeds.values()]


@pytest.mark.parametrize("players", [2, 3])
def test_a_rotation_shares_its_opening_and_the_next_has_another(tmp_path, players):
    openings = [str(state.events) for state in states_after_opening(tmp_path, RACE, 4, players)]
    assert {opening.count("type") for opening in openings} == {4}
    assert all(openings[shift::players] == openings[::players] for shift in range(players))
    assert len(set(openings)) > 10


def test_secret_moves_are_not_shared_with_the_next_game(tmp_path):
    openings = [str(state.events) for state in states_after_opening(tmp_path, SECRET_RACE, 4)]
    assert sum(first == second for first, second in zip(openings[::2], openings[1::2], strict=True)) < 4


def test_an_opening_never_ends_the_game(tmp_path):
    assert {(state.player is None, state.total) for state in states_after_opening(tmp_path, RACE, 100)} == {(False, 23)}


def test_an_opening_plays_whole_simultaneous_moves(tmp_path):
    states = states_after_opening(tmp_path, BIDS, 1, players=3)
    assert {(state.player, len(state.prizes)) for state in states} == {(0, 4)}


def test_only_the_bots_vary_without_chance_or_an_opening_that_can_be_played(tmp_path):
    one_move = RACE.replace("< 24", "< 1")
    cases = [(RACE, 0, True), (RACE, 1, False), (BIDS, 0, False), (one_move, 4, True)]
    for source, openings, expected in cases:
        assert only_bots_vary(find_game(write_game(tmp_path, source)["game"], openings=openings).load()) == expected


@pytest.mark.slow
def test_a_league_stores_its_openings_and_replays_them(tmp_path):
    keys = write_game(tmp_path, RACE) | {"games_per_bot": 12}
    bots = write_bot(tmp_path / "one.py"), write_bot(tmp_path / "three.py", "reply(2)")
    results = run(tmp_path, *bots, **keys, openings=4)
    openings = [game["events"][:4] for game in results.games(events=True)]
    assert openings[::2] == openings[1::2] != [openings[0]] * 6
    for game in results.games():
        assert (
            "chose differently on 0 of"
            in cli("replay", results.folder, game["id"], "--as", "one", "--into", bots[0]).stdout
        )
    assert "makes the first 4 moves of each game at random" in cli("replay", results.folder, 1).stdout
    assert arena.explain(results.folder, "one", versus="builtin:random").reviewed == 12
    with pytest.raises(arena.InputError, match="openings was 4, and is now 0"):
        arena.run(league(*bots, **keys), results.folder)


def test_the_default_game_takes_openings_too(tmp_path):
    results = run(tmp_path, "builtin:greedy", "builtin:expert", openings=6, games_per_bot=4, luck="auto", rules={})
    assert [row["faults"] for row in results.standings()] == [0, 0]
    assert (
        "chose differently on 0 of"
        in cli("replay", results.folder, 2, "--as", "greedy", "--into", "builtin:greedy").stdout
    )


@pytest.mark.parametrize("openings", [-1, 101, "many"])
def test_a_wrong_number_of_openings_is_refused(tmp_path, openings):
    with pytest.raises(arena.InputError, match="openings"):
        run(tmp_path, "builtin:random", "builtin:random", openings=openings)
