"""Provide small games in one file each: those of the guide, and one with no chance."""

import re

from tests.support import ROOT, write

HIGH_CARD, BIDS, _ = re.findall(r"```python\n(.*?)```", (ROOT / "docs/guides/games.md").read_text(), re.DOTALL)

RACE = """
from arena.games import Game, State


class Race(Game):
    name = "race"

    def start(self, players, seed):
        return Count(players)


class Count(State):
    \"""Each player in turn adds 1, 2 or 3. Whoever reaches 24 wins.\"""

    def __init__(self, players):
        self.players, self.player, self.total, self.events = players, 0, 0, []

    def legal(self):
        return [{"add": 1}, {"add": 2}, {"add": 3}]

    def apply(self, action):
        self.events.append({"type": "add", "player": self.player, **action})
        self.total += action["add"]
        self.last = self.player
        self.player = (self.player + 1) % self.players if self.total < 24 else None

    def view(self, player):
        return {"total": self.total}

    def places(self):
        return [1 if player == self.last else 2 for player in range(self.players)]
"""


def write_game(folder, source, name="game.py"):
    """Write a game's file, and return the keys of a league that plays it."""
    return {"game": str(write(folder / name, source)), "rules": {}}
