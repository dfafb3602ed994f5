"""Measure other tools in the same run, for comparison."""

import json
import re
import sys
import time
from pathlib import Path
from random import choice

from bench.measuring import CORES, PYTHON_BOT, ROOT, time_command

PSYLEAGUE_MAX_SEATS = 4

_PSYLEAGUE = Path(sys.executable).with_name("psyleague")


def psyleague_games_per_second(folder: Path, seats: int, games: int) -> float:
    folder.mkdir()
    time_command([_PSYLEAGUE, "config"], cwd=folder)
    config = (folder / "psyleague.cfg").read_text()
    settings = {
        "n_workers": 8,  # This only sizes psyleague's queue, which would otherwise slow it. The run has one worker.
        "n_players": seats,
        "cmd_bot_setup": "cp %SRC% %DIR%/%NAME%.py",
        "cmd_play_game": f"{sys.executable} -P {ROOT / 'bench/psyleague_match.py'} %DIR%/%ALL_PLAYERS%.py",
    }
    for key, value in settings.items():
        config = re.sub(rf"(?m)^{key} = .*", f"{key} = {json.dumps(value)}", config)
    (folder / "psyleague.cfg").write_text(config)
    for number in range(seats):
        time_command([_PSYLEAGUE, "bot", "add", f"bot{number}", "--src", PYTHON_BOT], cwd=folder)
    seconds = time_command(
        [_PSYLEAGUE, "run", "--games", games, "--workers", 1, "--silent"], CORES[-1:], folder
    ).seconds
    return len((folder / "psyleague.games").read_text().splitlines()) / seconds


def rlcard_uno_actions_per_second(games: int) -> float:
    """Measure RLCard's bare game of Uno at four players, without the observations that its environment would add."""
    from rlcard.games.uno.game import UnoGame

    game = UnoGame(num_players=4)
    actions = 0
    started = time.perf_counter()
    for _ in range(games):
        state, _ = game.init_game()
        while not game.is_over():
            state, _ = game.step(choice(state["legal_actions"]))
            actions += 1
    return actions / (time.perf_counter() - started)
