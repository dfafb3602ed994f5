"""Measure the floor: the speed of a bare loop that sends one prepared turn and reads the reply, on one core."""

import os
import subprocess
import time
from collections.abc import Sequence
from random import Random

import msgspec

from arena.games.bouffon.game import Bouffon
from bench.measuring import CORES

_SECONDS = 2.0
_BATCH = 1000


def typical_turn(seats: int) -> bytes:
    """Return the turn message of median length from ten real games."""
    game = Bouffon({})
    rng = Random(0)
    messages = []
    for _ in range(10):
        state = game.start(seats, rng.randbytes(8))
        events_sent = [0] * seats
        while (player := state.player) is not None:
            legal = state.legal()
            if len(legal) > 1:
                turn = {
                    "view": state.view(player),
                    "events": state.events_for(player, events_sent[player]),
                    "legal": legal,
                }
                messages.append(msgspec.json.encode({"type": "turn", "id": 1, **turn, "time_ms": 1000}) + b"\n")
                events_sent[player] = len(state.events)
            state.apply(legal[0])
    return sorted(messages, key=len)[len(messages) // 2]


def round_trips_per_second(command: Sequence[str], message: bytes) -> float:
    os.sched_setaffinity(0, CORES[-1:])
    env = os.environ | {"PYTHONUNBUFFERED": "1"}  # Arena sets this for every bot.
    try:
        with subprocess.Popen(command, stdin=subprocess.PIPE, stdout=subprocess.PIPE, env=env) as bot:
            assert bot.stdin and bot.stdout
            input_fd, read_reply = bot.stdin.fileno(), bot.stdout.readline
            os.write(input_fd, message)
            read_reply()
            trips, started = 0, time.perf_counter()
            while time.perf_counter() - started < _SECONDS:
                for _ in range(_BATCH):
                    os.write(input_fd, message)
                    read_reply()
                trips += _BATCH
            return trips / (time.perf_counter() - started)
    finally:
        os.sched_setaffinity(0, CORES)
