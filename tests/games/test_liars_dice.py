import runpy
import shutil
from pathlib import Path

import pytest

import arena
from arena.games import RuleError, liars_dice
from arena.games.liars_dice import LiarsDice

CHALLENGE = {"type": "challenge"}
NAMES = ["Ada", "Bob", "Cleo"]


def bid(count, face):
    return {"type": "bid", "count": count, "face": face}


def state_after(dice, *actions, **rules):
    state = LiarsDice(rules).start(len(dice), b"scenario")
    state.dice, state.dice_counts = dice, [len(cup) for cup in dice]
    for action in actions:
        assert action in state.legal()
        state.apply(action)
    return state


def test_the_opener_must_bid_and_cannot_bid_wild_ones():
    assert state_after([[1], [2]], faces=3).legal() == [bid(1, 2), bid(1, 3), bid(2, 2), bid(2, 3)]


def test_a_raise_has_more_dice_or_a_higher_face():
    legal = state_after([[1], [2]], bid(1, 2), faces=3, wild_ones=False).legal()
    assert legal == [bid(1, 3), bid(2, 1), bid(2, 2), bid(2, 3), CHALLENGE]


def test_the_highest_bid_can_only_be_challenged():
    assert state_after([[1], [2]], bid(2, 6)).legal() == [CHALLENGE]


@pytest.mark.parametrize(("count", "wild_ones", "loser"), [(3, True, 1), (4, True, 0), (3, False, 0), (2, False, 1)])
def test_whoever_was_wrong_loses_a_die_and_opens(count, wild_ones, loser):
    state = state_after([[1, 4], [4, 6]], bid(count, 4), CHALLENGE, wild_ones=wild_ones)
    assert (state.dice_counts[loser], state.dice_counts[1 - loser], state.player) == (1, 2, loser)
    assert [len(cup) for cup in state.dice] == state.dice_counts


def test_a_player_without_dice_is_skipped_and_placed_last():
    state = state_after([[2], [3], [4]], bid(1, 2), CHALLENGE)
    assert state.player == 2
    state.apply(bid(1, 2))
    state.apply(bid(2, 6))
    assert state.player == 2
    state.dice = [[2], [], [3]]
    state.apply(CHALLENGE)
    assert (state.player, state.places()) == (None, [2, 3, 1])


def test_other_cups_are_hidden_until_a_challenge():
    assert state_after([[2, 3], [4, 4]], bid(1, 2)).view(1) == state_after([[5, 6], [4, 4]], bid(1, 2)).view(1)
    game, state = LiarsDice({}), state_after([[2, 3], [4, 4]], bid(1, 2), CHALLENGE)
    *_, reveal, roll = game.events_for(state, 1, 0)
    assert reveal["dice"] == [[2, 3], [4, 4]]
    assert roll["dice"] == [None, state.dice[1]]


def test_a_round_is_narrated():
    state = state_after([[2], [3]], bid(2, 2), CHALLENGE)
    assert LiarsDice({}).narrate(state.events[1:], NAMES[:2]) == [
        "  Ada bids 2 x 2",
        "  Bob challenges",
        "  The dice are shown: Ada 2; Bob 3. That makes 1 x 2, and Ada loses a die",
        "  Ada is out",
        "\nBob wins",
    ]


@pytest.mark.parametrize("rules", [{"dice": 0}, {"dice": True}, {"faces": 13}, {"wild_ones": "yes"}, {"cups": 2}])
def test_a_bad_rule_is_refused_with_its_key(rules):
    with pytest.raises(RuleError) as caught:
        LiarsDice(rules)
    assert caught.value.keys == tuple(rules)


def test_a_copy_of_the_file_plays_the_same_games(tmp_path):
    copied = shutil.copy(liars_dice.__file__, tmp_path / "my_game.py")
    installed, from_file = (
        list(arena.play(["builtin:random"] * 3, game=game, games=3, seed=1, events=True))
        for game in ("liars_dice", str(copied))
    )
    assert installed == from_file


def test_the_example_bot_beats_random():
    example_bot = runpy.run_path(Path(__file__).parents[2] / "bots/liars_dice/main.py")["choose"]
    rows = arena.play([example_bot, "builtin:random"], game="liars_dice", games=50, seed=1)
    assert sum(row["places"][0] == 1 for row in rows) >= 40
