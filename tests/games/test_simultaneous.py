"""Test that no player learns another's choice in a simultaneous move before making their own."""

import json

import pytest

import arena
from arena.games.registry import find_game
from tests.support import cli, run, transcript, write_bot
from tests.support.games import BIDS, write_game

LEAKS = {
    "in_the_view": ('"points": self.points[:]}', '"points": self.points[:], "others": list(self._choices)}'),
    "in_an_event": (
        "    def choosers",
        '    def apply(self, action):\n        self.events.append({"type": "chose", **action})\n'
        "        super().apply(action)\n\n    def choosers",
    ),
    "in_the_legal_actions": ("in self.hands[player]]", "in self.hands[player][: 9 if not self._choices else 2]]"),
}


def test_the_guides_game_passes_its_check(tmp_path):
    assert "no player was told of another's choice" in " ".join(arena.check_game(write_game(tmp_path, BIDS)["game"]))


@pytest.mark.parametrize("leak", LEAKS)
def test_the_check_finds_a_choice_that_shows_too_early(tmp_path, leak):
    old, new = LEAKS[leak]
    assert old in BIDS
    with pytest.raises(arena.GameError, match="player 0's choice in a simultaneous move"):
        arena.check_game(write_game(tmp_path, BIDS.replace(old, new))["game"])


def test_a_copy_in_the_middle_of_a_move_keeps_its_own_choices(tmp_path):
    state = find_game(write_game(tmp_path, BIDS)["game"]).load().start(2, bytes(32))
    state.apply({"type": "bid", "card": 5})
    clone = state.copy()
    clone.apply({"type": "bid", "card": 1})
    assert (state.player, len(state.events)) == (1, 1)
    assert clone.events[-1]["bids"] == [5, 1]


@pytest.mark.parametrize("game", ["bids", "openspiel:goofspiel"])
def test_the_second_bidder_is_sent_the_same_turn_whatever_the_first_bids(tmp_path, game):
    if game != "bids":
        pytest.importorskip("pyspiel")
    keys = write_game(tmp_path, BIDS) if game == "bids" else {"game": game, "rules": {"num_cards": 4}}
    second = write_bot(tmp_path / "second.py")
    turns = []
    for bid in (0, 2):
        first = write_bot(tmp_path / "first.py", f"reply(min({bid}, len(message['legal']) - 1))")
        results = run(tmp_path / str(bid), first, second, **keys)
        [game_id] = [row["id"] for row in results.games() if row["bots"] == ["first", "second"]]
        messages = [
            json.loads(line) for line in transcript(results.folder, game_id, "--as", "second").stdout.splitlines()
        ]
        start = max(index for index, message in enumerate(messages) if message["type"] == "game_start")
        turns.append(messages[start + 1 : start + 3])
        replayed = cli("replay", results.folder, game_id, "--as", "second", "--into", second).stdout
        assert "chose differently on 0 of" in replayed
    assert turns[0][0] == turns[1][0]
    assert turns[0][1] != turns[1][1]  # The next turn shows the bid.
