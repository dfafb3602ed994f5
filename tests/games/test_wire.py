"""Test the quickly built view that is sent to bots."""

from random import Random

import pytest
from msgspec.json import encode

from arena.games.bouffon.game import Bouffon

SWAPS = {"star": 12, "squares": dict.fromkeys(range(1, 12), "swap")}


@pytest.mark.parametrize("rules", [{}, {"returned_cards": "bottom", "trick": "until_all_pass", "board": SWAPS}])
@pytest.mark.parametrize("players", [2, 5, 8])
def test_the_quick_view_encodes_to_the_same_bytes_as_the_view(rules, players):
    game, rng = Bouffon(rules), Random(players)
    state = game.start(players, b"wire")
    quick_view = game.views_to_send(state)
    assert not isinstance(quick_view(0), dict)
    while state.player is not None:
        for player in range(players):
            assert encode(quick_view(player)) == encode(state.view(player))
        state.apply(rng.choice(state.legal()))
