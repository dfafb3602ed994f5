"""Test the script that trains the luck model."""

from dataclasses import fields

import numpy as np
import pytest

from arena.games.bouffon.actions import DRAW, PASS, play_action
from arena.games.bouffon.expert.weights import CARD_NETWORKS
from arena.games.bouffon.learning.arrays import all_orders, take_by_row
from arena.games.bouffon.learning.board_table import default_tables
from arena.games.bouffon.luck.hands import unpack_counts
from arena.games.bouffon.luck.history import DREW, PASSED, read_history
from arena.games.bouffon.luck.outcomes import outcome_count
from arena.games.bouffon.luck.situations import SituationBuilder
from arena.games.bouffon.pile import Pile
from arena.games.bouffon.rules import Rules
from arena.games.bouffon.state import BouffonState
from tools.train_luck import sparring
from tools.train_luck.examples import card_examples
from tools.train_luck.learner import Learner
from tools.train_luck.players import invent_players

pytestmark = pytest.mark.slow


def sparring_games(seats, games, strong_share, seed=0):
    rng = np.random.default_rng(seed)
    players = invent_players(np.full(games, strong_share), seats, rng)
    players["random_move_rate"] = 0  # A history does not say which swap was chosen.
    return sparring.play(players, CARD_NETWORKS, default_tables()[seats], rng)


def replayed_events(history, monkeypatch):
    """Play the history's cards and choices by the Python rules, and yield the events of each game."""
    rounds, choices, draws = history.rounds, history.choices, history.draws
    cards = []
    for row, hands in enumerate(unpack_counts(rounds.hands)):
        cards += [card for counts in hands for card in np.repeat(np.arange(len(counts)), counts).tolist()]
        cards += draws.card[choices.round[draws.choice] == row].tolist()
    coming = iter(cards)
    monkeypatch.setattr(Pile, "draw", lambda pile: pile.shuffled.pop(pile.shuffled.index(next(coming))))
    plays = zip(choices.value.tolist(), choices.size.tolist(), choices.jokers.tolist(), strict=True)
    actions = ({PASSED: PASS, DREW: DRAW}.get(play[0]) or play_action(*play) for play in plays)
    for _ in np.unique(rounds.game):
        state = BouffonState(Rules(), rounds.tokens.shape[1], b"")
        state.deal()
        while state.player is not None:
            swaps = state.legal() if state.moves else ()
            state.apply(max(swaps, key=lambda swap: state.tokens[swap.target]) if swaps else next(actions))
        yield state.events


@pytest.mark.parametrize("seats", [2, 5])
def test_the_simulator_records_what_the_model_would_read_from_the_same_games(seats, monkeypatch):
    recorded = sparring_games(seats, 6, 0.5)
    read = read_history(replayed_events(recorded, monkeypatch), seats, Rules())
    assert len(read.draws.card) > 20
    for part in ("rounds", "choices", "draws"):
        for field in fields(getattr(read, part)):
            ours, theirs = (getattr(getattr(history, part), field.name) for history in (recorded, read))
            assert np.array_equal(ours, theirs), (part, field.name)


@pytest.mark.parametrize("seats", [4, 6])
def test_with_even_predictions_the_most_likely_target_is_what_really_happened(seats):
    history = sparring_games(seats, 10, 0)
    builder = SituationBuilder(history, default_tables()[seats])

    def evenly(holders, inputs):
        return np.full((len(inputs), outcome_count(holders)), 1 / (holders if holders > 4 else outcome_count(holders)))

    groups = [builder.deals(), *(draws for _, draws in builder.draws())]
    for situations, (holders, (_, targets)) in zip(groups, card_examples(builder, evenly), strict=True):
        macarons = take_by_row(history.rounds.macarons[situations.rounds], situations.players) - (seats - holders)
        if holders <= 4:
            real = (all_orders(holders) == macarons.argsort(axis=1)[:, None]).all(axis=2).argmax(axis=1)
        else:
            real, targets = macarons.ravel(), targets.reshape(-1, holders)
        assert targets.sum(axis=1) == pytest.approx(1, abs=1e-5)
        assert (targets[np.arange(len(real)), real] > targets.max(axis=1) - 1e-6).all()
        assert (np.ptp(targets, axis=1) > 0).mean() > 0.9
        assert (targets.max(axis=1) < 0.9).any()


def test_the_learner_predicts_who_wins_a_round():
    learner = Learner(passes=2)
    for number in range(2):
        learner.learn([sparring_games(2, 400, 0, number)], number)
    history = sparring_games(2, 40, 0, seed=9)
    deals = SituationBuilder(history, default_tables()[2]).deals()
    slots = learner.card_networks()[2].outputs(deals.inputs(deals.hands)).argmax(axis=1)
    assert (take_by_row(deals.players, slots[:, None])[:, 0] == history.rounds.macarons.argmin(axis=1)).mean() > 0.75
