"""Print the milliseconds that each launch of a bot takes, in a process that is set up like a worker.

Usage: python -m bench.launches BOT on|off COUNT, where on or off is for the sandbox.
"""

import sys
import time

from arena.common.limits import Limits
from arena.games.registry import find_game
from arena.league.bots.spec import Entry
from arena.referee.process_seat import ProcessSeat
from arena.submissions.discovery import find_bots
from arena.tournament.workers.cores import pin_to_one_core
from arena.tournament.workers.jobs import Conditions, command_for


def main() -> None:
    path, sandbox, count = sys.argv[1:]
    pin_to_one_core()
    spec = find_game("bouffon")
    [bot] = find_bots([Entry(path)], spec.load())
    command = command_for(bot, Conditions(spec, Limits(), 0, sandbox == "on"))
    for _ in range(int(count)):
        seat = ProcessSeat.for_command(command, spec.load(), Limits())
        started = time.perf_counter()
        seat.greet()
        print(1000 * (time.perf_counter() - started))
        seat.close()


if __name__ == "__main__":
    main()
