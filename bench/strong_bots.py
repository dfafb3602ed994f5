"""Train strong bots that the luck model has never seen. Each is a function `choose(view, legal)`."""

import runpy
import tempfile
from pathlib import Path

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
    network = example["train"](2_800, 2, "builtin:heuristic", 1)
    with tempfile.TemporaryDirectory() as folder:
        example["write_bot"](network, Path(folder))
        return runpy.run_path(str(Path(folder, "main.py")))["choose"]


TRAINERS = {
    "small rival": lambda: train_rival((2, 4), (64, 16)),
    "large rival": lambda: train_rival((4, 2), (96, 32)),
    "trained policy": train_policy,
}
