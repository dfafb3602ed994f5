"""Simulate a bot with a script of steps, on a fake clock that only the script advances."""

import json
from collections import deque
from math import inf

from arena.common.limits import Limits
from arena.games.bouffon.game import Bouffon
from arena.referee.process_seat import ProcessSeat
from arena.sandbox.transport import RunEnvironment, Usage

GAME = Bouffon({})
LEGAL = [{"type": "pass"}, {"type": "draw"}]
VIEW = {"you": 0}


class FakeClock:
    def __init__(self):
        self.time = self.cpu = 0.0
        self.resumed_at = -inf

    def now(self):
        return self.time

    def own_cpu(self):
        return self.cpu


def hears(kind, **fields):
    """Expect that the next line sent to the bot has this type, and at least these fields."""
    return "hears", {"type": kind, **fields}


def says(line):
    return "says", line if isinstance(line, bytes) else json.dumps(line).encode() + b"\n"


def logs(text):
    return "logs", text


def exits(status):
    return "exits", status


def raises(error):
    """Make the transport raise this error."""
    return "raises", error


def computes(ms):
    return "computes", ms / 1000


def sleeps(ms):
    return "sleeps", ms / 1000


def waits(ms):
    """Wait for a busy host to give the bot the CPU."""
    return "waits", ms / 1000


def unnoticed(*steps):
    """Run all these steps before the referee next gets the CPU."""
    return "unnoticed", steps


def resumption():
    """Resume the referee, which was suspended."""
    return "resumption", None


def costs_the_referee(ms):
    return "costs", ms / 1000


def answers(turn, action=0):
    return says({"id": turn, "action": action})


GREETING = (hears("hello"), says({"ready": True}))
OPENING = (*GREETING, hears("game_start"))


class ScriptedBot:
    """A scripted bot is a fake transport. It fails the test on any line that its script does not expect."""

    environment = RunEnvironment("/builds/bot", "/scratch", confined=True)
    peak_memory = 0
    unsent = b""

    def __init__(self, clock, script):
        self.clock, self.script = clock, deque(script)
        self.inbox = deque()
        self.stdout = self.stderr = b""
        self.cpu, self.status = 0.0, None
        self.paused = self.closed = False

    def send(self, message):
        assert message.endswith(b"\n") or not message
        self.inbox += map(json.loads, message.splitlines())
        self.paused = False

    def end_input(self):
        self.inbox.append({"type": "end of input"})

    def receive(self, seconds):
        end = self.clock.time + seconds
        while not (self.stdout or self.stderr or self.paused) and self.status is None:
            if not self.script or (self.script[0][0] == "hears" and not self.inbox):
                assert not self.inbox, f"sent a line that the script does not expect: {self.inbox[0]}"
                self.clock.time = max(end, self.clock.time) + 1e-9
                break
            if not self._step(end):
                break
        output, self.stdout, self.stderr = (self.stdout, self.stderr), b"", b""
        return output

    def _step(self, end):
        """Run the script's next step until the time `end`, and return whether the script can go straight on."""
        kind, value = self.script.popleft()
        match kind:
            case "hears":
                message = self.inbox.popleft()
                assert {key: message.get(key) for key in value} == value
            case "says":
                self.stdout += value
            case "logs":
                self.stderr += value
            case "exits":
                self.status = value
            case "raises":
                raise value
            case "resumption":
                self.clock.resumed_at = self.clock.time
            case "costs":
                self.clock.time += value
                self.clock.cpu += value
            case "unnoticed":
                self.script.extendleft(reversed(value))
                for _ in value:
                    self._step(inf)
                return False
            case _:
                elapsed = min(value, max(0.0, end - self.clock.time) + 1e-9)
                self.clock.time += elapsed
                self.cpu += elapsed if kind == "computes" else 0.0
                if elapsed < value:
                    self.script.appendleft((kind, value - elapsed))
                    return False
        return True

    def pause(self):
        self.paused = True

    def cpu_seconds(self):
        return self.cpu

    def inspect(self):
        awake = bool(self.script) and self.script[0][0] not in ("sleeps", "hears")
        return Usage(self.cpu, awake, has_output=bool(self.stdout))

    def exit_status(self):
        return self.status

    def close(self):
        self.closed = True


class Dialogue:
    """A dialogue is a seat, with a script for each process that the seat may start."""

    def __init__(self, *scripts, **limits):
        self.clock = FakeClock()
        self.bots = [ScriptedBot(self.clock, script) for script in scripts]
        self.seat = ProcessSeat(iter(self.bots).__next__, self.clock, GAME, Limits(**{"move_ms": 50, **limits}))

    def start_game(self):
        self.seat.game_start(0, 2, 7)
        return self

    def turn(self):
        return self.seat.turn(VIEW, [], LEGAL)

    def end_game(self):
        self.seat.game_end([1, 2], [])

    def is_complete(self):
        return not any(bot.script or bot.inbox for bot in self.bots)
