"""Train the luck model. Usage: python -m tools.train_luck FOLDER

The script plays games, keeps their training examples in FOLDER (about 10 GB), and writes the weights into the package.
Examples that are already there are not played again. Raise `BouffonLuck.version` whenever the weights change.
"""

import argparse
from pathlib import Path

from multiprocess import Pool
from threadpoolctl import threadpool_limits

from arena.games.bouffon.learning.network import Network, encode_networks
from arena.games.bouffon.learning.track import Track
from arena.games.bouffon.luck.board_network import fit_board_network
from arena.games.bouffon.luck.model import CARD_WEIGHTS, RACE_WEIGHTS
from arena.games.bouffon.rules import Rules
from tools.train_luck.cards import has_examples, train, write_examples

BATCHES_BY_SEATS = {2: 240, 3: 40, 4: 280, 5: 20, 6: 15, 7: 12, 8: 14}
"""This many batches of games are played at each table size."""
CARD_NETWORKS = {
    4: ((192, 96, 64), 30_000),
    2: ((256, 128, 64), 24_000),
    3: ((192, 96, 64), 16_000),
    **dict.fromkeys((5, 6, 7, 8), ((64, 48), 6_000)),
}
"""Each number of players who still hold cards has its own network. These are its layer widths and its training steps.

The networks are as large as they can be without making luck slow to measure.
"""
RACE_STEPS = {2: 50_000, 3: 15_000, 4: 15_000, 5: 6_000, 6: 6_000, 7: 6_000, 8: 6_000}


def train_race_network(seats: int) -> Network:
    return fit_board_network(Track(Rules()), seats, RACE_STEPS[seats], lambda: None)


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("folder", type=Path)
    folder = parser.parse_args().folder
    folder.mkdir(parents=True, exist_ok=True)
    batches = [(folder, seats, batch) for seats, count in BATCHES_BY_SEATS.items() for batch in range(count)]
    with threadpool_limits(1), Pool() as pool:
        print("Playing", flush=True)
        pool.starmap(write_examples, [batch for batch in batches if not has_examples(*batch)], chunksize=1)
        print("Learning the cards", flush=True)
        cards = pool.starmap(train, [(folder, holders, *plan) for holders, plan in CARD_NETWORKS.items()], chunksize=1)
        CARD_WEIGHTS.write_bytes(encode_networks(dict(zip(CARD_NETWORKS, cards, strict=True))))
        print("Learning the board", flush=True)
        races = pool.map(train_race_network, RACE_STEPS, chunksize=1)
        RACE_WEIGHTS.write_bytes(encode_networks(dict(zip(RACE_STEPS, races, strict=True))))


if __name__ == "__main__":
    main()
