"""Run the speed benchmark. Usage: python -m bench [--repeats N] [PART...]

Every figure is a median, with the lowest and the highest sample beside it.
"""

import argparse
import os
import platform
import tempfile
from pathlib import Path

from bench import competition, first_rank, luck, practice, reuse, scale, speed, strength, training
from bench.measuring import CORES

PARTS = {
    part.__name__: part
    for part in (
        speed.referee,
        speed.workers,
        speed.in_process,
        speed.start_up,
        training.environments,
        training.example,
        training.imagining,
        strength.built_in_bots,
        strength.expert,
        strength.expert_under_other_rules,
        strength.expert_move_time,
        luck.luck_of_simple_bots,
        luck.luck_of_strong_bots,
        reuse.class_of_kits,
        reuse.in_flight,
        reuse.waiting_memory,
        scale.scheduling,
        scale.flood,
        scale.client,
        scale.cluster,
        scale.big_league,
        first_rank.beside_a_slow_bot,
        first_rank.among_many_versions,
        competition.hanging_builds,
        competition.competition,
        practice.practice_games,
    )
}


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("parts", nargs="*", metavar="PART", help=f"some of: {', '.join(PARTS)}")
    parser.add_argument("--repeats", type=int, default=3)
    arguments = parser.parse_args()
    if unknown := set(arguments.parts) - PARTS.keys():
        parser.error(f"no part is called {', '.join(unknown)}")
    # An installed arena has its bytecode, and a checkout should be measured with it too.
    os.environ.pop("PYTHONDONTWRITEBYTECODE", None)
    print(f"{platform.platform()}, {len(CORES)} cores, Python {platform.python_version()}")
    for name in arguments.parts or PARTS:
        with tempfile.TemporaryDirectory() as folder:
            PARTS[name](Path(folder), arguments.repeats)


if __name__ == "__main__":
    main()
