"""Provide a very fast game called "dial", and a bot for it whose best values are known."""

import arena
from tests.support import write

GAME = """\
from random import Random
from arena.games import Game, State

class Round(State):
    def __init__(self, players, seed):
        self.events, self.player, self.picks = [], 0, []
        rng = Random(seed)
        self.rolls = [rng.random() for _ in range(players)]
    def legal(self):
        return list(range(11))
    def view(self, player):
        return {}
    def apply(self, action):
        self.events.append({"type": "pick", "player": self.player, "pick": action})
        self.picks.append(action)
        self.player = len(self.picks) if len(self.picks) < len(self.rolls) else None
    def places(self):
        totals = [pick / 10 + roll for pick, roll in zip(self.picks, self.rolls)]
        return [1 + sum(other > total for other in totals) for total in totals]

class Dial(Game):
    name = "dial"
    min_players, max_players = 2, 4
    def start(self, players, seed):
        return Round(players, seed)
"""

# The higher this bot's pick is, the more often it wins. PICK is replaced by shell code that sets `pick`.
BOT = """\
read hello; echo '{"ready":true,"parallel":32}'
while read -r line; do
  case $line in *'"turn"'*)
    id=${line#*'"id":'}; id=${id%%[!0-9]*}
    PICK
    echo "{\\"id\\":$id,\\"action\\":$pick}"
  esac
done
"""
BEST_AT_7 = "pick=$((10 - (X > 7 ? X - 7 : 7 - X)))"


def write_bot(folder, pick=BEST_AT_7):
    write(folder / "bot.yaml", "run: sh play.sh")
    return write(folder / "play.sh", BOT.replace("PICK", pick)).parent


class DialTuning:
    """A dial tuning writes the game, a bot and an opponent into a folder, and tunes the bot."""

    def __init__(self, folder):
        self.folder = folder
        self.out = folder / "out"
        self.game = write(folder / "dial.py", GAME)
        self.bot = write_bot(folder / "bot")
        self.opponent = write_bot(folder / "steady", "pick=8")

    def tune(self, params=None, against=None, **options):
        defaults = {"game": str(self.game), "max_games": 200, "seed": 1, "out": self.out}
        return arena.tune(self.bot, params or {"X": (1, 0, 10)}, against or self.opponent, **defaults | options)

    def command(self, *options, param="X=1:0:10"):
        return "tune", self.bot, "--param", param, "--against", self.opponent, "--game", self.game, *options
