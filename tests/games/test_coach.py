"""Test how the coach of Le Bouffon du Roi plays a round out."""

from random import Random

import pytest

from arena.games.bouffon.expert import bot as expert
from arena.games.bouffon.game import Bouffon
from arena.games.bouffon.learning.board_table import default_tables
from arena.games.bouffon.luck.coaching.playouts import Playout, boards_after, view_of
from arena.games.bouffon.redeal import restore
from tests.games.test_luck_model import random_steps


def decisions(seats, count):
    states = [state.copy() for state, _ in random_steps(Bouffon({}), seats, 1) if len(state.legal()) > 1]
    return Random(0).sample([state for state in states if not state.moves], count)


def test_a_playout_at_two_seats_ends_as_the_expert_itself_would_end_the_round():
    states = decisions(2, 40)
    playouts = []
    for state in states:
        view = view_of(state)
        copy = restore(view, state.hands, state.pile.copy(), b"")
        playouts.append(Playout(copy, state.player, view.round_events, state.legal()[-1]))
    boards = boards_after(playouts, default_tables()[2])
    for state, tokens in zip(states, boards.tokens.tolist(), strict=True):
        this_round = state.round
        state.apply(state.legal()[-1])
        while state.player is not None and state.round == this_round:
            state.apply(expert.choose(view_of(state), state.legal()))
        assert state.tokens == tokens


@pytest.mark.parametrize("seats", [2, 5])
def test_the_fair_cost_of_a_choice_does_not_depend_on_hidden_cards(seats):
    coach = Bouffon({}).luck_model().coach(seats, b"")
    states = decisions(seats, 10)

    def costs(hidden):
        return coach.costs([(state, state.legal()[0], state.legal()[-1]) for state in states], 2, 0, hidden)

    fair, with_hindsight = costs(hidden=False), costs(hidden=True)
    for state in states:
        other = next(player for player, hand in enumerate(state.hands) if hand and player != state.player)
        size, pile = len(state.hands[other]), state.pile.shuffled
        state.hands[other], pile[:size] = tuple(sorted(pile[:size])), state.hands[other]
    assert costs(hidden=False) == fair
    assert costs(hidden=True) != with_hindsight
