"""Train networks for different lengths of time, and write each one out as a student's bot."""

import runpy
from pathlib import Path

from arena.games.bouffon.learning.board_table import encode_tables
from arena.games.bouffon.learning.network import encode_networks
from bench.measuring import ROOT
from tools.train_expert.__main__ import train

POLICY_BATCHES = (60, 150, 600, 2800)
SELF_PLAY_PASSES = (16, 40, 100, 600)

_SELF_PLAY_BOT = """\
from pathlib import Path

from arena.games.bouffon.expert import bot, weights
from arena.games.bouffon.learning.board_table import decode_tables
from arena.games.bouffon.learning.network import decode_networks
from arena.games.bouffon.learning.track import Track
from arena.sdk import Rules, run

weights.CARD_NETWORKS.update(decode_networks(Path("cards.bin").read_bytes()))
TABLE = decode_tables(Path("board.bin").read_bytes(), Track(Rules()))[2]
run(lambda view, legal: bot.choose_with_table(TABLE, view, legal), reusable=True)
"""


def write_policies(folder: Path) -> None:
    """Train the policy of the training example, against `heuristic`."""
    example = runpy.run_path(str(ROOT / "examples/train_policy.py"))
    for batches in POLICY_BATCHES:
        example["write_bot"](example["train"](batches, 2, "builtin:heuristic", 1), folder / f"policy{batches}-trained")


def write_self_play_bots(folder: Path) -> None:
    """Train a smaller network from nothing, by the expert's method and with its code."""
    for passes in SELF_PLAY_PASSES:
        networks, tables = train((2,), rounds=1024, passes=passes, widths=(64, 16))
        bot = folder / f"selfplay{passes}-trained"
        bot.mkdir()
        (bot / "cards.bin").write_bytes(encode_networks(networks))
        (bot / "board.bin").write_bytes(encode_tables(tables))
        (bot / "main.py").write_text(_SELF_PLAY_BOT)
