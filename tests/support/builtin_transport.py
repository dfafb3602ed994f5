"""Let a built-in bot answer in the test's own process."""

import msgspec

from arena.sandbox.transport import Footprint, RunEnvironment, Usage
from arena.sdk import builtin
from arena.sdk.bot import Session


class BuiltinTransport:
    """This transport answers exactly as a built-in bot's process does, but reports no time and no memory."""

    environment = RunEnvironment()
    unsent = b""
    peak_memory = 0

    def __init__(self, target):
        self._strategy = builtin.load(target)
        self._sessions, self._replies, self._status = {}, b"", None

    def send(self, message):
        for line in message.splitlines():
            if reply := self._reply_to(msgspec.json.decode(line)):
                self._replies += msgspec.json.encode(reply) + b"\n"

    def _reply_to(self, message):
        match message["type"]:
            case "hello":
                self._hello = message
                return {"ready": True, "reusable": True, "parallel": builtin.PARALLEL_GAMES}
            case "game_start":
                session = Session(self._strategy, self._hello["game"], self._hello["rules"])
                session.game_start(message["you"], message["players"], message["seed"])
                self._sessions[message.get("game")] = session
            case "turn":
                session = self._sessions[message.get("game")]
                legal, times = session.dialect.actions(message["legal"]), (message["time_ms"], message["bank_ms"])
                return {"id": message["id"], "action": session.turn(message["view"], message["events"], legal, *times)}
        return None

    def receive(self, seconds):
        replies, self._replies = self._replies, b""
        return replies, b""

    def end_input(self):
        self._status = 0

    def exit_status(self):
        return self._status

    def inspect(self):
        return Usage(has_output=bool(self._replies))

    def cpu_seconds(self):
        return 0.0

    def enter_idle(self):
        return Footprint(memory=0, tasks=0)

    def _do_nothing(self, *_):
        pass

    yield_cpu = pause = leave_idle = close = _do_nothing
