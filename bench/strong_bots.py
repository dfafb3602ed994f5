"""Train strong bots that the luck model has never seen. Each is a function `choose(view, legal)`."""

import runpy

import numpy as np

from arena.games.bouffon.encoding import action_at, action_mask, observation
from arena.games.bouffon.expert.bot import best_swap, values_for
from arena.games.bouffon.expert.card_play import Choices
from bench.measuring import ROOT


def train_rival(sizes: tuple[int, ...], widths: tuple[int, ...]):
    """Train a bot by the expert's method, from nothing. The order of the table sizes is also the seed."""
    from tools.train_expert.__main__ import train

    networks, tables = train(sizes, rounds=1024, passes=100, widths=widths)

    def choose(view, legal):
        table = tables[len(view.order)]
        if view.phase == "board":
            return best_swap(table, view, legal)
        values = values_for(table, view)
        choices = Choices(view.rules, observation(view, memory=True)[None], action_mask(view, legal)[None], values)
        return action_at(view, choices.scores(choices.predictions(networks[values.shape[1]])).argmax())

    return choose


def train_policy():
    """Train the bot of the training example, which has nothing in common with the expert."""
    example = runpy.run_path(str(ROOT / "examples/train_policy.py"))
    *hidden_layers, last_layer = example["train"](2_800, 2, "builtin:heuristic", 1).policy_layers()

    def choose(view, legal):
        numbers = observation(view, memory=True)
        for layer in hidden_layers:
            numbers = np.maximum(numbers @ layer[:-1] + layer[-1], 0)
        scores = numbers @ last_layer[:-1] + last_layer[-1]
        return action_at(view, np.argmax(np.where(action_mask(view, legal), scores, -np.inf)))

    return choose


TRAINERS = {
    "small rival": lambda: train_rival((2, 4), (64, 16)),
    "large rival": lambda: train_rival((4, 2), (96, 32)),
    "trained policy": train_policy,
}
