"""Train the luck model, and write its weights into the package. Usage: python -m tools.train_luck

It needs the `rl` extra. Raise `BouffonLuck.version` whenever the weights change.
"""

import argparse
from collections.abc import Iterator, Mapping

import numpy as np
from multiprocess import Pool
from threadpoolctl import threadpool_limits

from arena.games.bouffon.expert.weights import CARD_WEIGHTS as EXPERT_WEIGHTS
from arena.games.bouffon.expert.weights import board_table
from arena.games.bouffon.learning.network import decode_networks, encode_networks
from arena.games.bouffon.luck.history import History
from arena.games.bouffon.luck.model import BOARD_WEIGHTS, CARD_WEIGHTS
from arena.games.bouffon.rules import Rules
from tools.train_luck import sparring
from tools.train_luck.learner import Learner
from tools.train_luck.players import invent_players

PASSES = 230
GAMES_IN_EVERY_PASS = {2: 5500, 3: 500, 4: 3000}
"""A pass plays this many games at each of these table sizes, and some at one larger table."""
GAMES_AT_LARGE_TABLES = {5: 800, 6: 700, 7: 700, 8: 1000}
STRONG_SHARES = {0.0: 0.62, 0.5: 0.14, 1.0: 0.24}
"""Each key is a share of strong players at a table, and its value is the share of such games."""


def play_pass(number: int, games_by_seats: Mapping[int, int]) -> list[History]:
    rng = np.random.default_rng(number)
    networks = decode_networks(EXPERT_WEIGHTS.read_bytes())
    histories = []
    for seats, games in games_by_seats.items():
        players = invent_players(rng.choice([*STRONG_SHARES], games, p=[*STRONG_SHARES.values()]), seats, rng)
        histories.append(sparring.play(players, networks, board_table(Rules(), seats), rng))
    return histories


def played_passes(passes: int) -> Iterator[list[History]]:
    """Yield the games of each pass. Another process plays the next pass while the caller learns from this one."""
    large_tables = [*GAMES_AT_LARGE_TABLES.items()]
    with Pool(1) as pool:
        playing = []
        for number in range(passes):
            seats, games = large_tables[number % len(large_tables)]
            playing.append(pool.apply_async(play_pass, (number, GAMES_IN_EVERY_PASS | {seats: games})))
            if len(playing) > 2:
                yield playing.pop(0).get()
        for job in playing:
            yield job.get()


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--passes", type=int, default=PASSES)
    passes = parser.parse_args().passes
    learner = Learner(passes)
    with threadpool_limits(1):
        for number, histories in enumerate(played_passes(passes)):
            losses = ", ".join(f"{holders}: {loss:.3f}" for holders, loss in learner.learn(histories, number).items())
            print(f"Pass {number + 1} of {passes}. The losses by holders are {losses}", flush=True)
    CARD_WEIGHTS.write_bytes(encode_networks(learner.card_networks()))
    BOARD_WEIGHTS.write_bytes(encode_networks(learner.board_networks()))


if __name__ == "__main__":
    main()
