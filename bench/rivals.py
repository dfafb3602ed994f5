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


def rlcard_steps_per_second(name: str, seconds: float) -> float:
    """Measure one of RLCard's environments under random play. Each step gives an observation and the legal actions."""
    import rlcard

    env = rlcard.make(name, {"seed": 0})
    steps = 0
    started = time.perf_counter()
    while time.perf_counter() < started + seconds:
        state, _ = env.reset()
        while not env.is_over():
            state, _ = env.step(choice(list(state["legal_actions"])))
            steps += 1
    return steps / (time.perf_counter() - started)


def open_spiel_steps_per_second(name: str, seconds: float) -> float:
    """Measure one of OpenSpiel's games under random play, with an observation and the legal actions at each decision.

    It writes each observation into one NumPy array, which is OpenSpiel's fastest way from Python.
    """
    import pyspiel
    from open_spiel.python.observation import make_observation

    game = pyspiel.load_game(name)
    observation = make_observation(game)
    steps = 0
    started = time.perf_counter()
    while time.perf_counter() < started + seconds:
        state = game.new_initial_state()
        while not state.is_terminal():
            if not state.is_chance_node():
                observation.set_from(state, state.current_player())
                steps += 1
            state.apply_action(choice(state.legal_actions()))
    return steps / (time.perf_counter() - started)
